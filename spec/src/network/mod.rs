//! TTPoE in an ordinary network: its IPv4/UDP header, ARP and the VLAN tag. Fields are big-endian.

pub mod arp;
mod prefix;
pub mod udp;
pub mod vlan;

pub use prefix::Prefix;
