use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{COMPACT_ETHER_TYPE, COMPACT_VERSION, NOTICE_OPCODE};
use ttpgen_spec::header::{
    EMPTY_LENGTH, EMPTY_TOTAL_LENGTH, FEATURE_INCARNATIONS, MARK_PATTERN, MIN_FRAME_BYTES,
    TTPOE_ETHER_TYPE, TTPOE_FORMAT,
};
use ttpgen_spec::link::SHORTEST_FRAME_BYTES;

use super::types::*;
use crate::build::{constant, optional};
use crate::link::Splice;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Image, ImageCatcher, Sink, Source};
use crate::ttp::header::{
    CompactFields, CompactReader, CompactWriter, Fields, HeaderReader, HeaderWriter,
};

/// Turns a frame's header into the notice of its loss. Wires only.
#[derive(Module, Default)]
struct Reverser {
    pub lost: Signal<In, Image>,
    pub notice: Signal<Out, Image>,
    plain_reader: Vec<HeaderReader>,
    plain_writer: Vec<HeaderWriter>,
    compact_reader: Vec<CompactReader>,
    compact_writer: Vec<CompactWriter>,
    plain_zeros: Const<Fields>,
    compact_zeros: Const<CompactFields>,
}

impl Reverser {
    fn new(is_compact: bool) -> Self {
        Self {
            plain_reader: optional(!is_compact, HeaderReader::default),
            plain_writer: optional(!is_compact, HeaderWriter::default),
            compact_reader: optional(is_compact, CompactReader::default),
            compact_writer: optional(is_compact, CompactWriter::default),
            ..Self::default()
        }
    }
}

impl Logic for Reverser {
    #[hdl_gen]
    fn update(&mut self) {
        for only in 0..self.plain_reader.len() {
            self.plain_reader[only].image.next = self.lost.val();
            self.plain_writer[only].fields.next = self.plain_zeros.val();
            self.plain_writer[only].fields.next.destination =
                self.plain_reader[only].fields.val().source;
            self.plain_writer[only].fields.next.source =
                self.plain_reader[only].fields.val().destination;
            self.plain_writer[only].fields.next.ether_type = TTPOE_ETHER_TYPE.into();
            self.plain_writer[only].fields.next.format = TTPOE_FORMAT.into();
            self.plain_writer[only].fields.next.total_length = EMPTY_TOTAL_LENGTH.into();
            self.plain_writer[only].fields.next.mark = bit_cast::<32, 24>(
                self.plain_reader[only]
                    .fields
                    .val()
                    .destination
                    .get_bits::<24>(0),
            ) ^ MARK_PATTERN;
            self.plain_writer[only].fields.next.features = FEATURE_INCARNATIONS.into();
            self.plain_writer[only].fields.next.steering =
                self.plain_reader[only].fields.val().steering;
            self.plain_writer[only].fields.next.source_node = self.plain_reader[only]
                .fields
                .val()
                .destination
                .get_bits::<24>(0);
            self.plain_writer[only].fields.next.destination_node = self.plain_reader[only]
                .fields
                .val()
                .source
                .get_bits::<24>(0);
            self.plain_writer[only].fields.next.length = EMPTY_LENGTH.into();
            self.plain_writer[only].fields.next.opcode = NOTICE_OPCODE.into();
            self.plain_writer[only].fields.next.vc = self.plain_reader[only].fields.val().vc & 3;
            self.notice.next = self.plain_writer[only].image.val();
        }
        for only in 0..self.compact_reader.len() {
            self.compact_reader[only].image.next = self.lost.val();
            self.compact_writer[only].fields.next = self.compact_zeros.val();
            self.compact_writer[only].fields.next.version = COMPACT_VERSION.into();
            self.compact_writer[only].fields.next.lane =
                self.compact_reader[only].fields.val().lane;
            self.compact_writer[only].fields.next.vc = self.compact_reader[only].fields.val().vc;
            self.compact_writer[only].fields.next.destination =
                self.compact_reader[only].fields.val().source;
            self.compact_writer[only].fields.next.opcode = NOTICE_OPCODE.into();
            self.compact_writer[only].fields.next.source =
                self.compact_reader[only].fields.val().destination;
            self.compact_writer[only].fields.next.steering =
                self.compact_reader[only].fields.val().steering;
            self.compact_writer[only].fields.next.features = FEATURE_INCARNATIONS.into();
            self.compact_writer[only].fields.next.ether_type = COMPACT_ETHER_TYPE.into();
            self.notice.next = self.compact_writer[only].image.val();
        }
    }
}

/// Tells a frame's source that its output is down, back through the port that the frame came in on.
///
/// It does so for each stranded frame, once the header has passed. It also keeps the header of the
/// last frame that was forwarded, so that this one's source hears as soon as that output goes down.
/// The notice goes after the frame that is leaving; those pass combinationally. Reset forgets it.
#[derive(Module, Default)]
pub struct Notifier<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// This port is down, so nobody can be told.
    pub down: Signal<In, Bit>,
    pub up: Signal<In, PortSet>,
    /// As in `Reader`.
    pub slice: Signal<In, Slice<W>>,
    pub passage: Signal<In, Passage>,
    pub notifying: Signal<Out, Bit>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    pub sent: Signal<Out, Bit>,
    catcher: ImageCatcher<W, K>,
    reverser: Reverser,
    splice: Splice<W, K>,
    /// The frame under way goes to the catcher.
    catching: Reg<Bit>,
    /// Of the frame in the catcher.
    bound_for: Reg<PortSet>,
    steered: Reg<Bit>,
    stranded: Reg<Bit>,
    /// Its header is whole, and its source has not been told.
    untold: Reg<Bit>,
    /// And its output is down.
    lost: Reg<Bit>,
    due: Reg<Bit>,
    engaged: Reg<Bit>,
    begins: Signal<Local, Bit>,
    last_beat: Const<Bits<8>>,
}

impl<const W: usize, const K: usize> Notifier<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            catcher: ImageCatcher::new(),
            reverser: Reverser::new(config.is_compact()),
            splice: Splice::new(MIN_FRAME_BYTES, true),
            bound_for: sizes.port_set(),
            last_beat: constant((SHORTEST_FRAME_BYTES - 1) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Notifier<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, catching, bound_for, steered, stranded);
        dff_setup!(self, clock, untold, lost, due, engaged);
        clock!(self, clock, catcher, splice);
        self.begins.next = self.passage.val().first && !self.due.q.val() && !self.splice.ours.val();
        if self.passage.val().first {
            self.catching.d.next = self.begins.val();
        }
        self.catcher.valid.next = self.passage.val().valid && self.catching.d.val();
        self.catcher.data.next = self.slice.val().data;
        self.catcher.last.next = self.slice.val().last;
        self.reverser.lost.next = self.catcher.image.val();
        if self.begins.val() {
            self.bound_for.d.next = self.passage.val().bound_for;
            self.steered.d.next = self.passage.val().steered;
            self.stranded.d.next = self.passage.val().stranded;
        }

        comment!("A stranded frame that is on its way must find the catcher free.");
        self.lost.d.next = self.untold.q.val()
            && !self.begins.val()
            && (self.stranded.q.val() || (self.bound_for.q.val() & !self.up.val()).any());
        if self.down.val() || self.splice.ours.val() {
            self.due.d.next = false;
        } else if self.lost.q.val()
            && !self.begins.val()
            && (self.stranded.q.val() || !self.passage.val().stranding)
        {
            self.due.d.next = true;
        }
        if self.down.val() || self.begins.val() || self.due.q.val() {
            self.untold.d.next = false;
        } else if self.catcher.valid.val() && self.catcher.beat.val() == self.last_beat.val() {
            self.untold.d.next = self.steered.q.val();
        }
        self.engaged.d.next = self.passage.val().stranding
            || (self.passage.val().valid && self.passage.val().stranded)
            || self.lost.d.val()
            || self.lost.q.val()
            || self.due.q.val()
            || self.splice.ours.val();
        self.notifying.next = self.engaged.q.val();

        Sink::<Flit<W, K>>::link(&mut self.sink, &mut self.splice.sink);
        Source::<Flit<W, K>>::link(&mut self.source, &mut self.splice.source);
        self.splice.claim.next = self.due.q.val();
        self.splice.send.next = true;
        self.splice.image.next = self.reverser.notice.val();
        self.sent.next = self.splice.sent.val();
    }
}
