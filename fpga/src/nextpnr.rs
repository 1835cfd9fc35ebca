//! Runs nextpnr, and reads its figures.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use ttpgen_tools::{Found, run_logged};

use crate::crowding::{Method, is_within_reach};
use crate::flow::read_json;
use crate::report::Area;
use crate::timing::{NetTiming, TimedPath};

/// What Yosys leaves for nextpnr.
pub const NETLIST: &str = "netlist.json";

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
    pub fn route(&self, method: Method, seed: u32, flags: &[&str]) -> Result<Findings> {
        let mut flags = [method.flags(), flags].concat();
        if method != Method::Mending {
            return self.run_seed("", NETLIST, seed, &flags);
        }
        let placed = format!("nextpnr-seed{seed}-placed.json");
        let place = [method.flags(), &["--no-route", "--write", &placed]].concat();
        self.run_seed("-place", NETLIST, seed, &place)?;
        let log = fs::read_to_string(self.dir.join(format!("nextpnr-seed{seed}-place.log")))?;
        flags.extend(["--no-pack", "--no-place"]);
        if is_within_reach(&log).context("nextpnr's log has no estimate of the clock")? {
            flags.push("--tmg-ripup");
        }
        self.run_seed("", &placed, seed, &flags)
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
