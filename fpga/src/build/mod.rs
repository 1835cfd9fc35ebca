//! From an image to a bitstream.

mod report;
#[cfg(test)]
mod tests;

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ttpgen_spec::node;
use ttpgen_tools::{Found, Tool, run_logged};

pub use report::{BuildReport, ClockTiming};

use crate::crowding::Method;
use crate::flow::write_json;
use crate::nextpnr::{Findings, NETLIST, Nextpnr};
use crate::{Board, Image};

/// The file that a build leaves in its folder, if it meets timing.
pub const BITSTREAM: &str = "image.bit";
const REPORT: &str = "build-report.json";
const VERILOG_NETLIST: &str = "netlist.v";

impl Image {
    /// Builds the bitstream in `dir`, with the first of `seeds` that meets every clock. If none
    /// does, there is no bitstream, and the report is that of the closest.
    pub fn build(
        &self,
        dir: &Path,
        seeds: RangeInclusive<u32>,
        progress: impl Fn(&str),
    ) -> Result<BuildReport> {
        self.write_sources(dir)?;
        self.job(dir).build(self.fit().local_mac, seeds, progress)
    }

    /// Synthesizes the image in `dir`, and returns the path of its netlist as Verilog.
    #[doc(hidden)]
    pub fn netlist(&self, dir: &Path) -> Result<PathBuf> {
        self.write_sources(dir)?;
        let (job, yosys) = (self.job(dir), Tool::Yosys.find()?);
        job.synthesize(&yosys)?;
        let script = format!("read_json {NETLIST}; write_verilog -noattr {VERILOG_NETLIST}");
        job.run(&yosys, &["-p", &script], "yosys-netlist.log")?;
        Ok(dir.join(VERILOG_NETLIST))
    }

    fn job<'a>(&'a self, dir: &'a Path) -> Job<'a> {
        Job {
            board: self.board(),
            top: self.top(),
            dir,
        }
    }
}

/// A folder whose `sources` has a Yosys script and constraints for `top`.
struct Job<'a> {
    board: &'a Board,
    top: &'a str,
    dir: &'a Path,
}

impl Job<'_> {
    fn build(
        &self,
        address: u64,
        seeds: RangeInclusive<u32>,
        progress: impl Fn(&str),
    ) -> Result<BuildReport> {
        let (yosys, nextpnr, ecppack) = (
            Tool::Yosys.find()?,
            Tool::Nextpnr.find()?,
            Tool::Ecppack.find()?,
        );
        progress(&format!(
            "Synthesizing {} with Yosys {}",
            self.top,
            yosys.version()
        ));
        self.synthesize(&yosys)?;
        let placer = self.placer(&nextpnr);
        let (area, packed) = placer.pack(0)?;
        self.check_fit(&packed)?;
        let method = Method::prepare(&area, &self.dir.join(NETLIST), None)?;

        let mut routes = Vec::new();
        for seed in seeds {
            progress(&format!(
                "Routing {} LUT4 with nextpnr {}, seed {seed}",
                area.luts,
                nextpnr.version()
            ));
            let findings = placer.route(method, seed, &["--textcfg", &routed(seed)])?;
            let report = BuildReport {
                board: self.board.name.clone(),
                part: self.board.chip.to_string(),
                address: node::mac_text(address),
                bitstream: None,
                seed,
                area: area.clone(),
                clocks: report::clocks(&findings)?,
                yosys: yosys.version().to_owned(),
                nextpnr: nextpnr.version().to_owned(),
                ecppack: ecppack.version().to_owned(),
                ttpgen: env!("CARGO_PKG_VERSION"),
            };
            let slack_ns = report.slack_ns();
            routes.push(report);
            if slack_ns >= 0.0 {
                break;
            }
            progress(&format!("Seed {seed} misses timing by {:.2} ns", -slack_ns));
        }
        let best = routes
            .into_iter()
            .max_by(|a, b| a.slack_ns().total_cmp(&b.slack_ns()));
        let mut report = best.context("there is no seed to try")?;
        if report.slack_ns() >= 0.0 {
            report.bitstream = Some(self.pack_bitstream(&ecppack, report.seed)?);
        }
        write_json(&self.dir.join(REPORT), &report)?;
        Ok(report)
    }

    fn synthesize(&self, yosys: &Found) -> Result<()> {
        self.run(yosys, &[&format!("sources/{}.ys", self.top)], "yosys.log")
    }

    fn placer<'a>(&'a self, tool: &'a Found) -> Nextpnr<'a> {
        let chip = &self.board.chip;
        let target = [
            &format!("--{}", chip.device),
            "--package",
            &chip.package,
            "--speed",
            &chip.speed.to_string(),
            "--lpf",
            &format!("sources/{}.lpf", self.top),
            "--freq",
            &report::UNCONSTRAINED_MHZ.to_string(),
        ];
        Nextpnr {
            tool,
            target: target.map(String::from).into(),
            dir: self.dir,
        }
    }

    fn check_fit(&self, packed: &Findings) -> Result<()> {
        for (cell, what, remedy) in [
            (
                "DP16KD",
                "block RAMs",
                "lower replay_buffer or receive_buffer, or with memory.enabled the board's ram.size",
            ),
            ("TRELLIS_COMB", "LUT4s", "lower max_links or vcs"),
        ] {
            if let Some(usage) = packed.utilization.get(cell)
                && usage.used > usage.available
            {
                bail!(
                    "the image takes {} {what}, and the {} has {}\n  remedy: {remedy}",
                    usage.used,
                    self.board.chip.part(),
                    usage.available
                );
            }
        }
        Ok(())
    }

    /// The bitstream gets its name only once it is whole.
    fn pack_bitstream(&self, ecppack: &Found, seed: u32) -> Result<String> {
        let (partial, path) = (format!("{BITSTREAM}.part"), self.dir.join(BITSTREAM));
        self.run(
            ecppack,
            &["--compress", &routed(seed), &partial],
            "ecppack.log",
        )?;
        fs::rename(self.dir.join(partial), &path)?;
        Ok(path.display().to_string())
    }

    fn run(&self, tool: &Found, arguments: &[&str], log: &str) -> Result<()> {
        run_logged(
            tool.command().current_dir(self.dir).args(arguments),
            &self.dir.join(log),
        )
    }
}

/// An earlier build must not be loaded in place of one that fails, or that has other sources.
pub(crate) fn forget(dir: &Path) {
    for stale in [BITSTREAM, REPORT] {
        fs::remove_file(dir.join(stale)).ok();
    }
}

fn routed(seed: u32) -> String {
    format!("nextpnr-seed{seed}.config")
}
