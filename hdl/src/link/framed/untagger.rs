use ttpgen_spec::link::framed::{
    CONTROL_FRAME_BYTES, TAG_BYTES, TAG_ETHER_TYPE, TAG_OFFSET, TAG_VERSION,
};

use super::format::{Greeting, TagFields, TagReader};
use crate::build::constant;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Beat, ByteSwap, FramesIn, ImageCatcher};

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
    beat: Reg<Beat<W, K>>,
    valid: Reg<Bit>,
    bad: Reg<Bit>,
    in_tag: Reg<Bit>,
    /// The frame in `beat` had a whole tag.
    had_tag: Reg<Bit>,
    long_enough: Reg<Bit>,
    /// Cycles without a beat since reset; all ones once it is known where frames start.
    settling: Reg<Bits<4>>,
    /// The frame in `beat` was seen from its start.
    whole: Reg<Bit>,
    fields: Signal<Local, TagFields>,
    splits: Signal<Local, Bit>,
    rejoins: Signal<Local, Bit>,
    split_beat: Const<Bits<8>>,
    rejoin_beat: Const<Bits<8>>,
    last_control_beat: Const<Bits<8>>,
}

impl<const W: usize, const K: usize> Untagger<W, K> {
    pub fn new() -> Self {
        Self {
            catcher: ImageCatcher::new(),
            beat: Reg::no_reset(),
            split_beat: constant(TAG_OFFSET / K),
            rejoin_beat: constant((TAG_OFFSET + TAG_BYTES) / K),
            last_control_beat: constant((CONTROL_FRAME_BYTES - 1) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Untagger<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, valid, bad, in_tag, had_tag, long_enough);
        dff_setup!(self, clock, settling, whole);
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

        comment!("The tag starts, and ends, four bytes before the end of a beat.");
        self.opening.word.next = self.mac.tdata.val().get_bits::<32>(W - 32);
        self.splits.next = self.catcher.beat.val() == self.split_beat.val()
            && self.opening.swapped.val().get_bits::<16>(16) == TAG_ETHER_TYPE
            && self.opening.swapped.val().get_bits::<4>(12) == TAG_VERSION;
        self.rejoins.next =
            self.in_tag.q.val() && self.catcher.beat.val() == self.rejoin_beat.val();
        self.valid.d.next = false;
        if self.mac.tvalid.val() {
            if self.in_tag.q.val() {
                self.beat.d.next.data = ((self.beat.q.val().data << 32) >> 32)
                    | ((self.mac.tdata.val() >> (W - 32) as u64) << (W - 32) as u64);
            } else {
                self.beat.d.next.data = self.mac.tdata.val();
            }
            self.beat.d.next.keep = self.mac.tkeep.val();
            self.beat.d.next.last = self.mac.tlast.val();
            self.in_tag.d.next = (self.splits.val()
                || (self.in_tag.q.val() && !self.rejoins.val()))
                && !self.mac.tlast.val();
            self.valid.d.next = !self.in_tag.d.val();
            self.bad.d.next = self.mac.tuser.val() || self.splits.val() || self.in_tag.q.val();
            self.had_tag.d.next =
                self.rejoins.val() || (self.had_tag.q.val() && self.catcher.beat.val().any());
            self.long_enough.d.next = self.catcher.beat.val() >= self.last_control_beat.val();
        }

        self.arrival.next.valid = self.valid.q.val();
        self.arrival.next.data = self.beat.q.val().data;
        self.arrival.next.keep = self.beat.q.val().keep;
        self.arrival.next.last = self.beat.q.val().last;
        self.arrival.next.bad = self.bad.q.val();
        self.arrival.next.poisoned = self.had_tag.q.val() && self.fields.val().poisoned.any();
        self.arrival.next.hidden = !self.whole.q.val()
            || (self.had_tag.q.val() && self.fields.val().control.any() && !self.bad.q.val());
        self.arrival.next.eligible = self.had_tag.q.val() && self.fields.val().sequenced.any();
        self.arrival.next.seq = self.fields.val().sequence;

        self.alive.next = self.valid.q.val()
            && self.beat.q.val().last
            && self.had_tag.q.val()
            && self.long_enough.q.val()
            && self.whole.q.val()
            && !self.bad.q.val();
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
