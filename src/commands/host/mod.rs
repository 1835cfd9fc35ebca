//! `ttpgen host`.

mod connection;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};
use ttpgen_host::files;
use ttpgen_host::tools::console::Console;
use ttpgen_host::tools::recv::Receiver;
use ttpgen_host::tools::{bench, ping, respond, send, stats};
use ttpgen_spec::node;

use crate::output;
use connection::{Connection, Destination};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Time packets through a peer's echo service
    Ping(Ping),
    /// Send a file to `host recv`, or through an echo and back
    Send(Send),
    /// Receive one file, or serve as an echo or a sink
    Recv(Recv),
    /// Measure goodput to a peer, and check what it returns
    Bench(Bench),
    /// Read and write a board's registers over its UART
    Stats(Stats),
}

#[derive(clap::Args)]
pub struct Ping {
    /// How many packets; 0 means until interrupted
    #[arg(short, long, value_name = "N", default_value_t = 4)]
    count: u64,

    /// The size of each, from 16 to 1024
    #[arg(long, value_name = "BYTES", default_value_t = 64)]
    size: usize,

    /// The time from one to the next
    #[arg(long, value_name = "TIME", default_value = "200ms", value_parser = humantime::parse_duration)]
    interval: Duration,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
pub struct Send {
    /// The file to send; a pipe will do
    file: PathBuf,

    /// Where to write what an echo returns, once it has proved intact
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Send only the file's bytes, in packets of up to 1024, for a service of your own
    #[arg(long, conflicts_with = "output")]
    raw: bool,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("service").required(true))]
pub struct Recv {
    /// Where to write the file, once it has proved whole
    #[arg(short, long, value_name = "OUT", group = "service")]
    output: Option<PathBuf>,

    /// Return every packet to its sender, until interrupted
    #[arg(long, group = "service")]
    echo: bool,

    /// Drop every packet, until interrupted
    #[arg(long, group = "service")]
    discard: bool,

    /// Take the file only from this node
    #[arg(long, value_name = "NODE", value_parser = node::parse, conflicts_with_all = ["echo", "discard"])]
    from: Option<u64>,

    /// Take bare packets as the file, until their sender closes the link
    #[arg(long, conflicts_with_all = ["echo", "discard"])]
    raw: bool,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub struct Bench {
    /// How long to offer packets
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = humantime::parse_duration)]
    time: Duration,

    /// The size of each, up to 1048576
    #[arg(long, value_name = "BYTES", default_value_t = 1024)]
    size: usize,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
pub struct Stats {
    /// Registers to read, or to write with a decimal or 0x value, in order [default: read all]
    #[arg(value_name = "NAME[=VALUE]")]
    requests: Vec<stats::Request>,

    /// The board's serial port, or the link that `sim serve --uart` made
    #[arg(long, value_name = "DEVICE")]
    uart: PathBuf,

    /// Its rate
    #[arg(long, value_name = "RATE", default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Format {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Format {
    /// A report must not end up in the data.
    fn print_beside(&self, data: Option<&Path>, report: &(impl Serialize + Display)) -> Result<()> {
        match data.is_some_and(files::is_standard_output) {
            false => return self.print(report),
            true if self.json => output::note(serde_json::to_string_pretty(report)?),
            true => output::note(report),
        }
        Ok(())
    }

    pub fn print(&self, report: &(impl Serialize + Display)) -> Result<()> {
        match report.to_string().trim_end() {
            _ if self.json => output::json(report),
            "" => Ok(()),
            text => output::print(text),
        }
    }
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Ping(args) => args.run(),
            Self::Send(args) => args.run(),
            Self::Recv(args) => args.run(),
            Self::Bench(args) => {
                let ((endpoint, link), patience) =
                    (args.destination.open()?, args.destination.timeout);
                (args.format).print(&bench::run(
                    &endpoint, link, args.size, args.time, patience,
                )?)
            }
            Self::Stats(args) => {
                let mut console = Console::open(&args.uart, args.baud)?;
                (args.format).print(&stats::run(&mut console, &args.requests)?)
            }
        }
    }
}

impl Ping {
    fn run(self) -> Result<()> {
        let (endpoint, link) = self.destination.open()?;
        let plan = ping::Plan {
            count: self.count,
            bytes: self.size,
            interval: self.interval,
            patience: self.destination.timeout,
        };
        let show = |line| {
            if self.format.json {
                Ok(())
            } else {
                output::print(line)
            }
        };
        let report = ping::run(&endpoint, link, plan, show)?;
        self.format.print(&report)?;
        report.require_all()
    }
}

impl Send {
    fn run(self) -> Result<()> {
        let (endpoint, link) = self.destination.open()?;
        let mode = match &self.output {
            Some(path) => send::Mode::Collect(path),
            None if self.raw => send::Mode::Raw,
            None => send::Mode::Deliver,
        };
        let report = send::run(&endpoint, link, &self.file, mode, self.destination.timeout)?;
        self.format.print_beside(self.output.as_deref(), &report)
    }
}

impl Recv {
    fn run(self) -> Result<()> {
        let from = self
            .from
            .map(|from| self.connection.peer(from))
            .transpose()?;
        let endpoint = self.connection.open()?;
        let receiver = (self.output.as_ref()).map(|path| Receiver::new(&endpoint, path, from));
        let receiver = receiver.transpose()?;
        output::note(format_args!(
            "Ready as {}",
            node::mac_text(self.connection.node)
        ));
        let data = self.output.as_deref();
        match receiver {
            Some(receiver) if self.raw => self.format.print_beside(data, &receiver.take_raw()?),
            Some(receiver) => self.format.print_beside(data, &receiver.take_file()?),
            None if self.echo => self.format.print(&respond::echo(&endpoint)?),
            None => self.format.print(&respond::discard(&endpoint)?),
        }
    }
}

/// A flag that SIGINT or SIGTERM raises. A second signal ends the process at once.
pub fn interruption() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag))?;
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}
