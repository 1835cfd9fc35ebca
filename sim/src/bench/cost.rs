//! What ttpgen's own commands cost, measured on child processes.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use ttpgen_spec::config::Config;
use wait4::Wait4;

use super::row::{Goal, Row};
use super::traffic::is_wide;
use crate::progress;

pub(super) const MEGABYTE: f64 = 1e6;
const MIB: u64 = 1 << 20;
const SMALL_FILE_MIB: u64 = 1;
const LARGE_FILE_MIB: u64 = 24;

pub(super) struct Cost {
    pub wall: Duration,
    processor: Duration,
    pub peak_megabytes: f64,
    pub printed: String,
}

/// A scratch folder in which `ttpgen` runs with one configuration.
pub(super) struct Desk<'a> {
    program: &'a Path,
    folder: TempDir,
}

impl<'a> Desk<'a> {
    pub fn new(program: &'a Path, config: &Config) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a scratch folder")?;
        fs::write(folder.path().join("ttp.toml"), config.to_toml())?;
        Ok(Self { program, folder })
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.folder.path().join(file), text)?)
    }

    /// The child keeps our working folder, from which it may be finding its tools.
    pub fn run(
        &self,
        arguments: &[&str],
        file: Option<&str>,
        output: Option<&str>,
    ) -> Result<Cost> {
        let at = |name| self.folder.path().join(name);
        let mut command = Command::new(self.program);
        command
            .args(arguments)
            .args(file.map(at))
            .arg("--config")
            .arg(at("ttp.toml"));
        if let Some(output) = output {
            command.arg("-o").arg(at(output));
        }
        command
            .stdout(File::create(at("stdout"))?)
            .stderr(File::create(at("stderr"))?);

        let start = Instant::now();
        let ended = command.spawn().and_then(Wait4::wait4);
        let ended = ended.with_context(|| format!("cannot run {}", self.program.display()))?;
        let wall = start.elapsed();
        let complaint = fs::read_to_string(at("stderr"))?;
        ensure!(
            ended.status.success(),
            "`ttpgen {}` failed: {}",
            arguments.join(" "),
            complaint.trim()
        );
        Ok(Cost {
            wall,
            processor: ended.rusage.utime + ended.rusage.stime,
            peak_megabytes: ended.rusage.maxrss as f64 / MEGABYTE,
            printed: fs::read_to_string(at("stdout"))?,
        })
    }

    fn transfer(&self, mebibytes: u64) -> Result<Cost> {
        // Random bytes, since zeros would toggle nothing.
        let mut rng = fastrand::Rng::with_seed(1);
        let mut file = File::create(self.folder.path().join("sent"))?;
        let mut block = vec![0; MIB as usize / 16];
        for _ in 0..16 * mebibytes {
            rng.fill(&mut block);
            io::Write::write_all(&mut file, &block)?;
        }
        self.run(
            &["sim", "transfer", "--json"],
            Some("sent"),
            Some("received"),
        )
    }
}

/// The rows `NAME/time` and `NAME/memory`.
pub(super) fn generate(name: &str, program: &Path, config: &Config) -> Result<Vec<Row>> {
    let cost = Desk::new(program, config)?.run(&["generate"], None, Some("bundle"))?;
    let (seconds, megabytes) = match is_wide(config) || config.link_sets() > 1 {
        true => (3.0, 500.0),
        false => (1.0, 200.0),
    };
    let row = |what, value, unit, most| {
        Row::new(
            format!("{name}/{what}"),
            value,
            unit,
            Some(Goal::AtMost(most)),
        )
    };
    Ok(vec![
        row("time", cost.wall.as_secs_f64(), "s", seconds).timed(),
        row("memory", cost.peak_megabytes, "MB", megabytes),
    ])
}

fn cycles_of(transfer: &Cost) -> Result<f64> {
    let report: serde_json::Value = serde_json::from_str(&transfer.printed)?;
    report["cycles"]
        .as_f64()
        .context("the transfer's report has no cycle count")
}

pub(super) fn simulation(program: &Path, config: &Config) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Timing transfers");
    let desk = Desk::new(program, config)?;
    // The first run may have to compile the core.
    desk.transfer(0)?;
    let (small, large) = (
        desk.transfer(SMALL_FILE_MIB)?,
        desk.transfer(LARGE_FILE_MIB)?,
    );
    // The difference leaves out generating and loading the core.
    let seconds = large
        .processor
        .saturating_sub(small.processor)
        .as_secs_f64();
    let speed = ((cycles_of(&large)? - cycles_of(&small)?) / seconds).round();
    let growth = (large.peak_megabytes - small.peak_megabytes).max(0.0);
    Ok(vec![
        Row::new(
            "simulation/speed",
            speed,
            "cycles/s",
            Some(Goal::AtLeast(300_000.0)),
        )
        .timed()
        .note("a pair of cores at line rate, in processor time"),
        Row::new("simulation/memory", large.peak_megabytes, "MB", None),
        Row::new(
            "simulation/memory-growth",
            growth,
            "MB",
            Some(Goal::AtMost(2.0)),
        )
        .note(format!(
            "from a file of {SMALL_FILE_MIB} MiB to one of {LARGE_FILE_MIB} MiB"
        )),
    ])
}
