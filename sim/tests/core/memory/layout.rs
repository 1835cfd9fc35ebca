//! What the tests' cores lend each other, and where.

use ttpgen_spec::config::Config;

use super::prelude::*;

/// Where each core's region starts. It lies across a multiple of 2^32.
pub const BASE: u64 = 0xA5A5_FFFF_0000;
pub const SIZE: u64 = 0x20_0000;
/// Memory that no region has.
pub const LOCAL: u64 = 0x5A5A_FFFF_8000;
pub const ALL_RIGHTS: u32 = RIGHT_READ | RIGHT_WRITE | RIGHT_ATOMIC | RIGHT_MESSAGE;
/// The cycles of `give_up`.
pub const PATIENCE: u64 = GIVE_UP * TICK;

/// Enough for the messages and arrivals in a core to come out.
pub const MAIL_CYCLES: u64 = 400;
pub const REQUESTS: usize = 0;
pub const RESPONSES: usize = 1;

/// How `link_close` and `link_abort` name a link.
pub fn link(peer: usize, vc: usize) -> u32 {
    (vc << 24 | (peer + 1)) as u32
}

pub fn element_bytes(element: Element) -> usize {
    if element == Element::Bf16 { 2 } else { 4 }
}

pub fn with_engine(preset: &str, settings: &[&str]) -> Config {
    Config::from_settings(preset, &[&["memory.enabled=true"], settings].concat()).unwrap()
}

pub fn region(core: usize) -> Region {
    Region {
        base: BASE,
        size: SIZE,
        rights: ALL_RIGHTS,
        key: 0xC0DE_5EE0 + core as u32,
    }
}

/// A place in a core's region.
pub fn at(core: usize, offset: u64) -> Remote {
    Remote {
        node: core as u32 + 1,
        key: region(core).key,
        address: BASE.wrapping_add(offset),
    }
}

/// Where the others see that place. The window has a page more than the region, at either end.
pub fn seen(core: usize, offset: u64) -> u64 {
    (((core as u64 + 1) << 44) - 0x3000).wrapping_add(offset)
}

pub fn window(core: usize) -> Window {
    let Remote { node, key, address } = at(core, 0);
    Window {
        base: seen(core, 0) - PAGE_BYTES,
        size: SIZE + 2 * PAGE_BYTES,
        node,
        remote: address - PAGE_BYTES,
        key,
    }
}

pub fn same_bytes(what: &str, found: &[u8], expected: &[u8]) -> Result<()> {
    let (length, wanted) = (found.len(), expected.len());
    ensure!(length == wanted, "{what} has {length} bytes, not {wanted}");
    let Some(first) = (0..length).find(|&at| found[at] != expected[at]) else {
        return Ok(());
    };
    let shown = first..length.min(first + 24);
    anyhow::bail!(
        "{what} differs from byte {first} of {length} on:\n  found    {:02x?}\n  expected {:02x?}",
        &found[shown.clone()],
        &expected[shown]
    )
}
