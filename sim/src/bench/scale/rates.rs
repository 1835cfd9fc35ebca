//! Goodput over a long wire, in both directions at once, and over every link of the table.

use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;

use super::table::{FIRST_PEER, mirrored};
use crate::bench::flow::Flow;
use crate::bench::pair::{ONE_WAY_DELAY, Pair, SMALL_BYTES};
use crate::bench::row::{NEARLY_ALL, OF_WIRE, Row};
use crate::bench::traffic::LONG_CYCLES;

const FAR_ROUND_TRIP_US: u64 = 80;
/// Cycles that fill the pipeline, whatever the window.
const WARM_UP_CYCLES: u64 = 5_000;

/// Whether an ACK can ride on a payload. If not, it takes its share of the wire.
fn acks_ride(config: &Config) -> bool {
    config.extensions && !config.ack_delay.is_zero()
}

/// Full payloads from each of the first `senders` cores.
fn steady(pair: &mut Pair, senders: usize) -> Result<f64> {
    let size = pair.config.max_payload;
    let skipped = pair.packets_in(WARM_UP_CYCLES + pair.opening_cycles(), size);
    let packets = skipped + pair.packets_in(LONG_CYCLES, size);
    let flow = |from| Flow::across(&pair.network, from, 0, size, packets);
    let mut flows: Vec<_> = (0..senders).map(flow).collect();
    pair.share(&mut flows, size, skipped)
}

pub(super) fn near(config: &Config) -> Result<Vec<Row>> {
    let percent = steady(&mut Pair::open(config, ONE_WAY_DELAY)?, 2)?;
    let goal = NEARLY_ALL.filter(|_| acks_ride(config));
    let row = Row::new("goodput-both-ways", percent, OF_WIRE, goal);
    Ok(vec![row.note(format!(
        "the slower direction; {} bytes, {} us round trip",
        config.max_payload,
        2 * ONE_WAY_DELAY.as_micros()
    ))])
}

pub(super) fn far(config: &Config) -> Result<Vec<Row>> {
    let mut pair = Pair::open(config, Duration::from_micros(FAR_ROUND_TRIP_US / 2))?;
    let note = format!(
        "{} bytes, {FAR_ROUND_TRIP_US} us round trip",
        config.max_payload
    );
    let reaches = config.estimate().round_trip_us > FAR_ROUND_TRIP_US as f64;
    let goal = NEARLY_ALL.filter(|_| reaches);
    let (one_way, both_ways) = (steady(&mut pair, 1)?, steady(&mut pair, 2)?);
    let both_goal = goal.filter(|_| acks_ride(config));
    Ok(vec![
        Row::new("goodput-far", one_way, OF_WIRE, goal).note(note),
        Row::new("goodput-far-both-ways", both_ways, OF_WIRE, both_goal)
            .note("the same in the slower direction"),
    ])
}

/// Each VC takes its share of the ways of every set, which consecutive nodes fill evenly.
fn over_every_link(config: &Config, size: usize, turns: u64) -> Vec<Flow> {
    let (sets, vcs) = (config.link_sets(), config.vcs);
    let flow = |vc: usize| {
        let links = sets * (config.max_links / sets - vc).div_ceil(vcs);
        let peers = FIRST_PEER..FIRST_PEER + links as u32;
        Flow::new(vc, peers, size, turns * links as u64)
    };
    (0..vcs).map(flow).collect()
}

pub(super) fn spread(config: &Config) -> Result<Vec<Row>> {
    let mut pair = mirrored(config, ONE_WAY_DELAY)?;
    let links = config.max_links as u64;
    pair.run(&mut over_every_link(config, SMALL_BYTES, 1), |_, _| ())?;
    let mut row = |name, size, goal| -> Result<_> {
        let skipped = pair.packets_in(WARM_UP_CYCLES, size);
        let turns = (skipped + pair.packets_in(LONG_CYCLES, size)).div_ceil(links);
        let percent = pair.share(&mut over_every_link(config, size, turns), size, skipped)?;
        let row = Row::new(name, percent, OF_WIRE, goal);
        Ok(row.note(format!("{size} bytes, to each of {links} links in turn")))
    };
    let rows = vec![
        row("goodput-spread", config.max_payload, NEARLY_ALL)?,
        row("goodput-spread-small", SMALL_BYTES, None)?,
    ];
    let opened = pair.network.read(0, "links_opened")?;
    ensure!(
        u64::from(opened) == links,
        "the table did not hold {links} links at once: {opened} were opened"
    );
    Ok(rows)
}
