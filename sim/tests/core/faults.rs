//! A wire that loses, corrupts, repeats and reorders.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::support::*;

at_both_widths!(
    loss,
    bursts_of_loss,
    corruption,
    duplication,
    reordering,
    every_fault_at_once,
    one_end_without_extensions,
    both_ends_without_extensions,
    ends_with_unlike_timers,
    each_frame_of_a_life_lost_or_repeated_in_turn,
    duplicates_cross_while_acknowledgements_are_lost,
    a_cut_shorter_than_the_give_up_time_loses_nothing,
    a_simultaneous_start_under_loss_reports_nothing_unknown,
);
crate::wide::when_wide!(every_fault_at_once, both_ends_without_extensions);

const PERFECT: Faults = Faults {
    loss: 0.0,
    burst: 0.0,
    corrupt: 0.0,
    duplicate: 0.0,
    reorder: 0.0,
    delay: 0,
};
/// What plain TTPoE must survive: it needs a wire that keeps order.
const ORDERLY: Faults = Faults {
    loss: 0.03,
    burst: 2.0,
    corrupt: 0.02,
    duplicate: 0.03,
    delay: 100,
    ..PERFECT
};
pub const HOSTILE: Faults = Faults {
    reorder: 0.03,
    ..ORDERLY
};

/// Mixed traffic both ways on every VC, with stalls.
fn soak(trial: &mut Trial, extended: [bool; 2], faults: Faults, packets: usize) -> Result<Rig> {
    let mut rig = Rig::of(trial, &extended)?;
    rig.lab.wire.set_faults(faults);
    rig.stall_at_random();
    rig.exchange(trial, 0, 1, packets);
    rig.finish_whole()?;
    let counts = rig.lab.wire.counts();
    assert!(
        counts.lost + counts.corrupted + counts.duplicated + counts.reordered > 10,
        "{counts:?}"
    );
    Ok(rig)
}

fn soak_pair(trial: &mut Trial, faults: Faults, packets: usize) -> Result<()> {
    soak(trial, [true, true], faults, packets)?.finish_unbroken()
}

fn loss(trial: &mut Trial) -> Result<()> {
    soak_pair(
        trial,
        Faults {
            loss: 0.02,
            delay: 150,
            ..PERFECT
        },
        100,
    )?;
    soak_pair(
        trial,
        Faults {
            loss: 0.25,
            ..PERFECT
        },
        15,
    )
}

fn bursts_of_loss(trial: &mut Trial) -> Result<()> {
    soak_pair(
        trial,
        Faults {
            loss: 0.08,
            burst: 4.0,
            delay: 50,
            ..PERFECT
        },
        80,
    )
}

fn corruption(trial: &mut Trial) -> Result<()> {
    soak_pair(
        trial,
        Faults {
            corrupt: 0.08,
            ..PERFECT
        },
        60,
    )
}

fn duplication(trial: &mut Trial) -> Result<()> {
    soak_pair(
        trial,
        Faults {
            duplicate: 0.3,
            ..PERFECT
        },
        60,
    )
}

fn reordering(trial: &mut Trial) -> Result<()> {
    soak_pair(
        trial,
        Faults {
            reorder: 0.1,
            ..PERFECT
        },
        60,
    )
}

fn every_fault_at_once(trial: &mut Trial) -> Result<()> {
    (0..4).try_for_each(|_| soak_pair(trial, HOSTILE, 70))
}

fn one_end_without_extensions(trial: &mut Trial) -> Result<()> {
    (0..4).try_for_each(|_| soak(trial, [true, false], ORDERLY, 20).map(drop))
}

fn both_ends_without_extensions(trial: &mut Trial) -> Result<()> {
    (0..4).try_for_each(|_| soak(trial, [false, false], ORDERLY, 20).map(drop))
}

fn ends_with_unlike_timers(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.node(0).post("min_timeout", 4)?;
    rig.node(1).post("tick_cycles", 3 * TICK as u32)?;
    rig.lab.wire.set_faults(HOSTILE);
    rig.exchange(trial, 0, 1, 40);
    rig.finish_unbroken()
}

/// Each round is one life of a link: open, data both ways, close.
fn each_frame_of_a_life_lost_or_repeated_in_turn(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    let plan = Rc::new(RefCell::new(Vec::new()));
    let verdicts = plan.clone();
    rig.lab
        .wire
        .set_filter(move |_| verdicts.borrow_mut().pop().unwrap_or(Verdict::Pass));
    for verdict in [
        Verdict::Drop,
        Verdict::Repeat(0),
        Verdict::Repeat(1500),
        Verdict::Delay(1500),
    ] {
        for victim in 0.. {
            plan.replace([vec![verdict], vec![Verdict::Pass; victim]].concat());
            let closed = |rig: &Rig| [0, 1].map(|core| rig.board.count(core, EventKind::Closed));
            let before = closed(&rig);
            let story = || format!("{verdict:?} for frame {victim}");
            for (from, to) in [(0, 1), (1, 0)] {
                (0..2).for_each(|_| rig.send(from, to, 0, 100));
                rig.finish_whole().with_context(story)?;
            }
            rig.close(0, 1, 0)?;
            let both_closed = |rig: &mut Rig| {
                closed(rig)
                    .iter()
                    .zip(before)
                    .all(|(&now, before)| now > before)
            };
            rig.run_until("both ends to close", both_closed)
                .with_context(story)?;
            rig.run(200)?;
            if !plan.borrow().is_empty() {
                assert!(victim >= 10, "a life of only {victim} frames");
                break;
            }
        }
    }
    Ok(())
}

fn duplicates_cross_while_acknowledgements_are_lost(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    let deaf = Rc::new(Cell::new(false));
    let is_deaf = deaf.clone();
    rig.lab.wire.set_filter(move |frame| match frame.opcode {
        Opcode::Ack if is_deaf.get() => Verdict::Drop,
        _ => Verdict::Pass,
    });
    rig.exchange(trial, 0, 1, 1);
    rig.finish_unbroken()?;
    deaf.set(true);
    rig.exchange(trial, 0, 1, 5);
    rig.run(6 * MAX_TIMEOUT * TICK)?;
    deaf.set(false);
    assert!(rig.lab.wire.counts().lost > 0);
    rig.finish_unbroken()
}

fn a_cut_shorter_than_the_give_up_time_loses_nothing(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.stall_at_random();
    for mac_down in [false, true, false, true] {
        rig.exchange(trial, 0, 1, 12);
        rig.run(trial.rng.u64(100..5000))?;
        for cut in [true, false] {
            rig.lab.wire.set_cut(0, cut);
            rig.node(0).set_mac_down(cut && mac_down);
            rig.run(if cut { GIVE_UP * TICK / 2 } else { 0 })?;
        }
        rig.finish_unbroken()?;
    }
    Ok(())
}

fn a_simultaneous_start_under_loss_reports_nothing_unknown(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    // No frame lives long here, so the silence after each reset can be short.
    rig.lab.set_all("max_frame_age", 64)?;
    for round in 0..60 {
        let (loss, delay) = ([0.01, 0.1, 0.25][round % 3], trial.rng.u64(..200));
        rig.lab.wire.set_faults(Faults {
            loss,
            delay,
            ..PERFECT
        });
        rig.reset(0);
        rig.run(trial.rng.u64(..100))?;
        rig.reset(1);
        for vc in [0, 1, 2, 0, 1, 2] {
            rig.send(0, 1, vc, 70);
            rig.send(1, 0, vc, 70);
        }
        rig.finish_whole()
            .with_context(|| format!("start {round}"))?;
    }
    Ok(())
}
