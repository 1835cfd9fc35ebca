//! What the compact header gains for small payloads.

use anyhow::Result;
use ttpgen_spec::config::Config;

use super::{FEW_PORTS, PATIENCE_CYCLES, SEED, awake, node};
use crate::bench::pair::SMALL_BYTES;
use crate::bench::row::{Goal, Row};
use crate::fabric::rack::{Flow, Layout, Traffic};

const COMPACT: &str = "fabric.header=compact";
/// Payloads before the clock starts, and after.
const WARM_UP: usize = 500;
const TIMED: usize = 5_000;

pub(super) fn rows() -> Result<Vec<Row>> {
    let direct = |with: &[&str]| goodput(&Layout::pair(&Config::from_settings("10g", with)?, SEED));
    let switched = |with: &[&str]| goodput(&Layout::star(&node(with)?, 2, FEW_PORTS, SEED)?);
    let row = |name, compact: f64, plain: f64, goal| {
        Row::new(name, 100.0 * (compact / plain - 1.0), "% more", goal).note(format!(
            "{compact:.2} against {plain:.2} Gb/s, at {SMALL_BYTES} bytes"
        ))
    };
    let goal = Some(Goal::AtLeast(30.0));
    Ok(vec![
        row("compact", direct(&[COMPACT])?, direct(&[])?, goal),
        row(
            "compact-switched",
            switched(&[COMPACT])?,
            switched(&[])?,
            None,
        ),
    ])
}

/// From node 0 to node 1, in Gb/s.
fn goodput(layout: &Layout) -> Result<f64> {
    let (mut rack, mut traffic) = (awake(layout)?, Traffic::new(SEED));
    let flow = traffic.add(Flow::new(0, 1, SMALL_BYTES, (WARM_UP + TIMED + 1) as u64));
    traffic.finish(&mut rack, PATIENCE_CYCLES)?;
    let arrivals = traffic.arrivals(flow);
    let time = rack.microseconds(arrivals[WARM_UP + TIMED] - arrivals[WARM_UP]);
    Ok((8 * SMALL_BYTES * TIMED) as f64 / time / 1e3)
}
