//! Reopening without waiting for the handshake. The scoreboard fails any payload that comes twice.

use ttpgen_spec::header::TICKET_BIT;

use super::watch::{Seen, Watch};
use crate::chaos::storm;
use crate::faults::HOSTILE;
use crate::support::*;

on_large_cores!(
    data_follows_the_open_at_once,
    any_one_frame_may_be_lost,
    both_ends_may_reopen_at_once,
    a_reset_voids_the_ticket,
    a_core_has_no_ticket_after_its_own_reset,
    a_full_table_voids_the_ticket,
    a_ticket_serves_once,
    a_close_confirms_the_ticket_as_the_lost_ack_would_have,
    a_reset_peer_that_opens_first_gets_nothing_twice,
    no_ticket_is_used_with_a_long_timeout_or_without_extensions,
    a_peer_that_loses_the_link_unheard_makes_the_outcome_unknown,
    a_plain_peer_in_the_nodes_place_makes_the_outcome_unknown,
    links_close_and_reopen_on_a_hostile_wire,
    the_contract_holds_through_any_mix_of_trouble,
);

/// One way, in cycles.
const DELAY: u64 = 200;
const AGE: u64 = 4_000;

/// Two cores that remember a link, and have given its entry back.
fn acquainted(trial: &mut Trial) -> Result<Rig> {
    let mut rig = Rig::new(trial, 2)?;
    // A large table's scan takes hundreds of these short ticks.
    rig.lab.set_all("max_frame_age", AGE)?;
    rig.lab.set_all("give_up", 16 * AGE)?;
    rig.lab.wire.set_faults(Faults {
        delay: DELAY,
        ..Faults::default()
    });
    let watch = Watch::new(&mut rig.lab);
    rig.send(0, 1, 0, 10);
    rig.finish_whole()?;
    assert!(
        !watch.take().iter().any(|seen| seen.has(TICKET_BIT)),
        "first contact has no ticket"
    );
    part(trial, &mut rig)?;
    Ok(rig)
}

fn part(trial: &Trial, rig: &mut Rig) -> Result<()> {
    let closed = rig.board.count(0, EventKind::Closed);
    rig.close(0, 1, 0)?;
    rig.run_until("the close", |rig| {
        rig.board.count(0, EventKind::Closed) > closed
    })?;
    rig.run(MAX_TIMEOUT * TICK + 8 * trial.config.max_links as u64)
}

/// The cycles that a short packet takes to arrive.
fn time_packet(rig: &mut Rig, from: usize, vc: usize) -> Result<u64> {
    let (start, before) = (rig.lab.cycle(), rig.board.delivered(from, 1 - from, vc));
    rig.send(from, 1 - from, vc, 10);
    rig.run_until("the packet", |rig| {
        rig.board.delivered(from, 1 - from, vc) > before
    })?;
    Ok(rig.lab.cycle() - start)
}

fn data_follows_the_open_at_once(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    assert!(time_packet(&mut rig, 0, 1)? > 3 * DELAY);
    for opener in [0, 1, 1, 0] {
        // The answer does not wait for the end of the handshake either.
        for from in [opener, 1 - opener] {
            let cycles = time_packet(&mut rig, from, 0)?;
            assert!(cycles < DELAY + 100, "{cycles} from {from}");
        }
        rig.finish_whole()?;
        part(trial, &mut rig)?;
    }
    assert_eq!(rig.read(0, "tx_replays")? + rig.read(1, "tx_replays")?, 0);
    Ok(())
}

fn any_one_frame_may_be_lost(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    for lost in 0..7 {
        let mut frames = 0..;
        let watch = Watch::judging(&mut rig.lab, move |_| match frames.next() == Some(lost) {
            true => Verdict::Drop,
            false => Verdict::Pass,
        });
        [10, 1500]
            .into_iter()
            .for_each(|length| rig.send(0, 1, 0, length));
        rig.finish_whole()
            .with_context(|| format!("without frame {lost}"))?;
        assert!(
            watch
                .take()
                .iter()
                .any(|seen| seen.is(1, Opcode::OpenAck) && seen.has(TICKET_BIT))
        );
        part(trial, &mut rig)?;
    }
    Ok(())
}

fn both_ends_may_reopen_at_once(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    for lag in [0, DELAY / 2, DELAY - 10, DELAY, DELAY + 20] {
        rig.send(0, 1, 0, 100);
        rig.run(lag)?;
        rig.send(1, 0, 0, 100);
        rig.finish_whole()?;
        part(trial, &mut rig)?;
    }
    Ok(())
}

fn a_reset_voids_the_ticket(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    rig.reset(1);
    rig.run((2 * AGE + 32) * TICK)?;
    let watch = Watch::new(&mut rig.lab);
    assert!(time_packet(&mut rig, 0, 0)? > 3 * DELAY);
    rig.finish_whole()?;
    let frames = watch.take();
    assert!(frames[0].is(0, Opcode::Open) && frames[0].has(TICKET_BIT));
    assert!(
        frames
            .iter()
            .all(|seen| seen.from == 0 || !seen.has(TICKET_BIT))
    );
    Ok(())
}

fn a_full_table_voids_the_ticket(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    // Links with a rate of their own keep their entries.
    let set_rates = |trial: &Trial, rig: &mut Rig, rate| -> Result<()> {
        rig.node(1).post("next_rate", rate)?;
        let links = 30 * trial.config.link_sets() as u32;
        (4096..4096 + links).try_for_each(|peer| rig.node(1).post("link_limit", peer))?;
        rig.read(1, "limit_refused").map(drop)
    };
    set_rates(trial, &mut rig, 100)?;
    let watch = Watch::new(&mut rig.lab);
    [10, 1500]
        .into_iter()
        .for_each(|length| rig.send(0, 1, 0, length));
    rig.run_until("a refusal", |_| watch.count(1, Opcode::OpenNack) > 0)?;
    rig.run(2 * DELAY)?;
    let stale = on_ticket(&watch);
    rig.lab.wire.set_cut(0, true);
    set_rates(trial, &mut rig, 0)?;
    rig.run(2 * MAX_TIMEOUT * TICK)?;
    repeat(&mut rig, &stale)?;
    assert_eq!(rig.read(1, "rx_payloads")?, 1);
    rig.lab.wire.set_cut(0, false);
    rig.finish_whole()
}

/// The OPEN and the payloads that core 0 sent on its ticket.
fn on_ticket(watch: &Watch) -> Vec<Seen> {
    let mut frames = watch.take();
    frames.retain(|seen| seen.from == 0 && seen.has(TICKET_BIT));
    assert!(frames.len() > 1);
    frames
}

fn repeat(rig: &mut Rig, frames: &[Seen]) -> Result<()> {
    frames
        .iter()
        .try_for_each(|seen| rig.lab.inject(1, seen.bytes.clone(), false))?;
    rig.run(4 * DELAY)
}

fn a_ticket_serves_once(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    let watch = Watch::new(&mut rig.lab);
    (0..3).for_each(|_| rig.send(0, 1, 0, 10));
    rig.finish_whole()?;
    let stale = on_ticket(&watch);
    repeat(&mut rig, &stale)?;
    part(trial, &mut rig)?;
    repeat(&mut rig, &stale)?;
    rig.send(0, 1, 0, 10);
    rig.finish_whole()?;
    rig.abort(1, 0, 0)?;
    rig.run(4 * DELAY)?;
    repeat(&mut rig, &stale)?;
    rig.finish_whole()?;
    assert_eq!(rig.read(1, "rx_payloads")?, 5);
    Ok(())
}

/// Core 1 takes the packet and forgets that, and core 0 hears of neither.
fn a_peer_that_loses_the_link_unheard_makes_the_outcome_unknown(trial: &mut Trial) -> Result<()> {
    for by_reset in [false, true] {
        let mut rig = acquainted(trial)?;
        rig.lab.wire.set_filter(|frame| match frame.source_node() {
            2 => Verdict::Drop,
            _ => Verdict::Pass,
        });
        time_packet(&mut rig, 0, 0)?;
        rig.run(50)?;
        match by_reset {
            true => rig.reset(1),
            false => rig.abort(1, 0, 0)?,
        }
        rig.run(DELAY)?;
        rig.lab.wire.set_filter(|_| Verdict::Pass);
        rig.run(2 * AGE * TICK)?;
        rig.finish()?;
        assert_eq!((rig.board.unknown(), rig.board.delivered(0, 1, 0)), (1, 2));
        time_packet(&mut rig, 0, 0)?;
    }
    Ok(())
}

fn a_close_confirms_the_ticket_as_the_lost_ack_would_have(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    rig.lab
        .wire
        .set_filter(|frame| match (frame.source_node(), frame.opcode) {
            (1, Opcode::Ack) => Verdict::Drop,
            _ => Verdict::Pass,
        });
    rig.send(0, 1, 0, 10);
    rig.finish_whole()?;
    rig.close(1, 0, 0)?;
    rig.run_until("the close", |rig| {
        rig.board.count(1, EventKind::Closed) == 2
    })?;
    rig.lab.wire.set_filter(|_| Verdict::Pass);
    assert!(time_packet(&mut rig, 0, 0)? < DELAY + 100);
    rig.finish_whole()
}

fn a_reset_peer_that_opens_first_gets_nothing_twice(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    // The opener's clock is the slower.
    rig.node(0).post("tick_cycles", TICK as u32 + 1)?;
    rig.lab
        .wire
        .set_filter(|frame| match (frame.source_node(), frame.opcode) {
            (2, Opcode::OpenAck | Opcode::Ack) => Verdict::Drop,
            _ => Verdict::Pass,
        });
    time_packet(&mut rig, 0, 0)?;
    rig.run(50)?;
    rig.reset(1);
    rig.run(DELAY)?;
    rig.lab.wire.set_filter(|_| Verdict::Pass);
    rig.send(1, 0, 0, 10);
    rig.run(2 * AGE * TICK)?;
    rig.finish()?;
    assert_eq!((rig.board.unknown(), rig.board.delivered(0, 1, 0)), (1, 2));
    Ok(())
}

fn no_ticket_is_used_with_a_long_timeout_or_without_extensions(trial: &mut Trial) -> Result<()> {
    for (register, value) in [("min_timeout", AGE as u32), ("extensions", 0)] {
        let mut rig = acquainted(trial)?;
        rig.node(0).post(register, value)?;
        rig.read(0, register)?;
        assert!(time_packet(&mut rig, 0, 0)? > 3 * DELAY, "{register}");
        rig.finish_whole()?;
    }
    Ok(())
}

fn a_plain_peer_in_the_nodes_place_makes_the_outcome_unknown(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    rig.node(1).post("extensions", 0)?;
    for _ in 0..2 {
        rig.send(0, 1, 0, 10);
        rig.finish()?;
        assert_eq!(rig.board.unknown(), 1);
    }
    Ok(())
}

fn links_close_and_reopen_on_a_hostile_wire(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    rig.lab.wire.set_faults(HOSTILE);
    let watch = Watch::new(&mut rig.lab);
    for _ in 0..300 {
        let (core, vc) = (trial.rng.usize(..2), trial.rng.usize(..3));
        match trial.rng.bool() {
            true => rig.close(core, 1 - core, vc)?,
            false => rig.send(core, 1 - core, vc, trial.length()),
        }
        rig.run(trial.rng.u64(..600))?;
    }
    rig.finish_whole()?;
    let frames = watch.take();
    let honoured = |seen: &&Seen| seen.frame.opcode == Opcode::OpenAck && seen.has(TICKET_BIT);
    assert!(frames.iter().filter(honoured).count() > 10);
    Ok(())
}

fn the_contract_holds_through_any_mix_of_trouble(trial: &mut Trial) -> Result<()> {
    storm(trial, 3)
}

fn a_core_has_no_ticket_after_its_own_reset(trial: &mut Trial) -> Result<()> {
    let mut rig = acquainted(trial)?;
    rig.reset(0);
    rig.run((2 * AGE + 32) * TICK)?;
    let watch = Watch::new(&mut rig.lab);
    rig.send(0, 1, 0, 10);
    rig.finish_whole()?;
    assert!(!watch.take().iter().any(|seen| seen.has(TICKET_BIT)));
    Ok(())
}
