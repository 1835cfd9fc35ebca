//! The receiving half of the carrier.

mod narrow;
mod wide;

use narrow::NarrowRemove;
use ttpgen_spec::link::framed::{
    CONTROL_FRAME_BYTES, TAG_BYTES, TAG_ETHER_TYPE, TAG_OFFSET, TAG_VERSION,
};
use wide::WideRemove;

use super::format::{Greeting, TagFields, TagReader};
use crate::build::{constant, optional};
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Beat, ByteSwap, FramesIn, ImageCatcher};

/// What has become of a frame's beats so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outcome {
    /// There is a beat to pass on.
    pub valid: Bit,
    /// The frame had a whole tag.
    pub had_tag: Bit,
    /// With the last beat: the frame ended in its tag.
    pub cut_short: Bit,
}

/// Takes the tag out of each frame that has one, and passes on what it says once the FCS has passed.
///
/// Latency 1. A frame that may have begun before the end of reset is hidden.
#[derive(Module, Default)]
pub struct Untagger<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub mac: FramesIn<W, K>,
    pub arrival: Signal<Out, Arrival<W, K>>,
    /// A good frame with a tag has ended.
    pub alive: Signal<Out, Bit>,
    pub message: Signal<Out, Message>,
    pub freed: Signal<Out, Freed>,
    pub greeting: Signal<Out, Greeting>,
    /// Goes with `greeting`.
    pub terms: Signal<Out, Terms>,
    catcher: ImageCatcher<W, K>,
    reader: TagReader,
    opening: ByteSwap<32, 4>,
    narrow: Vec<NarrowRemove<W, K>>,
    wide: Vec<WideRemove<W, K>>,
    marked_bad: Reg<Bit>,
    long_enough: Reg<Bit>,
    /// Cycles without a beat since reset; all ones once it is known where frames start.
    settling: Reg<Bits<4>>,
    /// The frame on `arrival` was seen from its start.
    whole: Reg<Bit>,
    fields: Signal<Local, TagFields>,
    splits: Signal<Local, Bit>,
    received: Signal<Local, Beat<W, K>>,
    plain: Signal<Local, Beat<W, K>>,
    outcome: Signal<Local, Outcome>,
    bad: Signal<Local, Bit>,
    split_beat: Const<Bits<8>>,
    last_control_beat: Const<Bits<8>>,
    /// A beat is so long that counting them does not show whether a hello is whole.
    coarse: Const<Bit>,
    _tag_bit: usize,
}

impl<const W: usize, const K: usize> Untagger<W, K> {
    pub fn new() -> Self {
        let wide = K > TAG_BYTES;
        Self {
            catcher: ImageCatcher::new(),
            narrow: optional(!wide, NarrowRemove::new),
            wide: optional(wide, WideRemove::new),
            coarse: Const::new(wide),
            _tag_bit: TAG_OFFSET % K * 8,
            split_beat: constant(TAG_OFFSET / K),
            last_control_beat: constant((CONTROL_FRAME_BYTES - 1) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Untagger<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, marked_bad, long_enough, settling, whole);
        clock!(self, clock, catcher);
        self.whole.d.next = self.settling.q.val().all();
        if !self.settling.q.val().all() {
            self.settling.d.next = self.settling.q.val() + 1;
            if self.mac.tvalid.val() {
                self.settling.d.next = 0.into();
                if self.mac.tlast.val() {
                    self.settling.d.next = 15.into();
                }
            }
        }
        self.catcher.valid.next = self.mac.tvalid.val();
        self.catcher.data.next = self.mac.tdata.val();
        self.catcher.last.next = self.mac.tlast.val();
        self.reader.image.next = self.catcher.image.val();
        self.fields.next = self.reader.fields.val();

        self.opening.word.next = self.mac.tdata.val().get_bits::<32>(self._tag_bit);
        self.splits.next = self.catcher.beat.val() == self.split_beat.val()
            && self.opening.swapped.val().get_bits::<16>(16) == TAG_ETHER_TYPE
            && self.opening.swapped.val().get_bits::<4>(12) == TAG_VERSION;
        self.received.next.data = self.mac.tdata.val();
        self.received.next.keep = self.mac.tkeep.val();
        self.received.next.last = self.mac.tlast.val();
        for only in 0..self.narrow.len() {
            clock!(self, clock, narrow[only]);
            self.narrow[only].valid.next = self.mac.tvalid.val();
            self.narrow[only].received.next = self.received.val();
            self.narrow[only].number.next = self.catcher.beat.val();
            self.narrow[only].splits.next = self.splits.val();
            self.plain.next = self.narrow[only].plain.val();
            self.outcome.next = self.narrow[only].outcome.val();
        }
        for only in 0..self.wide.len() {
            clock!(self, clock, wide[only]);
            self.wide[only].valid.next = self.mac.tvalid.val();
            self.wide[only].received.next = self.received.val();
            self.wide[only].first.next = !self.catcher.beat.val().any();
            self.wide[only].splits.next = self.splits.val();
            self.plain.next = self.wide[only].plain.val();
            self.outcome.next = self.wide[only].outcome.val();
        }
        if self.mac.tvalid.val() {
            self.marked_bad.d.next = self.mac.tuser.val();
            self.long_enough.d.next = self.catcher.beat.val() > self.last_control_beat.val()
                || (self.catcher.beat.val() == self.last_control_beat.val()
                    && (!self.coarse.val() || self.mac.tkeep.val().get_bit(K - 1)));
        }
        self.bad.next = self.marked_bad.q.val() || self.outcome.val().cut_short;

        self.arrival.next.valid = self.outcome.val().valid;
        self.arrival.next.data = self.plain.val().data;
        self.arrival.next.keep = self.plain.val().keep;
        self.arrival.next.last = self.plain.val().last;
        self.arrival.next.bad = self.bad.val();
        self.arrival.next.poisoned = self.outcome.val().had_tag && self.fields.val().poisoned.any();
        self.arrival.next.hidden = !self.whole.q.val()
            || (self.outcome.val().had_tag && self.fields.val().control.any() && !self.bad.val());
        self.arrival.next.eligible =
            self.outcome.val().had_tag && self.fields.val().sequenced.any();
        self.arrival.next.seq = self.fields.val().sequence;

        self.alive.next = self.outcome.val().valid
            && self.plain.val().last
            && self.outcome.val().had_tag
            && self.long_enough.q.val()
            && self.whole.q.val()
            && !self.bad.val();
        self.message.next.kind = MessageKind::Nothing;
        if self.alive.val() {
            match self.fields.val().message.index() {
                1 => self.message.next.kind = MessageKind::Ack,
                2 => self.message.next.kind = MessageKind::Nack,
                3 => self.message.next.kind = MessageKind::Init,
                4 => self.message.next.kind = MessageKind::InitEcho,
                _ => {}
            }
        }
        self.message.next.seq = self.fields.val().message_sequence;
        self.message.next.data = self.fields.val().message_data;
        self.freed.next.valid = self.alive.val() && self.fields.val().has_freed.any();
        self.freed.next.first_vc = self.fields.val().first_freed_vc;
        self.freed.next.first = self.fields.val().first_freed;
        self.freed.next.second_vc = self.fields.val().second_freed_vc;
        self.freed.next.second = self.fields.val().second_freed;

        self.greeting.next.valid = self.alive.val() && self.fields.val().control.any();
        self.greeting.next.heard = self.fields.val().heard.any();
        self.greeting.next.rebased = self.fields.val().rebased.any();
        self.terms.next.llr = self.fields.val().llr.any();
        self.terms.next.cbfc = self.fields.val().cbfc.any();
        self.terms.next.lossless = self.fields.val().lossless;
        self.terms.next.credit_shift = self.fields.val().credit_shift;
        self.terms.next.overhead = self.fields.val().overhead;
        self.terms.next.limit = self.fields.val().limit;
        self.terms.next.shared = self.fields.val().shared.any();
    }
}
