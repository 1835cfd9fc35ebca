//! Combinational helpers for the bytes of a beat.

use crate::prelude::*;

/// The number of a byte lane.
pub type LaneIndex = Bits<6>;

/// Turns the number of the last byte lane in use into `tkeep`. Combinational.
#[derive(Module, Default)]
pub struct KeepMask<const K: usize> {
    pub top: Signal<In, LaneIndex>,
    pub keep: Signal<Out, Bits<K>>,
}

impl<const K: usize> Logic for KeepMask<K> {
    #[hdl_gen]
    fn update(&mut self) {
        self.keep.next = !((!bits::<K>(1)) << self.top.val());
    }
}

/// Finds the last byte lane that `tkeep` uses, if it has no hole. Combinational.
#[derive(Module, Default)]
pub struct KeepTop<const K: usize> {
    pub keep: Signal<In, Bits<K>>,
    pub top: Signal<Out, LaneIndex>,
    /// The lanes in use start at lane 0 and have no hole.
    pub solid: Signal<Out, Bit>,
    /// A bit for the last lane in use.
    top_lane: Signal<Local, Bits<64>>,
}

impl<const K: usize> Logic for KeepTop<K> {
    #[hdl_gen]
    fn update(&mut self) {
        self.solid.next =
            self.keep.val().get_bit(0) && !((self.keep.val() >> 1) & !self.keep.val()).any();
        self.top_lane.next = bit_cast::<64, K>(self.keep.val() & !(self.keep.val() >> 1));
        self.top.next = bits::<6>(0)
            .replace_bit(0, (self.top_lane.val() & 0xAAAA_AAAA_AAAA_AAAA).any())
            .replace_bit(1, (self.top_lane.val() & 0xCCCC_CCCC_CCCC_CCCC).any())
            .replace_bit(2, (self.top_lane.val() & 0xF0F0_F0F0_F0F0_F0F0).any())
            .replace_bit(3, (self.top_lane.val() & 0xFF00_FF00_FF00_FF00).any())
            .replace_bit(4, (self.top_lane.val() & 0xFFFF_0000_FFFF_0000).any())
            .replace_bit(5, (self.top_lane.val() & 0xFFFF_FFFF_0000_0000).any());
    }
}

/// Reverses the bytes of a word, between stream order and big-endian order. Wires only.
#[derive(Module, Default)]
pub struct ByteSwap<const W: usize, const K: usize> {
    pub word: Signal<In, Bits<W>>,
    pub swapped: Signal<Out, Bits<W>>,
}

impl<const W: usize, const K: usize> Logic for ByteSwap<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        self.swapped.next = 0.into();
        for lane in 0..K {
            self.swapped.next = (self.swapped.val() << 8)
                | bit_cast::<W, 8>(self.word.val().get_bits::<8>(lane * 8));
        }
    }
}
