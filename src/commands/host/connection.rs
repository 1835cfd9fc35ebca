//! The arguments that make an endpoint, and those that name its peer.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_host::carrier::{RawSocket, UnixSocket};
use ttpgen_host::{Endpoint, Link, Settings, VCS};
use ttpgen_spec::node::{self, beside, mac_text, node_of};

use super::interruption;
use crate::output;

const HEADING: &str = "Connection";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("carrier").required(true))]
pub struct Connection {
    /// The Ethernet interface that leads to the peer; needs CAP_NET_RAW
    #[arg(short, long, value_name = "NAME", group = "carrier", help_heading = HEADING)]
    interface: Option<String>,

    /// The socket of `ttpgen sim serve` or of QEMU, instead
    #[arg(long, value_name = "PATH", group = "carrier", help_heading = HEADING)]
    socket: Option<PathBuf>,

    /// This end's address: a node in hexadecimal, or a whole MAC address
    #[arg(long, default_value = "fe", value_parser = node::parse, help_heading = HEADING)]
    pub node: u64,

    /// Time without a reply that ends a link, at least 1s
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = humantime::parse_duration, help_heading = HEADING)]
    give_up: Duration,

    /// Speak plain TTPoE, without ttpgen's extensions
    #[arg(long, help_heading = HEADING)]
    plain: bool,
}

#[derive(clap::Args)]
pub struct Destination {
    /// The peer's node, in hexadecimal
    #[arg(long, value_name = "NODE", default_value = "1", value_parser = node::parse)]
    to: u64,

    /// The virtual channel
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..i64::from(VCS)))]
    vc: u8,

    /// How long the peer's service may take to answer
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = humantime::parse_duration)]
    pub timeout: Duration,

    #[command(flatten)]
    connection: Connection,
}

impl Connection {
    /// An endpoint whose calls end at a signal.
    pub fn open(&self) -> Result<Endpoint> {
        let mut settings = Settings::default();
        (settings.extensions, settings.keep_alive) = (!self.plain, true);
        let least = 4 * settings.max_timeout;
        ensure!(
            self.give_up >= least,
            "--give-up must be at least {least:?}"
        );
        settings.give_up = self.give_up;
        let address = self.node;
        let endpoint = match (&self.socket, self.interface.as_deref().unwrap_or_default()) {
            (Some(path), _) => {
                Endpoint::start(UnixSocket::connect(path, address)?, address, settings)
            }
            (None, name) => Endpoint::start(RawSocket::open(name, address)?, address, settings),
        };
        Ok(endpoint?.stop_on(interruption()?))
    }

    /// The node of a peer, whose prefix can only be ours.
    pub fn peer(&self, address: u64) -> Result<u32> {
        let peer = node_of(address);
        ensure!(
            [node::mac(peer), beside(self.node, peer)].contains(&address),
            "{} does not share its first three bytes with this end\n  remedy: add --node {}",
            mac_text(address),
            mac_text(beside(address, node_of(self.node)))
        );
        ensure!(
            peer != node_of(self.node),
            "node {peer:06x} is this end's own\n  remedy: give this end another with --node"
        );
        Ok(peer)
    }
}

impl Destination {
    /// Does `work` with the peer. If it fails, whatever is wrong with the interface is told too.
    pub fn reach<T>(&self, work: impl FnOnce(&Endpoint, Link) -> Result<T>) -> Result<T> {
        let (node, vc) = (self.connection.peer(self.to)?, self.vc);
        work(&self.connection.open()?, Link { node, vc }).inspect_err(|_| {
            if let Some(doubt) = self
                .connection
                .interface
                .as_deref()
                .and_then(RawSocket::doubt)
            {
                output::warn(doubt);
            }
        })
    }
}
