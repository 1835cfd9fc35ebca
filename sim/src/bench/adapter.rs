//! The core behind its MAC adapter, between MACs on clocks of their own.

use std::time::Duration;

use anyhow::Result;
use ttpgen_spec::config::Config;

use super::row::{Goal, NEARLY_ALL, OF_WIRE, Row};
use super::traffic::{full_rate_from, worst_latency};
use crate::endpoint::{Endpoints, MacTiming};
use crate::progress;
use crate::wire::goodput_limit;

const SEED: u64 = 1;
const ONE_WAY_DELAY: Duration = Duration::from_micros(1);
/// Bytes of payload that fill the queues before the clock starts.
const WARM_UP_BYTES: usize = 4096;
/// Each size is timed over this many cycles of the core.
const SWEEP_CYCLES: f64 = 4_000.0;
/// And the worst again over this many, which no buffer can smooth over.
const LONG_CYCLES: f64 = 50_000.0;
const MIXED_PACKETS: usize = 2_000;
const LOSSES: &[&str] = &[
    "adapter_tx_dropped",
    "adapter_rx_overflow",
    "rx_overrun",
    "tx_replays",
];

pub(super) fn rows(core: &str, config: &Config) -> Result<Vec<Row>> {
    if !config.mac_adapter {
        return Ok(Vec::new());
    }
    let _spinner = progress::spinner(&format!("{core}: MAC adapter"));
    let timing = MacTiming::steady(config, ONE_WAY_DELAY);
    let mut pair = Pair::open(config, timing)?;
    let largest = config.max_payload;
    // What a size costs repeats with the width of a beat.
    let is_sampled = |&size: &usize| size <= 36 || size % 48 == 1 || size + 16 > largest;
    let sizes: Vec<_> = (1..=largest).filter(is_sampled).collect();
    let (short, long) =
        sizes.split_at(sizes.partition_point(|&size| size < full_rate_from(config)));
    let mut rows = vec![pair.worst("adapter-goodput-worst", long, NEARLY_ALL)?];
    if !short.is_empty() {
        rows.push(pair.worst("adapter-goodput-short", short, None)?);
    }
    rows.extend(pair.both_ways()?);
    let losses = pair.endpoints.count(LOSSES)?.into();
    let lost = Row::new("adapter-lost", losses, "frames", Some(Goal::AtMost(0.0)));
    rows.push(lost.note("dropped or replayed in those runs"));
    if config.mac_width == 64 {
        let mut pair = Pair::open(config, timing.with_gearbox())?;
        rows.push(pair.worst("adapter-goodput-gearbox", &[long[0], largest], NEARLY_ALL)?);
    }
    rows.push(latency(config)?);
    for row in &mut rows {
        row.name = format!("{core}/{}", row.name);
    }
    Ok(rows)
}

/// Two endpoints with open links.
struct Pair<'a> {
    endpoints: Endpoints,
    config: &'a Config,
}

impl<'a> Pair<'a> {
    fn open(config: &'a Config, timing: MacTiming) -> Result<Self> {
        let mut endpoints = Endpoints::new(config, timing, SEED)?;
        endpoints.stream(1, &[1], |_, _| ())?;
        Ok(Self { endpoints, config })
    }

    /// The seconds that a packet takes at the wire's limit.
    fn ideal_time(&self, size: usize) -> f64 {
        8.0 * size as f64 / goodput_limit(self.config, size)
    }

    /// Goodput, and the use of the wire, as percentages of their limits, once `skipped` packets
    /// are through and until as many are left.
    fn shares(&mut self, senders: usize, sizes: &[usize], skipped: usize) -> Result<(f64, f64)> {
        let mut marks = Vec::new();
        let mark = |ends: &Endpoints, _| marks.push((ends.now_ps(), ends.wire_bytes(0)));
        self.endpoints.stream(senders, sizes, mark)?;
        let end = sizes.len() - skipped;
        let (first, last) = (marks[skipped - 1], marks[end - 1]);
        let seconds = (last.0 - first.0) as f64 * 1e-12;
        let ideal: f64 = (sizes[skipped..end].iter())
            .map(|&size| self.ideal_time(size))
            .sum();
        let busy = 8.0 * (last.1 - first.1) as f64 / self.config.line_rate_bps as f64;
        Ok((100.0 * ideal / seconds, 100.0 * busy / seconds))
    }

    fn goodput(&mut self, size: usize, cycles: f64) -> Result<f64> {
        let skipped = WARM_UP_BYTES.div_ceil(size.max(128));
        let timed = (cycles / self.config.clock_hz as f64 / self.ideal_time(size)).ceil() as usize;
        Ok(self.shares(1, &vec![size; timed + 2 * skipped], skipped)?.0)
    }

    fn worst(&mut self, name: &str, sizes: &[usize], goal: Option<Goal>) -> Result<Row> {
        let mut worst = (f64::MAX, 0);
        for &size in sizes {
            let percent = self.goodput(size, SWEEP_CYCLES)?;
            if percent < worst.0 {
                worst = (percent, size);
            }
        }
        let (percent, size) = worst;
        let percent = percent.min(self.goodput(size, LONG_CYCLES)?);
        let row = Row::new(name, percent, OF_WIRE, goal);
        let (count, first, last) = (sizes.len(), sizes[0], sizes[sizes.len() - 1]);
        Ok(row.note(format!(
            "of {count} sizes from {first} to {last} bytes, at {size}"
        )))
    }

    /// Acknowledgements now share the wire with payloads, so the goal is to keep it full.
    fn both_ways(&mut self) -> Result<[Row; 2]> {
        let mut rng = fastrand::Rng::with_seed(SEED);
        let size = |_| rng.usize(1..=self.config.max_payload);
        let sizes: Vec<_> = (0..MIXED_PACKETS).map(size).collect();
        let (goodput, busy) = self.shares(2, &sizes, MIXED_PACKETS / 10)?;
        Ok([
            Row::new("adapter-both-ways-busy", busy, "% of the time", NEARLY_ALL)
                .note("random sizes, in both directions at once"),
            Row::new("adapter-both-ways-goodput", goodput, OF_WIRE, None)
                .note("acknowledgements take the rest"),
        ])
    }
}

fn latency(config: &Config) -> Result<Row> {
    let mut endpoints = Pair::open(config, MacTiming::steady(config, Duration::ZERO))?.endpoints;
    let mut worst_ps = 0;
    // Each try meets the six clocks in other phases.
    for rest in 0..200 {
        endpoints.run(Duration::from_nanos(1000 + 7 * rest))?;
        let (peer, begun) = (
            endpoints.nodes[1].id(),
            endpoints.nodes[0].senders[0].begun(),
        );
        endpoints.nodes[0].senders[0].send(peer, [0x5a; 64]);
        endpoints.run_until("the first beat", |ends| {
            ends.nodes[0].senders[0].begun() > begun
        })?;
        let taken_ps = endpoints.now_ps();
        endpoints.run_until("a packet", |ends| ends.nodes[1].readers[0].is_busy())?;
        // The beat is on offer now, and is taken a cycle later.
        let offered_ps = endpoints.now_ps() + 1_000_000_000_000 / config.clock_hz;
        worst_ps = worst_ps.max(offered_ps - taken_ps);
        endpoints.run_until("its answer", |ends| {
            !ends.nodes[1].readers[0].is_busy() && ends.nodes[0].has_sent_all()
        })?;
    }
    let alone = (worst_latency(config)? as f64 * 1e9 / config.clock_hz as f64).round();
    let behind = (worst_ps as f64 / 1e3).round();
    let row = Row::new("adapter-latency-added", behind - alone, "ns", None);
    Ok(row.note(format!(
        "{behind} against {alone}, for 64 bytes through two adapters"
    )))
}
