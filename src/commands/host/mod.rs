//! `ttpgen host`.

mod connection;
mod memory;
mod peer;
mod signals;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use serde::Serialize;
use ttpgen_host::files;
use ttpgen_host::tools::console::Console;
use ttpgen_host::tools::recv::Receiver;
use ttpgen_host::tools::{bench, ping, respond, send, stats};

use crate::output;
use connection::{Connection, Destination};
use peer::Peer;
pub use signals::interruption;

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
    /// Read a peer's memory
    Read(memory::Read),
    /// Write a file into a peer's memory
    Write(memory::Write),
    /// Change one number in a peer's memory, and print what it was
    Atomic(memory::Atomic),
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
    /// The file to send; a pipe will do, and - is standard input
    #[arg(value_parser = dash_as("/dev/stdin"))]
    file: PathBuf,

    /// Where to write what an echo returns, once it has proved intact; - is standard output
    #[arg(short, long, value_name = "OUT", value_parser = dash_as("/dev/stdout"))]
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
    /// Where to write the file, once it has proved whole; - is standard output
    #[arg(short, long, value_name = "OUT", value_parser = dash_as("/dev/stdout"), group = "service")]
    output: Option<PathBuf>,

    /// Return every packet to its sender, until interrupted
    #[arg(long, group = "service")]
    echo: bool,

    /// Drop every packet, until interrupted
    #[arg(long, group = "service")]
    discard: bool,

    /// Take the file only from this node, or with --udp this IPv4 address
    #[arg(long, value_name = "NODE", conflicts_with_all = ["echo", "discard"])]
    from: Option<Peer>,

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
            Self::Recv(args) => args.run().map_err(|error| args.connection.locate(error)),
            Self::Bench(args) => {
                let patience = args.destination.timeout;
                args.format.print(&args.destination.reach(|endpoint, link| {
                    bench::run(endpoint, link, args.size, args.time, patience)
                })?)
            }
            Self::Read(args) => args.run(),
            Self::Write(args) => args.run(),
            Self::Atomic(args) => args.run(),
            Self::Stats(args) => {
                let mut console = Console::open(&args.uart, args.baud)?;
                (args.format).print(&stats::run(&mut console, &args.requests)?)
            }
        }
    }
}

impl Ping {
    fn run(self) -> Result<()> {
        let plan = ping::Plan {
            count: self.count,
            bytes: self.size,
            interval: self.interval,
            patience: self.destination.timeout,
        };
        let show = |line| Ok(self.format.json || output::print_if_read(line)?);
        self.destination.reach(|endpoint, link| {
            let report = ping::run(endpoint, link, plan, show)?;
            self.format.print(&report)?;
            report.require_all()
        })
    }
}

impl Send {
    fn run(self) -> Result<()> {
        let mode = match &self.output {
            Some(path) => send::Mode::Collect(path),
            None if self.raw => send::Mode::Raw,
            None => send::Mode::Deliver,
        };
        let report = self.destination.reach(|endpoint, link| {
            send::run(endpoint, link, &self.file, mode, self.destination.timeout)
        })?;
        self.format.print_beside(self.output.as_deref(), &report)
    }
}

impl Recv {
    fn run(&self) -> Result<()> {
        let from = self
            .from
            .map(|from| self.connection.peer(from))
            .transpose()?;
        let endpoint = self.connection.open()?;
        let receiver =
            (self.output.as_ref()).map(|path| Receiver::new(&endpoint, path, from, output::warn));
        let receiver = receiver.transpose()?;
        output::note(format_args!("Ready as {}", self.connection.name()));
        let data = self.output.as_deref();
        match receiver {
            Some(receiver) if self.raw => self.format.print_beside(data, &receiver.take_raw()?),
            Some(receiver) => self.format.print_beside(data, &receiver.take_file()?),
            None if self.echo => self.format.print(&respond::echo(&endpoint)?),
            None => self.format.print(&respond::discard(&endpoint)?),
        }
    }
}

/// A path, in which `-` stands for `stream`.
fn dash_as(stream: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(move |path| match path.as_os_str() == "-" {
        true => stream.into(),
        false => path,
    })
}
