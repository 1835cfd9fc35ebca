//! Memories with one write port and one read port, no reset and no initial contents.
//!
//! Only the low `clog2(depth)` bits of an address count. Past the last word, a write is lost and
//! a read is unknown.

use std::collections::HashMap;

use super::clip::{Narrowing, narrowing_methods};
use super::note::Note;
use super::{Edge, primitive_block};
use crate::prelude::*;

pub(super) type Address = Bits<20>;

/// A memory whose read takes one cycle. Reading the word being written gives an unknown value.
#[derive(Default)]
pub struct Ram<T: Synth> {
    /// The clock of both ports.
    pub clock: Signal<In, Domain>,
    /// Stores `write_data` at the next clock edge.
    pub write: Signal<In, Bit>,
    /// The word to write.
    pub write_address: Signal<In, Address>,
    /// The value to write.
    pub write_data: Signal<In, T>,
    /// Loads `read_data` at the next clock edge.
    pub read: Signal<In, Bit>,
    /// The word to read.
    pub read_address: Signal<In, Address>,
    /// The word last read.
    pub read_data: Signal<Out, T>,
    words: Words<T>,
    narrowing: Narrowing<T>,
    block: bool,
    edge: Edge,
}

impl<T: Synth> Ram<T> {
    /// A memory of `depth` words, from 1 to 2^20.
    pub fn new(depth: usize) -> Self {
        Self {
            words: Words::new(depth),
            ..Self::default()
        }
    }

    /// Asks synthesis for block RAM, however small the memory is.
    pub fn block(self) -> Self {
        Self {
            block: true,
            ..self
        }
    }

    fn describe(&self, probe: &mut dyn Probe) {
        Note::Ram(self.words.depth).post(self, probe);
        if self.block {
            Note::BlockRam.post(self, probe);
        }
        self.narrowing.describe(self, probe);
    }
}

impl<T: Clip> Ram<T> {
    narrowing_methods!();
}

impl<T: Synth> Logic for Ram<T> {
    fn update(&mut self) {
        if self.edge.rose(self.clock.val()) {
            if self.read.val() {
                self.read_data.next = self.words.get(self.read_address.val());
            }
            if self.write.val() {
                let word = self.narrowing.apply(self.write_data.val());
                self.words.set(self.write_address.val(), word);
            }
        }
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }
}

primitive_block!(Ram: clock, write, write_address, write_data, read, read_address, read_data);

/// A memory that reads in the same cycle: LUT RAM on an FPGA.
#[derive(Default)]
pub struct AsyncRam<T: Synth> {
    /// The clock of the write port.
    pub clock: Signal<In, Domain>,
    /// Stores `write_data` at the next clock edge.
    pub write: Signal<In, Bit>,
    /// The word to write.
    pub write_address: Signal<In, Address>,
    /// The value to write.
    pub write_data: Signal<In, T>,
    /// The word to read.
    pub read_address: Signal<In, Address>,
    /// The word at `read_address`.
    pub read_data: Signal<Out, T>,
    words: Words<T>,
    narrowing: Narrowing<T>,
    edge: Edge,
}

impl<T: Synth> AsyncRam<T> {
    /// A memory of `depth` words, from 1 to 2^20.
    pub fn new(depth: usize) -> Self {
        Self {
            words: Words::new(depth),
            ..Self::default()
        }
    }

    fn describe(&self, probe: &mut dyn Probe) {
        Note::Ram(self.words.depth).post(self, probe);
        Note::AsyncRead.post(self, probe);
        self.narrowing.describe(self, probe);
    }
}

impl<T: Clip> AsyncRam<T> {
    narrowing_methods!();
}

impl<T: Synth> Logic for AsyncRam<T> {
    fn update(&mut self) {
        if self.edge.rose(self.clock.val()) && self.write.val() {
            let word = self.narrowing.apply(self.write_data.val());
            self.words.set(self.write_address.val(), word);
        }
        self.read_data.next = self.words.get(self.read_address.val());
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }
}

primitive_block!(AsyncRam: clock, write, write_address, write_data, read_address, read_data);

/// The contents in simulation: sparse, so that a large memory costs nothing to generate.
#[derive(Default)]
pub(super) struct Words<T> {
    /// Zero in a memory that was never given a size, which the backend refuses.
    pub depth: usize,
    written: HashMap<usize, T>,
}

impl<T: Synth> Words<T> {
    pub(super) fn new(depth: usize) -> Self {
        Self {
            depth,
            written: HashMap::new(),
        }
    }

    fn index(&self, address: Address) -> usize {
        address.index() % self.depth.next_power_of_two()
    }

    pub(super) fn get(&self, address: Address) -> T {
        self.written
            .get(&self.index(address))
            .copied()
            .unwrap_or_default()
    }

    pub(super) fn set(&mut self, address: Address, word: T) {
        let index = self.index(address);
        if index < self.depth {
            self.written.insert(index, word);
        }
    }
}
