//! A peer, as the command line names it.

use std::net::Ipv4Addr;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use ttpgen_host::carrier::UdpAddress;
use ttpgen_spec::node::{self, beside, mac_text, node_of};

#[derive(Clone, Copy)]
pub enum Peer {
    /// A node alone has the default prefix.
    Mac(u64),
    Ip(Ipv4Addr),
}

impl FromStr for Peer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.contains('.') {
            true => (text.parse().map(Self::Ip)).or(Err("write an IPv4 address such as 10.0.0.1")),
            false => node::parse(text).map(Self::Mac),
        }
    }
}

impl Peer {
    /// Its node on plain Ethernet, where its prefix can only be ours.
    pub fn beside(self, own: u64) -> Result<u32> {
        let address = match self {
            Self::Mac(address) => address,
            Self::Ip(ip) => bail!(
                "{ip} is an IPv4 address, but this end is on plain Ethernet\n  remedy: name its node in hexadecimal, or use --udp"
            ),
        };
        let peer = node_of(address);
        ensure!(
            [node::mac(peer), beside(own, peer)].contains(&address),
            "{} does not share its first three bytes with this end\n  remedy: add --node {}",
            mac_text(address),
            mac_text(beside(address, node_of(own)))
        );
        ensure!(
            peer != node_of(own),
            "node {peer:06x} is this end's own\n  remedy: give this end another with --node"
        );
        Ok(peer)
    }

    /// Its node over UDP.
    pub fn under(self, own: UdpAddress) -> Result<u32> {
        let (peer, name) = match self {
            Self::Ip(ip) => (own.node_of(ip), ip.to_string()),
            Self::Mac(address) => {
                let peer = node_of(address);
                (own.ip_of(peer).and(Some(peer)), format!("node {peer:06x}"))
            }
        };
        let peer = peer.with_context(|| {
            format!("{name} is not under the prefix of {own}\n  remedy: give --udp a prefix that holds both ends")
        })?;
        ensure!(
            peer != own.node(),
            "{name} is this end, {own}\n  remedy: name the peer's address"
        );
        Ok(peer)
    }
}
