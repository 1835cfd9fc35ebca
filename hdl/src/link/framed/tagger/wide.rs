use super::super::format::{ADDRESS_BITS, TAG_BITS};
use crate::prelude::*;
use crate::stream::{Beat, Image, ImageBeat};
use ttpgen_spec::link::framed::TAG_BYTES;

/// Inserts a tag that is part of a beat. Later bytes move up, and those that a beat has no room for
/// open the next, so the frame may gain a beat.
///
/// Combinational. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct WideInsert<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub plain: Signal<In, Beat<W, K>>,
    /// `formed` is the frame's first beat.
    pub first: Signal<In, Bit>,
    /// The frame gets a tag.
    pub tags: Signal<In, Bit>,
    /// The tag in its place, among zeros.
    pub tag: Signal<In, Image>,
    pub formed: Signal<Out, Beat<W, K>>,
    /// `plain` is needed for the next beat too.
    pub holds: Signal<Out, Bit>,
    /// `formed` is taken.
    pub moves: Signal<In, Bit>,
    slice: ImageBeat<W, K>,
    carry: Reg<Bits<TAG_BITS>>,
    /// Only `carry` is left of the frame.
    spilling: Reg<Bit>,
}

impl<const W: usize, const K: usize> WideInsert<W, K> {
    pub fn new() -> Self {
        Self {
            carry: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for WideInsert<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, carry, spilling);
        self.slice.image.next = self.tag.val();
        self.slice.beat.next = 0.into();
        self.formed.next = self.plain.val();
        self.holds.next = false;
        if self.tags.val() {
            self.formed.next.data = (self.plain.val().data << TAG_BITS as u64)
                | bit_cast::<W, TAG_BITS>(self.carry.q.val());
            if self.first.val() {
                self.formed.next.data = self.slice.data.val()
                    | bit_cast::<W, ADDRESS_BITS>(
                        self.plain.val().data.get_bits::<ADDRESS_BITS>(0),
                    )
                    | ((self.plain.val().data >> ADDRESS_BITS as u64)
                        << (ADDRESS_BITS + TAG_BITS) as u64);
            }
            if self.spilling.q.val() {
                self.formed.next.keep = self.plain.val().keep >> (K - TAG_BYTES) as u64;
            } else {
                self.formed.next.keep = !((!self.plain.val().keep) << TAG_BYTES as u64);
                self.holds.next = self.plain.val().last
                    && (self.plain.val().keep >> (K - TAG_BYTES) as u64).get_bit(0);
                self.formed.next.last = self.plain.val().last && !self.holds.val();
            }
        }
        if self.moves.val() {
            self.carry.d.next =
                (self.plain.val().data >> (W - TAG_BITS) as u64).get_bits::<TAG_BITS>(0);
            self.spilling.d.next = self.holds.val();
        }
    }
}
