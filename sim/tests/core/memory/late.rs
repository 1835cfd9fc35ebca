//! What comes after a failure: late responses, the first new operation, and arrivals.

use super::failures::{ask, expect_ends};
use super::prelude::*;

with_the_engine!(
    a_late_response_matches_nothing,
    after_the_initiators_reset_its_first_operation_succeeds,
    after_the_targets_reset_only_the_first_operation_fails,
    an_abort_at_any_moment_gives_no_arrival_without_its_data,
    a_region_that_closes_cuts_a_transfer_short_and_gives_no_arrival,
);

/// One load and one Read of a word. They are the first since reset, so their tags come again after another.
fn fetch(bed: &mut Bed, offset: u64) {
    bed.memory(0).manager.read(seen(1, offset), 8);
    bed.send(0, Command::read(at(1, offset), LOCAL + offset, 8));
}

fn a_late_response_matches_nothing(trial: &mut Trial) -> Result<()> {
    type Cause = fn(&mut Bed) -> Result<()>;
    let causes: [(&str, Cause); _] = [
        ("a timeout", |bed| bed.settle()),
        ("an abort", |bed| {
            bed.abort(0, 1, REQUESTS).and_then(|()| bed.settle())
        }),
        ("a reset", |bed| {
            bed.nodes[0].reset();
            bed.wake()
        }),
    ];
    for (name, cause) in causes {
        let mut bed = Bed::new(trial, 2)?;
        bed.set_all("give_up", 512)?;
        // Old and new addresses differ only in bits that a response does not repeat.
        let [_, new] = [0, 0x1_0000].map(|offset| bed.fill(1, BASE + offset, 8));
        bed.memory(1).ram.stopped = true;
        fetch(&mut bed, 0);
        bed.run(1_000)?;
        cause(&mut bed)?;
        bed.memory(0).manager.loads.clear();
        assert!(
            bed.statuses(0)
                .iter()
                .all(|&status| status == Status::Unknown)
        );

        fetch(&mut bed, 0x1_0000);
        bed.run(3_000)?;
        bed.memory(1).ram.stopped = false;
        bed.settle()?;
        assert_eq!(bed.memory(0).manager.loads[0].data, new, "after {name}");
        assert_eq!(bed.statuses(0), [Status::Done], "after {name}");
        bed.expect_bytes(0, LOCAL + 0x1_0000, &new)?;
        bed.expect_bytes(0, LOCAL, &[0; 8])?;
        assert_eq!(bed.read(0, "mem_stray_responses")?, 2, "after {name}");
    }
    Ok(())
}

/// The target still has both old links, and in the end also old responses to send.
fn after_the_initiators_reset_its_first_operation_succeeds(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (unread, waits) in [(0, true), (0, false), (200_000, false), (0, true)] {
        ask(&mut bed, 1);
        expect_ends(&mut bed, Status::Done, 0..PATIENCE)
            .with_context(|| format!("before {unread}, {waits}"))?;
        bed.send(0, Command::read(at(1, 0), LOCAL, unread));
        bed.run(500)?;
        bed.statuses(0);
        bed.nodes[0].reset();
        // It needs its windows, but need not wait for the end of its silence.
        if waits { bed.wake() } else { bed.run(500) }?;
    }
    ask(&mut bed, 1);
    expect_ends(&mut bed, Status::Done, 0..PATIENCE)
}

fn after_the_targets_reset_only_the_first_operation_fails(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let add = Command::atomic(at(1, 0), Atomic::Add, 8, 1, 0);
    for done in [0, 2] {
        assert_eq!(bed.complete(0, add, Status::Done)?.value, done);
        bed.nodes[1].reset();
        bed.wake()?;
        bed.complete(0, add, Status::Unknown)?;
        assert_eq!(bed.complete(0, add, Status::Done)?.value, done + 1);
    }
    Ok(())
}

/// The wire is long, so that the abort loses packets.
fn an_abort_at_any_moment_gives_no_arrival_without_its_data(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    audit.bed.wire.set_faults(Faults {
        delay: 60,
        ..Faults::default()
    });
    for moment in 0..32 {
        let operations = [Operation::WriteImmediate, Operation::Message];
        for (number, length) in [(0, 2_500), (1, 8), (2, 1_100)] {
            let local = audit.local(0, 1, length);
            let operation = operations[(number + moment / 4) % 2];
            audit.command(
                0,
                Command::new(operation, at(1, local - LOCAL), local, length),
            );
        }
        audit.run(22 * moment as u64 + trial.rng.u64(..22))?;
        audit.abort(moment % 2, 1 - moment % 2, moment / 2 % 2)?;
        audit
            .finish()
            .with_context(|| format!("at moment {moment}"))?;
    }
    assert!(audit.tally[&Status::Unknown] > 24, "{:?}", audit.tally);
    Ok(())
}

/// The region is open again for the last packets, but one before them was refused.
fn a_region_that_closes_cuts_a_transfer_short_and_gives_no_arrival(
    trial: &mut Trial,
) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    bed.load(0, seen(1, 0), 8, Response::Okay)?;
    for operation in [Operation::WriteImmediate, Operation::Message] {
        bed.send(0, Command::new(operation, at(1, 0), LOCAL, 12_000));
        bed.run(500)?;
        bed.write(1, "region_rights", 0)?;
        bed.run(200)?;
        bed.write(1, "region_rights", ALL_RIGHTS)?;
        bed.settle()?;
        assert_eq!(
            (bed.statuses(0), bed.arrivals(1)?),
            (vec![Status::Refused], vec![])
        );
    }
    let pieces = &bed.memory(1).messages.packets;
    assert!(!pieces.is_empty() && pieces.iter().all(|piece| piece.more));
    Ok(())
}
