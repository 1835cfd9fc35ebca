use ttpgen_spec::link::framed::{TAG_BYTES, TAG_ETHER_TYPE, TAG_OFFSET, TAG_VERSION};

use super::format::{TagFields, TagWriter};
use crate::build::constant;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Beat, ImageBeat, Sink, Source};

/// Puts a tag after the addresses of each frame, with whatever the engines have to say just then.
///
/// The tag is a whole number of beats, so no byte changes its lane: the beat that it splits is held
/// while the tag goes by. Combinational. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct Tagger<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// The peer understands tags.
    pub tagging: Signal<In, Bit>,
    /// Drop the frames that start now.
    pub down: Signal<In, Bit>,
    pub sink: Sink<Flit<W, K>>,
    /// The frame on `sink` is a control frame.
    pub control: Signal<In, Bit>,
    pub message: Signal<In, Message>,
    pub freed: Signal<In, Freed>,
    /// Both have been taken.
    pub news_sent: Signal<Out, Bit>,
    /// A frame has begun to leave, though its first beat may still wait on `sink`.
    pub busy: Signal<Out, Bit>,
    pub source: Source<Beat<W, K>>,
    writer: TagWriter,
    slice: ImageBeat<W, K>,
    /// Counts the beats sent, until the tag has gone.
    beat: Reg<Bits<8>>,
    past_tag: Reg<Bit>,
    mid_frame: Reg<Bit>,
    with_tag: Reg<Bit>,
    dropping: Reg<Bit>,
    sent_message: Reg<Message>,
    sent_freed: Reg<Freed>,
    fields: Signal<Local, TagFields>,
    kind: Signal<Local, Bits<3>>,
    tags: Signal<Local, Bit>,
    drops: Signal<Local, Bit>,
    holds: Signal<Local, Bit>,
    moves: Signal<Local, Bit>,
    split_beat: Const<Bits<8>>,
    rejoin_beat: Const<Bits<8>>,
    zeros: Const<TagFields>,
}

impl<const W: usize, const K: usize> Tagger<W, K> {
    pub fn new() -> Self {
        Self {
            beat: Reg::default().narrow(2),
            split_beat: constant(TAG_OFFSET / K),
            rejoin_beat: constant((TAG_OFFSET + TAG_BYTES) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Tagger<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            beat,
            past_tag,
            mid_frame,
            with_tag,
            dropping,
            sent_message,
            sent_freed
        );
        self.tags.next = self.with_tag.q.val();
        self.drops.next = self.dropping.q.val();
        if !self.mid_frame.q.val() {
            self.tags.next = self.tagging.val()
                || self.control.val()
                || self.sink.data.val().eligible
                || self.sink.data.val().poisoned;
            self.drops.next = self.down.val();
            self.sent_message.d.next = self.message.val();
            self.sent_freed.d.next = self.freed.val();
        }
        self.with_tag.d.next = self.tags.val();
        self.dropping.d.next = self.drops.val();

        self.kind.next = self.sent_message.q.val().kind.into();
        self.fields.next = self.zeros.val();
        self.fields.next.ether_type = bits::<16>(TAG_ETHER_TYPE);
        self.fields.next.version = bits::<4>(TAG_VERSION);
        self.fields.next.control = self.control.val().into();
        self.fields.next.sequenced = self.sink.data.val().eligible.into();
        self.fields.next.poisoned = self.sink.data.val().poisoned.into();
        if self.sink.data.val().eligible {
            self.fields.next.sequence = self.sink.data.val().seq;
        }
        self.fields.next.message = self.kind.val();
        self.fields.next.message_sequence = self.sent_message.q.val().seq;
        self.fields.next.message_data = self.sent_message.q.val().data;
        self.fields.next.has_freed = self.sent_freed.q.val().valid.into();
        self.fields.next.first_freed_vc = self.sent_freed.q.val().first_vc;
        self.fields.next.first_freed = self.sent_freed.q.val().first;
        self.fields.next.second_freed_vc = self.sent_freed.q.val().second_vc;
        self.fields.next.second_freed = self.sent_freed.q.val().second;
        self.writer.fields.next = self.fields.val();
        self.slice.image.next = self.writer.image.val();
        self.slice.beat.next = self.beat.q.val();

        self.source.data.next.data = self.sink.data.val().data;
        self.source.data.next.keep = self.sink.data.val().keep;
        self.source.data.next.last = self.sink.data.val().last;
        self.holds.next = false;
        if self.tags.val() && !self.past_tag.q.val() {
            if self.beat.q.val() == self.split_beat.val() {
                self.source.data.next.data =
                    self.slice.data.val() | ((self.sink.data.val().data << 32) >> 32);
                self.holds.next = true;
            } else if self.beat.q.val() == self.rejoin_beat.val() {
                self.source.data.next.data = self.slice.data.val()
                    | ((self.sink.data.val().data >> (W - 32) as u64) << (W - 32) as u64);
            } else if self.beat.q.val() > self.split_beat.val() {
                self.source.data.next.data = self.slice.data.val();
                self.holds.next = true;
            }
        }
        self.source.valid.next = self.sink.valid.val() && !self.drops.val();
        self.sink.ready.next = (self.source.ready.val() || self.drops.val()) && !self.holds.val();
        self.moves.next = self.sink.valid.val() && (self.source.ready.val() || self.drops.val());
        self.busy.next = self.mid_frame.q.val();
        self.news_sent.next =
            self.moves.val() && !self.mid_frame.q.val() && self.tags.val() && !self.drops.val();
        if self.moves.val() {
            self.mid_frame.d.next = true;
            self.beat.d.next = self.beat.q.val() + 1;
            if self.beat.q.val() == self.rejoin_beat.val() {
                self.past_tag.d.next = true;
            }
            if self.sink.data.val().last {
                self.mid_frame.d.next = false;
                self.past_tag.d.next = false;
                self.beat.d.next = 0.into();
            }
        }
    }
}
