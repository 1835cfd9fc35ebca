//! All-reduce and barrier on eight cores, against one RDMA Write on the same network.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::{
    Collective, Element, RIGHT_ATOMIC, RIGHT_MESSAGE, RIGHT_WRITE, Reduction, Region,
};

use super::{IN_A_FABRIC, SEED, awake};
use crate::bench::pair::{ONE_WAY_DELAY, PATIENCE_CYCLES};
use crate::bench::row::{Goal, Row};
use crate::fabric::rack::Layout;
use crate::memory::collective::{AllReduce, Group, Members, expect_done, meet};
use crate::memory::{Command, Remote};
use crate::network::{Network, Setup};
use crate::wire::Faults;

const NODES: usize = 8;
const BYTES: usize = 1 << 20;
const LOSS: f64 = 0.01;
const NEAR_BOUND: Option<Goal> = Some(Goal::AtLeast(90.0));
const REGION: Region = Region {
    base: 0x1000_0000,
    size: BYTES as u64,
    rights: RIGHT_WRITE | RIGHT_ATOMIC | RIGHT_MESSAGE,
    key: 0x5eed,
};

/// A node reads what it sends and what it is sent a Reduce for, so the goal is for a memory that
/// reads at twice the line's rate.
pub(super) fn rows() -> Result<Vec<Row>> {
    let wide = core("10g-ecp5", &["data_width=256"])?;
    let mut wired = on_wires(&wide)?;
    let mut rows = vec![ring_bound(
        "all-reduce-ring-bound",
        &mut wired,
        &wide,
        NEAR_BOUND,
    )?];
    let barrier = barrier(&mut wired)? as f64 * 1e6 / wide.clock_hz as f64;
    rows.push(lossy(&mut wired).context("on a lossy wire")?);
    rows.push(Row::new("barrier", barrier, "us", None).note(format!("{NODES} nodes")));

    let narrow = core("10g-ecp5", &[])?;
    let mut wired = on_wires(&narrow)?;
    rows.push(ring_bound(
        "all-reduce-slow-memory",
        &mut wired,
        &narrow,
        None,
    )?);

    let switched = core("10g", &[&IN_A_FABRIC[..], &["data_width=128"]].concat())?;
    let mut rack = awake(&Layout::star(&switched, NODES, NODES, SEED)?)?;
    (rack.nodes.iter_mut()).for_each(|node| node.keep_writes(&REGION.writes(0)));
    rows.push(ring_bound(
        "all-reduce-switched",
        &mut rack,
        &switched,
        NEAR_BOUND,
    )?);
    Ok(rows)
}

fn core(preset: &str, settings: &[&str]) -> Result<Config> {
    let settings = [
        &["memory.enabled=true", "memory.collectives=true"],
        settings,
    ]
    .concat();
    Ok(Config::from_settings(preset, &settings)?)
}

fn faults(network: &Network, loss: f64) -> Faults {
    Faults {
        delay: network.cycles_in(ONE_WAY_DELAY),
        loss,
        ..Faults::default()
    }
}

fn on_wires(config: &Config) -> Result<Network> {
    let mut network = Network::new(&Setup::new(vec![config; NODES], SEED))?;
    (network.nodes.iter_mut()).for_each(|node| node.keep_writes(&REGION.writes(0)));
    network.wait_out_silence()?;
    network.wire.set_faults(faults(&network, 0.0));
    Ok(network)
}

/// The cycles until the last member's completion.
fn barrier(members: &mut impl Members) -> Result<u64> {
    let group = Group::of(members.nodes(), REGION.key);
    meet(members, &group, Collective::Barrier, PATIENCE_CYCLES)
}

/// The same for FP32 sums. It fails unless every byte of every memory is right.
fn all_reduce(members: &mut impl Members, seed: u64) -> Result<u64> {
    let sums = AllReduce {
        group: Group::of(members.nodes(), REGION.key),
        reduction: Reduction::Sum,
        element: Element::Fp32,
        address: REGION.base,
        stagger: 0,
        length: BYTES,
    };
    sums.run(members, &mut Rng::with_seed(seed), PATIENCE_CYCLES)
}

fn ring_bound(
    name: &str,
    members: &mut impl Members,
    config: &Config,
    goal: Option<Goal>,
) -> Result<Row> {
    barrier(members).context("while the links opened")?;
    let all_reduce = all_reduce(members, SEED)?;
    let to = Remote {
        node: members.nodes()[1].id(),
        key: REGION.key,
        address: REGION.base,
    };
    let write = Command::write(to, REGION.base, BYTES as u32);
    members.nodes()[0].memory().commands.send(write);
    let write = members.finish(PATIENCE_CYCLES)?;
    expect_done(&mut members.nodes()[..1])?;

    let bound = (2 * (NODES - 1)) as f64 / NODES as f64 * write as f64;
    let memory = config.data_width as f64 * config.clock_hz as f64 / 1e9;
    let row = Row::new(
        name,
        100.0 * bound / all_reduce as f64,
        "% of ring bound",
        goal,
    );
    Ok(row.note(format!(
        "{all_reduce} cycles, and {write} for one Write; memory of {memory:.1} Gb/s"
    )))
}

fn lossy(network: &mut Network) -> Result<Row> {
    network.wire.set_faults(faults(network, LOSS));
    let cycles = all_reduce(network, SEED + 1)?;
    let lost = network.wire.counts().lost;
    ensure!(lost > 0, "no frame was lost");
    let all = Some(Goal::Exactly(NODES as f64));
    let exact = network.nodes.len() as f64;
    Ok(Row::new("all-reduce-lossy-exact", exact, "nodes", all)
        .note(format!("{lost} frames lost; {cycles} cycles")))
}
