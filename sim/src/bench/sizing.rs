//! What `ttpgen check` predicts, against what the Verilog does.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use plotters::prelude::{IntoLogRange, SeriesLabelPosition};
use ttpgen_spec::config::{Config, Needs, Sources};

use super::chart::{self, Panel};
use super::flow::Flow;
use super::pair::{ONE_WAY_DELAY, Pair, SMALL_BYTES};
use super::row::{Goal, NEARLY_ALL, OF_WIRE, Row};
use super::scale::mirrored;
use super::{on_each, on_plain_ethernet, side_by_side, transport_of};
use crate::files::Output;
use crate::progress;

const MOST_ERROR_PERCENT: f64 = 5.0;
/// Round trips, as multiples of the one at which the replay buffer runs out.
const REACHES: [f64; 3] = [0.5, 1.0, 2.0];
/// A flow is timed over so many fillings of the replay buffer, and at least so many cycles.
const WINDOWS: u64 = 4;
const LEAST_CYCLES: u64 = 20_000;
/// In the middle of a block of nodes, which is the worst case for a table's sets.
const FIRST_PEER: u32 = 0x1007;

/// Line rate in Gb/s, round trip in microseconds, peers, and payload size.
const NEEDS: [(u64, u64, usize, usize); 3] =
    [(1, 500, 2, 1024), (10, 100, 40, 1024), (25, 3, 8, 128)];

pub(super) fn rows(cores: &[(String, Config)]) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Predictions");
    let mut rows = on_each(cores, |name, config| predicted(name, &alone(config)))?;
    if cores.len() > 1 {
        rows.extend(side_by_side(&NEEDS, sized)?.concat());
    }
    Ok(rows)
}

/// As the harness runs it: on one wire, and without its adapter.
fn alone(config: &Config) -> Config {
    let mut config = on_plain_ethernet(&transport_of(config));
    config.mac_adapter = false;
    config
}

/// Steady goodput, as a percentage of the wire's limit.
fn measure(config: &Config, size: usize, round_trip: Duration) -> Result<f64> {
    let mut pair = Pair::open(config, round_trip / 2)?;
    let window = config.estimate().payloads_in_flight as u64;
    let windows_in = |cycles| pair.packets_in(cycles, size).div_ceil(window);
    let skipped = window * (2 + windows_in(pair.opening_cycles()));
    let timed = window * WINDOWS.max(windows_in(LEAST_CYCLES));
    let flow = pair.flow(0, size, skipped + timed + window);
    pair.share_of_first(&mut [flow], size, skipped, timed)
}

fn predict(config: &Config, size: usize, round_trip: Duration) -> f64 {
    100.0 * config.goodput_bps(size, round_trip) / config.wire_limit_bps(size)
}

fn predicted(core: &str, config: &Config) -> Result<Vec<Row>> {
    let mut worst = (-1.0, String::new());
    for size in [SMALL_BYTES, config.max_payload] {
        let bits = 8 * size * config.estimate().payloads_in_flight;
        for reaches in REACHES {
            let round_trip = reaches * bits as f64 / config.wire_limit_bps(size);
            let round_trip = Duration::from_secs_f64(round_trip);
            let measured = measure(config, size, round_trip)?;
            let predicted = predict(config, size, round_trip);
            let error = 100.0 * (predicted / measured - 1.0).abs();
            if error > worst.0 {
                let point = format!("{size} bytes over {round_trip:.1?}");
                let shares = format!("{predicted:.1}% of the limit, and got {measured:.1}%");
                worst = (error, format!("for {point} it said {shares}"));
            }
        }
    }
    let goal = Some(Goal::AtMost(MOST_ERROR_PERCENT));
    Ok(vec![
        Row::new(format!("{core}/prediction-error"), worst.0, "%", goal).note(worst.1),
        evictions(core, config, config.estimate().peers)?,
    ])
}

/// Two packets to each peer on each VC.
fn evictions(core: &str, config: &Config, peers: usize) -> Result<Row> {
    let mut pair = mirrored(config, ONE_WAY_DELAY)?;
    let nodes = FIRST_PEER..FIRST_PEER + peers as u32;
    let flow = |vc| Flow::new(vc, nodes.clone(), SMALL_BYTES, 2 * peers as u64);
    pair.run(&mut Vec::from_iter((0..config.vcs).map(flow)), |_, _| ())?;
    let evicted = pair.network.total("links_evicted")? as f64;
    let goal = Some(Goal::Exactly(0.0));
    let row = Row::new(format!("{core}/evictions"), evicted, "links", goal);
    Ok(row.note(format!("with {peers} peers on every VC")))
}

fn sized(&(gbps, microseconds, peers, size): &(u64, u64, usize, usize)) -> Result<Vec<Row>> {
    let (mut needs, round_trip) = (Needs::default(), Duration::from_micros(microseconds));
    needs.line_rate_bps = Some(gbps * 1_000_000_000);
    (needs.round_trip, needs.peers) = (Some(round_trip), Some(peers));
    needs.payload_bytes = Some(size);
    let sizing = Sources::default().sized(&needs)?;
    let config = alone(&sizing.sources.resolve()?);
    let name = format!("sized-{gbps}g-{microseconds}us");
    let percent = measure(&config, size, round_trip)?;
    let note = format!("{size} bytes, with {}", sizing.settings.join(" "));
    Ok(vec![
        Row::new(format!("{name}/goodput"), percent, OF_WIRE, NEARLY_ALL).note(note),
        evictions(&name, &config, peers)?,
    ])
}

/// Draws the goodput of the core called `name`, against payload size and against round trip.
pub fn plot_goodput(name: &str, config: &Config, path: &Path) -> Result<()> {
    let (config, mut output) = (&alone(config), Output::create(path)?);
    let _spinner = progress::spinner("Sweeping payload size and round trip");
    let (largest, reach) = (config.max_payload, config.estimate().round_trip_us);
    let sizes = (0..=largest.ilog2()).map(|shift| 1 << shift);
    let by_size = sizes.map(|size| (size as f64, size, 2 * ONE_WAY_DELAY));
    let times = [0.1, 0.25, 0.5, 0.75, 0.9, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0].map(|it| it * reach);
    let by_time = times.map(|us| (us, largest, Duration::from_secs_f64(us / 1e6)));
    let sweeps = side_by_side(&[by_size.collect(), by_time.to_vec()], |points: &Vec<_>| {
        let mut curves = [Vec::new(), Vec::new()];
        for &(x, size, round_trip) in points {
            let gigabits = |percent| percent / 100.0 * config.wire_limit_bps(size) / 1e9;
            curves[0].push((x, gigabits(predict(config, size, round_trip))));
            curves[1].push((x, gigabits(measure(config, size, round_trip)?)));
        }
        Ok(curves)
    })?;
    let [by_size, by_time] = <[_; 2]>::try_from(sweeps).ok().context("two sweeps")?;

    let panel = |caption, x_name, legend| Panel {
        caption,
        x_name,
        x_text: |x| format!("{x:.0}"),
        names: ["predicted by ttpgen check", "simulated"],
        legend,
        point_size: 3,
    };
    let rates = || 0.0..config.line_rate_bps as f64 / 1e9;
    let title = format!("Goodput of the {name} core (Gb/s)");
    let svg = chart::page(&title, 1, |areas| {
        let (near, sizes) = ("With a 2 us round trip", 0.9..1.1 * largest as f64);
        panel(near, "Payload (bytes)", SeriesLabelPosition::UpperLeft).draw(
            &areas[0],
            sizes.log_scale(),
            rates(),
            by_size,
        )?;
        let (full, times) = ("With full payloads", 0.0..4.1 * reach);
        panel(full, "Round trip (us)", SeriesLabelPosition::UpperRight).draw(
            &areas[1],
            times,
            rates(),
            by_time,
        )
    })?;
    output.write(svg.as_bytes())?;
    output.finish()
}
