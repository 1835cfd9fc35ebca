//! The fields of a region and of a window.

use std::net::Ipv4Addr;

use super::error::{Fault, closest, excerpt};
use super::units::Unit;
use crate::memory::{
    ADDRESS_BITS, PAGE_BITS, RIGHT_ATOMIC, RIGHT_MESSAGE, RIGHT_READ, RIGHT_WRITE,
};
use crate::node::{self, NODE_MASK};

/// Just past the last address.
pub(super) const END: u64 = 1 << ADDRESS_BITS;
const PAGE: u64 = 1 << PAGE_BITS;
const RIGHT_WORDS: [(&str, u32); 4] = [
    ("read", RIGHT_READ),
    ("write", RIGHT_WRITE),
    ("atomic", RIGHT_ATOMIC),
    ("message", RIGHT_MESSAGE),
];

pub(super) struct Column {
    pub name: &'static str,
    pub limit: &'static str,
    pub example: u64,
    pub parse: fn(&str) -> Result<u64, Fault>,
    /// The TOML that reads back as a value.
    pub literal: fn(u64) -> String,
}

pub(super) const BASE: Column = Column {
    name: "base",
    limit: "a multiple of 4 KiB, of up to 48 bits",
    example: 0,
    parse: parse_address,
    literal: hex,
};
pub(super) const REMOTE: Column = Column {
    name: "remote",
    ..BASE
};
pub(super) const SIZE: Column = Column {
    name: "size",
    limit: "a multiple of 4 KiB from 4 KiB to 256 TiB",
    example: 16 * PAGE,
    parse: parse_size,
    literal: size_literal,
};
pub(super) const RIGHTS: Column = Column {
    name: "rights",
    limit: "one or more of read, write, atomic, message",
    example: (RIGHT_READ | RIGHT_WRITE) as u64,
    parse: parse_rights,
    literal: |rights| format!("\"{}\"", rights_text(rights as u32)),
};
pub(super) const NODE: Column = Column {
    name: "node",
    limit: "a number of up to 24 bits, or a MAC address",
    example: 2,
    parse: parse_node,
    literal: hex,
};
pub(super) const KEY: Column = Column {
    name: "key",
    limit: "a number of up to 32 bits",
    example: 0x5eed,
    parse: |text| parse_number(text, u32::MAX),
    literal: hex,
};

fn hex(number: u64) -> String {
    format!("{number:#x}")
}

fn size_literal(bytes: u64) -> String {
    format!("\"{}\"", Unit::Bytes.format(bytes))
}

pub(super) fn rights_text(rights: u32) -> String {
    let given = RIGHT_WORDS.iter().filter(|(_, right)| rights & right != 0);
    given.map(|&(word, _)| word).collect::<Vec<_>>().join(" ")
}

/// Tools print addresses, nodes and keys in bare hexadecimal, which must not pass for decimal.
fn refuse_bare_hex(text: &str) -> Result<(), Fault> {
    let is_hex = text.bytes().all(|digit| digit.is_ascii_hexdigit());
    let has_letter = text.bytes().any(|digit| digit.is_ascii_alphabetic());
    if is_hex && (has_letter || text.len() > 1 && text.starts_with('0')) {
        let remedy = format!("write 0x{}, or a decimal number", excerpt(text));
        return Err(Fault::new("looks like hexadecimal without its 0x", remedy));
    }
    Ok(())
}

fn parse_number(text: &str, most: u32) -> Result<u64, Fault> {
    refuse_bare_hex(text)?;
    match Unit::Count.parse(text)? {
        number if number <= most.into() => Ok(number),
        _ => Err(Fault::new("is too large", format!("use {most:#x} or less"))),
    }
}

fn parse_node(text: &str) -> Result<u64, Fault> {
    if text.parse::<Ipv4Addr>().is_ok() {
        let remedy = "write only its part under network.prefix, such as 2 for 10.0.0.2";
        return Err(Fault::new("is an IPv4 address, not a node", remedy));
    }
    if !text.contains(':') {
        return parse_number(text, NODE_MASK);
    }
    let address = node::parse(text).map_err(|remedy| Fault::new("is not a node", remedy))?;
    Ok(node::node_of(address).into())
}

fn parse_address(text: &str) -> Result<u64, Fault> {
    refuse_bare_hex(text)?;
    whole_pages(Unit::Bytes.parse(text)?, 0, END - PAGE, hex)
}

fn parse_size(text: &str) -> Result<u64, Fault> {
    whole_pages(Unit::Bytes.parse(text)?, PAGE, END, size_literal)
}

fn whole_pages(bytes: u64, min: u64, max: u64, show: fn(u64) -> String) -> Result<u64, Fault> {
    let below = bytes - bytes % PAGE;
    let (problem, remedy) = match bytes {
        _ if bytes < min => ("is too small", format!("{} or more", show(min))),
        _ if bytes > max => ("is too large", format!("{} or less", show(max))),
        _ if bytes == below => return Ok(bytes),
        _ => (
            "is not a multiple of 4 KiB",
            format!("{} or {}", show(below), show(below + PAGE)),
        ),
    };
    Err(Fault::new(problem, format!("use {remedy}")))
}

fn parse_rights(text: &str) -> Result<u64, Fault> {
    const EXAMPLE: &str = "write \"read write\", for example";
    let words = text.split(|c: char| c.is_whitespace() || ",|+".contains(c));
    let mut rights = 0;
    for word in words.filter(|word| !word.is_empty()) {
        let found = (RIGHT_WORDS.iter()).find(|(name, _)| name.eq_ignore_ascii_case(word));
        let Some((_, right)) = found else {
            let meant = closest(word, RIGHT_WORDS.iter().map(|&(name, _)| name));
            return Err(Fault::new(
                format!("has `{}`, which is no right", excerpt(word)),
                meant.map_or(EXAMPLE.to_owned(), |it| format!("did you mean \"{it}\"?")),
            ));
        };
        rights |= right;
    }
    match rights {
        0 => Err(Fault::new("gives no right", EXAMPLE)),
        _ => Ok(rights.into()),
    }
}
