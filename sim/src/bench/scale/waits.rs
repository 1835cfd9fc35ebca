//! How long a short packet waits: behind another VC's bulk, and for its link to open.

use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;
use ttpgen_spec::event::EventKind;

use crate::bench::flow::Flow;
use crate::bench::pair::{PATIENCE_CYCLES, Pair, SMALL_BYTES, ideal_cycles};
use crate::bench::row::{Goal, Row};

const URGENT_VC: usize = 1;
const BULK_VC: usize = 2;
/// The least that the bulk must take of what the short packets leave of the wire.
const BULK_PERCENT: f64 = 90.0;
/// Cycles between two tries. Each meets the frames, the timer scan and the tick in another phase.
const RESTS: std::ops::Range<u64> = 100..400;
const ONE_WAY_DELAY: Duration = Duration::from_micros(5);

/// The cycles from the offer of the first flow's next packet to its first beat at the peer.
fn latency(pair: &mut Pair, flows: &mut [Flow]) -> Result<u64> {
    let (offered, mut arrived) = (pair.network.cycle(), 0);
    let (short, others) = flows.split_at_mut(1);
    short[0].packets += 1;
    while !short[0].is_through() {
        short[0].feed(&mut pair.network);
        pair.step(others, |_, _| ())?;
        arrived = short[0].take(&mut pair.network)?.unwrap_or(arrived);
        ensure!(
            pair.network.cycle() < offered + PATIENCE_CYCLES,
            "waited {PATIENCE_CYCLES} cycles in vain for a short packet"
        );
    }
    Ok(arrived - offered)
}

fn worst_latency(pair: &mut Pair, flows: &mut [Flow]) -> Result<u64> {
    let mut worst = 0;
    for rest in RESTS {
        (0..rest).try_for_each(|_| pair.step(flows, |_, _| ()))?;
        worst = worst.max(latency(pair, flows)?);
    }
    Ok(worst)
}

/// The same, and fails unless the second flow fills the wire meanwhile.
fn loaded_latency(pair: &mut Pair, flows: &mut [Flow; 2]) -> Result<u64> {
    let (start, before) = (
        pair.network.cycle(),
        flows.each_ref().map(|flow| flow.arrived),
    );
    let worst = worst_latency(pair, flows)?;
    let taken = |flow: usize, size| {
        (flows[flow].arrived - before[flow]) as f64 * ideal_cycles(pair.config, size)
    };
    let left = (pair.network.cycle() - start) as f64 - taken(0, SMALL_BYTES);
    let percent = 100.0 * taken(1, pair.config.max_payload) / left;
    ensure!(
        percent >= BULK_PERCENT,
        "VC {BULK_VC} filled only {percent:.1}% of what the short packets left of the wire; a wait behind bulk needs {BULK_PERCENT}%"
    );
    Ok(worst)
}

pub(super) fn behind_bulk(config: &Config) -> Result<Vec<Row>> {
    if config.vcs <= BULK_VC {
        return Ok(Vec::new());
    }
    let mut pair = Pair::new(config, Duration::ZERO)?;
    let size = config.max_payload;
    let mut flows = [
        pair.flow(URGENT_VC, SMALL_BYTES, 1),
        pair.flow(BULK_VC, size, 1),
    ];
    pair.run(&mut flows, |_, _| ())?;
    let idle = worst_latency(&mut pair, &mut flows)?;
    flows[1].packets = u64::MAX;
    let loaded = loaded_latency(&mut pair, &mut flows)?;
    flows[1].packets = flows[1].sent;
    pair.run(&mut flows, |_, _| ())?;
    // A wait is seen in whole cycles.
    let frame = Goal::AtMost(ideal_cycles(config, size).ceil());
    let row = Row::new(
        "wait-behind-bulk",
        loaded as f64 - idle as f64,
        "cycles",
        Some(frame),
    );
    Ok(vec![row.note(format!(
        "{loaded} against {idle} at worst, on VC {URGENT_VC} beside a full VC {BULK_VC}; the goal is one frame"
    ))])
}

pub(super) fn reopening(config: &Config) -> Result<Vec<Row>> {
    let mut pair = Pair::new(config, ONE_WAY_DELAY)?;
    let mut flows = [pair.flow(0, SMALL_BYTES, 0)];
    let first = latency(&mut pair, &mut flows)?;
    pair.run(&mut flows, |_, _| ())?;
    let network = &mut pair.network;
    network.write(0, "link_close", network.nodes[1].id())?;
    network.run_until("the link to close", PATIENCE_CYCLES, |network| {
        let mut last_events = network.nodes.iter().map(|node| node.events.back());
        last_events.all(|event| event.is_some_and(|event| event.kind == EventKind::Closed))
    })?;
    // A closed entry lingers for a timeout.
    network.run(network.cycles_in(4 * config.min_timeout))?;
    let again = latency(&mut pair, &mut flows)?;
    pair.run(&mut flows, |_, _| ())?;
    let saved = (first as f64 - again as f64) / (2 * pair.delay) as f64;
    let goal = (config.extensions && config.tickets > 0).then_some(Goal::AtLeast(1.0));
    let row = Row::new("reopening-saves", saved, "round trips", goal);
    Ok(vec![row.note(format!(
        "{again} cycles against {first} at first contact; the wire takes {} us there and back",
        2 * ONE_WAY_DELAY.as_micros()
    ))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_counts_only_beside_a_full_wire() -> Result<()> {
        let config = Config::preset("10g")?;
        let beside = |bulk_packets| {
            let mut pair = Pair::new(&config, Duration::ZERO)?;
            let mut flows = [
                pair.flow(URGENT_VC, SMALL_BYTES, 0),
                pair.flow(BULK_VC, config.max_payload, bulk_packets),
            ];
            loaded_latency(&mut pair, &mut flows)
        };
        beside(u64::MAX)?;
        let error = beside(300).unwrap_err().to_string();
        assert!(error.contains("filled only"), "{error}");
        Ok(())
    }
}
