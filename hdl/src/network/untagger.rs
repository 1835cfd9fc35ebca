use ttpgen_spec::network::vlan::{TAG_BYTES, TAG_OFFSET, VLAN_ETHER_TYPE};

use crate::build::constant;
use crate::link::types::Arrival;
use crate::prelude::*;

/// The tag's first two bytes, in stream order.
const OPENING: u64 = (VLAN_ETHER_TYPE as u16).swap_bytes() as u64;

/// Takes the VLAN tag out of each frame that has one.
///
/// A beat waits for the next, whose first four bytes fill it up, and leaves a cycle later. A frame
/// ends one or two cycles late. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct VlanUntagger<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub sorted: Signal<In, Arrival<W, K>>,
    pub arrival: Signal<Out, Arrival<W, K>>,
    /// Counts until the tag's place has gone by.
    beat: Reg<Bits<2>>,
    held: Reg<Arrival<W, K>>,
    holding: Reg<Bit>,
    /// `held` has moved down by four bytes.
    gapped: Reg<Bit>,
    leaving: Reg<Arrival<W, K>>,
    leaves: Reg<Bit>,
    /// `held` is in the middle of its frame, and lacks four bytes.
    fills: Signal<Local, Bit>,
    tag_beat: Const<Bits<2>>,
    before_tag: Const<Bits<W>>,
}

impl<const W: usize, const K: usize> VlanUntagger<W, K> {
    pub fn new() -> Self {
        let needed = Widths::from([("valid", 0), ("seq", 0)]);
        Self {
            held: Reg::no_reset().fit(&needed),
            leaving: Reg::no_reset().fit(&needed),
            tag_beat: constant(TAG_OFFSET / K),
            before_tag: super::before_tag(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for VlanUntagger<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, held, holding, gapped);
        clock!(self, clock, leaving, leaves);
        self.arrival.next = self.leaving.q.val();
        self.arrival.next.valid = self.leaves.q.val();

        self.fills.next = self.gapped.q.val() && !self.held.q.val().last;
        self.leaving.d.next = self.held.q.val();
        self.leaves.d.next =
            self.holding.q.val() && (self.held.q.val().last || self.sorted.val().valid);
        if self.fills.val() {
            self.leaving.d.next = self.sorted.val();
            self.leaving.d.next.data =
                self.held.q.val().data | (self.sorted.val().data << (W - 32) as u64);
            self.leaving.d.next.keep =
                self.held.q.val().keep | (self.sorted.val().keep << (K - TAG_BYTES) as u64);
            self.leaving.d.next.last =
                self.sorted.val().last && !self.sorted.val().keep.get_bit(TAG_BYTES);
        }

        if self.sorted.val().valid {
            self.holding.d.next = !(self.fills.val() && self.leaving.d.val().last);
            self.held.d.next = self.sorted.val();
            self.gapped.d.next = self.fills.val();
            if self.fills.val() {
                self.held.d.next.data = self.sorted.val().data >> 32;
                self.held.d.next.keep = self.sorted.val().keep >> 4;
            } else if self.beat.q.val() == self.tag_beat.val()
                && self
                    .sorted
                    .val()
                    .data
                    .get_bits::<16>((8 * TAG_OFFSET) & (W - 1))
                    == OPENING
            {
                self.gapped.d.next = true;
                self.held.d.next.data = (self.sorted.val().data & self.before_tag.val())
                    | ((self.sorted.val().data >> 32) & !self.before_tag.val());
                self.held.d.next.keep = self.sorted.val().keep >> 4;
            }
            if self.sorted.val().last {
                self.beat.d.next = 0.into();
            } else if self.beat.q.val() <= self.tag_beat.val() {
                self.beat.d.next = self.beat.q.val() + 1;
            }
        } else if self.held.q.val().last {
            self.holding.d.next = false;
        }
    }
}
