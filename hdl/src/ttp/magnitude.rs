use super::types::{Level, ShortTime};
use crate::prelude::*;

/// The base-2 logarithm of a time, rounded down; 0 for 0. Combinational.
#[derive(Module, Default)]
pub struct Magnitude {
    pub ticks: Signal<In, ShortTime>,
    pub level: Signal<Out, Level>,
}

impl Logic for Magnitude {
    #[hdl_gen]
    fn update(&mut self) {
        self.level.next = 0.into();
        for place in 1..20 {
            if self.ticks.val().get_bit(place) {
                self.level.next = bits::<5>(place as u64);
            }
        }
    }
}
