//! The memory that joins two clocks.

use super::clip::{Narrowing, narrowing_methods};
use super::note::Note;
use super::ram::{Address, Words};
use super::{Edge, primitive_block};
use crate::prelude::*;

/// A block RAM with a clock for each port. A read takes one cycle. Reading a word within a cycle
/// of `write_clock` before or after it is written gives an unknown value.
#[derive(Default)]
pub struct TwoClockRam<T: Synth> {
    /// The clock of the write port.
    pub write_clock: Signal<In, Domain>,
    /// Stores `write_data` at its next edge.
    pub write: Signal<In, Bit>,
    /// The word to write.
    pub write_address: Signal<In, Address>,
    /// The value to write.
    pub write_data: Signal<In, T>,
    /// The clock of the read port.
    pub read_clock: Signal<In, Domain>,
    /// Loads `read_data` at its next edge.
    pub read: Signal<In, Bit>,
    /// The word to read.
    pub read_address: Signal<In, Address>,
    /// The word last read.
    pub read_data: Signal<Out, T>,
    words: Words<T>,
    narrowing: Narrowing<T>,
    write_edge: Edge,
    read_edge: Edge,
}

impl<T: Synth> TwoClockRam<T> {
    /// A memory of `depth` words, from 1 to 2^20.
    pub fn new(depth: usize) -> Self {
        Self {
            words: Words::new(depth),
            ..Self::default()
        }
    }

    fn describe(&self, probe: &mut dyn Probe) {
        Note::Ram(self.words.depth).post(self, probe);
        Note::TwoClocks.post(self, probe);
        self.narrowing.describe(self, probe);
    }
}

impl<T: Clip> TwoClockRam<T> {
    narrowing_methods!();
}

impl<T: Synth> Logic for TwoClockRam<T> {
    fn update(&mut self) {
        if self.read_edge.rose(self.read_clock.val()) && self.read.val() {
            self.read_data.next = self.words.get(self.read_address.val());
        }
        if self.write_edge.rose(self.write_clock.val()) && self.write.val() {
            let word = self.narrowing.apply(self.write_data.val());
            self.words.set(self.write_address.val(), word);
        }
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }
}

primitive_block!(
    TwoClockRam: write_clock, write, write_address, write_data, read_clock, read, read_address, read_data
);
