//! The figures of a large core. A wire that mirrors lets two cores stand for any number of peers.
//!
//! Any core can be measured, but a row has a goal only if the core is built for it.

mod rates;
mod table;
mod waits;

use std::path::Path;

use anyhow::Result;
use ttpgen_spec::config::Config;

pub(super) use table::mirrored;

use super::row::Row;
use super::{choose, cost, on_plain_ethernet, side_by_side, transport_of};
use crate::progress;

type Measure = fn(&Config) -> Result<Vec<Row>>;

/// The core that the suite is about.
pub(super) fn subject(cores: &[(String, Config)]) -> Vec<(String, Config)> {
    choose(cores, |name, _| name == "dojo")
}

/// All but the sweep of payload sizes, which is the `goodput` suite's.
pub(super) fn rows(cores: &[(String, Config)], program: &Path) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Long wires and many peers");
    let (mut rows, mut jobs) = (Vec::new(), Vec::new());
    for core in subject(cores) {
        rows.extend(cost::generate(
            &format!("{}/generate", core.0),
            program,
            &core.1,
        )?);
        let mirrored = (core.0.clone(), on_plain_ethernet(&core.1));
        let measures: [(_, Measure); 7] = [
            (&core, rates::near),
            (&core, rates::far),
            (&mirrored, rates::spread),
            (&mirrored, table::shares),
            (&mirrored, table::fill),
            (&mirrored, table::crowd),
            (&core, waits::reopening),
        ];
        jobs.extend(measures.map(|(core, measure)| (core.clone(), measure)));
    }
    let both = choose(cores, |name, _| ["10g", "dojo"].contains(&name));
    jobs.extend(
        both.into_iter()
            .map(|core| (core, waits::behind_bulk as Measure)),
    );
    let measured = side_by_side(&jobs, |((name, config), measure)| {
        let mut rows = measure(&transport_of(config))?;
        (rows.iter_mut()).for_each(|row| row.name = format!("{name}/{}", row.name));
        Ok(rows)
    })?;
    rows.extend(measured.concat());
    Ok(rows)
}
