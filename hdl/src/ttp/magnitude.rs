use super::types::{Level, ShortTime};
use crate::prelude::*;

/// The base-2 logarithm of a time, rounded down; 0 for 0. Combinational.
#[derive(Module, Default)]
pub struct Magnitude {
    pub ticks: Signal<In, ShortTime>,
    pub level: Signal<Out, Level>,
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
        self.level.next = bits::<5>(self._offset as u64);
        for place in 1..20 {
            if self.ticks.val().get_bit(place) {
                self.level.next = bits::<5>((place + self._offset) as u64);
            }
        }
    }
}
