//! One long command, from its beat to its completion's.

use std::time::Duration;

use anyhow::{Result, bail};
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::{Element, Operation, Reduction};

use super::if_10g;
use super::pool::{LENDER, Pool, REGION, USER};
use crate::bench::pair::ONE_WAY_DELAY;
use crate::bench::row::{Goal, Row};
use crate::memory::{Command, arithmetic};

const BYTES: usize = 1 << 20;
const LOCAL: u64 = 0x2000_0000;
/// How far an unaligned transfer is from a page's start: here, and at the lender.
const SKEW: (u64, u64) = (3, 13);

pub(super) fn rows(config: &Config) -> Result<Vec<Row>> {
    let mut near = Pool::open(config, Duration::ZERO)?;
    let mut far = Pool::open(config, ONE_WAY_DELAY)?;
    let round_trip = format!("{} us round trip", 2 * ONE_WAY_DELAY.as_micros());
    let row = |name: String, cycles: u64, goal, note: &str| {
        let rate = 8.0 * BYTES as f64 * config.clock_hz as f64 / cycles as f64;
        let percent = 100.0 * rate / config.line_rate_bps as f64;
        Row::new(name, percent, "% of line rate", goal).note(format!("{cycles} cycles; {note}"))
    };
    let (goal, mut rows) = (if_10g(config, Goal::AtLeast(89.0)), Vec::new());
    for (name, operation) in [("write", Operation::Write), ("read", Operation::Read)] {
        let cycles = transfer(&mut near, operation, (0, 0))?;
        rows.push(row(name.into(), cycles, goal, "1 MiB, no wire delay"));
        let cycles = transfer(&mut far, operation, (0, 0))?;
        rows.push(row(format!("{name}-far"), cycles, None, &round_trip));
        let cycles = transfer(&mut near, operation, SKEW)?;
        rows.push(row(
            format!("{name}-unaligned"),
            cycles,
            None,
            "both ends unaligned",
        ));
    }
    let cycles = transfer(&mut near, Operation::Reduce, (0, 0))?;
    rows.push(row("reduce".into(), cycles, None, "1 MiB of FP32 sums"));
    Ok(rows)
}

/// Moves fresh data, and checks all memory of both cores.
fn transfer(pool: &mut Pool, operation: Operation, skew: (u64, u64)) -> Result<u64> {
    let (local, remote) = (LOCAL + skew.0, REGION.base + skew.1);
    let (mut ours, mut theirs) = (
        pool.fill(USER, local, BYTES),
        pool.fill(LENDER, remote, BYTES),
    );
    let mut command = Command::new(operation, pool.at(remote), local, BYTES as u32);
    match operation {
        Operation::Read => ours.copy_from_slice(&theirs),
        Operation::Reduce => {
            command.detail = Reduction::Sum.on(Element::Fp32);
            arithmetic::reduce(Reduction::Sum, Element::Fp32, &mut theirs, &ours);
        }
        _ => theirs.copy_from_slice(&ours),
    }
    let expected = [(USER, local, ours), (LENDER, remote, theirs)].map(|(core, address, bytes)| {
        let mut memory = pool.memory(core).ram.bytes.clone();
        memory.write(address, &bytes);
        (core, memory)
    });
    let cycles = pool.complete(command)?;
    for (core, memory) in expected {
        if let Some(address) = memory.first_difference(&pool.memory(core).ram.bytes) {
            bail!("after a {operation:?}, the memory of core {core} is wrong at {address:#x}");
        }
    }
    Ok(cycles)
}
