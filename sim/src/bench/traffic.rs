//! Figures counted in clock cycles, which are the same on every machine.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;

use super::row::{Goal, Row};
use crate::network::{Network, Setup};
use crate::progress;
use crate::wire::{Faults, goodput_limit};

const SEED: u64 = 1;
const ONE_WAY_DELAY: Duration = Duration::from_micros(1);
/// The longest wait for any one packet.
const PATIENCE_CYCLES: u64 = 2_000_000;
/// Packets that fill the pipeline before the clock starts.
const WARM_UP: u64 = 8;
/// Each size is timed over this many cycles, so that one cycle is 0.02%.
const SWEEP_CYCLES: u64 = 5_000;
/// Some sizes are timed again over this many, which no buffer can smooth over.
const LONG_CYCLES: u64 = 100_000;
const LOSSY_PACKETS: u64 = 15_000;
const LATENCY_BYTES: usize = 64;
/// A core is tight if the shortest frame takes fewer cycles of the wire than this, as with `25g`.
const TIGHT_CYCLES: f64 = 6.0;
/// The payload size from which such a core is held to the goal.
const TIGHT_FULL_RATE_BYTES: usize = 10;

/// The cycles that a packet takes at the wire's limit.
fn ideal_cycles(config: &Config, size: usize) -> f64 {
    8.0 * size as f64 / goodput_limit(config, size) * config.clock_hz as f64
}

/// The payload size from which the core has to fill the wire.
pub(super) fn full_rate_from(config: &Config) -> usize {
    match ideal_cycles(config, 1) < TIGHT_CYCLES {
        true => TIGHT_FULL_RATE_BYTES.min(config.max_payload),
        false => 1,
    }
}

/// Two cores with real timers and an open link.
struct Pair<'a> {
    network: Network,
    config: &'a Config,
}

impl<'a> Pair<'a> {
    fn open(config: &'a Config, delay: Duration, loss: f64) -> Result<Self> {
        let mut network = Network::new(&Setup::new([config, config], SEED))?;
        let delay = network.cycles_in(delay);
        network.wait_out_silence()?;
        network.wire.set_faults(Faults {
            delay,
            ..Faults::default()
        });
        let mut pair = Self { network, config };
        pair.stream(LATENCY_BYTES, 0..1)?;
        pair.network.wire.set_faults(Faults {
            delay,
            loss,
            ..Faults::default()
        });
        Ok(pair)
    }

    /// Sends packets back to back until number `timed.end` has arrived, checks them, and lets the
    /// link drain. Returns the cycles between the arrivals of `timed.start` and `timed.end`.
    fn stream(&mut self, size: usize, timed: Range<u64>) -> Result<u64> {
        let content = |number: u64| (0..size).map(move |at| (number as usize + 7 * at) as u8);
        let peer = self.network.nodes[1].id();
        let (mut sent, mut start, mut end) = (0, 0, 0);
        for number in 0..=timed.end {
            self.network
                .run_until("a packet", PATIENCE_CYCLES, |network| {
                    let sender = &mut network.nodes[0].senders[0];
                    if sender.waiting() == 0 && sent <= timed.end {
                        sender.send(peer, content(sent).collect::<Vec<_>>());
                        sent += 1;
                    }
                    !network.nodes[1].readers[0].packets.is_empty()
                })?;
            for packet in self.network.nodes[1].readers[0].packets.drain(..) {
                ensure!(
                    packet.data.into_iter().eq(content(number)),
                    "packet {number} of {size} bytes arrived damaged"
                );
                start = if number == timed.start {
                    packet.cycle
                } else {
                    start
                };
                end = packet.cycle;
            }
        }
        self.drain()?;
        Ok(end - start)
    }

    fn drain(&mut self) -> Result<()> {
        self.network
            .run_until("the link to drain", PATIENCE_CYCLES, |network| {
                network.nodes[0].has_sent_all() && network.wire.is_idle()
            })
    }

    /// Steady goodput as a percentage of the wire's limit.
    fn percent(&mut self, size: usize, packets: u64) -> Result<f64> {
        let cycles = self.stream(size, WARM_UP..WARM_UP + packets)?;
        Ok(100.0 * ideal_cycles(self.config, size) * packets as f64 / cycles as f64)
    }

    fn percent_over(&mut self, size: usize, cycles: u64) -> Result<(f64, usize)> {
        let packets = (cycles as f64 / ideal_cycles(self.config, size)).ceil() as u64;
        Ok((self.percent(size, packets)?, size))
    }
}

pub(super) fn goodput(core: &str, config: &Config) -> Result<Vec<Row>> {
    let mut pair = Pair::open(config, ONE_WAY_DELAY, 0.0)?;
    let largest = config.max_payload;
    let bar = progress::bar(&format!("{core}: every payload size"), largest as u64);
    let mut results = Vec::new();
    for size in 1..=largest {
        results.push(pair.percent_over(size, SWEEP_CYCLES)?);
        bar.inc(1);
    }
    let worst = |results: &[(f64, usize)]| {
        results.iter().fold(
            (f64::MAX, 0),
            |worst, &next| if next < worst { next } else { worst },
        )
    };
    let shortest = full_rate_from(config);
    let short: Vec<_> = results.drain(..shortest - 1).collect();
    let again = [1, 4, 5, 17, 64, worst(&results).1, largest];
    for size in again.into_iter().filter(|&size| size >= shortest) {
        results.push(pair.percent_over(size, LONG_CYCLES)?);
    }
    let ((percent, size), (at_largest, _)) = (worst(&results), results[results.len() - 1]);
    let mut rows = vec![
        Row::new(
            format!("{core}/goodput-worst"),
            percent,
            "% of wire limit",
            Some(Goal::AtLeast(99.0)),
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
        let row = Row::new(
            format!("{core}/goodput-short"),
            percent,
            "% of wire limit",
            None,
        );
        rows.push(row.note(format!(
            "below {shortest} bytes, at {size}: the clock is too slow"
        )));
    }
    Ok(rows)
}

pub(super) fn loss(core: &str, config: &Config) -> Result<Vec<Row>> {
    let mut pair = Pair::open(config, ONE_WAY_DELAY, 0.01)?;
    let _spinner = progress::spinner(&format!("{core}: 1% loss"));
    let percent = pair.percent(config.max_payload, LOSSY_PACKETS)?;
    let row = Row::new(
        format!("{core}/goodput-lossy"),
        percent,
        "% of wire limit",
        Some(Goal::AtLeast(90.0)),
    );
    Ok(vec![row.note(format!(
        "1% loss each way, 2 us round trip, {} bytes",
        config.max_payload
    ))])
}

/// The cycles that a 64-byte packet takes.
pub(super) fn worst_latency(config: &Config) -> Result<u64> {
    let mut pair = Pair::open(config, Duration::ZERO, 0.0)?;
    let mut worst = 0;
    // Each try meets the timer scan and the tick in another phase.
    for rest in 200..400 {
        let network = &mut pair.network;
        network.run(rest)?;
        let (peer, begun) = (network.nodes[1].id(), network.nodes[0].senders[0].begun());
        network.nodes[0].senders[0].send(peer, [0x5a; LATENCY_BYTES]);
        network.run_until("the first beat", PATIENCE_CYCLES, |network| {
            network.nodes[0].senders[0].begun() > begun
        })?;
        let taken = network.cycle() - 1;
        network.run_until("a packet", PATIENCE_CYCLES, |network| {
            !network.nodes[1].readers[0].packets.is_empty()
        })?;
        let arrivals = network.nodes[1].readers[0].packets.drain(..);
        worst = arrivals.fold(worst, |worst, packet| worst.max(packet.cycle - taken));
        pair.drain()?;
    }
    Ok(worst)
}

pub(super) fn latency(core: &str, config: &Config) -> Result<Vec<Row>> {
    let worst = worst_latency(config)?;
    // A slower wire takes more cycles over the frame itself.
    let has_goal = config.data_width == 64 && config.line_rate_bps == 64 * config.clock_hz;
    let goal = has_goal.then_some(Goal::AtMost(40.0));
    let nanoseconds = worst as f64 * 1e9 / config.clock_hz as f64;
    let row = Row::new(format!("{core}/latency"), worst as f64, "cycles", goal);
    Ok(vec![row.note(format!(
        "{nanoseconds:.0} ns for 64 bytes, first beat in to first beat out"
    ))])
}
