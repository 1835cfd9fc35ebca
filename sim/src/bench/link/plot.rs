//! Goodput and latency against the cable's bit error rate, with and without LLR.

use std::path::Path;
use std::thread;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use ttpgen_spec::config::{Carrier, Config};

use super::{FORWARD, Streams, with, without};
use crate::files::Output;
use crate::progress;
use crate::wire::Noise;

const BIT_ERROR_RATES: [f64; 6] = [1e-7, 3e-7, 1e-6, 3e-6, 1e-5, 3e-5];
const STREAMED_PACKETS: u64 = 2_000;
const SINGLE_PACKETS: usize = 1_000;
const SIZE: (u32, u32) = (960, 400);
const FONT: &str = "sans-serif";
const CURVES: [(&str, RGBColor); 2] = [
    ("with LLR and CBFC", RGBColor(0x00, 0x72, 0xb2)),
    ("plain TTPoE", RGBColor(0xd5, 0x5e, 0x00)),
];

#[derive(Clone, Copy)]
struct Point {
    gigabits: f64,
    microseconds: f64,
}

/// Measures the core called `name`, and draws the results in the SVG file `path`.
pub fn plot(name: &str, config: &Config, path: &Path) -> Result<()> {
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
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let (left, right) = page
            .titled(title, (FONT, 20))?
            .split_horizontally(SIZE.0 / 2);
        let label = "Goodput of a stream (Gb/s)";
        panel(&left, label, 0.0..line_gigabits, curves, |point| {
            point.gigabits
        })?;
        let label = "99th-percentile latency, one packet at a time (us)";
        let range = (1.0..2.0 * slowest).log_scale();
        panel(&right, label, range, curves, |point| point.microseconds)?;
        page.present()?;
    }
    Ok(svg)
}

fn panel<Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>>(
    area: &DrawingArea<SVGBackend, Shift>,
    label: &str,
    range: Y,
    curves: &[Vec<Point>; 2],
    value: fn(&Point) -> f64,
) -> Result<()> {
    let [least, .., most] = BIT_ERROR_RATES;
    let mut chart = ChartBuilder::on(area)
        .caption(label, (FONT, 17))
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(40)
        .build_cartesian_2d((least / 1.3..most * 1.3).log_scale(), range)?;
    (chart.configure_mesh())
        .x_desc("Bit error rate on the coded stream")
        .x_label_formatter(&|rate| format!("{rate:.0e}"))
        .y_label_formatter(&|value| format!("{value:.0}"))
        .label_style((FONT, 15))
        .max_light_lines(0)
        .draw()?;
    for (points, (name, color)) in curves.iter().zip(CURVES) {
        let points = BIT_ERROR_RATES.into_iter().zip(points.iter().map(value));
        let style = color.filled().stroke_width(2);
        (chart.draw_series(LineSeries::new(points, style).point_size(3))?)
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    (chart.configure_series_labels())
        .position(SeriesLabelPosition::MiddleLeft)
        .label_font((FONT, 15))
        .background_style(WHITE)
        .draw()?;
    Ok(())
}
