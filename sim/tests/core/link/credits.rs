//! CBFC: readers that are slow or stopped, limits, and credits that leak.

use super::*;

at_both_widths!(
    a_slow_reader_loses_no_frame,
    a_stopped_reader_loses_nothing_and_can_still_send,
    a_stopped_reader_needs_no_extensions,
    a_close_waits_for_a_link_without_credit,
    leaked_credits_are_recovered,
    a_shared_limit_holds_for_all_vcs_together,
    a_best_effort_vc_needs_no_credit,
    each_end_sets_its_own_price_and_limit,
);
crate::wide::when_wide!(with_link_layer: a_slow_reader_loses_no_frame, leaked_credits_are_recovered);

/// With over 64 links, even a narrow core queues its frames for the link table.
mod a_large_table_keeps_the_credits_right {
    use super::*;

    #[test]
    #[ignore = "slow: make test-slow"]
    fn w64() {
        Trial::run(module_path!(), "10g", |trial| {
            trial.config.max_links = 128;
            a_slow_reader_loses_no_frame(trial)?;
            leaked_credits_are_recovered(trial)?;
            retry::corruption_never_reaches_the_transport(trial)
        });
    }
}

const SHARED: u32 = 1 << 15;
const DROPS: &[&str] = &[
    "rx_no_room",
    "tx_throttled",
    "rx_out_of_order",
    "rx_overrun",
];

fn is_nack_full(seen: &Seen) -> bool {
    transport(&seen.sent).is_some_and(|frame| frame.opcode == Opcode::NackFull)
}

/// The cycles that 40 full packets take on a VC.
fn time_stream(cable: &mut Cable, from: usize, vc: usize) -> Result<u64> {
    let (start, goal) = (
        cable.lab.cycle(),
        cable.board.delivered(from, 1 - from, vc) + 40,
    );
    cable.stream(from, vc, 40);
    cable.run_until("a stream", |rig| {
        rig.board.delivered(from, 1 - from, vc) == goal
    })?;
    Ok(cable.lab.cycle() - start)
}

fn a_slow_reader_loses_no_frame(trial: &mut Trial) -> Result<()> {
    for options in [CBFC, BOTH] {
        let mut cable = Cable::new(trial, options)?;
        cable.unhurry()?;
        cable.node(1).readers[0].pace = Pace::Random(0.1);
        cable.node(1).readers[1].pace = Pace::Bursts {
            on: 300,
            off: 2_500,
        };
        cable.node(0).readers[2].pace = Pace::Random(0.05);
        // The shortest packets take the most room for their cost.
        (0..1_000).for_each(|_| cable.send(1, 0, 2, trial.rng.usize(1..=40)));
        cable.exchange(trial, 0, 1, 50);
        cable.finish_unbroken()?;
        cable.all_credit_returns()?;
        cable.some(&["cbfc_stall"])?;
        cable.never(DROPS)?;
        cable.never(&["tx_replays"])?;
        assert_eq!(cable.count(is_nack_full), 0);
    }
    Ok(())
}

fn stop_a_reader(trial: &mut Trial, options: u32, extended: bool) -> Result<()> {
    // Shorter than usual, because ten of them pass.
    const GIVE_UP: u32 = 1_024;
    let mut cable = Cable::in_reset(trial, extended)?;
    cable.set("layer_enable", options)?;
    cable.set("give_up", GIVE_UP)?;
    cable.set("min_timeout", 128)?;
    cable.set("first_timeout", 128)?;
    cable.lab.wake()?;
    cable.exchange(trial, 0, 1, 1);
    cable.finish_unbroken()?;
    let unhindered = time_stream(&mut cable, 0, 1)?;

    cable.node(1).readers[0].pace = Pace::Never;
    cable.stream(0, 0, 100);
    // Until the replay buffer has its fill, this VC takes turns with the others at writing to it.
    cable.run(10_000)?;
    let waiting = cable.node(0).senders[0].waiting();
    assert!(waiting > 0);
    for period in 0..10 {
        let end = cable.lab.cycle() + u64::from(GIVE_UP) * TICK;
        // Some periods are silent, so that only probes can keep the link alive.
        if let Some(&(from, vc)) = [(0, 1), (1, 0), (0, 2)].get(period % 5) {
            let cycles = time_stream(&mut cable, from, vc)?;
            assert!(
                cycles <= unhindered * 102 / 100,
                "VC {vc} of core {from} took {cycles} cycles, not {unhindered}"
            );
        }
        let rest = end.saturating_sub(cable.lab.cycle());
        cable.run(rest)?;
    }
    assert_eq!(cable.node(0).senders[0].waiting(), waiting);
    cable.node(1).readers[0].pace = Pace::Always;
    cable.finish_unbroken()?;
    cable.all_credit_returns()?;
    assert_eq!(cable.count(is_nack_full), 0);
    cable.never(DROPS)
}

fn a_stopped_reader_loses_nothing_and_can_still_send(trial: &mut Trial) -> Result<()> {
    stop_a_reader(trial, BOTH, true)
}

fn a_stopped_reader_needs_no_extensions(trial: &mut Trial) -> Result<()> {
    stop_a_reader(trial, CBFC, false)
}

/// The frames lost cost several times the limit.
fn leaked_credits_are_recovered(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::with(trial, CBFC, &[("cbfc_cc_timer", 4_000)])?;
    cable.node(1).readers[0].pace = Pace::Random(0.3);
    cable.rule(spoiling(trial, 0.15));
    let packets = (cable.plan.credit_limit / 5).max(150);
    cable.stream(0, 0, packets);
    cable.exchange(trial, 0, 1, 10);
    cable.finish_unbroken()?;
    let leaked: u32 = (cable.seen.borrow().iter())
        .filter(|seen| seen.from == 0 && seen.verdict == Verdict::Spoil)
        .filter_map(|seen| payload(&seen.sent).filter(|frame| frame.vc == 0))
        .map(|frame| cost(frame.payload.len()))
        .sum();
    assert!(
        leaked as usize > 2 * cable.plan.credit_limit,
        "only {leaked} leaked"
    );
    cable.all_credit_returns()?;
    cable.some(&["cbfc_leaks"])?;
    cable.never(&["rx_no_room", "cbfc_excess"])
}

/// Stops `to`'s readers of these VCs and fills them. Returns the credits that they then hold.
fn fill(cable: &mut Cable, to: usize, vcs: &[usize]) -> Result<u32> {
    for &vc in vcs {
        cable.node(to).readers[vc].pace = Pace::Never;
        cable.stream(1 - to, vc, 30);
    }
    cable.run(10_000)?;
    let mut sum = 0;
    for &vc in vcs {
        let (in_use, held) = (cable.credits(1 - to, vc)?.0, cable.credits(to, vc)?.1);
        assert_eq!(in_use, held, "the ends disagree about VC {vc}");
        sum += held;
    }
    Ok(sum)
}

fn release(cable: &mut Cable) -> Result<()> {
    let readers = cable
        .lab
        .nodes
        .iter_mut()
        .flat_map(|node| node.readers.iter_mut());
    readers.for_each(|reader| reader.pace = Pace::Always);
    cable.finish_unbroken()?;
    cable.all_credit_returns()
}

/// A sender stops while the frames that it may have in hand still fit.
fn assert_nearly_full(cable: &Cable, held: u32, limit: u32, frame: u32) {
    let spare = cable.plan.frames_in_hand as u32 * frame;
    assert!(
        held <= limit && held + spare >= limit && held > 0,
        "{held} of {limit} are held"
    );
}

fn a_shared_limit_holds_for_all_vcs_together(trial: &mut Trial) -> Result<()> {
    const LIMIT: u32 = 400;
    let mut cable = Cable::with(trial, BOTH, &[("cbfc_limit", LIMIT | SHARED)])?;
    cable.unhurry()?;
    let held = fill(&mut cable, 1, &[0, 1])?;
    assert_nearly_full(&cable, held, LIMIT, cost(1024));
    cable.stream(0, 2, 10);
    cable.run(5_000)?;
    assert!(
        cable.board.delivered(0, 1, 2) < 10,
        "a third VC found credit"
    );
    release(&mut cable)?;
    cable.never(DROPS)
}

/// One end's word is enough to make a VC best-effort, and NACK_FULL then does the work.
fn a_best_effort_vc_needs_no_credit(trial: &mut Trial) -> Result<()> {
    for end in 0..2 {
        let mut cable = Cable::in_reset(trial, true)?;
        cable.node(end).keep_setting("cbfc_lossless", 0b101)?;
        cable.lab.wake()?;
        let held = fill(&mut cable, 1, &[0])?;
        assert_nearly_full(&cable, held, cable.plan.credit_limit as u32, cost(1024));
        assert_eq!(cable.count(is_nack_full), 0);
        cable.node(1).readers[1].pace = Pace::Never;
        cable.stream(0, 1, 30);
        cable.run(10_000)?;
        assert_eq!(cable.credits(0, 1)?.0, 0);
        assert!(cable.count(is_nack_full) > 0);
        release(&mut cable)?;
    }
    Ok(())
}

fn each_end_sets_its_own_price_and_limit(trial: &mut Trial) -> Result<()> {
    // A full frame has 1088 bytes: (credit size's logarithm, overhead, limit, its cost).
    for ends in [
        [(6, 1, 150, 18), (5, -16, 300, 34)],
        [(11, 0, 9, 1), (7, 127, 90, 10)],
    ] {
        let mut cable = Cable::in_reset(trial, true)?;
        for (core, (shift, overhead, limit, _)) in ends.into_iter().enumerate() {
            let price = shift << 8 | u32::from(i8::cast_unsigned(overhead));
            cable.node(core).keep_setting("cbfc_cost", price)?;
            cable.node(core).keep_setting("cbfc_limit", limit)?;
        }
        cable.lab.wake()?;
        cable.unhurry()?;
        for (core, (_, _, limit, frame)) in ends.into_iter().enumerate() {
            let held = fill(&mut cable, core, &[0])?;
            assert_nearly_full(&cable, held, limit, frame);
            assert_eq!(held % frame, 0, "{held} is no number of frames");
        }
        release(&mut cable)?;
        cable.never(DROPS)?;
    }
    Ok(())
}

/// The sender sits in CLOSE_RECD, with payloads that it may not send.
fn a_close_waits_for_a_link_without_credit(trial: &mut Trial) -> Result<()> {
    for extended in [true, false] {
        let mut cable = Cable::in_reset(trial, extended)?;
        cable.lab.wake()?;
        cable.node(1).readers[0].pace = Pace::Never;
        cable.stream(0, 0, 30);
        cable.run(15_000)?;
        cable.close(1, 0, 0)?;
        cable.run(2 * GIVE_UP * TICK)?;
        assert_eq!(cable.lab.read(0, "links_closed")?, 0);
        cable.node(1).readers[0].pace = Pace::Always;
        cable.finish_whole()?;
        cable.run(2_000)?;
        assert_eq!(cable.lab.read(0, "links_closed")?, 1);
        cable.never(DROPS)?;
    }
    Ok(())
}
