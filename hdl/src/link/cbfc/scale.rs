use ttpgen_spec::link::FCS_BYTES;

use crate::build::constant;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::KeepTop;

/// Works out the credits that each passing frame costs under a receiver's terms.
///
/// `cost` follows the last beat by two cycles. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct Scale<const K: usize> {
    pub clock: Signal<In, Domain>,
    pub terms: Signal<In, Terms>,
    pub moves: Signal<In, Bit>,
    pub keep: Signal<In, Bits<K>>,
    pub last: Signal<In, Bit>,
    pub cost: Signal<Out, Cost>,
    /// What the longest frame costs.
    pub top_cost: Signal<Out, Cost>,
    lanes: KeepTop<K>,
    before: Reg<FrameBytes>,
    /// The frame's size, less one.
    last_byte: Reg<FrameBytes>,
    /// FCS, overhead, and what rounds the quotient up.
    extra: Reg<FrameBytes>,
    credits: Reg<Cost>,
    top_credits: Reg<Cost>,
    overhead: Signal<Local, FrameBytes>,
    top_last_byte: Const<FrameBytes>,
}

impl<const K: usize> Scale<K> {
    pub fn new(max_frame: usize) -> Self {
        Self {
            top_last_byte: constant(max_frame - 1),
            ..Self::default()
        }
    }
}

impl<const K: usize> Logic for Scale<K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, before, last_byte, extra, credits, top_credits);
        self.lanes.keep.next = self.keep.val();
        self.last_byte.d.next = self.before.q.val() | bit_cast::<14, 6>(self.lanes.top.val());
        if self.moves.val() {
            self.before.d.next = self.before.q.val() + K as u64;
            if self.last.val() {
                self.before.d.next = 0.into();
            }
        }

        self.overhead.next = bit_cast::<14, 8>(self.terms.val().overhead);
        if self.terms.val().overhead.get_bit(7) {
            self.overhead.next = self.overhead.val() | 0x3F00;
        }
        self.extra.d.next = (bits::<14>(1) << self.terms.val().credit_shift)
            + self.overhead.val()
            + FCS_BYTES as u64;
        self.credits.d.next = ((self.last_byte.q.val() + self.extra.q.val())
            >> self.terms.val().credit_shift)
            .get_bits::<10>(0);
        self.top_credits.d.next = ((self.top_last_byte.val() + self.extra.q.val())
            >> self.terms.val().credit_shift)
            .get_bits::<10>(0);
        self.cost.next = self.credits.q.val();
        self.top_cost.next = self.top_credits.q.val();
    }
}
