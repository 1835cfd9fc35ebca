//! Links that end on purpose.

use crate::faults::HOSTILE;
use crate::support::*;

at_both_widths!(
    either_side_or_both_can_close,
    closes_in_the_midst_of_traffic_lose_nothing,
    an_idle_link_closes_by_itself,
    a_close_keeps_what_the_reader_has_not_taken,
    an_abort_frees_a_stalled_input,
    a_loss_is_counted_exactly_while_packets_stream_in,
);

fn await_closes(rig: &mut Rig, count: usize) -> Result<()> {
    rig.run_until("both ends to close", |rig| {
        (0..2).all(|core| rig.board.count(core, EventKind::Closed) == count)
    })
}

fn either_side_or_both_can_close(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    for (life, closers) in (1..).zip([&[0][..], &[1], &[0, 1]].repeat(2)) {
        rig.send(0, 1, 1, trial.length());
        rig.finish_whole()?;
        rig.send(1, 0, 1, trial.length());
        rig.finish_whole()?;
        closers
            .iter()
            .try_for_each(|&core| rig.close(core, 1 - core, 1))?;
        await_closes(&mut rig, life)?;
        assert_eq!(
            (rig.board.lives(0, 1, 1), rig.board.lives(1, 0, 1)),
            (life, life)
        );
    }
    rig.finish_whole()
}

fn closes_in_the_midst_of_traffic_lose_nothing(trial: &mut Trial) -> Result<()> {
    for faults in [Faults::default(), HOSTILE] {
        let mut rig = Rig::new(trial, 2)?;
        rig.lab.wire.set_faults(faults);
        for _ in 0..60 {
            rig.stall_at_random();
            rig.exchange(trial, 0, 1, 1);
            for _ in 0..3 {
                rig.run(trial.rng.u64(..2000))?;
                let core = trial.rng.usize(..2);
                rig.close(core, 1 - core, trial.rng.usize(..trial.config.vcs))?;
            }
        }
        rig.finish_whole().with_context(|| format!("{faults:?}"))?;
        assert!(rig.board.count(0, EventKind::Closed) > 10);
    }
    Ok(())
}

fn an_idle_link_closes_by_itself(trial: &mut Trial) -> Result<()> {
    const IDLE: u64 = 1_000;
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.set_all("idle_close", IDLE)?;
    for _ in 0..4 {
        rig.send(0, 1, 0, 10);
        rig.run(IDLE * TICK * 3 / 4)?;
    }
    rig.finish_unbroken()?;
    await_closes(&mut rig, 1)?;
    rig.send(0, 1, 0, 10);
    rig.finish_whole()?;
    assert_eq!(rig.board.lives(0, 1, 0), 2);
    Ok(())
}

fn a_close_keeps_what_the_reader_has_not_taken(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.node(1).readers[0].pace = Pace::Never;
    for life in 1..=3 {
        [300, 1, 1100]
            .into_iter()
            .for_each(|length| rig.send(0, 1, 0, length));
        rig.run_until("the acknowledgements", |rig| rig.node(0).has_sent_all())?;
        rig.close(life % 2, 1 - life % 2, 0)?;
        await_closes(&mut rig, life)?;
    }
    rig.node(1).readers[0].pace = Pace::Always;
    rig.finish_whole()?;
    assert_eq!(rig.board.lives(0, 1, 0), 3);
    Ok(())
}

fn an_abort_frees_a_stalled_input(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 3)?;
    rig.node(1).readers[0].pace = Pace::Never;
    rig.send(0, 1, 0, 100);
    rig.send(0, 1, 0, 2 * trial.config.replay_buffer);
    rig.send(0, 2, 0, 100);
    rig.run(20_000)?;
    assert_eq!(rig.node(0).senders[0].waiting(), 2);
    rig.abort(0, 1, 0)?;
    rig.run_until("the packet behind", |rig| rig.board.delivered(0, 2, 0) == 1)?;
    rig.node(1).readers[0].pace = Pace::Always;
    rig.send(0, 1, 0, 100);
    assert_eq!(
        (
            rig.finish()?,
            rig.board.unknown(),
            rig.board.delivered(0, 1, 0)
        ),
        (1, 1, 2)
    );
    Ok(())
}

/// The user takes the count to mean the last packets accepted before the event, so none may slip in.
fn a_loss_is_counted_exactly_while_packets_stream_in(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    for round in 0..150 {
        for vc in 0..trial.config.vcs {
            rig.node(0).senders[vc].pace = Pace::Random(0.1 + 0.9 * trial.rng.f32());
            (0..40).for_each(|_| rig.send(0, 1, vc, trial.rng.usize(1..30)));
        }
        // Several links die close together, at the hands of either end.
        rig.run(trial.rng.u64(..600))?;
        for vc in 0..trial.config.vcs {
            let core = trial.rng.usize(..2);
            rig.abort(core, 1 - core, vc)?;
        }
        rig.finish().with_context(|| format!("round {round}"))?;
    }
    assert!(rig.board.unknown() > 1_000);
    Ok(())
}
