//! Figures counted in clock cycles, which are the same on every machine.

use std::time::Duration;

use anyhow::Result;
use ttpgen_spec::config::Config;

use super::pair::{ONE_WAY_DELAY, PATIENCE_CYCLES, Pair, SMALL_BYTES};
use super::row::{Goal, NEARLY_ALL, OF_WIRE, Row};
use crate::progress;
use crate::wire::goodput_limit;

/// Each size is timed over this many cycles, so that one cycle is 0.02%.
const SWEEP_CYCLES: u64 = 5_000;
/// Some sizes are timed again over this many, which no buffer can smooth over.
pub(super) const LONG_CYCLES: u64 = 100_000;
const LOSSY_PACKETS: u64 = 15_000;

/// Whether the core is for more than 25 Gb/s, to which the goals of the smaller ones do not carry over.
pub(super) fn is_wide(config: &Config) -> bool {
    config.data_width > 128
}

/// The payload size from which the core has to fill the wire.
pub(super) fn full_rate_from(config: &Config) -> usize {
    if is_wide(config) { SMALL_BYTES } else { 1 }
}

pub(super) fn goodput(core: &str, config: &Config) -> Result<Vec<Row>> {
    let mut pair = Pair::open(config, ONE_WAY_DELAY)?;
    let (shortest, largest) = (full_rate_from(config), config.max_payload);
    let bar = progress::bar(&format!("{core}: every payload size"), largest as u64);
    let opening = pair.opening_cycles();
    let mut measure = |size, cycles| -> Result<_> {
        Ok((pair.percent(size, pair.packets_in(cycles, size))?, size))
    };
    if opening > 0 {
        measure(shortest, opening)?;
    }
    let mut results = Vec::new();
    for size in 1..=largest {
        results.push(measure(size, SWEEP_CYCLES)?);
        bar.inc(1);
    }
    let worst = |results: &[(f64, usize)]| {
        results.iter().fold(
            (f64::MAX, 0),
            |worst, &next| if next < worst { next } else { worst },
        )
    };
    let short: Vec<_> = results.drain(..shortest - 1).collect();
    let again = [1, 4, 5, 17, 64, worst(&results).1, largest];
    for size in again.into_iter().filter(|&size| size >= shortest) {
        results.push(measure(size, LONG_CYCLES)?);
    }
    let ((percent, size), (at_largest, _)) = (worst(&results), results[results.len() - 1]);
    let mut rows = vec![
        Row::new(
            format!("{core}/goodput-worst"),
            percent,
            OF_WIRE,
            NEARLY_ALL,
        )
        .note(format!("of {shortest} to {largest} bytes, at {size}")),
        Row::new(
            format!("{core}/goodput-{largest}"),
            at_largest / 100.0 * goodput_limit(config, largest) / 1e9,
            "Gb/s",
            None,
        ),
    ];
    if !short.is_empty() {
        let (percent, size) = worst(&short);
        let row = Row::new(format!("{core}/goodput-short"), percent, OF_WIRE, None);
        rows.push(row.note(format!(
            "below {shortest} bytes, at {size}: the clock is too slow"
        )));
    }
    Ok(rows)
}

pub(super) fn loss(core: &str, config: &Config) -> Result<Vec<Row>> {
    let mut pair = Pair::open(config, ONE_WAY_DELAY)?;
    pair.set_loss(0.01);
    let _spinner = progress::spinner(&format!("{core}: 1% loss"));
    let percent = pair.percent(config.max_payload, LOSSY_PACKETS)?;
    let row = Row::new(
        format!("{core}/goodput-lossy"),
        percent,
        OF_WIRE,
        (!is_wide(config)).then_some(Goal::AtLeast(90.0)),
    );
    Ok(vec![row.note(format!(
        "1% loss each way, 2 us round trip, {} bytes",
        config.max_payload
    ))])
}

/// The cycles that a 64-byte packet takes.
pub(super) fn worst_latency(config: &Config) -> Result<u64> {
    let mut pair = Pair::open(config, Duration::ZERO)?;
    let mut worst = 0;
    // Each try meets the timer scan and the tick in another phase.
    for rest in 200..400 {
        let mut flow = pair.flow(0, SMALL_BYTES, 1);
        let network = &mut pair.network;
        network.run(rest)?;
        let begun = network.nodes[0].senders[0].begun();
        flow.feed(network);
        network.run_until("the first beat", PATIENCE_CYCLES, |network| {
            network.nodes[0].senders[0].begun() > begun
        })?;
        let taken = network.cycle() - 1;
        pair.run(&mut [flow], |_, cycle| worst = worst.max(cycle - taken))?;
    }
    Ok(worst)
}

/// A slower wire takes more cycles over the frame itself.
pub(super) fn has_latency_goal(config: &Config) -> bool {
    config.data_width == 64 && config.line_rate_bps == 64 * config.clock_hz
}

pub(super) fn latency(core: &str, config: &Config) -> Result<Vec<Row>> {
    let worst = worst_latency(config)?;
    let goal = has_latency_goal(config).then_some(Goal::AtMost(40.0));
    let nanoseconds = worst as f64 * 1e9 / config.clock_hz as f64;
    let row = Row::new(format!("{core}/latency"), worst as f64, "cycles", goal);
    Ok(vec![row.note(format!(
        "{nanoseconds:.0} ns for 64 bytes, first beat in to first beat out"
    ))])
}
