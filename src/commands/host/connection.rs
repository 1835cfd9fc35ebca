//! The arguments that make an endpoint, and those that name its peer.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use clap::builder::RangedI64ValueParser;
use ttpgen_host::carrier::{RawSocket, UdpAddress, UdpSocket, UnixSocket};
use ttpgen_host::{Endpoint, Link, Settings, VCS};
use ttpgen_spec::node::{self, mac_text};

use super::interruption;
use super::peer::Peer;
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

    /// IPv4/UDP instead: an address of this machine and the prefix of its peers, as 10.0.0.254/8
    #[arg(long, value_name = "ADDRESS/LENGTH", group = "carrier", help_heading = HEADING)]
    udp: Option<UdpAddress>,

    /// The UDP port of both ends; below 1024 it needs CAP_NET_BIND_SERVICE
    #[arg(long, value_name = "N", default_value_t = UdpSocket::DEFAULT_PORT, conflicts_with_all = ["interface", "socket"], help_heading = HEADING)]
    port: NonZeroU16,

    /// This end's address on Ethernet: a node in hexadecimal, or a whole MAC address
    #[arg(long, default_value = "fe", value_parser = node::parse, conflicts_with = "udp", help_heading = HEADING)]
    node: u64,

    /// Time without a reply that ends a link, at least 1s
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = humantime::parse_duration, help_heading = HEADING)]
    give_up: Duration,

    /// Speak plain TTPoE, without ttpgen's extensions
    #[arg(long, help_heading = HEADING)]
    plain: bool,
}

#[derive(clap::Args)]
pub struct Destination {
    /// The peer's node, in hexadecimal, or with --udp its IPv4 address
    #[arg(long, value_name = "NODE", default_value = "1")]
    to: Peer,

    /// The virtual channel
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = channel())]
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
        let endpoint = if let Some(own) = self.udp {
            let socket = UdpSocket::bind(own, self.port)?;
            let address = socket.address();
            Endpoint::start(socket, address, settings)
        } else if let Some(path) = &self.socket {
            Endpoint::start(UnixSocket::connect(path, self.node)?, self.node, settings)
        } else {
            let name = self.interface.as_deref().unwrap_or_default();
            Endpoint::start(RawSocket::open(name, self.node)?, self.node, settings)
        };
        Ok(endpoint?.stop_on(interruption()?))
    }

    /// This end, for the user.
    pub fn name(&self) -> String {
        match self.udp {
            Some(own) => format!("{own}, port {}, node {:06x}", self.port, own.node()),
            None => mac_text(self.node),
        }
    }

    /// The node of a peer.
    pub fn peer(&self, peer: Peer) -> Result<u32> {
        self.udp
            .map_or_else(|| peer.beside(self.node), |own| peer.under(own))
    }

    /// Over UDP, adds the address and the port to the node that a failure names.
    pub fn locate(&self, error: Error) -> Error {
        let text = format!("{error:#}");
        let located = text.split("node ").skip(1).find_map(|rest| {
            let digits = rest.get(..6)?;
            let ip = self.udp?.ip_of(u32::from_str_radix(digits, 16).ok()?)?;
            let name = format!("node {digits}");
            Some(text.replacen(&name, &format!("{name} ({ip}, port {})", self.port), 1))
        });
        located.map_or(error, |text| anyhow!(text))
    }

    /// Does `work` with a peer. If it fails, whatever is wrong with the way there is told too.
    pub fn reach<T>(&self, to: Peer, work: impl FnOnce(&Endpoint, u32) -> Result<T>) -> Result<T> {
        let node = self.peer(to)?;
        work(&self.open()?, node).map_err(|error| {
            self.doubt(node).into_iter().for_each(output::warn);
            self.locate(error)
        })
    }

    /// What may keep this end from reaching a node.
    fn doubt(&self, node: u32) -> Option<String> {
        match self.udp {
            Some(own) => UdpSocket::doubt(own, node),
            None => RawSocket::doubt(self.interface.as_deref()?),
        }
    }
}

impl Destination {
    /// Does `work` on the link to the peer.
    pub fn reach<T>(&self, work: impl FnOnce(&Endpoint, Link) -> Result<T>) -> Result<T> {
        let vc = self.vc;
        (self.connection).reach(self.to, |endpoint, node| work(endpoint, Link { node, vc }))
    }
}

/// The number of a virtual channel.
pub fn channel() -> RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(0..i64::from(VCS))
}
