//! Incast with the adaptive window and with the fixed one, a late starter, and ECN alone.

mod plot;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ttpgen_spec::config::{Config, Window};

use super::row::{Goal, Row};
use super::side_by_side;
use crate::cluster::{self, Options, Pattern, Report};
use crate::files::Output;

const SENDERS: usize = 16;
/// The goals are set for this line rate. At a lower one, the same time holds too few round trips.
const GOAL_RATE_BPS: u64 = 100_000_000_000;
const LATE_SENDERS: usize = 4;
const LATE: Duration = Duration::from_micros(200);
/// A small core with ECN bits.
const UDP_CORE: [&str; 2] = ["network.encapsulation=udp", "congestion.window=adaptive"];
const ECN_BYTES: (usize, usize) = (8 << 10, 32 << 10);

/// The first of `cores` that has an adaptive window and room for 16 peers on a VC.
pub(super) fn subject(cores: &[(String, Config)]) -> Option<&(String, Config)> {
    cores.iter().find(|(_, config)| {
        config.congestion_window == Window::Adaptive
            && config.max_links > SENDERS
            && !config.has_link_layer()
    })
}

/// Measures the first of `cores` that suits an incast, and fails if none does.
/// With `plot`, the incast is drawn in that SVG file.
pub fn congestion(cores: &[(String, Config)], plot: Option<&Path>) -> Result<Vec<Row>> {
    let (name, config) = subject(cores).with_context(|| {
        format!("the core needs an adaptive window, over {SENDERS} links and no link layer\n  remedy: use --preset dojo")
    })?;
    let output = plot.map(Output::create).transpose()?;
    let udp = Config::from_settings("10g", &UDP_CORE)?;
    let config = &super::transport_of(config);
    let jobs = jobs(config, &udp);
    let reports = side_by_side(&jobs, |(config, options)| cluster::run(config, options))?;
    let [adaptive, fixed, late, marked, unmarked] = &reports[..] else {
        unreachable!("there is a report for each job");
    };
    if let Some(mut output) = output {
        let svg = plot::draw(name, &jobs[0].1, [adaptive, fixed])?;
        output.write(svg.as_bytes())?;
        output.finish()?;
    }

    let has_goals = config.line_rate_bps == GOAL_RATE_BPS;
    let mut rows = Vec::from(incast(&format!("{name}/incast"), adaptive, has_goals));
    rows.extend(incast(&format!("{name}/incast-fixed"), fixed, false));
    let share =
        100.0 * LATE_SENDERS as f64 * late.flows_gbps[LATE_SENDERS - 1] / late.settled.goodput_gbps;
    rows.push(
        Row::new(
            format!("{name}/late-starter"),
            share,
            "% of fair share",
            None,
        )
        .note(format!(
            "the last of {LATE_SENDERS}, {} us late; fairness {:.3}",
            LATE.as_micros(),
            late.fairness
        )),
    );
    rows.push(
        Row::new(
            "10g-udp/ecn-queue",
            marked.settled.mean_queue / 1024.0,
            "KiB",
            Some(Goal::AtMost((ECN_BYTES.1 >> 10) as f64)),
        )
        .note(format!(
            "ECN alone, at {:.1}% of the limit; {:.0} KiB without it",
            marked.settled.percent_of_limit,
            unmarked.settled.mean_queue / 1024.0
        )),
    );
    Ok(rows)
}

fn jobs<'a>(config: &'a Config, udp: &'a Config) -> [(&'a Config, Options); 5] {
    let adaptive = Options {
        nodes: SENDERS + 1,
        settle: Duration::from_micros(300),
        duration: Duration::from_micros(1_200),
        ..Options::new(Pattern::Incast, config)
    };
    let fixed = Options {
        window: Some(0),
        ..adaptive.clone()
    };
    let late = Options {
        nodes: LATE_SENDERS + 1,
        late: LATE,
        settle: 3 * LATE,
        duration: 3 * LATE,
        ..adaptive.clone()
    };
    // Nothing is dropped, and no round trip reaches the target.
    let unmarked = Options {
        nodes: 5,
        buffer: 1 << 20,
        target: Some(Duration::from_millis(1)),
        ..Options::new(Pattern::Incast, udp)
    };
    let marked = Options {
        ecn: Some(ECN_BYTES),
        ..unmarked.clone()
    };
    [
        (config, adaptive),
        (config, fixed),
        (config, late),
        (udp, marked),
        (udp, unmarked),
    ]
}

fn incast(name: &str, report: &Report, has_goals: bool) -> [Row; 4] {
    let settled = &report.settled;
    let row = |figure, value, unit, goal: Option<Goal>| {
        Row::new(
            format!("{name}-{figure}"),
            value,
            unit,
            goal.filter(|_| has_goals),
        )
    };
    [
        row(
            "goodput",
            settled.percent_of_limit,
            "% of wire limit",
            Some(Goal::AtLeast(95.0)),
        )
        .note(format!("{SENDERS} to 1, into 128 KiB")),
        row(
            "fairness",
            100.0 * report.fairness,
            "%",
            Some(Goal::AtLeast(98.0)),
        )
        .note("Jain's index"),
        row(
            "dropped",
            settled.percent_dropped(),
            "% of frames",
            Some(Goal::AtMost(1.0)),
        )
        .note(format!("{} of {}", settled.dropped, settled.frames)),
        row("queue", settled.mean_queue / 1024.0, "KiB", None).note(format!(
            "on average; {} KiB at most",
            settled.peak_queue.div_ceil(1024)
        )),
    ]
}
