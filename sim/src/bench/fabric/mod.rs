//! A fabric's figures. Each is measured on the cores and switches that its goal is set for.

mod collectives;
mod failover;
mod header;
mod incast;
mod size;
mod stripe;

use std::path::Path;

use anyhow::{Context, Result};
use ttpgen_spec::config::Config;

use super::row::Row;
use super::side_by_side;
use crate::fabric::rack::{Layout, Rack};
use crate::progress;

const SEED: u64 = 1;
/// The longest wait for any one payload.
const PATIENCE_CYCLES: u64 = 400_000;
const IN_A_FABRIC: [&str; 3] = ["fabric.enabled=true", "link.llr=true", "link.cbfc=true"];
/// The smallest of the three sizes of switch.
const FEW_PORTS: usize = 4;

type Measure = fn() -> Result<Vec<Row>>;

pub(super) fn rows(program: &Path) -> Result<Vec<Row>> {
    // What is timed runs first, and alone.
    let timed = size::rows(program)?;
    let _spinner = progress::spinner("Fabrics");
    let measures: [(&str, Measure); 5] = [
        ("stripe", stripe::rows),
        ("failover", failover::rows),
        ("incast", incast::rows),
        ("compact", header::rows),
        ("all-reduce", collectives::rows),
    ];
    let measured = side_by_side(&measures, |&(name, measure)| {
        measure().with_context(|| format!("in the {name} rows"))
    })?;
    let mut rows = [measured.concat(), timed].concat();
    (rows.iter_mut()).for_each(|row| row.name = format!("fabric/{}", row.name));
    Ok(rows)
}

/// The core that goes with a switch. One link table does for all, so that they share a build.
fn node(settings: &[&str]) -> Result<Config> {
    let settings = [&IN_A_FABRIC, &["max_links=64"][..], settings].concat();
    Ok(Config::from_settings("10g-ecp5", &settings)?)
}

fn awake(layout: &Layout) -> Result<Rack> {
    let mut rack = Rack::new(layout)?;
    rack.wake()?;
    Ok(rack)
}
