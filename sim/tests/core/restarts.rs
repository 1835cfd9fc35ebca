//! Resets of either end.

use crate::faults::HOSTILE;
use crate::support::*;

at_both_widths!(
    a_hundred_restarts_of_one_peer,
    either_end_is_reset_at_random_under_faults,
    a_reset_in_each_cycle_of_a_transfer,
    a_peers_reset_is_reported_with_the_exact_count,
    a_core_is_silent_after_reset,
);

/// A short silence, for tests in which no frame lives long.
const BRIEF_AGE: u64 = 48;

fn a_hundred_restarts_of_one_peer(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.set_all("max_frame_age", BRIEF_AGE)?;
    for restart in 1..=100 {
        rig.reset(1);
        let story = || format!("restart {restart}");
        // The survivor learns of the restart from an OPEN or, every other time, from a refusal.
        let (first, second) = if restart % 2 == 0 { (0, 1) } else { (1, 0) };
        rig.send(first, second, 0, 50);
        let lost = rig.finish().with_context(story)?;
        rig.send(first, second, 0, trial.length());
        rig.send(second, first, 0, trial.length());
        ensure!(
            rig.finish().with_context(story)? == lost,
            "restart {restart}: the new link lost data"
        );
        assert_eq!(
            (rig.board.lives(0, 1, 0), rig.board.lives(1, 0, 0)),
            (restart, restart)
        );
    }
    Ok(())
}

fn either_end_is_reset_at_random_under_faults(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.wire.set_faults(HOSTILE);
    for _ in 0..40 {
        rig.stall_at_random();
        rig.exchange(trial, 0, 1, 6);
        rig.run(trial.rng.u64(..20_000))?;
        let cores = [&[0][..], &[1], &[0], &[1], &[0, 1]][trial.rng.usize(..5)];
        cores.iter().for_each(|&core| rig.reset(core));
    }
    // The first packet after a reset may be what discovers it.
    rig.exchange(trial, 0, 1, 1);
    let lost = rig.finish()?;
    assert!(lost > 0 && rig.board.unknown() > 0);
    rig.exchange(trial, 0, 1, 5);
    assert_eq!(rig.finish()?, lost);
    Ok(())
}

/// From before the handshake until after the last acknowledgement.
fn a_reset_in_each_cycle_of_a_transfer(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.set_all("max_frame_age", 4)?;
    for (cycles, victim) in (0..200).flat_map(|cycles| [(cycles, 0), (cycles, 1)]) {
        [0, 1].into_iter().for_each(|core| rig.reset(core));
        rig.run(20 * TICK)?;
        rig.send(0, 1, 0, 90);
        rig.send(0, 1, 0, 30);
        rig.run(cycles)?;
        rig.reset(victim);
        rig.send(0, 1, 0, 20);
        let story = || format!("core {victim} was reset after {cycles} cycles");
        let lost = rig.finish().with_context(story)?;
        rig.send(0, 1, 0, 20);
        ensure!(rig.finish().with_context(story)? == lost, "{}", story());
    }
    assert!(rig.board.unknown() > 0);
    Ok(())
}

fn a_peers_reset_is_reported_with_the_exact_count(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    (0..3).for_each(|_| rig.send(0, 1, 1, 300));
    rig.finish_unbroken()?;
    rig.reset(1);
    [5, 2500, 1024, 1025]
        .into_iter()
        .for_each(|length| rig.send(0, 1, 1, length));
    assert_eq!((rig.finish()?, rig.board.unknown()), (4, 4));
    assert_eq!(rig.board.count(0, EventKind::Reset), 1);
    rig.send(0, 1, 1, 300);
    assert_eq!((rig.finish()?, rig.board.lives(0, 1, 1)), (4, 2));
    Ok(())
}

fn a_core_is_silent_after_reset(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let (near, far) = (Peer { node: 7, vc: 0 }, Peer { node: 8, vc: 1 });
    let age = u64::from(script.lab.read(0, "max_frame_age")?);
    script.lab.nodes[0].reset();
    script.send(near, "early");
    script.lab.run(age * TICK / 2)?;
    script.feed(far.frame(Opcode::Open).tx(1).rx(1))?;
    script.feed(far.frame(Opcode::Payload).tx(2).payload("stale"))?;
    assert_eq!(script.frames_during(age / 2 - 1)?, []);
    assert_eq!(script.expect(Opcode::Open)?.destination_node(), near.node);
    assert!(script.answers()?.is_empty() && script.delivered(far.vc).is_empty());
    Ok(())
}
