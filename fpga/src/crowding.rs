//! How nextpnr is run, which depends on the size of the design.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::floorplan;
use crate::flow::read_json;
use crate::report::Area;

/// Above this many LUT4, the default router may never end.
const CROWDED_LUTS: usize = 26_000;
/// With the weights of `--router2-alt-weights` alone, the last conflicts may stay for ever. These
/// have no flags.
const WEIGHTS: [(&str, &str); 2] = [
    ("router2/currCongWeightMult", "0.15"),
    ("router2/histCongWeight", "1.0"),
];
/// `router2` leaves out the delay that fan-out adds, so it must aim this much higher.
const AIM: f64 = 1.05;
/// The share of that aim which a placement must promise before late paths are routed again. That
/// takes hours if many cannot be mended.
const WITHIN_REACH: f64 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Usual,
    Crowded,
    /// As `Crowded`, and late paths are routed again if the placement comes close.
    Mending,
}

impl Method {
    /// Chooses by size, and puts the settings and any floorplan into the netlist. Only a design with
    /// `one_clock_hz` is mended, as a saved placement keeps no other constraint.
    pub fn prepare(area: &Area, netlist: &Path, one_clock_hz: Option<u64>) -> Result<Self> {
        if area.luts <= CROWDED_LUTS {
            return Ok(Self::Usual);
        }
        let mut design = read_json(netlist)?;
        let edited = amend(&mut design, one_clock_hz).context("it has no top module with cells");
        (edited.and_then(|()| Ok(fs::write(netlist, serde_json::to_vec(&design)?)?)))
            .with_context(|| format!("cannot add settings to {}", netlist.display()))?;
        Ok(one_clock_hz.map_or(Self::Crowded, |_| Self::Mending))
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            // Timing weighs ten times as much as usual, and late paths are routed again.
            Self::Usual => &["--placer-heap-timingweight=100", "--tmg-ripup"],
            _ => &[
                "--placer=static",
                "--router=router2",
                "--router2-alt-weights",
            ],
        }
    }
}

fn amend(netlist: &mut Value, one_clock_hz: Option<u64>) -> Option<()> {
    let mut modules = netlist.get_mut("modules")?.as_object_mut()?.values_mut();
    let top = modules.find(|module| module["attributes"].get("top").is_some())?;
    for (name, weight) in WEIGHTS {
        top["settings"][name] = weight.into();
    }
    if let Some(clock) = one_clock_hz {
        top["settings"]["target_freq"] = format!("{:.1}", AIM * clock as f64).into();
    }
    floorplan::assign_sites(top.get_mut("cells")?.as_object_mut()?);
    Some(())
}

/// By a placement's log: its report has no estimate.
pub fn is_within_reach(log: &str) -> Option<bool> {
    let (_, estimate) = log.rsplit_once("Max frequency for clock")?;
    let words = estimate.lines().next()?.split(' ');
    let mut figures = words.filter_map(|word| word.parse::<f64>().ok());
    Some(figures.next()? >= WITHIN_REACH * figures.next()?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_estimate_counts() {
        let line =
            |mhz| format!("Info: Max frequency for clock 'clk': {mhz} MHz (FAIL at 105.00 MHz)\n");
        assert_eq!(is_within_reach(&(line(60.5) + &line(97.5))), Some(true));
        assert_eq!(is_within_reach(&(line(97.5) + &line(60.5))), Some(false));
        assert_eq!(is_within_reach("Info: Program finished normally."), None);
    }

    #[test]
    fn settings_go_to_the_top_module() {
        let netlist = json!({"modules": {
            "LUT4": {"attributes": {"blackbox": "01"}},
            "core": {"attributes": {"src": "core.v", "top": "01"}, "cells": {}},
        }});
        let mut amended = netlist.clone();
        amend(&mut amended, Some(100)).unwrap();
        let modules = &amended["modules"];
        assert_eq!(modules["core"]["settings"]["router2/histCongWeight"], "1.0");
        assert_eq!(modules["core"]["settings"]["target_freq"], "105.0");
        assert_eq!(modules["LUT4"], netlist["modules"]["LUT4"]);
    }
}
