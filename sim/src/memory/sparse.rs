//! A large space of bytes, of which only the pages in use take room.

use std::collections::BTreeMap;
use std::ops::Range;

use super::PAGE_BYTES;

/// Bytes that were never written are zero.
#[derive(Clone, Default)]
pub struct Sparse {
    pages: BTreeMap<u64, Box<[u8; PAGE_BYTES as usize]>>,
}

/// Cuts a run at the pages' edges, into a page's number, the place there and the place in the run.
fn pieces(address: u64, length: usize) -> impl Iterator<Item = (u64, Range<usize>, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = address + done as u64;
        let offset = (at % PAGE_BYTES) as usize;
        let size = (length - done).min(PAGE_BYTES as usize - offset);
        done += size;
        (size > 0).then_some((at / PAGE_BYTES, offset..offset + size, done - size..done))
    })
}

impl Sparse {
    pub fn read(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.read_into(address, &mut bytes);
        bytes
    }

    pub fn read_into(&self, address: u64, bytes: &mut [u8]) {
        for (page, there, here) in pieces(address, bytes.len()) {
            match self.pages.get(&page) {
                Some(page) => bytes[here].copy_from_slice(&page[there]),
                None => bytes[here].fill(0),
            }
        }
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        for (page, there, here) in pieces(address, bytes.len()) {
            let page = self.pages.entry(page).or_insert_with(|| Box::new([0; _]));
            page[there].copy_from_slice(&bytes[here]);
        }
    }

    /// The lowest address at which the two differ.
    pub fn first_difference(&self, other: &Self) -> Option<u64> {
        let differs = |&page: &u64| {
            let start = page * PAGE_BYTES;
            let [ours, theirs] = [self, other].map(|it| it.read(start, PAGE_BYTES as usize));
            let offset = ours.iter().zip(theirs).position(|(&a, b)| a != b)?;
            Some(start + offset as u64)
        };
        let pages = self.pages.keys().chain(other.pages.keys());
        pages.filter_map(differs).min()
    }
}
