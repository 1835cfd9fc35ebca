//! `ttpgen sim`.

mod cluster;
mod fabric;
mod serve;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ttpgen_sim::cluster::Pattern;
use ttpgen_sim::{replay, transfer};
use ttpgen_spec::node;

use crate::config_args::ConfigOptions;
use crate::output;

const WIRE: &str = "Wire (each direction; a share is 0.01 or 1%)";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Move a file between two simulated cores, over a wire with faults
    Transfer(Transfer),
    /// Feed a capture to a simulated core, and show what it delivers and answers
    Replay(Replay),
    /// Attach a simulated core or board to a socket or a TAP device, for `ttpgen host`
    Serve(serve::Args),
    /// Let many simulated cores send to one, through a lossy switch
    Incast(cluster::Args),
    /// Let many simulated cores all send to each other, through a lossy switch
    AllToAll(cluster::Args),
    /// Run traffic over the simulated cores and lossless switches of a topology
    Fabric(fabric::Args),
}

#[derive(clap::Args)]
pub struct Transfer {
    /// The file to send
    file: PathBuf,

    /// Where to write what arrives, once it has proved intact
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    records: Records,

    /// Share of frames lost
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    loss: f64,

    /// Mean number of frames lost in a row, up to 1000
    #[arg(long, value_name = "FRAMES", default_value = "1", requires = "loss", help_heading = WIRE)]
    burst: f64,

    /// Share of frames that arrive damaged, with a bad FCS
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    corrupt: f64,

    /// Share of frames that arrive twice
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    duplicate: f64,

    /// Share of frames held back while later ones pass
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    reorder: f64,

    /// One-way delay, such as 500ns or 10us, up to 20ms [default: 1us, or that of the link layer's
    /// cable]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, help_heading = WIRE)]
    delay: Option<Duration>,

    /// Share of the coded stream's bits that are flipped, such as 1e-6
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    bit_errors: f64,

    /// Share of its 320-byte codewords that turn to noise, as when RS(272,258) fails
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    error_bursts: f64,

    /// Decides the faults; the same seed repeats a run exactly
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = WIRE)]
    seed: u64,

    #[command(flatten)]
    config: ConfigOptions,
}

#[derive(clap::Args)]
pub struct Replay {
    /// A pcap or pcapng file of Ethernet frames
    #[arg(value_name = "PCAP")]
    capture: PathBuf,

    /// The node to stand for: its MAC address, or the last three bytes [default: the one that the
    /// first OPEN is sent to]
    #[arg(long, value_name = "MAC", value_parser = node::parse)]
    node: Option<u64>,

    /// Write the delivered payloads to this file, end to end
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    records: Records,

    #[command(flatten)]
    config: ConfigOptions,
}

#[derive(clap::Args)]
struct Records {
    /// Record every frame, lost ones too, in a pcap file
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,

    /// Record every signal in a VCD file; slow and large
    #[arg(long, value_name = "FILE")]
    wave: Option<PathBuf>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Transfer(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Serve(args) => args.run(),
            Self::Incast(args) => args.run(Pattern::Incast),
            Self::AllToAll(args) => args.run(Pattern::AllToAll),
            Self::Fabric(args) => args.run(),
        }
    }
}

impl Records {
    /// Keeps these files, and the command's own output, off the configuration file.
    fn guard(&self, config: &ConfigOptions, output: Option<&Path>) -> Result<()> {
        config.guard(&[
            ("output", output),
            ("capture", self.pcap.as_deref()),
            ("waveform", self.wave.as_deref()),
        ])
    }
}

impl Transfer {
    fn run(self) -> Result<()> {
        self.records.guard(&self.config, Some(&self.output))?;
        let config = self.config.resolve_core()?;
        let mut options = transfer::Options::new(&config);
        (options.loss, options.burst, options.corrupt) = (self.loss, self.burst, self.corrupt);
        (options.duplicate, options.reorder) = (self.duplicate, self.reorder);
        (options.delay, options.seed) = (self.delay.unwrap_or(options.delay), self.seed);
        (options.bit_errors, options.error_bursts) = (self.bit_errors, self.error_bursts);
        (options.pcap, options.wave) = (self.records.pcap, self.records.wave);
        let report = transfer::run(&config, &self.file, &self.output, &options)?;
        if self.records.json {
            output::json(&report)
        } else {
            output::print(report)
        }
    }
}

impl Replay {
    fn run(self) -> Result<()> {
        self.records.guard(&self.config, self.output.as_deref())?;
        let Records { pcap, wave, json } = self.records;
        let mut options = replay::Options::default();
        (options.node, options.output, options.pcap, options.wave) =
            (self.node.map(node::node_of), self.output, pcap, wave);
        let show = |step| if json { Ok(()) } else { output::print(step) };
        let report = replay::run(&self.config.resolve_core()?, &self.capture, &options, show)?;
        if json {
            output::json(&report)
        } else {
            output::print(format_args!("\n{report}"))
        }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |number| (number, 100.0));
    let number: f64 = number
        .trim()
        .parse()
        .map_err(|_| "write a share such as 0.01 or 1%")?;
    Ok(number / whole)
}
