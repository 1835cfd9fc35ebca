//! IDs and timers that wrap.

use std::cell::RefCell;
use std::rc::Rc;

use crate::faults::HOSTILE;
use crate::support::*;

at_both_widths!(
    ids_wrap_unnoticed_on_a_perfect_wire,
    ids_wrap_under_faults,
    timers_wrap_under_faults
);

/// Sends both ways from IDs just short of 2^32, and checks that they did wrap.
fn cross_the_wrap(trial: &mut Trial, faults: Faults) -> Result<(Rig, Vec<Frame>)> {
    let mut rig = Rig::new(trial, 2)?;
    rig.lab
        .set_all("start_id", u64::from(u32::MAX - trial.rng.u32(4..40)))?;
    rig.run(100)?;
    let frames = Rc::new(RefCell::new(Vec::new()));
    let seen = frames.clone();
    rig.lab.wire.set_faults(faults);
    rig.lab.wire.set_filter(move |frame| {
        seen.borrow_mut().push(frame.clone());
        Verdict::Pass
    });
    for (from, to) in [(0, 1), (1, 0)] {
        (0..100).for_each(|_| rig.send(from, to, 0, 200));
        rig.finish_unbroken()?;
    }
    let frames = frames.take();
    let sent = |id| {
        frames
            .iter()
            .any(|frame| (frame.opcode, frame.tx_id) == (Opcode::Payload, id))
    };
    assert!(sent(0) && sent(1), "the IDs did not wrap");
    Ok((rig, frames))
}

fn ids_wrap_unnoticed_on_a_perfect_wire(trial: &mut Trial) -> Result<()> {
    let (rig, frames) = cross_the_wrap(trial, Faults::default())?;
    assert_eq!(rig.lab.payload_frames(), 200);
    assert!(frames.iter().all(|frame| frame.opcode != Opcode::Nack));
    Ok(())
}

fn ids_wrap_under_faults(trial: &mut Trial) -> Result<()> {
    (0..5).try_for_each(|_| {
        cross_the_wrap(
            trial,
            Faults {
                loss: 0.1,
                ..HOSTILE
            },
        )
        .map(drop)
    })
}

/// A resend timer keeps 20 bits of the time. Ticks of one cycle bring that near its wrap.
fn timers_wrap_under_faults(trial: &mut Trial) -> Result<()> {
    const WRAP: u64 = 1 << 20;
    let mut rig = Rig::new(trial, 2)?;
    rig.exchange(trial, 0, 1, 1);
    rig.finish_unbroken()?;
    rig.lab.set_all("tick_cycles", 1)?;
    rig.run(WRAP - rig.lab.cycle() / TICK - 500)?;
    rig.lab.set_all("tick_cycles", TICK)?;
    let start = rig.lab.cycle();
    rig.lab.wire.set_faults(Faults {
        loss: 0.2,
        ..HOSTILE
    });
    rig.exchange(trial, 0, 1, 20);
    rig.finish_unbroken()?;
    assert!(
        rig.lab.cycle() - start > 1_000 * TICK,
        "the traffic ended before the wrap"
    );
    Ok(())
}
