//! The engine's counters. Those of bad packets, timeouts and stalls are tried beside their causes.

use super::prelude::*;

with_the_engine!(
    each_counter_counts_its_own,
    a_long_write_waits_only_for_the_wire
);

fn each_counter_counts_its_own(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let faulty = BASE + 64..BASE + 128;
    bed.memory(1).ram.faulty.push(faulty);
    let ends = [
        (0, Response::Okay, Status::Done),
        (SIZE, Response::DecErr, Status::Refused),
        (64, Response::SlvErr, Status::RemoteFault),
    ];
    // Loads once, stores twice and commands four times each way, so that no two counts are equal.
    for ((offset, response, status), times) in ends.into_iter().zip([5, 2, 1]) {
        for _ in 0..times {
            bed.load(0, seen(1, offset), 8, response)?;
            (0..2).try_for_each(|_| bed.store(0, seen(1, offset), &[1; 8], response).map(drop))?;
            for operation in [
                Operation::Write,
                Operation::Read,
                Operation::Atomic,
                Operation::Reduce,
            ] {
                bed.complete(0, Command::new(operation, at(1, offset), LOCAL, 8), status)?;
            }
        }
    }
    bed.load(0, 0, 8, Response::DecErr)?;
    bed.complete(0, Command::fence(), Status::Done)?;
    bed.complete(0, Command::message(at(1, 0), LOCAL, 0), Status::Invalid)?;

    let mut counts = |core| -> Result<Vec<_>> {
        let is_wanted =
            |(name, _): &(&str, u32)| name.starts_with("mem_") && !name.starts_with("mem_stall");
        Ok(bed.counters(core)?.into_iter().filter(is_wanted).collect())
    };
    let initiator = [
        ("mem_loads", 9),
        ("mem_loads_failed", 4),
        ("mem_stores", 16),
        ("mem_stores_failed", 6),
        ("mem_commands", 34),
        ("mem_commands_failed", 13),
    ];
    assert_eq!(counts(0)?, initiator);
    assert_eq!(
        counts(1)?,
        [("mem_served", 35), ("mem_refused", 14), ("mem_faults", 7)]
    );
    Ok(())
}

fn a_long_write_waits_only_for_the_wire(trial: &mut Trial) -> Result<()> {
    const BYTES: u64 = 128 * 1024;
    let mut bed = Bed::new(trial, 2)?;
    bed.store(0, seen(1, 0), &[1; 8], Response::Okay)?;
    assert_eq!(bed.read(0, "mem_stall_transport")?, 0);
    let start = bed.cycle();
    bed.complete(
        0,
        Command::new(Operation::Write, at(1, 0), LOCAL, BYTES as u32),
        Status::Done,
    )?;
    let at_line_rate = 8 * BYTES * trial.config.clock_hz / trial.config.line_rate_bps;
    let cycles = bed.cycle() - start;
    assert!(
        100 * at_line_rate > 83 * cycles,
        "{cycles} cycles against {at_line_rate}"
    );
    assert!(bed.read(0, "mem_stall_transport")? > 0);
    Ok(())
}
