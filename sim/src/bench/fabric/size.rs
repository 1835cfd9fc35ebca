//! What large fabrics cost: a simulation of 32 nodes, and the tables of 1024.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use ttpgen_fabric::Fabric;

use super::node;
use crate::bench::cost::Desk;
use crate::bench::row::{Goal, Row};
use crate::progress;

const SIMULATED: &str = "topology = 'leaf-spine'\nleaves = 8\nspines = 4\nnodes_per_switch = 4";
/// The least that needs the same builds.
const WARM_UP: &str =
    "topology = 'full-mesh'\nswitches = 1\nnodes_per_switch = 2\nswitch_ports = 8";
const AMOUNT: &str = "32KiB";
const LARGEST: &str = "topology = 'leaf-spine'\npods = 16\nleaves = 8\nspines = 8\ncores_per_spine = 8\nnodes_per_switch = 8";

pub(super) fn rows(program: &Path) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Timing an all-to-all");
    let desk = Desk::new(program, &node(&[])?)?;
    let simulate = |topology| {
        desk.write("fabric.toml", topology)?;
        let arguments = ["sim", "fabric", "--json", "--amount", AMOUNT];
        desk.run(&arguments, Some("fabric.toml"), None)
    };
    simulate(WARM_UP)?;
    let cost = simulate(SIMULATED)?;
    let report: serde_json::Value = serde_json::from_str(&cost.printed)?;
    let figure = |name: &str| report[name].as_f64().context("the report lacks a figure");
    let (nodes, replays) = (figure("nodes")?, figure("replays")?);
    let limit = nodes * node(&[])?.estimate().goodput_gbps;
    let (seconds, most) = (cost.wall.as_secs_f64(), |it| Some(Goal::AtMost(it)));
    Ok(vec![
        (Row::new("all-to-all-time", seconds, "s", most(300.0)).timed()).note(format!(
            "{nodes} nodes, {AMOUNT} to each peer; Verilator's builds are warm"
        )),
        Row::new("all-to-all-memory", cost.peak_megabytes, "MB", most(4000.0)),
        Row::new(
            "all-to-all-goodput",
            100.0 * figure("goodput_gbps")? / limit,
            "% of wire limit",
            None,
        )
        .note(format!("handshakes included; {replays} replays")),
        tables()?,
    ])
}

fn tables() -> Result<Row> {
    let start = Instant::now();
    let fabric = Fabric::parse(LARGEST, "the largest fabric")?;
    let writes: usize = fabric.switches().iter().map(|it| it.writes().len()).sum();
    let (seconds, goal) = (start.elapsed().as_secs_f64(), Some(Goal::AtMost(10.0)));
    let (nodes, switches) = (fabric.nodes(), fabric.switches().len());
    Ok(
        (Row::new("tables-time", seconds, "s", goal).timed()).note(format!(
            "{nodes} nodes, {switches} switches, {writes} register writes"
        )),
    )
}
