use super::types::{Level, ShortTime};
use crate::prelude::*;

/// The base-2 logarithm of a time, rounded down; 0 for 0. Combinational.
#[derive(Module, Default)]
pub struct Magnitude {
    pub ticks: Signal<In, ShortTime>,
    pub level: Signal<Out, Level>,
    scaled: Signal<Local, Bits<32>>,
    _offset: usize,
}

impl Magnitude {
    /// Adds so much to the logarithm, without an adder.
    pub fn plus(offset: usize) -> Self {
        Self {
            _offset: offset,
            ..Self::default()
        }
    }
}

impl Logic for Magnitude {
    #[hdl_gen]
    fn update(&mut self) {
        self.scaled.next = bit_cast::<32, 20>(self.ticks.val() | 1) << self._offset as u64;
        self.level.next = 0.into();
        comment!("Four bits at a time, which keeps the chain short.");
        for nibble in 0..8 {
            if self.scaled.val().get_bits::<4>(4 * nibble).any() {
                self.level.next = bits::<5>(4 * nibble as u64);
                for place in 1..4 {
                    if self.scaled.val().get_bit(4 * nibble + place) {
                        self.level.next = bits::<5>((4 * nibble + place) as u64);
                    }
                }
            }
        }
    }
}
