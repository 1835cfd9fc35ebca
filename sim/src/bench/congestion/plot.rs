//! An incast over time, with the adaptive window and with the fixed one.

use anyhow::Result;
use plotters::prelude::SeriesLabelPosition;

use crate::bench::chart::{self, Panel};
use crate::cluster::{Options, Period, Report};

/// Both reports are of `options`, but for the window.
pub(super) fn draw(core: &str, options: &Options, reports: [&Report; 2]) -> Result<String> {
    let (senders, buffer_kib) = (options.nodes - 1, options.buffer as f64 / 1024.0);
    let title = format!(
        "Simulated: {senders} {core} cores send {}-byte packets to one, through a {buffer_kib} KiB port",
        options.size
    );
    let panel = |caption| Panel {
        caption,
        x_name: "Time (us)",
        x_text: |time| format!("{time:.0}"),
        names: ["adaptive window", "fixed window"],
        legend: SeriesLabelPosition::MiddleRight,
        point_size: 0,
    };
    let time = 0.0..1e6 * (options.settle + options.duration).as_secs_f64();
    let over_time = |value: fn(&Period) -> f64| {
        let point = |period: &Period| (1e6 * period.end, value(period));
        reports.map(|report| report.timeline.iter().map(point).collect())
    };
    chart::page(&title, 2, |areas| {
        let points = over_time(|period| period.percent_of_limit);
        panel("Goodput (% of the limit)").draw(&areas[0], time.clone(), 0.0..105.0, points)?;
        let points = over_time(Period::percent_dropped);
        let drops = Panel {
            legend: SeriesLabelPosition::MiddleLeft,
            ..panel("Frames dropped (%)")
        };
        drops.draw(&areas[1], time.clone(), 0.0..105.0, points)?;

        let queue = Panel {
            legend: SeriesLabelPosition::LowerRight,
            ..panel("Queue (KiB)")
        };
        let points = over_time(|period| period.mean_queue / 1024.0);
        queue.draw(&areas[2], time.clone(), 0.0..1.05 * buffer_kib, points)?;

        let shares = Panel {
            x_name: "Senders, the fastest first",
            legend: SeriesLabelPosition::UpperRight,
            point_size: 3,
            ..panel("Each sender's goodput once settled (Gb/s)")
        };
        let points: [Vec<_>; 2] = reports.map(|report| {
            let mut rates = report.flows_gbps.clone();
            rates.sort_by(|a, b| b.total_cmp(a));
            (1..).map(f64::from).zip(rates).collect()
        });
        let most = points[0][0].1.max(points[1][0].1).max(1.0);
        shares.draw(
            &areas[3],
            0.5..senders as f64 + 0.5,
            0.0..1.3 * most,
            points,
        )
    })
}
