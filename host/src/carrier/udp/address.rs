//! An end's place among its peers, over IPv4.

use std::fmt;
use std::net::Ipv4Addr;
use std::str::FromStr;

use ttpgen_spec::network::Prefix;

/// An IPv4 address and the length of the prefix that its peers share, written `10.0.0.254/8`.
/// The bits after the prefix are the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UdpAddress {
    pub(super) ip: Ipv4Addr,
    prefix: Prefix,
}

impl UdpAddress {
    /// This end's node.
    pub fn node(self) -> u32 {
        self.ip.to_bits() & self.last_node()
    }

    /// The highest node that the prefix leaves room for.
    pub fn last_node(self) -> u32 {
        self.prefix.host_mask()
    }

    /// The node that has `ip`, if that is under the prefix.
    pub fn node_of(self, ip: Ipv4Addr) -> Option<u32> {
        self.prefix.node_of(ip.to_bits())
    }

    /// The address of a node, if there is room for it.
    pub fn ip_of(self, node: u32) -> Option<Ipv4Addr> {
        (node <= self.last_node()).then(|| self.prefix.address_of(node).into())
    }
}

impl fmt::Display for UdpAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.ip, self.last_node().leading_zeros())
    }
}

impl FromStr for UdpAddress {
    /// A remedy.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const HINT: &str = "write an address of this machine and the length of the peers' prefix, such as 10.0.0.254/8";
        let (ip, length) = text.split_once('/').ok_or(HINT)?;
        let ip = (ip.trim().parse::<Ipv4Addr>().ok())
            .filter(|ip| (1..224).contains(&ip.octets()[0]))
            .ok_or(HINT)?;
        let length: u32 = length.trim().parse().or(Err(HINT))?;
        let prefix = format!("0.0.0.0/{length}").parse::<Prefix>()?;
        let prefix = prefix.around(ip.to_bits());
        let own = Self { ip, prefix };
        let role = match own.node() {
            // A prefix of two addresses has neither (RFC 3021).
            _ if own.last_node() == 1 => return Ok(own),
            0 => "network",
            node if node == own.last_node() => "broadcast",
            _ => return Ok(own),
        };
        Err(format!("{ip} is the {role} address of {prefix}; {HINT}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_names_its_node_and_bounds_its_peers() {
        let own: UdpAddress = "192.168.6.5/22".parse().unwrap();
        assert_eq!((own.node(), &*own.to_string()), (0x205, "192.168.6.5/22"));
        assert_eq!(own.ip_of(0x3ff), Some([192, 168, 7, 255].into()));
        assert_eq!(own.ip_of(0x400), None);
        assert_eq!(own.node_of([192, 168, 4, 1].into()), Some(1));
        assert_eq!(own.node_of([192, 168, 8, 1].into()), None);
        for text in
            "10.0.0.1 10.0.0.1/7 10.0.0.1/32 10.0.0.1/ 0.0.0.0/8 224.0.0.1/8 ::1/8".split(' ')
        {
            assert!(text.parse::<UdpAddress>().is_err(), "{text}");
        }
    }
}
