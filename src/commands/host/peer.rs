//! A peer, as the command line names it.

use std::net::Ipv4Addr;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use ttpgen_host::carrier::UdpAddress;
use ttpgen_spec::node::{self, beside, mac_text, node_of};

const MAC_DIGITS: usize = 12;

#[derive(Clone, Copy)]
pub enum Peer {
    Node(u32),
    Mac(u64),
    Ip(Ipv4Addr),
}

impl FromStr for Peer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_whole = text.chars().filter(char::is_ascii_hexdigit).count() >= MAC_DIGITS;
        match text.contains('.') {
            true => (text.parse().map(Self::Ip)).or(Err("write an IPv4 address such as 10.0.0.1")),
            false if is_whole => node::parse(text).map(Self::Mac),
            false => node::parse(text).map(node_of).map(Self::Node),
        }
    }
}

impl Peer {
    /// Its node on plain Ethernet, where its prefix can only be ours.
    pub fn beside(self, own: u64) -> Result<u32> {
        let address = match self {
            Self::Node(peer) => node::mac(peer),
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
            Self::Node(peer) => (own.ip_of(peer).and(Some(peer)), format!("node {peer:06x}")),
            Self::Mac(address) => bail!(
                "{} is a MAC address, but this end is on UDP\n  remedy: name the peer's IPv4 address",
                mac_text(address)
            ),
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
