//! Goodput and latency against the cable's bit error rate, with and without LLR.

use std::path::Path;
use std::thread;

use anyhow::Result;
use plotters::prelude::{IntoLogRange, SeriesLabelPosition};
use ttpgen_spec::config::{Carrier, Config};

use super::{FORWARD, Streams, with, without};
use crate::bench::chart::{self, Panel};
use crate::bench::{on_plain_ethernet, transport_of};
use crate::files::Output;
use crate::progress;
use crate::wire::Noise;

const BIT_ERROR_RATES: [f64; 6] = [1e-7, 3e-7, 1e-6, 3e-6, 1e-5, 3e-5];
const STREAMED_PACKETS: u64 = 2_000;
const SINGLE_PACKETS: usize = 1_000;

#[derive(Clone, Copy)]
struct Point {
    gigabits: f64,
    microseconds: f64,
}

/// Measures the core called `name`, and draws the results in the SVG file `path`.
pub fn plot(name: &str, config: &Config, path: &Path) -> Result<()> {
    let config = &on_plain_ethernet(&transport_of(config));
    let mut output = Output::create(path)?;
    let bar = progress::bar("Sweeping the error rate", 2 * BIT_ERROR_RATES.len() as u64);
    let sweep = |config: Config| -> Result<Vec<Point>> {
        let at = |&rate: &f64| measure(&config, rate).inspect(|_| bar.inc(1));
        BIT_ERROR_RATES.iter().map(at).collect()
    };
    let curves = thread::scope(|scope| {
        let plain = scope.spawn(|| sweep(without(config)));
        let linked = sweep(with(config, Carrier::Framed));
        let plain = plain
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        anyhow::Ok([linked?, plain?])
    })?;
    let title = format!(
        "Simulated: {name} core, {}-byte packets, {} m of cable",
        config.max_payload, config.link_cable_metres
    );
    output.write(draw(&title, &curves, config.line_rate_bps as f64 / 1e9)?.as_bytes())?;
    output.finish()
}

fn measure(config: &Config, bit_errors: f64) -> Result<Point> {
    let mut streams = Streams::open(config)?;
    streams.network.wire.set_noise(Noise {
        bit_errors,
        ..Noise::default()
    });
    let gigabits = streams.goodput(FORWARD, STREAMED_PACKETS)?;
    let single = |_| {
        streams.offer(FORWARD, 1);
        streams.await_all_but(FORWARD, 0)
    };
    let mut seconds: Vec<_> = (0..SINGLE_PACKETS).map(single).collect::<Result<_>>()?;
    seconds.sort_by(f64::total_cmp);
    let microseconds = 1e6 * seconds[SINGLE_PACKETS * 99 / 100 - 1];
    Ok(Point {
        gigabits,
        microseconds,
    })
}

fn draw(title: &str, curves: &[Vec<Point>; 2], line_gigabits: f64) -> Result<String> {
    let slowest = (curves.iter().flatten()).fold(10.0, |most, point| point.microseconds.max(most));
    let [least, .., most] = BIT_ERROR_RATES;
    let rates = || (least / 1.3..most * 1.3).log_scale();
    let against_rate = |value: fn(&Point) -> f64| {
        let curve = |points: &Vec<Point>| {
            BIT_ERROR_RATES
                .into_iter()
                .zip(points.iter().map(value))
                .collect()
        };
        curves.each_ref().map(curve)
    };
    let panel = |caption| Panel {
        caption,
        x_name: "Bit error rate on the coded stream",
        x_text: |rate| format!("{rate:.0e}"),
        names: ["with LLR and CBFC", "plain TTPoE"],
        legend: SeriesLabelPosition::MiddleLeft,
        point_size: 3,
    };
    chart::page(title, 1, |areas| {
        let points = against_rate(|point| point.gigabits);
        panel("Goodput of a stream (Gb/s)").draw(&areas[0], rates(), 0.0..line_gigabits, points)?;
        let (range, points) = (
            (1.0..2.0 * slowest).log_scale(),
            against_rate(|point| point.microseconds),
        );
        panel("99th-percentile latency, one packet at a time (us)").draw(
            &areas[1],
            rates(),
            range,
            points,
        )
    })
}
