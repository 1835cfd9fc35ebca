use crate::prelude::*;
use crate::ttp::types::{Vc, VcSet};

/// Picks the VC whose turn comes after `current`, among those in `wanting`. Combinational.
#[derive(Module, Default)]
pub struct Rotation {
    pub wanting: Signal<In, VcSet>,
    pub current: Signal<In, Vc>,
    /// `current`, if no VC is wanting.
    pub chosen: Signal<Out, Vc>,
}

impl Logic for Rotation {
    #[hdl_gen]
    fn update(&mut self) {
        self.chosen.next = self.current.val();
        for vc in 0..4 {
            if self.wanting.val().get_bit(vc) {
                self.chosen.next = bits::<2>(vc as u64);
            }
        }
        for vc in 0..3 {
            if self.wanting.val().get_bit(vc) && self.current.val().index() > vc {
                self.chosen.next = bits::<2>(vc as u64);
            }
        }
    }
}
