//! Runs nextpnr, and reads its figures.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use ttpgen_tools::{Found, run_logged};

use crate::flow::read_json;
use crate::report::Area;
use crate::timing::{NetTiming, TimedPath};

/// What Yosys leaves for nextpnr.
pub const NETLIST: &str = "netlist.json";

/// Above this many LUT4, the default placer loses a fifth of the clock and the default router
/// may never end.
const CROWDED_LUTS: usize = 25_000;
const FOR_CROWDED: [&str; 5] = [
    "--placer",
    "static",
    "--router",
    "router2",
    "--router2-alt-weights",
];
/// The share of its clock that a placement must promise before late paths are routed again. That
/// takes hours if they cannot be mended.
const WITHIN_REACH: f64 = 0.9;

pub struct Nextpnr<'a> {
    pub tool: &'a Found,
    /// The arguments that name the part and its constraints.
    pub target: Vec<String>,
    pub dir: &'a Path,
}

/// What `--report` writes.
#[derive(Deserialize)]
pub struct Findings {
    pub utilization: HashMap<String, Usage>,
    /// By clock net.
    pub fmax: BTreeMap<String, Fmax>,
    pub critical_paths: Vec<TimedPath>,
    #[serde(default)]
    pub detailed_net_timings: Vec<NetTiming>,
}

#[derive(Deserialize)]
pub struct Usage {
    pub used: usize,
    pub available: usize,
}

#[derive(Deserialize)]
pub struct Fmax {
    achieved: f64,
    pub constraint: f64,
}

impl Fmax {
    /// Rounded down, so that rounding never meets a goal.
    pub fn mhz(&self) -> f64 {
        (self.achieved * 100.0).floor() / 100.0
    }
}

impl Nextpnr<'_> {
    /// Packs the netlist into cells, which is all that the area takes.
    pub fn pack(&self, port_flip_flops: usize) -> Result<(Area, Findings)> {
        let findings = self.run("nextpnr-pack", NETLIST, &["--pack-only"])?;
        let used = |cell: &str| {
            let usage = findings.utilization.get(cell);
            usage
                .map(|usage| usage.used)
                .with_context(|| format!("nextpnr did not count {cell}"))
        };
        // Only the log has the LUT4 count.
        let log = fs::read_to_string(self.dir.join("nextpnr-pack.log"))?;
        let logged = |label: &str| {
            let count = || {
                log.split_once(label)?
                    .1
                    .split_once('/')?
                    .0
                    .trim()
                    .parse::<usize>()
                    .ok()
            };
            count().with_context(|| format!("nextpnr's log has no count of {label}"))
        };
        let area = Area {
            luts: logged("Total LUT4s:")?,
            carry_luts: logged("carry LUTs:")?,
            ram_luts: logged(" RAM LUTs:")? + logged("RAMW LUTs:")?,
            flip_flops: (used("TRELLIS_FF")?.checked_sub(port_flip_flops))
                .context("synthesis removed flip-flops from the ports")?,
            port_flip_flops,
            block_rams: used("DP16KD")?,
            multipliers: used("MULT18X18D")?,
        };
        Ok((area, findings))
    }

    /// Places and routes. Missing a clock is a result, not an error.
    pub fn route(&self, area: &Area, seed: u32, flags: &[&str]) -> Result<Findings> {
        let method: &[&str] = if is_crowded(area) { &FOR_CROWDED } else { &[] };
        self.run_seed("", NETLIST, seed, &[method, flags].concat())
    }

    /// As `route`, but a crowded design that comes close has its late paths routed again. Only for
    /// one whose clocks are all in `target`: a saved placement has no others.
    pub fn route_and_mend(&self, area: &Area, seed: u32, flags: &[&str]) -> Result<Findings> {
        if !is_crowded(area) {
            return self.route(area, seed, flags);
        }
        let placed = format!("nextpnr-seed{seed}-placed.json");
        let place = [&FOR_CROWDED[..], &["--no-route", "--write", &placed]].concat();
        self.run_seed("-place", NETLIST, seed, &place)?;
        let log = fs::read_to_string(self.dir.join(format!("nextpnr-seed{seed}-place.log")))?;
        let mut route = [&FOR_CROWDED[..], &["--no-pack", "--no-place"], flags].concat();
        if promise(&log).context("nextpnr's log has no estimate of the clock")? >= WITHIN_REACH {
            route.push("--tmg-ripup");
        }
        self.run_seed("", &placed, seed, &route)
    }

    fn run_seed(&self, step: &str, netlist: &str, seed: u32, flags: &[&str]) -> Result<Findings> {
        let always = ["--seed", &seed.to_string(), "--timing-allow-fail"];
        let name = format!("nextpnr-seed{seed}{step}");
        self.run(&name, netlist, &[&always, flags].concat())
    }

    fn run(&self, name: &str, netlist: &str, flags: &[&str]) -> Result<Findings> {
        let report = format!("{name}.json");
        run_logged(
            (self.tool.command().current_dir(self.dir))
                .args(&self.target)
                .args(["--json", netlist, "--report", &report])
                .args(flags),
            &self.dir.join(format!("{name}.log")),
        )?;
        read_json(&self.dir.join(report))
    }
}

fn is_crowded(area: &Area) -> bool {
    area.luts > CROWDED_LUTS
}

/// The clock that a placement's log estimates, as a share of the goal. The report lacks it.
fn promise(log: &str) -> Option<f64> {
    let line = log
        .rsplit_once("Max frequency for clock")?
        .1
        .lines()
        .next()?;
    let mut figures = line.split(' ').filter_map(|word| word.parse::<f64>().ok());
    Some(figures.next()? / figures.next()?)
}

#[cfg(test)]
mod tests {
    use super::promise;

    #[test]
    fn the_last_estimate_counts() {
        let log = "Info: Max frequency for clock 'clk': 60.00 MHz (FAIL at 125.00 MHz)\n\
            Info: Max frequency for clock 'clk': 100.00 MHz (FAIL at 125.00 MHz)\nInfo: 7\n";
        assert_eq!(promise(log), Some(0.8));
        assert_eq!(promise("Info: Program finished normally."), None);
    }
}
