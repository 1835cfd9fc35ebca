use ttpgen_spec::network::vlan::{PRIORITY_SHIFT, TAG_BYTES, TAG_OFFSET, VLAN_ETHER_TYPE};

use super::page::Vlan;
use crate::build::{Shift, constant};
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{ByteSwap, Sink, Source};

/// Puts a VLAN tag after the addresses of each frame, with the priority of the frame's VC.
///
/// Combinational. A frame that outgrows its last beat takes a cycle more. Reset takes the next
/// beat for a frame's first.
#[derive(Module, Default)]
pub struct VlanTagger<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub vlan: Signal<In, Vlan>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    stream_order: ByteSwap<32, 4>,
    /// Counts until the tag has gone.
    beat: Reg<Bits<2>>,
    /// The four bytes that the tag has pushed out of the last beat.
    carry: Reg<Bits<32>>,
    carry_keep: Reg<Bits<4>>,
    /// They end the frame.
    spilling: Reg<Bit>,
    pcp: Signal<Local, Bits<3>>,
    spills: Signal<Local, Bit>,
    tag_beat: Const<Bits<2>>,
    tag_shift: Const<Shift>,
    before_tag: Const<Bits<W>>,
}

impl<const W: usize, const K: usize> VlanTagger<W, K> {
    pub fn new() -> Self {
        Self {
            carry: Reg::no_reset(),
            carry_keep: Reg::no_reset(),
            tag_beat: constant(TAG_OFFSET / K),
            tag_shift: constant(8 * (TAG_OFFSET % K)),
            before_tag: super::before_tag(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for VlanTagger<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, carry, carry_keep, spilling);
        self.pcp.next = (self.vlan.val().priorities)
            .get_bits::<3>(self.sink.data.val().vc.get_bits::<2>(0).index() * 4);
        self.stream_order.word.next = bits::<32>(VLAN_ETHER_TYPE << 16)
            | (bit_cast::<32, 3>(self.pcp.val()) << PRIORITY_SHIFT)
            | bit_cast::<32, 12>(self.vlan.val().id);
        self.spills.next =
            self.sink.data.val().last && self.sink.data.val().keep.get_bit(K - TAG_BYTES);

        self.source.data.next = self.sink.data.val();
        if self.beat.q.val() == self.tag_beat.val() {
            self.source.data.next.data = (self.sink.data.val().data & self.before_tag.val())
                | (bit_cast::<W, 32>(self.stream_order.swapped.val()) << self.tag_shift.val())
                | ((self.sink.data.val().data & !self.before_tag.val()) << 32);
        } else if self.beat.q.val() > self.tag_beat.val() {
            self.source.data.next.data =
                (self.sink.data.val().data << 32) | bit_cast::<W, 32>(self.carry.q.val());
        }
        self.source.data.next.keep = (self.sink.data.val().keep << 4) | 0xF;
        self.source.data.next.last = self.sink.data.val().last && !self.spills.val();
        if self.spilling.q.val() {
            self.source.data.next.keep = bit_cast::<K, 4>(self.carry_keep.q.val());
            self.source.data.next.last = true;
        }
        self.source.valid.next = self.sink.valid.val() || self.spilling.q.val();
        self.sink.ready.next = self.source.ready.val() && !self.spilling.q.val();

        if self.source.valid.val() && self.source.ready.val() {
            self.carry.d.next = self.sink.data.val().data.get_bits::<32>(W - 32);
            self.carry_keep.d.next = self.sink.data.val().keep.get_bits::<4>(K - TAG_BYTES);
            self.spilling.d.next = self.spills.val() && !self.spilling.q.val();
            if self.source.data.val().last {
                self.beat.d.next = 0.into();
            } else if self.beat.q.val() <= self.tag_beat.val() {
                self.beat.d.next = self.beat.q.val() + 1;
            }
        }
    }
}
