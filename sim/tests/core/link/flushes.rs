//! When LLR gives up, and what becomes of frames until it has started again.

use std::time::Duration;

use super::*;

at_both_widths!(
    all_credit_returns_after_a_long_pull,
    a_peer_that_vanishes_is_missed_and_found_again,
    too_many_replays_end_in_a_flush,
    old_data_ends_in_a_flush,
    a_lost_cable_ends_in_a_flush,
    frames_are_sent_held_or_dropped_in_init,
    frames_are_sent_held_or_dropped_in_flush,
);

/// Values of `llr_behavior`'s two fields, and its bit for leaving a flush unaided.
const SEND: u32 = 0;
const HOLD: u32 = 1;
const DROP: u32 = 2;
const RESTART: u32 = 1 << 4;
const STAY_FLUSHED: (&str, u32) = ("llr_behavior", HOLD | HOLD << 2);

fn all_credit_returns_after_a_long_pull(trial: &mut Trial) -> Result<()> {
    for options in [BOTH, LLR, CBFC] {
        let mut cable = Cable::new(trial, options)?;
        cable.exchange(trial, 0, 1, 30);
        cable.run(trial.rng.u64(2_000..3_000))?;
        cable.lab.set_pulled(true);
        let patience = cable.read(0, "llr_pcs_lost_timer_max")?;
        cable.run(2 * u64::from(patience))?;
        assert_eq!(cable.total("llr_flushes")?, 2 * (options & LLR));
        assert!(!cable.status(0)?.up);
        cable.lab.set_pulled(false);
        cable.finish_unbroken()?;
        cable.agree([options; 2])?;
        cable.all_credit_returns()?;
        cable.some(&["tx_replays"])?;
        cable.never(&["cbfc_excess"])?;
    }
    Ok(())
}

/// No `mac_down` tells either end.
fn a_peer_that_vanishes_is_missed_and_found_again(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::new(trial, BOTH)?;
    cable.unhurry()?;
    cable.exchange(trial, 0, 1, 30);
    cable.run(2_000)?;
    cable.lab.wire.set_cut(0, true);
    let cycles = cable.lab.cycles_in(Duration::from_micros(1_300));
    cable.run(cycles)?;
    assert!(!cable.status(0)?.present && !cable.status(1)?.present);
    cable.lab.wire.set_cut(0, false);
    cable.agree([BOTH; 2])?;
    cable.finish_unbroken()?;
    cable.all_credit_returns()
}

/// Runs until core 0 has flushed, and returns how long that took.
fn time_to_flush(cable: &mut Cable) -> Result<u64> {
    let start = cable.lab.cycle();
    cable.settle(
        "a flush",
        |cable| cable.status(0),
        |end| end.transmitter == FLUSH,
    )?;
    assert_eq!(cable.read(0, "llr_flushes")?, 1);
    Ok(cable.lab.cycle() - start)
}

/// A flush lasts until LLR is switched off and on.
fn restart(cable: &mut Cable) -> Result<()> {
    cable.mend();
    cable.run_replay_timeouts(3)?;
    let status = cable.status(0)?;
    assert!(status.transmitter == FLUSH && !status.up, "{status:?}");
    cable.set("layer_enable", CBFC)?;
    cable.agree([CBFC; 2])?;
    cable.set("layer_enable", BOTH)?;
    cable.agree([BOTH; 2])?;
    cable.finish_unbroken()?;
    cable.all_credit_returns()
}

/// A link on which core 0 has a full packet to send, and no frame of it will arrive.
fn doomed(trial: &mut Trial, settings: &[(&str, u32)]) -> Result<Cable> {
    let mut cable = Cable::with(trial, BOTH, settings)?;
    cable.stream(0, 0, 1);
    cable.finish_unbroken()?;
    cable.rule(spoiling_numbered(0));
    cable.stream(0, 0, 1);
    Ok(cable)
}

fn too_many_replays_end_in_a_flush(trial: &mut Trial) -> Result<()> {
    for limit in [1, 4] {
        let mut cable = doomed(trial, &[STAY_FLUSHED, ("llr_replay_ct_max", limit)])?;
        time_to_flush(&mut cable)?;
        assert_eq!(cable.read(0, "llr_tx_replay")?, limit);
        let numbers: std::collections::BTreeSet<_> = (cable.seen.borrow().iter())
            .filter_map(|seen| seen.tag().sequence().filter(|_| seen.from == 0))
            .collect();
        cable.run(1_000)?;
        assert_eq!(cable.read(0, "llr_tx_discard")? as usize, numbers.len());
        restart(&mut cable)?;
    }
    Ok(())
}

fn old_data_ends_in_a_flush(trial: &mut Trial) -> Result<()> {
    const AGE: u32 = 9_000;
    let limits = [("llr_replay_ct_max", 255), ("llr_data_age_timer_max", AGE)];
    let mut cable = doomed(trial, &[STAY_FLUSHED, limits[0], limits[1]])?;
    let cycles = time_to_flush(&mut cable)? as u32;
    assert!(
        (AGE..AGE + 800).contains(&cycles),
        "it took {cycles} cycles"
    );
    restart(&mut cable)
}

fn a_lost_cable_ends_in_a_flush(trial: &mut Trial) -> Result<()> {
    const PATIENCE: u32 = 3_000;
    let mut cable = Cable::with(
        trial,
        BOTH,
        &[STAY_FLUSHED, ("llr_pcs_lost_timer_max", PATIENCE)],
    )?;
    // Pulls do not add up.
    for pulled in [true, false, true, false] {
        cable.lab.set_pulled(pulled);
        cable.run(u64::from(PATIENCE) - 100)?;
    }
    cable.exchange(trial, 0, 1, 5);
    cable.run(500)?;
    cable.lab.set_pulled(true);
    let cycles = time_to_flush(&mut cable)? as u32;
    assert!(
        (PATIENCE..PATIENCE + 300).contains(&cycles),
        "it took {cycles} cycles"
    );
    cable.lab.set_pulled(false);
    restart(&mut cable)
}

/// Offers packets to core 0, whose transmitter stays in `state`, and checks what becomes of them.
fn check_behavior(cable: &mut Cable, state: u32, behavior: u32) -> Result<()> {
    cable.settle(
        "the state",
        |cable| cable.status(0),
        |end| end.transmitter == state,
    )?;
    cable.run(500)?;
    cable.seen.borrow_mut().clear();
    let (delivered, discards) = (
        cable.board.delivered(0, 1, 0),
        cable.read(0, "llr_tx_discard")?,
    );
    cable.stream(0, 0, 3);
    cable.run(4_000)?;
    assert_eq!(cable.status(0)?.transmitter, state);
    assert_eq!(
        cable.count(|seen| seen.from == 0 && seen.tag().sequence().is_some()),
        0
    );
    let found = (
        cable.count(|seen| payload(&seen.sent).is_some()) > 0,
        cable.board.delivered(0, 1, 0) == delivered + 3,
        cable.read(0, "llr_tx_discard")? > discards,
    );
    let expected = (behavior == SEND, behavior == SEND, behavior == DROP);
    assert_eq!(
        found, expected,
        "(sent, delivered, dropped) with behaviour {behavior}"
    );
    Ok(())
}

/// A link that has carried a packet, and whose core 0 flushes as soon as its MAC goes down.
fn touchy(trial: &mut Trial, behavior: u32) -> Result<Cable> {
    let settings = [("llr_behavior", behavior), ("cbfc_cc_timer", 5_000)];
    let mut cable = Cable::with(trial, BOTH, &settings)?;
    cable.node(0).post("llr_pcs_lost_timer_max", 0)?;
    cable.stream(0, 0, 1);
    cable.finish_unbroken()?;
    Ok(cable)
}

fn flush(cable: &mut Cable) -> Result<()> {
    cable.lab.set_pulled(true);
    cable.run(20)?;
    cable.lab.set_pulled(false);
    Ok(())
}

fn recover(cable: &mut Cable) -> Result<()> {
    cable.agree([BOTH; 2])?;
    cable.finish_unbroken()?;
    cable.all_credit_returns()
}

fn frames_are_sent_held_or_dropped_in_init(trial: &mut Trial) -> Result<()> {
    for behavior in [SEND, HOLD, DROP] {
        let mut cable = touchy(trial, behavior | ((behavior + 1) % 3) << 2 | RESTART)?;
        cable.rule(|_, bytes| {
            if Tagged::new(bytes).and_then(Tagged::message) == Some(Message::InitEcho) {
                framed::MESSAGE.write(bytes, 0);
            }
            Verdict::Pass
        });
        flush(&mut cable)?;
        check_behavior(&mut cable, INIT, behavior)?;
        cable.mend();
        recover(&mut cable)?;
    }
    Ok(())
}

fn frames_are_sent_held_or_dropped_in_flush(trial: &mut Trial) -> Result<()> {
    for behavior in [SEND, HOLD, DROP] {
        let both = ((behavior + 1) % 3) | behavior << 2;
        let mut cable = touchy(trial, both)?;
        flush(&mut cable)?;
        check_behavior(&mut cable, FLUSH, behavior)?;
        cable.set("llr_behavior", both | RESTART)?;
        recover(&mut cable)?;
    }
    Ok(())
}
