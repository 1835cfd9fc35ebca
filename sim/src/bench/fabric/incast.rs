//! Eight senders and one receiver on a switch, and what they do to other flows.

use std::time::Duration;

use anyhow::Result;
use ttpgen_spec::config::Config;

use super::{PATIENCE_CYCLES, SEED, awake, node};
use crate::bench::row::{Goal, Row};
use crate::cluster::fairness;
use crate::fabric::drops;
use crate::fabric::rack::{Flow, Layout, Traffic};

/// They are nodes 1 to 8, and send to node 0.
const SENDERS: usize = 8;
/// Three more send or receive the other flows.
const NODES: usize = SENDERS + 4;
const SETTLE: Duration = Duration::from_micros(200);
const DURATION: Duration = Duration::from_micros(800);
/// The share of its port that a sender's other flow asks for.
const OTHER_VC_SHARE: f64 = 0.75;

struct Outcome {
    /// Of each flow, in percent of what a port can carry.
    shares: Vec<f64>,
    /// From the first frame to the last.
    drops: u64,
    replays: u64,
}

pub(super) fn rows() -> Result<Vec<Row>> {
    let core = node(&[])?;
    let endless = |from, to| Flow::new(from, to, core.max_payload, u64::MAX);
    let crowd: Vec<_> = (1..=SENDERS).map(|from| endless(from, 0)).collect();
    let others = [
        endless(SENDERS + 1, SENDERS + 2),
        Flow {
            vc: 1,
            interval: payload_cycles(&core) / OTHER_VC_SHARE,
            ..endless(1, SENDERS + 3)
        },
    ];
    let incast = run(&core, &crowd)?;
    let alone = run(&core, &others)?;
    let beside = run(&core, &[&others, &crowd[..]].concat())?;

    let none = |name, count: u64, unit| {
        Row::new(name, count as f64, unit, Some(Goal::Exactly(0.0))).note("in both incasts")
    };
    let loses = |name, flow: usize, what: &str| {
        let (alone, beside) = (alone.shares[flow], beside.shares[flow]);
        Row::new(
            name,
            100.0 * (1.0 - beside / alone),
            "% lost",
            Some(Goal::AtMost(5.0)),
        )
        .note(format!(
            "{what}: {beside:.1}% of its port, and {alone:.1}% alone"
        ))
    };
    let (goodput, goal) = (incast.shares.iter().sum(), Some(Goal::AtLeast(98.0)));
    Ok(vec![
        none("incast-drops", incast.drops + beside.drops, "frames"),
        none(
            "incast-replays",
            incast.replays + beside.replays,
            "payloads",
        ),
        Row::new("incast-goodput", goodput, "% of wire limit", goal)
            .note(format!("{SENDERS} to 1")),
        Row::new(
            "incast-fairness",
            fairness(&incast.shares),
            "Jain's index",
            None,
        ),
        loses("incast-bystander", 0, "another node, same VC"),
        loses("incast-other-vc", 1, "one of the senders, another VC"),
    ])
}

/// The cycles for which a full payload's frame holds the wire, with the link layer's tag.
fn payload_cycles(core: &Config) -> f64 {
    8.0 * core.max_payload as f64 / (core.estimate().goodput_gbps * 1e9) * core.clock_hz as f64
}

fn run(core: &Config, flows: &[Flow]) -> Result<Outcome> {
    let mut rack = awake(&Layout::star(core, NODES, NODES, SEED)?)?;
    let mut traffic = Traffic::new(SEED);
    let flows: Vec<_> = flows.iter().map(|&flow| traffic.add(flow)).collect();
    let [settle, duration] = [SETTLE, DURATION].map(|time| rack.cycles_in(time));
    let measured = rack.cycle() + settle..rack.cycle() + settle + duration;
    traffic.run(&mut rack, settle + duration)?;
    traffic.stop();
    traffic.finish(&mut rack, PATIENCE_CYCLES)?;
    let share = |flow| {
        let arrivals = traffic.arrivals(flow).iter();
        let payloads = arrivals.filter(|&cycle| measured.contains(cycle)).count();
        100.0 * payloads as f64 * payload_cycles(core) / duration as f64
    };
    Ok(Outcome {
        shares: flows.into_iter().map(share).collect(),
        drops: drops(&mut rack)?.values().sum(),
        replays: rack.total("tx_replays")?,
    })
}
