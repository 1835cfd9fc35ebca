//! The outcome of a fabric's run.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use serde::Serialize;
use ttpgen_spec::header::FRAMING_BYTES;

use super::Pull;
use super::rack::{Device, End, Flow, Rack};
use super::wiring::Wiring;

/// The counters of frames that a switch or a core could not pass on or keep.
const DROPS: [&str; 11] = [
    "switch_rx_foreign",
    "switch_rx_unroutable",
    "switch_rx_forbidden",
    "switch_rx_overflow",
    "switch_rx_stranded",
    "switch_rx_expired",
    "llr_tx_discard",
    "port_tx_dropped",
    "port_rx_overflow",
    "rx_overrun",
    "rx_no_room",
];
const MOVES: [&str; 4] = [
    "moved_by_notice",
    "moved_by_port",
    "moved_by_timeout",
    "moved_by_load",
];
const BUSIEST_SHOWN: usize = 4;

/// Sums of counters over all parts, by name. Those that are zero are left out.
type Counts = BTreeMap<&'static str, u64>;

/// One direction of a cable.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The port that sends.
    pub from: String,
    /// The one that receives.
    pub to: String,
    /// The share of the time for which its frames, with their preambles and gaps, held it.
    pub load: f64,
    #[serde(skip)]
    sender: End,
}

/// A run in which every payload arrived once, in order and intact. Times and rates are simulated.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Cores.
    pub nodes: usize,
    /// Switches, of all planes.
    pub switches: usize,
    /// Links that carried payloads, each direction on its own.
    pub flows: usize,
    /// Payloads delivered and checked.
    pub payloads: u64,
    /// Their bytes.
    pub bytes: u64,
    /// From the first offer of a payload, before any link is open, until the last is acknowledged.
    pub seconds: f64,
    /// Of all nodes together.
    pub goodput_gbps: f64,
    /// Payloads that the transport sent again.
    pub replays: u64,
    /// Replays of the link layers.
    pub llr_replays: u64,
    /// Frames that switches and cores dropped.
    pub drops: Counts,
    /// Payloads that switches marked.
    pub marks: u64,
    /// Notices that they sent.
    pub notices: u64,
    /// Times that links changed their path.
    pub path_changes: Counts,
    /// The cables that were pulled.
    pub pulled: Vec<String>,
    /// Those whose time came only after the end.
    pub not_pulled: Vec<String>,
    /// Every direction of every cable, the busiest first.
    pub links: Vec<Link>,
    /// Clock cycles run, the start-up included.
    pub cycles: u64,
    /// The seed that repeats this run.
    pub seed: u64,
}

/// The frames dropped so far.
pub(crate) fn drops(rack: &mut Rack) -> Result<Counts> {
    totals(rack, &DROPS)
}

fn totals(rack: &mut Rack, counters: &[&'static str]) -> Result<Counts> {
    let total = |&name: &&'static str| Ok((name, rack.total(name)?));
    let mut counts: Counts = counters.iter().map(total).collect::<Result<_>>()?;
    counts.retain(|_, count| *count != 0);
    Ok(counts)
}

/// How things stood when the traffic began.
pub(super) struct Meter<'a> {
    wiring: &'a Wiring<'a>,
    cycle: u64,
    /// Each direction, with the byte times that it had used.
    used: Vec<([End; 2], u64)>,
}

fn byte_times(rack: &Rack, from: End) -> u64 {
    rack.bytes_sent(from) + FRAMING_BYTES as u64 * rack.counts(from).sent
}

impl<'a> Meter<'a> {
    pub fn start(rack: &Rack, wiring: &'a Wiring) -> Self {
        let directions = wiring.cables.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        Self {
            wiring,
            cycle: rack.cycle(),
            used: (directions.map(|ends| (ends, byte_times(rack, ends[0])))).collect(),
        }
    }

    pub fn report(
        &self,
        rack: &mut Rack,
        flows: &[Flow],
        pulls: &[Pull],
        pulled: &[bool],
        seed: u64,
    ) -> Result<Report> {
        let seconds = rack.microseconds(rack.cycle() - self.cycle) / 1e6;
        let links = self.links(rack, seconds);
        let bytes = flows.iter().map(|it| it.payloads * it.size as u64).sum();
        let cables = |wanted: bool| {
            let chosen = pulls
                .iter()
                .zip(pulled)
                .filter(|(_, done)| **done == wanted);
            chosen.map(|(pull, _)| pull.cable.clone()).collect()
        };
        Ok(Report {
            nodes: rack.nodes.len(),
            switches: rack.switches().len(),
            flows: flows.len(),
            payloads: flows.iter().map(|flow| flow.payloads).sum(),
            bytes,
            seconds,
            goodput_gbps: 8.0 * bytes as f64 / seconds / 1e9,
            replays: rack.total("tx_replays")?,
            llr_replays: rack.total("llr_tx_replay")?,
            drops: drops(rack)?,
            marks: rack.total("switch_rx_marked")?,
            notices: rack.total("switch_tx_notices")?,
            path_changes: totals(rack, &MOVES)?,
            pulled: cables(true),
            not_pulled: cables(false),
            links,
            cycles: rack.cycle(),
            seed,
        })
    }

    fn links(&self, rack: &Rack, seconds: f64) -> Vec<Link> {
        let capacity = seconds * rack.config(Device::Core(0)).line_rate_bps as f64 / 8.0;
        let link = |&([from, to], before): &([End; 2], u64)| Link {
            from: self.wiring.name(from),
            to: self.wiring.name(to),
            load: (byte_times(rack, from) - before) as f64 / capacity,
            sender: from,
        };
        let mut links: Vec<_> = self.used.iter().map(link).collect();
        links.sort_by(|a, b| b.load.total_cmp(&a.load));
        links
    }
}

impl Report {
    /// The load on what a port sends; 0 if it has no cable.
    pub(super) fn load(&self, from: End) -> f64 {
        let link = self.links.iter().find(|link| link.sender == from);
        link.map_or(0.0, |link| link.load)
    }
}

/// Their sum, and then each.
fn itemised(counts: &Counts) -> String {
    let items = counts.iter().map(|(name, count)| format!("{name} {count}"));
    match counts.values().sum::<u64>() {
        0 => "0".to_owned(),
        sum => format!("{sum} ({})", items.collect::<Vec<_>>().join(", ")),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            nodes,
            switches,
            flows,
            payloads,
            goodput_gbps,
            replays,
            llr_replays,
            marks,
            notices,
            seed,
            ..
        } = self;
        let (time, each) = (self.seconds * 1e6, goodput_gbps / *nodes as f64);
        let (drops, moves) = (itemised(&self.drops), itemised(&self.path_changes));
        write!(
            f,
            "fabric    nodes {nodes}, switches {switches}, flows {flows} (seed {seed})\n\
             intact    {payloads} payloads, each once and in order\n\
             time      {time:.1} us (simulated)\n\
             goodput   {goodput_gbps:.2} Gb/s in all, {each:.2} for each node\n\
             replays   {replays} by the transport, {llr_replays} by LLR\n\
             drops     {drops}\n\
             marks     {marks}\n\
             notices   {notices}\n\
             moves     {moves}"
        )?;
        for cable in &self.pulled {
            write!(f, "\npulled    {cable}")?;
        }
        for cable in &self.not_pulled {
            write!(f, "\nleft in   {cable}: the traffic ended before its time")?;
        }
        for (place, link) in self.links.iter().take(BUSIEST_SHOWN).enumerate() {
            let label = if place == 0 { "busiest" } else { "" };
            let (Link { from, to, .. }, percent) = (link, 100.0 * link.load);
            write!(f, "\n{label:<10}{percent:.1}%  {from} -> {to}")?;
        }
        Ok(())
    }
}
