//! `ttpgen sim incast` and `ttpgen sim all-to-all`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use humantime::parse_duration;
use ttpgen_sim::cluster::{self, Options, Pattern};
use ttpgen_spec::config::Unit;

use crate::config_args::ConfigOptions;
use crate::output;

const SWITCH: &str = "Switch";
const TRAFFIC: &str = "Traffic";

#[derive(clap::Args)]
pub struct Args {
    /// Cores on the switch, up to 64
    #[arg(long, value_name = "N", default_value_t = 8)]
    nodes: usize,

    /// Record every frame, dropped ones too, in a pcap file
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,

    /// Print the report as JSON, with each flow and a timeline
    #[arg(long)]
    json: bool,

    /// What each output port can queue, up to 64MiB
    #[arg(long, value_name = "SIZE", default_value = "128KiB", value_parser = bytes, help_heading = SWITCH)]
    buffer: usize,

    /// Delay between a core and the switch, up to 1ms; a round trip has four
    #[arg(long, value_name = "TIME", default_value = "500ns", value_parser = parse_duration, help_heading = SWITCH)]
    delay: Duration,

    /// Mark IP packets with ECN: some from one queue length and all from another, as 16KiB..64KiB
    #[arg(long, value_name = "LOW..HIGH", value_parser = thresholds, help_heading = SWITCH)]
    ecn: Option<(usize, usize)>,

    /// Bytes in each payload [default: max_payload]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = TRAFFIC)]
    size: Option<usize>,

    /// Fix an adaptive core's window at this many payloads; 0 is the whole replay buffer
    #[arg(long, value_name = "N", help_heading = TRAFFIC)]
    window: Option<usize>,

    /// The round trip for an adaptive window to aim for, up to 1ms [default: congestion.target]
    #[arg(long, value_name = "TIME", conflicts_with = "window", value_parser = parse_duration, help_heading = TRAFFIC)]
    target: Option<Duration>,

    /// Start the last node this much later than the others
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = parse_duration, help_heading = TRAFFIC)]
    late: Duration,

    /// Run for this long before measuring, up to 1s
    #[arg(long, value_name = "TIME", default_value = "500us", value_parser = parse_duration, help_heading = TRAFFIC)]
    settle: Duration,

    /// Measure for this long, from 10us to 1s
    #[arg(long, value_name = "TIME", default_value = "1500us", value_parser = parse_duration, help_heading = TRAFFIC)]
    duration: Duration,

    /// Decides the marks and the payloads; the same seed repeats a run exactly
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = TRAFFIC)]
    seed: u64,

    #[command(flatten)]
    config: ConfigOptions,
}

impl Args {
    pub fn run(self, pattern: Pattern) -> Result<()> {
        self.config.guard(&[("capture", self.pcap.as_deref())])?;
        let config = self.config.resolve_core()?;
        let mut options = Options::new(pattern, &config);
        (options.nodes, options.pcap, options.seed) = (self.nodes, self.pcap, self.seed);
        (options.buffer, options.delay, options.ecn) = (self.buffer, self.delay, self.ecn);
        (options.window, options.target) = (self.window, self.target);
        options.size = self.size.unwrap_or(options.size);
        (options.late, options.settle, options.duration) = (self.late, self.settle, self.duration);
        let report = cluster::run(&config, &options)?;
        if self.json {
            output::json(&report)
        } else {
            output::print(report)
        }
    }
}

pub(super) fn bytes(text: &str) -> Result<usize, String> {
    Ok(Unit::Bytes.read(text)?.try_into().unwrap_or(usize::MAX))
}

/// One size stands for both.
fn thresholds(text: &str) -> Result<(usize, usize), String> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    Ok((bytes(low)?, bytes(high)?))
}
