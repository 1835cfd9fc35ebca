//! Addresses. A MAC address is a prefix that all peers share, and a node in its low 24 bits.

/// The prefix unless another is given. Tesla's module insists on it.
pub const DEFAULT_PREFIX: u32 = 0x98_ED5C;
/// The bits of a MAC address that name a node.
pub const NODE_MASK: u32 = 0xFF_FFFF;

pub(crate) const NODE_BITS: u32 = NODE_MASK.count_ones();
const GROUP_BIT: u64 = 1 << 40;

/// The MAC address of a node, with the default prefix.
pub fn mac(node: u32) -> u64 {
    beside(u64::from(DEFAULT_PREFIX) << NODE_BITS, node)
}

/// The MAC address of a node that shares the prefix of `address`.
pub fn beside(address: u64, node: u32) -> u64 {
    address & !u64::from(NODE_MASK) | u64::from(node & NODE_MASK)
}

/// The node of a MAC address.
pub fn node_of(address: u64) -> u32 {
    address as u32 & NODE_MASK
}

/// A MAC address as `98:ed:5c:00:00:02`.
pub fn mac_text(address: u64) -> String {
    let bytes = address.to_be_bytes().map(|byte| format!("{byte:02x}"));
    bytes[2..].join(":")
}

/// Reads a whole MAC address, or a node in hexadecimal (`2`, `0x2`, `00:00:02`), which gets the
/// default prefix.
pub fn parse(text: &str) -> Result<u64, &'static str> {
    const HINT: &str = "write a MAC address such as 98:ed:5c:0a:0b:0c, or its end, 0a0b0c";
    let groups: Vec<_> = text.trim_start_matches("0x").split([':', '-']).collect();
    let digits = groups.concat();
    let well_formed = (groups.len() == 1 || groups.iter().all(|group| group.len() == 2))
        && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match (u64::from_str_radix(&digits, 16), digits.len()) {
        (Ok(node), 1..=6) if well_formed => Ok(mac(node as u32)),
        (Ok(address), 12) if well_formed && address & GROUP_BIT == 0 => Ok(address),
        (Ok(_), 12) if well_formed => Err("that is a multicast address; make its first byte even"),
        _ => Err(HINT),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_has_several_spellings() {
        for text in ["2a", "0x2A", "00:00:2a", "98-ED-5C-00-00-2A"] {
            assert_eq!(parse(text), Ok(0x98ed_5c00_002a), "{text}");
        }
        assert_eq!(parse("02:00:00:00:00:07"), Ok(0x0200_0000_0007));
        for text in ["", "1:2:3", "+2", "1000000", "g", "ff:ff:ff:ff:ff:ff"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
