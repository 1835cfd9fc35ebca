//! The link layer's figures, each against the same core without one.

mod plot;
mod readers;
mod streams;
mod ue;

use anyhow::Result;
use ttpgen_spec::config::{Carrier, Config};

use super::on_plain_ethernet;
use super::row::{Goal, Row};
use super::traffic::worst_latency;
use crate::progress;
use crate::wire::cable_delay;
pub use plot::plot;
use streams::{Route, Streams};

const FORWARD: Route = (0, 0);
const CLEAN_PACKETS: u64 = 500;
const CORRUPTED_PACKETS: u64 = 8_000;
const CORRUPTED_SHARE: f64 = 0.01;
const OF_PLAIN: &str = "% of plain";
const NONE: Option<Goal> = Some(Goal::AtMost(0.0));

/// A goal that rests on how long a frame takes against the cable and the timers, so is set for one rate.
fn at_10g(config: &Config, goal: Goal) -> Option<Goal> {
    (config.line_rate_bps == 10_000_000_000).then_some(goal)
}

pub(super) fn without(config: &Config) -> Config {
    let mut config = config.clone();
    (config.link_llr, config.link_cbfc, config.link_carrier) = (false, false, Carrier::Framed);
    config
}

fn with(config: &Config, carrier: Carrier) -> Config {
    let mut config = config.clone();
    (config.link_llr, config.link_cbfc, config.link_carrier) = (true, true, carrier);
    config
}

pub(super) fn rows(core: &str, config: &Config) -> Result<Vec<Row>> {
    let plain = &on_plain_ethernet(config);
    let _spinner = progress::spinner(&format!("{core}: link layer"));
    let framed = with(plain, Carrier::Framed);
    let best = Streams::open(plain)?.goodput(FORWARD, CLEAN_PACKETS)?;
    let mut rows = goodput(&framed, best)?;
    rows.push(latency(plain, &framed)?);
    rows.extend(readers::rows(&framed)?);
    if plain.data_width == 64 && plain.line_rate_bps == 64 * plain.clock_hz {
        rows.extend(ue::rows(&with(plain, Carrier::Ue), best)?);
    }
    for row in &mut rows {
        row.name = format!("{core}/{}", row.name);
    }
    Ok(rows)
}

/// `best` is the goodput of plain TTPoE on a clean cable.
fn goodput(config: &Config, best: f64) -> Result<Vec<Row>> {
    let mut streams = Streams::open(config)?;
    let clean = streams.goodput(FORWARD, CLEAN_PACKETS)?;
    streams.corrupt(CORRUPTED_SHARE);
    let corrupted = streams.goodput(FORWARD, CORRUPTED_PACKETS)?;
    let (replays, retries) = (
        streams.count(&["tx_replays"])?,
        streams.count(&["llr_tx_replay"])?,
    );
    let share = |name, goodput: f64, least| {
        let goal = at_10g(config, Goal::AtLeast(least));
        Row::new(name, 100.0 * goodput / best, OF_PLAIN, goal)
    };
    let never = at_10g(config, Goal::AtMost(0.0));
    Ok(vec![
        share("link-goodput", clean, 98.0).note(format!(
            "{clean:.2} against {best:.2} Gb/s, {} bytes",
            config.max_payload
        )),
        share("link-goodput-corrupted", corrupted, 94.0).note(format!(
            "1% of frames each way; {} m and the PHYs take {:?}",
            config.link_cable_metres,
            cable_delay(config)
        )),
        Row::new("link-transport-replays", replays, "payloads", never)
            .note(format!("in that run, with {retries} replays by LLR")),
    ])
}

fn latency(plain: &Config, framed: &Config) -> Result<Row> {
    let (before, after) = (worst_latency(plain)?, worst_latency(framed)?);
    let added = after as f64 - before as f64;
    let row = Row::new(
        "link-latency-added",
        added,
        "cycles",
        at_10g(plain, Goal::AtMost(12.0)),
    );
    Ok(row.note(format!("{after} against {before}, for 64 bytes")))
}
