//! `ttpgen sim serve`.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::Result;
use ttpgen_fpga::{Board, Choices, Service};
use ttpgen_host::files::ensure_distinct;
use ttpgen_sim::serve::{self, Attachment, Server};
use ttpgen_spec::node;

use super::{WIRE, share};
use crate::commands::host::{Format, interruption};
use crate::config_args::ConfigOptions;
use crate::output;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("attachment").required(true))]
pub struct Args {
    /// Listen on a Unix socket, in QEMU's stream format
    #[arg(long, value_name = "PATH", group = "attachment")]
    socket: Option<PathBuf>,

    /// Be the far end of a TAP device, which is made if need be
    #[arg(long, value_name = "NAME", group = "attachment")]
    tap: Option<String>,

    /// Simulate this board's image from its pins [default: a core alone, with an echo]
    #[arg(long)]
    board: Option<PathBuf>,

    /// Your Verilog, in place of the board's echo service; may be repeated
    #[arg(long, value_name = "FILE", requires = "board")]
    service: Vec<PathBuf>,

    /// The service's module [default: the first file's name]
    #[arg(long, value_name = "MODULE", requires = "service")]
    service_top: Option<String>,

    /// Its address: a node in hexadecimal, or a whole MAC address
    #[arg(long, default_value = "1", value_parser = node::parse)]
    node: u64,

    /// Make this a link to a pseudo-terminal with its console, for `host stats`
    #[arg(long, value_name = "PATH")]
    uart: Option<PathBuf>,

    /// Record its frames, lost ones too, in a pcap file
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,

    #[command(flatten)]
    format: Format,

    /// Share of frames lost
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = WIRE)]
    loss: f64,

    /// Decides the losses and the power-up state
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = WIRE)]
    seed: u64,

    #[command(flatten)]
    config: ConfigOptions,
}

impl Args {
    fn guard_inputs(&self) -> Result<()> {
        let capture = ("capture", self.pcap.as_deref());
        self.config.guard(&[capture])?;
        let others = [
            (
                "board file",
                self.board.as_deref().filter(|path| path.is_file()),
            ),
            ("socket", self.socket.as_deref()),
            ("console", self.uart.as_deref()),
        ];
        let services = self.service.iter().map(|path| ("service", Some(&**path)));
        (others.into_iter().chain(services))
            .try_for_each(|other| ensure_distinct(&[other, capture]))
    }

    pub fn run(self) -> Result<()> {
        self.guard_inputs()?;
        let tap = || Attachment::Tap(self.tap.clone().unwrap_or_default());
        let mut options =
            serve::Options::new(self.socket.clone().map_or_else(tap, Attachment::Socket));
        (options.loss, options.seed) = (self.loss, self.seed);
        (options.uart, options.pcap) = (self.uart.clone(), self.pcap.clone());
        let (server, config) = match &self.board {
            None => {
                let config = self.config.resolve_core()?;
                (Server::core(&config, self.node, options)?, config)
            }
            Some(name) => {
                let (board, mut choices) = (Board::find(name)?, Choices::default());
                choices.local_mac = self.node;
                if !self.service.is_empty() {
                    choices.service =
                        Some(Service::read(&self.service, self.service_top.as_deref())?);
                }
                let config = board.config(&self.config.sources())?;
                (Server::board(&board, &config, choices, options)?, config)
            }
        };
        let mut name = node::mac_text(self.node);
        if config.is_udp() {
            let ip = config.network_prefix.address_of(node::node_of(self.node));
            name += &format!(" and {}, port {}", Ipv4Addr::from(ip), config.network_port);
        }
        let ready = || output::note(format_args!("Ready as {name}"));
        self.format
            .print(&server.run(&*interruption()?, ready, output::warn)?)
    }
}
