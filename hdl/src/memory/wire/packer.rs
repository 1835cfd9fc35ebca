use ttpgen_spec::memory::record::{THIS_VERSION, WORD_BYTES};

use super::length::FULL as LONGEST_HEADER;
use super::{Aligner, Grain, HeaderLength};
use crate::build::constant;
use crate::memory::format::HeaderWriter;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{LaneIndex, Queue, Sent, Sink};

/// A number of words in a packet.
type Words = Bits<8>;

/// More than the aligner can hold.
const PACKETS_UNDER_WAY: usize = 8;

/// What a parcel's form and its place in a packet depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Traits {
    /// It is for the peer of the parcel before, and is to be sent.
    companion: Bit,
    /// It has what a short header takes from that one.
    alike: Bit,
    one_page: Bit,
    low_address: Bit,
    /// Its data and the longest header.
    size: Words,
    /// Its last byte, from the start of its first beat.
    reach: Bits<11>,
}

/// Makes packets of records. One that waits when the record before it ends shares that one's packet.
///
/// A record takes a cycle for each word of its header and each beat of its data, and at least two.
/// An `Answer` with data is not sent, and its data is dropped. Latency 5. Reset empties it.
#[derive(Module, Default)]
pub struct Packer<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    /// The data of the parcel with `tag`.
    pub beats: Sink<Bits<W>>,
    pub tag: Signal<Out, Tag>,
    pub packets: Sent<W, K>,
    /// With a packet's last beat: that of its last parcel.
    pub tied: Signal<Out, Bit>,
    waiting: Reg<Parcel>,
    traits: Reg<Traits>,
    has_waiting: Reg<Bit>,
    current: Reg<Parcel>,
    form: Reg<Form>,
    has_current: Reg<Bit>,
    /// It became current in the last cycle, and as the first of a packet.
    fresh: Reg<Bit>,
    leads: Reg<Bit>,
    size: Reg<Words>,
    /// What the packet has left behind the current record, from its second cycle on.
    room: Reg<Words>,
    word: Reg<Bits<3>>,
    in_data: Reg<Bit>,
    /// The span on offer is the record's last.
    closing: Reg<Bit>,
    dropping: Reg<Bit>,
    reach: Reg<Bits<11>>,
    first: Reg<LaneIndex>,
    skip: Reg<Bits<3>>,
    header: HeaderWriter,
    length: HeaderLength,
    aligner: Aligner<W, K>,
    nodes: Queue<Node>,
    ties: Queue<Bit>,
    joins: Signal<Local, Bit>,

    /// It is known whether the packet goes on after it.
    decided: Signal<Local, Bit>,
    steps: Signal<Local, Bit>,
    packet_words: Const<Words>,
}

impl<const W: usize, const K: usize> Packer<W, K> {
    pub fn new(max_payload: usize, grain: Grain) -> Self {
        Self {
            waiting: Reg::no_reset(),
            current: Reg::no_reset(),
            first: Reg::no_reset().narrow(clog2(K)),
            aligner: Aligner::new(grain, true),
            nodes: Queue::new(PACKETS_UNDER_WAY, |nodes| nodes),
            ties: Queue::new(PACKETS_UNDER_WAY, |ties| ties),
            packet_words: constant(max_payload / WORD_BYTES),

            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Packer<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, traits, has_waiting, current, form);
        dff_setup!(self, clock, has_current, leads, size, room, word, in_data);
        dff_setup!(self, clock, closing, dropping, reach, first, skip);
        clock!(self, clock, fresh, aligner, nodes, ties);

        self.parcels.ready.next = !self.has_waiting.q.val();
        if self.parcels.valid.val() && self.parcels.ready.val() {
            self.has_waiting.d.next = true;
            self.waiting.d.next = self.parcels.data.val();
            self.traits.d.next.companion = self.parcels.data.val().node
                == self.waiting.q.val().node
                && !(self.parcels.data.val().laden && self.parcels.data.val().kind == Kind::Answer);
            self.traits.d.next.alike = self.parcels.data.val().key == self.waiting.q.val().key
                && self.parcels.data.val().tag >> 6 == self.waiting.q.val().tag >> 6
                && self.parcels.data.val().address >> 32 == self.waiting.q.val().address >> 32;
            self.traits.d.next.one_page =
                !self.parcels.data.val().before.any() && !self.parcels.data.val().after.any();
            self.traits.d.next.low_address = !(self.parcels.data.val().address >> 32).any();
            self.traits.d.next.reach = self.parcels.data.val().last.get_bits::<11>(0)
                + bit_cast::<11, 6>(self.parcels.data.val().lane);
            self.traits.d.next.size = LONGEST_HEADER.into();
            if self.parcels.data.val().laden {
                self.traits.d.next.size = (self.parcels.data.val().last.get_bits::<11>(0)
                    + ((self.parcels.data.val().address.get_bits::<11>(0) & 7)
                        | (8 * (LONGEST_HEADER + 1))))
                    .get_bits::<8>(3);
            }
        }
        self.joins.next = self.has_waiting.q.val()
            && self.has_current.q.val()
            && !self.dropping.q.val()
            && self.traits.q.val().companion
            && self.traits.q.val().size <= self.room.q.val();

        self.header.fields.next.kind = self.current.q.val().kind.into();
        self.header.fields.next.more = bits::<1>(0) + self.current.q.val().more;
        self.header.fields.next.detail = self.current.q.val().detail;
        self.header.fields.next.tag_low = self.current.q.val().tag.get_bits::<6>(0);
        self.header.fields.next.form = self.form.q.val().into();
        self.header.fields.next.last = self.current.q.val().last;
        self.header.fields.next.address_low = self.current.q.val().address.get_bits::<32>(0);
        self.header.fields.next.version = THIS_VERSION.into();
        self.header.fields.next.tag_high = self.current.q.val().tag.get_bits::<24>(6);
        self.header.fields.next.key = self.current.q.val().key;
        self.header.fields.next.address_high = self.current.q.val().address.get_bits::<16>(32);
        self.header.fields.next.before = self.current.q.val().before;
        self.header.fields.next.after = self.current.q.val().after;
        self.header.fields.next.operand = self.current.q.val().operand;
        self.header.fields.next.second = self.current.q.val().second;
        self.length.form.next = self.form.q.val();

        self.aligner.spans.data.next.data = self.beats.data.val();
        self.aligner.spans.data.next.cut = false;
        if self.in_data.q.val() {
            self.aligner.spans.data.next.first = self.first.q.val();
            self.aligner.spans.data.next.top = bits::<6>((K - 1) as u64);
            if self.closing.q.val() {
                self.aligner.spans.data.next.top =
                    self.reach.q.val().get_bits::<6>(0) & bits::<6>((K - 1) as u64);
            }
            self.aligner.spans.data.next.skip = bit_cast::<6, 3>(self.skip.q.val());
        } else {
            for index in 0..LONGEST_HEADER as usize {
                if self.word.q.val().index() == index {
                    self.aligner.spans.data.next.data =
                        ((self.beats.data.val() >> 32 >> 32) << 32 << 32)
                            | bit_cast::<W, 64>(self.header.image.val().get_bits::<64>(64 * index));
                }
            }
            self.aligner.spans.data.next.first = 0.into();
            self.aligner.spans.data.next.top = 7.into();
            self.aligner.spans.data.next.skip = 0.into();
        }
        self.aligner.spans.data.next.pads = self.closing.q.val();
        self.aligner.spans.data.next.last = self.closing.q.val() && !self.joins.val();
        self.decided.next = !(self.closing.q.val() && self.fresh.q.val());
        self.aligner.spans.valid.next = self.has_current.q.val()
            && !self.dropping.q.val()
            && self.decided.val()
            && (self.beats.valid.val() || !self.in_data.q.val());
        self.beats.ready.next = self.has_current.q.val()
            && self.in_data.q.val()
            && self.decided.val()
            && self.aligner.spans.ready.val();
        self.tag.next = self.current.q.val().tag;
        self.steps.next = self.has_current.q.val()
            && self.decided.val()
            && self.aligner.spans.ready.val()
            && (self.beats.valid.val() || !self.in_data.q.val());
        if self.steps.val() {
            self.has_current.d.next = !self.closing.q.val();
            self.word.d.next = self.word.q.val() + 1;
            if self.in_data.q.val() {
                self.reach.d.next = self.reach.q.val() - bits::<11>(K as u64);
                self.closing.d.next = self.reach.q.val().index() < 2 * K;
                self.first.d.next = 0.into();
                self.skip.d.next = 0.into();
            } else if self.word.q.val() == self.length.top_word.val() {
                self.in_data.d.next = true;
                self.closing.d.next = self.reach.q.val().index() < K;
            } else {
                self.closing.d.next = self.word.q.val() + 1 == self.length.top_word.val()
                    && !self.current.q.val().laden;
            }
        }

        self.fresh.d.next = self.has_waiting.q.val()
            && (!self.has_current.q.val() || (self.steps.val() && self.closing.q.val()));
        if self.fresh.d.val() {
            self.has_waiting.d.next = false;
            self.has_current.d.next = true;
            self.current.d.next = self.waiting.q.val();
            self.leads.d.next = !self.joins.val();
            self.size.d.next = self.traits.q.val().size;
            self.word.d.next = 0.into();
            self.dropping.d.next =
                self.waiting.q.val().laden && self.waiting.q.val().kind == Kind::Answer;
            self.in_data.d.next = self.dropping.d.val();
            self.closing.d.next = self.dropping.d.val() && self.traits.q.val().reach.index() < K;
            self.reach.d.next = self.traits.q.val().reach;
            self.first.d.next = self.waiting.q.val().lane;
            self.skip.d.next = self.waiting.q.val().address.get_bits::<3>(0);
            if self.waiting.q.val().full {
                self.form.d.next = Form::Full;
            } else if !self.traits.q.val().one_page {
                self.form.d.next = Form::Long;
            } else if self.joins.val() && self.traits.q.val().alike {
                self.form.d.next = Form::Short;
                self.closing.d.next = !self.waiting.q.val().laden;
            } else if self.traits.q.val().low_address {
                self.form.d.next = Form::Brief;
            } else {
                self.form.d.next = Form::Long;
            }
        }
        if self.fresh.q.val() {
            self.room.d.next = self.room.q.val() - self.size.q.val()
                + bit_cast::<8, 3>(bits::<3>(LONGEST_HEADER) - self.length.words.val());
            if self.leads.q.val() {
                self.room.d.next = self.packet_words.val() - self.size.q.val()
                    + bit_cast::<8, 3>(bits::<3>(LONGEST_HEADER) - self.length.words.val());
            }
        }

        self.nodes.push.next = self.fresh.q.val() && self.leads.q.val() && !self.dropping.q.val();
        self.nodes.item.next = self.current.q.val().node;
        self.packets.tdest.next = self.nodes.source.data.val();
        self.packets.tdata.next = self.aligner.chunks.data.val().data;
        self.packets.tkeep.next = self.aligner.chunks.data.val().keep;
        self.packets.tlast.next = self.aligner.chunks.data.val().last;
        self.packets.tvalid.next = self.aligner.chunks.valid.val();
        self.aligner.chunks.ready.next = self.packets.tready.val();
        self.nodes.source.ready.next =
            self.packets.tvalid.val() && self.packets.tready.val() && self.packets.tlast.val();
        self.ties.push.next =
            self.steps.val() && self.aligner.spans.data.val().last && !self.dropping.q.val();
        self.ties.item.next = self.current.q.val().tied;
        self.ties.source.ready.next = self.nodes.source.ready.val();
        self.tied.next = self.ties.source.data.val();
    }
}
