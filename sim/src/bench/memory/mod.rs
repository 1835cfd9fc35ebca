//! Remote memory's figures. Any core can be measured, but a row has a goal only if the core is built for it.

mod counter;
mod pool;
mod rdma;
mod words;

use anyhow::{Context, Result};
use ttpgen_spec::config::Config;

use super::row::{Goal, Row};
use super::{choose, link, side_by_side};
use crate::progress;
pub(super) use pool::REGION;

type Measure = fn(&Config) -> Result<Vec<Row>>;

/// The same core without the engine, so that every VC has its ports.
pub(super) fn without(config: &Config) -> Config {
    let mut config = config.clone();
    config.memory_enabled = false;
    config.memory_collectives = false;
    config.memory_regions.clear();
    config.memory_windows.clear();
    config
}

fn with(config: &Config) -> Result<Config> {
    let mut config = link::without(config);
    if !config.memory_enabled {
        // The keys that the engine has rules for, on a preset that minds none of their values.
        let keys = [
            "memory.enabled=true".to_owned(),
            format!("vcs={}", config.vcs),
            format!("extensions={}", config.extensions),
            format!("max_payload={}", config.max_payload),
        ];
        let checked = Config::from_settings("10g", &keys.each_ref().map(String::as_str))
            .context("this core cannot have the engine")?;
        config.memory_enabled = true;
        config.memory_request_vc = checked.memory_request_vc;
        config.memory_response_vc = checked.memory_response_vc;
    }
    Ok(config)
}

/// The cores that the suite is about, each with the engine.
pub(super) fn subjects(cores: &[(String, Config)]) -> Result<Vec<(String, Config)>> {
    let chosen = choose(cores, |name, _| ["10g", "10g-ecp5"].contains(&name));
    let add = |(name, config)| Ok((name, with(&config)?));
    chosen.into_iter().map(add).collect()
}

pub(super) fn rows(cores: &[(String, Config)]) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Remote memory");
    let measures: [Measure; 4] = [rdma::rows, words::load, words::stores, counter::rows];
    let measured = side_by_side(&subjects(cores)?, |(name, config)| {
        let mut rows = Vec::new();
        for measure in measures {
            rows.extend(measure(config).with_context(|| format!("on {name}"))?);
        }
        (rows.iter_mut()).for_each(|row| row.name = format!("{name}/memory-{}", row.name));
        Ok(rows)
    })?;
    Ok(measured.concat())
}

/// The goals for rates are set for 10 Gb/s and full payloads.
fn if_10g(config: &Config, goal: Goal) -> Option<Goal> {
    let shape = |config: &Config| (config.line_rate_bps, config.max_payload);
    (shape(config) == shape(&Config::default())).then_some(goal)
}
