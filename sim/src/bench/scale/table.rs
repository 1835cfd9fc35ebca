//! How many links and payloads one VC can have, and what happens with many more peers than entries.

use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;

use crate::bench::flow::Flow;
use crate::bench::pair::{ONE_WAY_DELAY, Pair, SMALL_BYTES, ideal_cycles};
use crate::bench::row::{Goal, Row};

/// A multiple of any number of sets.
pub(super) const FIRST_PEER: u32 = 0x1000;
/// In the middle of a block of nodes; the others cross a boundary of 12 and of 20 bits.
const UNALIGNED_STARTS: [u32; 3] = [0x1007, 0x2f39, 0xf_ff05];
/// 4,000 peers for 512 entries.
const PEERS_PER_ENTRY: f64 = 7.8125;
const CROWD_LOSS: f64 = 0.01;
/// Each peer is evicted between its turns.
const CROWD_TURNS: u64 = 2;

/// A pair in which each core is every peer of the other. The first timeout is the shortest, since
/// a lost OPEN would otherwise cost as many cycles as a whole measurement.
pub(in crate::bench) fn mirrored(config: &Config, delay: Duration) -> Result<Pair<'_>> {
    let mut pair = Pair::new(config, delay)?;
    pair.network.wire.set_mirror();
    pair.set("first_timeout", config.min_timeout.as_micros() as u32)?;
    Ok(pair)
}

/// The goals are for a table of many sets, since a small one reserves a larger share.
fn if_large(config: &Config, goal: Goal) -> Option<Goal> {
    (config.link_sets() > 1).then_some(goal)
}

/// The consecutive nodes that get a link on one VC before any link is evicted.
fn links_of_one_vc(config: &Config, first: u32) -> Result<usize> {
    let mut pair = mirrored(config, Duration::ZERO)?;
    let mut links = 0;
    loop {
        let peer = first + links as u32;
        pair.deliver(
            &mut [Flow::new(0, peer..peer + 1, SMALL_BYTES, 1)],
            |_, _| (),
        )?;
        if pair.network.total("links_evicted")? > 0 {
            return Ok(links);
        }
        links += 1;
        ensure!(
            links <= config.max_links,
            "a link has left the table unseen"
        );
    }
}

/// The full payloads that one VC accepts while none is acknowledged.
fn payloads_of_one_vc(config: &Config) -> Result<usize> {
    let mut pair = Pair::open(config, Duration::ZERO)?;
    let (cells, size) = (config.replay_cells(), config.max_payload);
    let mut flows = [pair.flow(0, size, cells as u64 + 1)];
    pair.network.wire.set_cut(1, true);
    for _ in 0..(2.0 * cells as f64 * ideal_cycles(config, size)) as u64 {
        pair.step(&mut flows, |_, _| ())?;
    }
    let accepted = flows[0].sent as usize - pair.network.nodes[0].senders[0].waiting();
    pair.network.wire.set_cut(1, false);
    pair.run(&mut flows, |_, _| ())?;
    Ok(accepted)
}

/// What one VC cannot take is reserved for the others, and as much again for itself.
pub(super) fn shares(config: &Config) -> Result<Vec<Row>> {
    if config.vcs == 1 {
        return Ok(Vec::new());
    }
    let row = |name, taken: usize, all: usize, what| {
        let each = (all as f64 - taken as f64) / (config.vcs - 1) as f64;
        let percent = 100.0 * each * config.vcs as f64 / all as f64;
        Row::new(name, percent, "%", if_large(config, Goal::AtMost(10.0)))
            .note(format!("for all VCs; one can take {taken} of {all} {what}"))
    };
    let (links, payloads) = (
        links_of_one_vc(config, FIRST_PEER)?,
        payloads_of_one_vc(config)?,
    );
    Ok(vec![
        row("reserved-table", links, config.max_links, "entries"),
        row("reserved-buffer", payloads, config.replay_cells(), "cells"),
    ])
}

pub(super) fn fill(config: &Config) -> Result<Vec<Row>> {
    let mut worst = (usize::MAX, 0);
    for first in UNALIGNED_STARTS {
        worst = worst.min((links_of_one_vc(config, first)?, first));
    }
    let (links, first) = worst;
    let percent = 100.0 * links as f64 / config.max_links as f64;
    let row = Row::new(
        "table-fill",
        percent,
        "%",
        if_large(config, Goal::AtLeast(90.0)),
    );
    Ok(vec![row.note(format!(
        "{links} consecutive nodes from {first:06x} on one VC, before any eviction"
    ))])
}

/// A payload that comes twice, changed or never ends the run with an error.
pub(super) fn crowd(config: &Config) -> Result<Vec<Row>> {
    let mut pair = mirrored(config, ONE_WAY_DELAY)?;
    pair.set_loss(CROWD_LOSS);
    let peers = (PEERS_PER_ENTRY * config.max_links as f64) as u32;
    let packets = CROWD_TURNS * u64::from(peers);
    let mut flows = [Flow::new(
        0,
        FIRST_PEER..FIRST_PEER + peers,
        SMALL_BYTES,
        packets,
    )];
    let start = pair.network.time();
    pair.run(&mut flows, |_, _| ())?;
    let (time, lost) = (pair.network.time() - start, pair.network.wire.counts().lost);
    let evicted = pair.network.total("links_evicted")?;
    let (stored, unknown) = (
        pair.network.total("rx_payloads")?,
        pair.network.total("tx_unknown")?,
    );
    ensure!(
        stored == packets,
        "{stored} payloads were stored, of {packets}"
    );
    let once = 100.0 * flows[0].arrived as f64 / packets as f64;
    Ok(vec![
        Row::new(
            "crowd-delivered-once",
            once,
            "%",
            Some(Goal::AtLeast(100.0)),
        )
        .note(format!(
            "{packets} payloads to {peers} peers; {lost} frames lost, {evicted} links evicted"
        )),
        Row::new(
            "crowd-unknown",
            unknown as f64,
            "packets",
            Some(Goal::AtMost(0.0)),
        ),
        Row::new(
            "crowd-pace",
            (packets as f64 / time.as_secs_f64()).round(),
            "links/s",
            None,
        )
        .note("each payload needs a new link"),
    ])
}
