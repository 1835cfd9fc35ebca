//! `ttpgen synth`.

use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use ttpgen_fpga::{DEVICES, Device, Options, synthesize, synthesize_xilinx};
use ttpgen_gen::Bundle;

use crate::config_args::ConfigArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for sources, logs and reports
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The ECP5 to route on, at speed grade 8
    #[arg(long, default_value = DEVICES[0].name, value_parser = device_parser())]
    device: &'static Device,

    /// Map to Xilinx UltraScale+ instead, for the area and the depth of logic; nothing is routed
    #[arg(long, conflicts_with_all = ["device", "seeds", "no_route", "by_module", "require_timing"])]
    xilinx: bool,

    /// Route with seeds 1 to N, two at a time, and report the worst
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    seeds: u32,

    /// Stop before placement, for a quick figure of the area
    #[arg(long, conflicts_with_all = ["seeds", "require_timing"])]
    no_route: bool,

    /// Also list the area of each module
    #[arg(long)]
    by_module: bool,

    /// Fail unless every route reaches the configured clock
    #[arg(long)]
    require_timing: bool,

    /// Fail if the core takes more LUTs than this
    #[arg(long, value_name = "N")]
    max_luts: Option<usize>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let config = self.config.resolve()?;
        let bundle = Bundle::new(&config)?;
        let progress = |step: &str| output::note(step);
        if self.xilinx {
            let report = synthesize_xilinx(bundle.design(), &self.output, progress)?;
            self.print(&report)?;
            return self.limit(report.luts, "LUTs");
        }

        let mut options = Options::new(config.clock_hz);
        options.device = self.device;
        options.seeds = NonZeroU32::new(self.seeds).filter(|_| !self.no_route);
        options.by_module = self.by_module;
        options.narrow_luts = config.memory_enabled || config.ports > 1;
        let report = synthesize(bundle.design(), &options, &self.output, progress)?;
        self.print(&report)?;
        ensure!(
            report.meets_timing() || !self.require_timing,
            "the core does not reach {} MHz",
            report.clock_mhz
        );
        self.limit(report.area.luts, "LUT4s")
    }

    fn print(&self, report: &(impl Serialize + Display)) -> Result<()> {
        match self.json {
            true => output::json(report),
            false => output::print(report.to_string().trim_end()),
        }
    }

    fn limit(&self, luts: usize, kind: &str) -> Result<()> {
        let limit = self.max_luts.unwrap_or(usize::MAX);
        ensure!(
            luts <= limit,
            "the core takes {luts} {kind}, and the limit is {limit}"
        );
        Ok(())
    }
}

fn device_parser() -> impl TypedValueParser<Value = &'static Device> {
    PossibleValuesParser::new(DEVICES.iter().map(|device| device.name)).try_map(|name| {
        DEVICES
            .iter()
            .find(|device| device.name == name)
            .ok_or("unknown device")
    })
}
