//! The entries of the two tables, and the registers that hold them.

use serde::Serialize;

use super::PAGE_BITS;
use crate::registers::*;

/// Memory of this node that peers may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Region {
    /// Its first address on `m_axi_mem`, a multiple of 4 KiB.
    pub base: u64,
    /// Its bytes: a multiple of 4 KiB, and not 0.
    pub size: u64,
    /// Read (bit 0), write (1), atomic (2) and message (3).
    pub rights: u32,
    /// What a request must show.
    pub key: u32,
}

/// Addresses on `s_axi_mem` that stand for a peer's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Window {
    /// Its first address, a multiple of 4 KiB.
    pub base: u64,
    /// Its bytes: a multiple of 4 KiB, and not 0.
    pub size: u64,
    /// The peer.
    pub node: u32,
    /// The peer's address that `base` stands for, a multiple of 4 KiB.
    pub remote: u64,
    /// The key of the peer's region.
    pub key: u32,
}

impl Region {
    /// The addresses and values to write, in order, to make it entry `index`.
    pub fn writes(&self, index: usize) -> Vec<(u16, u32)> {
        writes(REGION_SELECT, index, REGION_ENTRY, &self.words())
    }

    /// The values of `REGION_ENTRY`.
    pub fn words(&self) -> [u32; REGION_ENTRY.len()] {
        let ([first, last], high) = pages([self.base, self.base + self.size - 1]);
        [first, last, high, self.key, self.rights]
    }
}

impl Window {
    /// The addresses and values to write, in order, to make it entry `index`.
    pub fn writes(&self, index: usize) -> Vec<(u16, u32)> {
        writes(WINDOW_SELECT, index, WINDOW_ENTRY, &self.words())
    }

    /// The values of `WINDOW_ENTRY`.
    pub fn words(&self) -> [u32; WINDOW_ENTRY.len()] {
        let ends = [self.base, self.base + self.size - 1, self.remote];
        let ([first, last, remote], high) = pages(ends);
        [first, last, remote, high, self.node, self.key, 1]
    }
}

/// The low 32 bits of each address's page, and a word with the top four of each.
fn pages<const N: usize>(addresses: [u64; N]) -> ([u32; N], u32) {
    let pages = addresses.map(|address| address >> PAGE_BITS);
    let tops = pages.iter().rev().map(|page| (page >> 32) as u32 & 0xF);
    let high = tops.fold(0, |high, top| high << 4 | top);
    (pages.map(|page| page as u32), high)
}

fn writes(select: Register, index: usize, entry: &[Register], words: &[u32]) -> Vec<(u16, u32)> {
    let addresses = entry.iter().map(|register| register.address);
    std::iter::once((select.address, index as u32))
        .chain(addresses.zip(words.iter().copied()))
        .collect()
}
