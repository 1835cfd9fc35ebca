use ttpgen_spec::memory as spec;

use super::types::Detail;
use crate::prelude::*;

const LAST_ATOMIC: u64 = spec::Atomic::ALL.len() as u64 - 1;
const LAST_REDUCTION: u64 = spec::Reduction::ALL.len() as u64 - 1;
const BF16: u64 = spec::Element::Bf16 as u64;

/// Whether an operation would do as an atomic, and as a reducing write. Combinational.
#[derive(Module, Default)]
pub struct Rules {
    pub detail: Signal<In, Detail>,
    /// The low bits of its address at the target.
    pub address: Signal<In, Bits<3>>,
    /// Its bytes, less one.
    pub last: Signal<In, Bits<32>>,
    pub good_atomic: Signal<Out, Bit>,
    pub good_reduction: Signal<Out, Bit>,
    /// The address bits within an element.
    element_mask: Signal<Local, Bits<3>>,
}

impl Logic for Rules {
    #[hdl_gen]
    fn update(&mut self) {
        self.good_atomic.next = self.detail.val() <= LAST_ATOMIC
            && (self.last.val() | 4) == 7
            && !(self.address.val() & self.last.val().get_bits::<3>(0)).any();
        self.element_mask.next = 3.into();
        if self.detail.val().get_bits::<2>(2) == BF16 {
            self.element_mask.next = 1.into();
        }
        self.good_reduction.next = self.detail.val().get_bits::<2>(0) <= LAST_REDUCTION
            && self.detail.val().get_bits::<2>(2) <= BF16
            && !((self.address.val() | !self.last.val().get_bits::<3>(0))
                & self.element_mask.val())
            .any();
    }
}
