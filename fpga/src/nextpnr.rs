//! Runs nextpnr, and reads its figures.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use ttpgen_tools::{Found, run_logged};

use crate::flow::{Options, read_json};
use crate::report::{Area, Route};
use crate::sources::NETLIST;
use crate::timing::{self, NetTiming, TimedPath};

pub struct Nextpnr<'a> {
    pub tool: &'a Found,
    pub options: &'a Options,
    pub dir: &'a Path,
}

/// What `--report` writes.
#[derive(Deserialize)]
struct Findings {
    utilization: HashMap<String, Usage>,
    fmax: HashMap<String, Fmax>,
    critical_paths: Vec<TimedPath>,
    #[serde(default)]
    detailed_net_timings: Vec<NetTiming>,
}

#[derive(Deserialize)]
struct Usage {
    used: usize,
}

#[derive(Deserialize)]
struct Fmax {
    achieved: f64,
}

impl Nextpnr<'_> {
    /// Packs the netlist into cells, which is all that the area takes.
    pub fn pack(&self, port_flip_flops: usize) -> Result<Area> {
        let findings = self.run("nextpnr-pack", &["--pack-only"])?;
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
        Ok(Area {
            luts: logged("Total LUT4s:")?,
            carry_luts: logged("carry LUTs:")?,
            ram_luts: logged(" RAM LUTs:")? + logged("RAMW LUTs:")?,
            flip_flops: (used("TRELLIS_FF")?.checked_sub(port_flip_flops))
                .context("synthesis removed flip-flops from the ports")?,
            port_flip_flops,
            block_rams: used("DP16KD")?,
            multipliers: used("MULT18X18D")?,
        })
    }

    pub fn route(&self, seed: u32) -> Result<Route> {
        let flags = [
            "--seed",
            &seed.to_string(),
            "--timing-allow-fail",
            "--detailed-timing-report",
        ];
        let findings = self.run(&format!("nextpnr-seed{seed}"), &flags)?;
        let untimed = "nextpnr timed no path from clk to clk";
        let path = findings
            .critical_paths
            .iter()
            .find(|path| path.is_within("clk"));
        Ok(Route {
            seed,
            // Rounded down, so that rounding never meets a goal.
            fmax_mhz: (findings.fmax.get("clk").context(untimed)?.achieved * 100.0).floor() / 100.0,
            critical_path: path.and_then(TimedPath::summary).context(untimed)?,
            slowest_endpoints: timing::slowest_endpoints(&findings.detailed_net_timings),
        })
    }

    fn run(&self, name: &str, flags: &[&str]) -> Result<Findings> {
        let device = self.options.device;
        let report = format!("{name}.json");
        run_logged(
            (self.tool.command().current_dir(self.dir))
                .arg(format!("--{}", device.name))
                .args(["--speed", &device.speed.to_string()])
                .args(["--package", "CABGA381", "--out-of-context"])
                .args(["--freq", &(self.options.clock_hz as f64 / 1e6).to_string()])
                .args(["--json", NETLIST, "--report", &report])
                .args(flags),
            &self.dir.join(format!("{name}.log")),
        )?;
        read_json(&self.dir.join(report))
    }
}
