//! One long RDMA Write over four cables, against the same over one.

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::{Operation, Status};

use super::{IN_A_FABRIC, PATIENCE_CYCLES, SEED, awake};
use crate::bench::memory::REGION;
use crate::bench::row::{Goal, Row};
use crate::fabric::rack::{Layout, Rack};
use crate::memory::{Command, Remote};

const BYTES: usize = 1 << 20;
/// A first Write of this size opens the links.
const OPENING_BYTES: usize = BYTES / 4;
const LOCAL: u64 = 0x2000_0000;
const WRITER: usize = 0;
const LENDER: usize = 1;

pub(super) fn rows() -> Result<Vec<Row>> {
    let (four, one) = (gbps("ports=4")?, gbps("ports=1")?);
    let row = Row::new(
        "stripe",
        four / one,
        "times one port",
        Some(Goal::AtLeast(3.8)),
    );
    Ok(vec![
        row.note(format!("1 MiB at {four:.2} against {one:.2} Gb/s")),
    ])
}

fn gbps(ports: &str) -> Result<f64> {
    let settings = [
        &IN_A_FABRIC[..],
        &["data_width=256", "memory.enabled=true", ports],
    ]
    .concat();
    let mut rack = awake(&Layout::pair(
        &Config::from_settings("10g", &settings)?,
        SEED,
    ))?;
    for (address, value) in REGION.writes(0) {
        rack.write_at(rack.cores()[LENDER], address, value)?;
    }
    rack.change_faults(|faults| faults.delay = 0);
    let mut rng = Rng::with_seed(SEED);
    write(&mut rack, OPENING_BYTES, &mut rng)?;
    let cycles = write(&mut rack, BYTES, &mut rng)?;
    Ok(8.0 * BYTES as f64 / rack.microseconds(cycles) / 1e3)
}

/// The cycles from the command's beat to its completion's, when both memories must be right.
fn write(rack: &mut Rack, length: usize, rng: &mut Rng) -> Result<u64> {
    let mut bytes = vec![0; length];
    rng.fill(&mut bytes);
    let remote = Remote {
        node: rack.nodes[LENDER].id(),
        key: REGION.key,
        address: REGION.base,
    };
    let mut theirs = rack.nodes[LENDER].memory().ram.bytes.clone();
    theirs.write(REGION.base, &bytes);
    let memory = rack.nodes[WRITER].memory();
    memory.ram.bytes.write(LOCAL, &bytes);
    let ours = memory.ram.bytes.clone();
    (memory.commands).send(Command::new(Operation::Write, remote, LOCAL, length as u32));

    let has_ended = |rack: &mut Rack| rack.nodes[WRITER].memory().commands.outstanding() == 0;
    rack.run_until("the Write", PATIENCE_CYCLES, has_ended)?;
    let completions = &mut rack.nodes[WRITER].memory().commands.completions;
    let ended = completions.pop_front().context("no completion came")?;
    ensure!(
        ended.status == Status::Done,
        "the Write ended as {:?}",
        ended.status
    );
    for (core, expected) in [(WRITER, ours), (LENDER, theirs)] {
        if let Some(address) = expected.first_difference(&rack.nodes[core].memory().ram.bytes) {
            bail!("after the Write, the memory of core {core} is wrong at {address:#x}");
        }
    }
    Ok(ended.cycle - ended.issued)
}
