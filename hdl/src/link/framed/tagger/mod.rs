//! The sending half of the carrier.

mod narrow;
mod wide;

use narrow::NarrowInsert;
use ttpgen_spec::link::framed::{TAG_BYTES, TAG_ETHER_TYPE, TAG_VERSION};
use wide::WideInsert;

use super::format::{TagFields, TagWriter};
use crate::build::optional;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Beat, Sink, Source};

/// Puts a tag after the addresses of each frame, with whatever the engines have to say just then.
///
/// Combinational. Reset takes the next beat for a frame's first.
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
    narrow: Vec<NarrowInsert<W, K>>,
    wide: Vec<WideInsert<W, K>>,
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
    plain: Signal<Local, Beat<W, K>>,
    told_message: Signal<Local, Message>,
    told_freed: Signal<Local, Freed>,
    /// The whole tag is in the first beat.
    at_once: Const<Bit>,
    zeros: Const<TagFields>,
}

impl<const W: usize, const K: usize> Tagger<W, K> {
    pub fn new() -> Self {
        let wide = K > TAG_BYTES;
        Self {
            narrow: optional(!wide, NarrowInsert::new),
            wide: optional(wide, WideInsert::new),
            at_once: Const::new(wide),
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

        self.told_message.next = self.sent_message.q.val();
        self.told_freed.next = self.sent_freed.q.val();
        if self.at_once.val() {
            self.told_message.next = self.message.val();
            self.told_freed.next = self.freed.val();
        }
        self.kind.next = self.told_message.val().kind.into();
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
        self.fields.next.message_sequence = self.told_message.val().seq;
        self.fields.next.message_data = self.told_message.val().data;
        self.fields.next.has_freed = self.told_freed.val().valid.into();
        self.fields.next.first_freed_vc = self.told_freed.val().first_vc;
        self.fields.next.first_freed = self.told_freed.val().first;
        self.fields.next.second_freed_vc = self.told_freed.val().second_vc;
        self.fields.next.second_freed = self.told_freed.val().second;
        self.writer.fields.next = self.fields.val();

        self.moves.next = self.sink.valid.val() && (self.source.ready.val() || self.drops.val());
        self.plain.next.data = self.sink.data.val().data;
        self.plain.next.keep = self.sink.data.val().keep;
        self.plain.next.last = self.sink.data.val().last;
        for only in 0..self.narrow.len() {
            clock!(self, clock, narrow[only]);
            self.narrow[only].plain.next = self.plain.val();
            self.narrow[only].tags.next = self.tags.val();
            self.narrow[only].tag.next = self.writer.image.val();
            self.narrow[only].moves.next = self.moves.val();
            self.source.data.next = self.narrow[only].formed.val();
            self.holds.next = self.narrow[only].holds.val();
        }
        for only in 0..self.wide.len() {
            clock!(self, clock, wide[only]);
            self.wide[only].plain.next = self.plain.val();
            self.wide[only].first.next = !self.mid_frame.q.val();
            self.wide[only].tags.next = self.tags.val();
            self.wide[only].tag.next = self.writer.image.val();
            self.wide[only].moves.next = self.moves.val();
            self.source.data.next = self.wide[only].formed.val();
            self.holds.next = self.wide[only].holds.val();
        }
        self.source.valid.next = self.sink.valid.val() && !self.drops.val();
        self.sink.ready.next = (self.source.ready.val() || self.drops.val()) && !self.holds.val();
        self.busy.next = self.mid_frame.q.val();
        self.news_sent.next =
            self.moves.val() && !self.mid_frame.q.val() && self.tags.val() && !self.drops.val();
        if self.moves.val() {
            self.mid_frame.d.next = !self.source.data.val().last;
        }
    }
}
