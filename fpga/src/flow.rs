//! Runs the tools in order, and gathers what they found.

use std::fs;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use anyhow::{Context, Result};
use ttpgen_gen::verilog::Design;
use ttpgen_tools::{Tool, run_logged};

use crate::crowding::Method;
use crate::nextpnr::{NETLIST, Nextpnr};
use crate::report::{Report, Route};
use crate::timing::{self, TimedPath};
use crate::{DEVICES, Device, modules, sources};

pub(crate) const REPORT: &str = "synth-report.json";
/// Routes that run at once.
const JOBS: usize = 2;

/// How to measure a design.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The clock to aim for.
    pub clock_hz: u64,
    /// The part.
    pub device: &'static Device,
    /// Route with seeds 1 to this. With `None`, stop after packing, which gives only the area.
    pub seeds: Option<NonZeroU32>,
    /// Also synthesize each module apart, to show where the area goes.
    pub by_module: bool,
    /// Map to plain LUT4s, with which a crowded design routes better.
    pub narrow_luts: bool,
}

impl Options {
    /// Three routes on the default part.
    pub fn new(clock_hz: u64) -> Self {
        Self {
            clock_hz,
            device: &DEVICES[0],
            seeds: NonZeroU32::new(3),
            by_module: false,
            narrow_luts: false,
        }
    }
}

/// Synthesizes and routes `design`, with `clk` driving any other clock too. Sources, logs and
/// reports stay in `dir`. Missing the clock is a result, not an error.
pub fn synthesize(
    design: &Design,
    options: &Options,
    dir: &Path,
    progress: impl Fn(&str) + Sync,
) -> Result<Report> {
    let (yosys, nextpnr) = (Tool::Yosys.find()?, Tool::Nextpnr.find()?);
    let port_flip_flops = sources::write(design, options.narrow_luts, dir)?;
    // An earlier run's report must not pass for this one's, should this one fail.
    fs::remove_file(dir.join(REPORT)).ok();

    progress(&format!(
        "Synthesizing {} with Yosys {}",
        design.top,
        yosys.version()
    ));
    let run_yosys = |script: &str, log: &str| {
        run_logged(yosys.command().current_dir(dir).arg(script), &dir.join(log))
    };
    let by_module = || {
        run_yosys(sources::MODULES_SCRIPT, "yosys-modules.log")?;
        modules::read(&dir.join(sources::MODULE_CELLS), &design.top)
    };
    let modules = thread::scope(|scope| {
        let modules = options.by_module.then(|| scope.spawn(by_module));
        run_yosys(sources::SYNTH_SCRIPT, "yosys.log")?;
        modules.map_or(Ok(Vec::new()), join)
    })?;

    let target = [
        &format!("--{}", options.device.name),
        "--speed",
        &options.device.speed.to_string(),
        "--package",
        "CABGA381",
        "--out-of-context",
        "--freq",
        &(options.clock_hz as f64 / 1e6).to_string(),
    ];
    let placer = Nextpnr {
        tool: &nextpnr,
        target: target.map(String::from).into(),
        dir,
    };
    let (area, _) = placer.pack(port_flip_flops)?;
    let routes = match options.seeds {
        Some(seeds) => {
            progress(&format!(
                "Routing {} LUT4 with nextpnr {}",
                area.luts,
                nextpnr.version()
            ));
            let method = Method::prepare(&area, &dir.join(NETLIST), Some(options.clock_hz))?;
            route_all(&placer, method, seeds.get(), &progress)?
        }
        None => Vec::new(),
    };

    let report = Report {
        top: design.top.clone(),
        device: options.device.part,
        speed: options.device.speed,
        clock_mhz: options.clock_hz as f64 / 1e6,
        fmax_mhz: routes
            .iter()
            .map(|route| route.fmax_mhz)
            .min_by(f64::total_cmp),
        area,
        yosys: yosys.version().to_owned(),
        nextpnr: nextpnr.version().to_owned(),
        routes,
        modules,
    };
    write_json(&dir.join(REPORT), &report)?;
    Ok(report)
}

fn route_all(
    placer: &Nextpnr,
    method: Method,
    seeds: u32,
    progress: &(impl Fn(&str) + Sync),
) -> Result<Vec<Route>> {
    let next = AtomicU32::new(1);
    let work = || -> Result<Vec<Route>> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&seed| seed <= seeds)
            .map(|seed| {
                let route = route(placer, method, seed)?;
                progress(&format!(
                    "Seed {seed} of {seeds}: {:.2} MHz",
                    route.fmax_mhz
                ));
                Ok(route)
            })
            .collect()
    };
    let mut routes = Vec::new();
    for share in thread::scope(|scope| [(); JOBS].map(|()| scope.spawn(work)).map(join)) {
        routes.extend(share?);
    }
    routes.sort_by_key(|route| route.seed);
    Ok(routes)
}

fn route(placer: &Nextpnr, method: Method, seed: u32) -> Result<Route> {
    let findings = placer.route(method, seed, &["--detailed-timing-report"])?;
    let untimed = "nextpnr timed no path from clk to clk";
    let path = findings
        .critical_paths
        .iter()
        .find(|path| path.is_within("clk"));
    Ok(Route {
        seed,
        fmax_mhz: findings.fmax.get("clk").context(untimed)?.mhz(),
        critical_path: path.and_then(TimedPath::summary).context(untimed)?,
        slowest_endpoints: timing::slowest_endpoints(&findings.detailed_net_timings),
    })
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Reads a tool's JSON output.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn write_json(path: &Path, report: &impl serde::Serialize) -> Result<()> {
    fs::write(path, serde_json::to_string_pretty(report)? + "\n")
        .with_context(|| format!("cannot write {}", path.display()))
}
