//! What a core's memory may hold: a plain array, in which some bytes are in doubt.

use std::collections::{BTreeMap, BTreeSet};

use crate::memory::prelude::*;

/// A number with more possible values than this counts as anything.
const MOST_GUESSES: usize = 4_096;

#[derive(Default)]
pub struct Shadow {
    bytes: Sparse,
    /// All that a byte may be, after operations that may or may not have changed it.
    doubts: BTreeMap<u64, BTreeSet<u8>>,
}

impl Shadow {
    pub fn guesses(&self, address: u64) -> BTreeSet<u8> {
        let sure = || self.bytes.read(address, 1).into_iter().collect();
        self.doubts.get(&address).cloned().unwrap_or_else(sure)
    }

    pub fn set(&mut self, address: u64, bytes: &[u8]) {
        self.bytes.write(address, bytes);
        let span = address..address + bytes.len() as u64;
        self.doubts.extract_if(span, |_, _| true).for_each(drop);
    }

    /// The byte may have become any of these.
    pub fn allow(&mut self, address: u64, values: impl IntoIterator<Item = u8>) {
        let mut guesses = self.guesses(address);
        guesses.extend(values);
        self.doubts.insert(address, guesses);
    }

    /// The bytes were written, or if that is not sure, any of them may have been.
    pub fn write(&mut self, address: u64, bytes: &[u8], is_sure: bool) {
        match is_sure {
            true => self.set(address, bytes),
            false => ((address..).zip(bytes)).for_each(|(at, &byte)| self.allow(at, [byte])),
        }
    }

    /// `apply` has changed a number once, or if that is not sure, at most once.
    pub fn change(&mut self, address: u64, size: usize, is_sure: bool, apply: impl Fn(&mut [u8])) {
        let old = Vec::from_iter((address..).take(size).map(|at| self.guesses(at)));
        if old.iter().map(BTreeSet::len).fold(1, usize::saturating_mul) > MOST_GUESSES {
            return ((address..).take(size)).for_each(|at| self.allow(at, 0..=u8::MAX));
        }
        let numbers = old.iter().fold(vec![vec![]], |starts, guesses| {
            let extend = |start: &Vec<u8>| {
                Vec::from_iter(guesses.iter().map(|&byte| [start, &[byte][..]].concat()))
            };
            starts.iter().flat_map(extend).collect()
        });
        for (index, mut number) in numbers.into_iter().enumerate() {
            apply(&mut number);
            self.write(address, &number, is_sure && index == 0);
        }
    }

    /// These bytes were found there. That must be possible, and it ends the doubt.
    pub fn observe(&mut self, address: u64, found: &[u8]) -> Result<()> {
        let span = address..address + found.len() as u64;
        for (at, guesses) in self.doubts.extract_if(span, |_, _| true) {
            let byte = found[(at - address) as usize];
            ensure!(
                guesses.contains(&byte),
                "{at:#x} has {byte:02x}, which is none of {guesses:02x?}"
            );
            self.bytes.write(at, &[byte]);
        }
        same_bytes(
            &format!("what is at {address:#x}"),
            found,
            &self.bytes.read(address, found.len()),
        )
    }

    /// The same for the whole of a memory.
    pub fn observe_all(&mut self, memory: &Sparse) -> Result<()> {
        while let Some((&at, _)) = self.doubts.first_key_value() {
            self.observe(at, &memory.read(at, 1))?;
        }
        let wrong = self.bytes.first_difference(memory);
        wrong.map_or(Ok(()), |at| self.observe(at, &memory.read(at, 24)))
    }
}
