//! How IPv4 addresses and nodes map to each other.

use std::fmt;
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The high bits that the IPv4 addresses of all peers share. The host bits below them are the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prefix {
    first: u32,
    length: u32,
}

impl Prefix {
    /// A node has at most 24 bits, and there must be room for two.
    pub const LENGTHS: RangeInclusive<u32> = 8..=31;

    /// The prefix as long as this one that holds `address`.
    pub fn around(self, address: u32) -> Self {
        let first = address & !self.host_mask();
        Self { first, ..self }
    }

    /// The bits of an address that are the node.
    pub fn host_mask(self) -> u32 {
        u32::MAX >> self.length
    }

    /// A node's address. Bits of `node` that do not fit are dropped.
    pub fn address_of(self, node: u32) -> u32 {
        self.first | node & self.host_mask()
    }

    /// The node that has `address`, if that is under this prefix.
    pub fn node_of(self, address: u32) -> Option<u32> {
        (self.around(address) == self).then_some(address & self.host_mask())
    }
}

impl Default for Prefix {
    fn default() -> Self {
        Self {
            first: 10 << 24,
            length: 8,
        }
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", Ipv4Addr::from(self.first), self.length)
    }
}

impl FromStr for Prefix {
    /// A remedy.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('/').and_then(|(address, length)| {
            let address: Ipv4Addr = address.trim().parse().ok()?;
            Some((address, length.trim().parse().ok()?))
        });
        let (address, length) =
            parts.ok_or("write an address and a length, such as \"10.0.0.0/8\"")?;
        if !Self::LENGTHS.contains(&length) {
            let (shortest, longest) = Self::LENGTHS.into_inner();
            return Err(format!("use a length from {shortest} to {longest}"));
        }
        if address.octets()[0] >= 224 {
            return Err("use unicast addresses, below 224.0.0.0".to_owned());
        }
        let first = address.to_bits();
        let prefix = Self { first, length }.around(first);
        match prefix.first == first {
            true => Ok(prefix),
            false => Err(format!("write \"{prefix}\": the host bits are the node")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_bits_are_the_node() {
        let prefix: Prefix = "192.168.4.0/22".parse().unwrap();
        assert_eq!(prefix.to_string(), "192.168.4.0/22");
        assert_eq!(prefix.address_of(0xff_f205), 0xc0a8_0605);
        assert_eq!(prefix.node_of(0xc0a8_0605), Some(0x205));
        assert_eq!(prefix.node_of(0xc0a8_0805), None);
    }
}
