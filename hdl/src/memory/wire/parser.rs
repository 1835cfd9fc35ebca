use ttpgen_spec::header::MAX_PAYLOAD_BYTES;
use ttpgen_spec::memory::SPANS;
use ttpgen_spec::memory::record::THIS_VERSION;

use super::{HeaderLength, Span};
use crate::memory::format::{Header, HeaderReader};
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Fifo, Received, Skid, Source};

const HEADROOM: usize = 4;

/// What the next word of the packet is.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    /// The five words of a header.
    Lead,
    Context,
    Bounds,
    Operand,
    Second,
    Data,
    /// Data that the packet lacks.
    Missing,
    /// The rest of a bad packet.
    Junk,
}

/// A beat of a packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Portion<const W: usize> {
    data: Bits<W>,
    /// A bit for each word that is there.
    present: Bits<9>,
    last: Bit,
    node: Node,
    life: Life,
}

/// Splits packets into the headers and the data of their records.
///
/// A record takes a cycle for each word of its header and each beat of its data. Every record that
/// it passes on has all its spans, whatever the packet holds. Reset forgets the packet under way.
#[derive(Module, Default)]
pub struct Parser<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub packets: Received<W, K>,
    /// Our incarnation of the link that brought the packet.
    pub life: Signal<In, Life>,
    pub parcels: Source<Parcel>,
    pub spans: Source<Span<W>>,
    /// The rest of a packet is dropped.
    pub bad: Signal<Out, Bit>,
    entrance: Skid<Portion<W>>,
    phase: Reg<Phase>,
    /// The next word's place in the beat.
    word: Reg<Bits<3>>,
    parcel: Reg<Parcel>,
    form: Reg<Form>,
    offering: Reg<Bit>,
    /// The packet has had a header.
    begun: Reg<Bit>,
    /// The record's last byte, from the start of the next beat of data, and its first in its word.
    reach: Reg<Bits<11>>,
    skew: Reg<Bits<3>>,
    queue: Fifo<Span<W>>,
    reader: HeaderReader,
    length: HeaderLength,
    text: Signal<Local, Bits<320>>,
    header: Signal<Local, Header>,
    kind: Signal<Local, Kind>,
    laden: Signal<Local, Bit>,
    in_data: Signal<Local, Bit>,
    data_ends: Signal<Local, Bit>,
    header_ends: Signal<Local, Bit>,
    /// The last word that this step takes.
    top_word: Signal<Local, Bits<3>>,
    present: Signal<Local, Bits<9>>,
    beat: Signal<Local, Portion<W>>,
    beat_ends: Signal<Local, Bit>,
    packet_ends: Signal<Local, Bit>,
    may_step: Signal<Local, Bit>,
    steps: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize> Parser<W, K> {
    pub fn new() -> Self {
        let lane_bits = clog2(K);
        let widths = Widths::from([
            ("first", lane_bits),
            ("top", lane_bits),
            ("skip", 0),
            ("pads", 0),
        ]);
        Self {
            entrance: Skid::new(&Widths::from([("present", K / 8)])),
            word: Reg::default().narrow(lane_bits - 3),
            parcel: Reg::no_reset(),
            queue: Fifo::new(SPANS, HEADROOM, &widths),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Parser<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, phase, word, parcel, form, offering, begun, reach, skew
        );
        clock!(self, clock, entrance, queue);
        self.parcels.data.next = self.parcel.q.val();
        self.parcels.valid.next = self.offering.q.val();
        if self.parcels.ready.val() {
            self.offering.d.next = false;
        }

        self.entrance.sink.data.next.data = self.packets.tdata.val();
        self.present.next = 0.into();
        for index in 0..K / 8 {
            self.present.next = self
                .present
                .val()
                .replace_bit(index, self.packets.tkeep.val().get_bit(8 * index + 7));
        }
        self.entrance.sink.data.next.present = self.present.val();
        self.entrance.sink.data.next.last = self.packets.tlast.val();
        self.entrance.sink.data.next.node = self.packets.tid.val();
        self.entrance.sink.data.next.life = self.life.val();
        self.entrance.sink.valid.next = self.packets.tvalid.val();
        self.packets.tready.next = self.entrance.sink.ready.val();
        self.beat.next = self.entrance.source.data.val();

        comment!("The word is read as each of a header's five at once.");
        self.text.next = 0.into();
        for index in 0..K / 8 {
            if self.word.q.val().index() == index {
                self.text.next =
                    bit_cast::<320, 64>(self.beat.val().data.get_bits::<64>(64 * index));
            }
        }
        self.reader.image.next = self.text.val()
            | (self.text.val() << 64)
            | (self.text.val() << 128)
            | (self.text.val() << 192)
            | (self.text.val() << 256);
        self.header.next = self.reader.fields.val();
        self.kind.next = self.header.val().kind.into();
        self.length.form.next = self.header.val().form.into();

        self.in_data.next =
            self.phase.q.val() == Phase::Data || self.phase.q.val() == Phase::Missing;
        self.data_ends.next = !(self.reach.q.val() & !bits::<11>((K - 1) as u64)).any();
        self.top_word.next = self.word.q.val();
        if self.in_data.val() && self.data_ends.val() {
            self.top_word.next =
                self.reach.q.val().get_bits::<3>(3) & bits::<3>(((K >> 3) - 1) as u64);
        } else if self.in_data.val() || self.phase.q.val() == Phase::Junk {
            self.top_word.next = bits::<3>(((K >> 3) - 1) as u64);
        }
        self.beat_ends.next = !(self.beat.val().present >> 1).get_bit(self.top_word.val().index());
        self.packet_ends.next = self.beat_ends.val() && self.beat.val().last;
        if self.in_data.val() {
            self.may_step.next = self.queue.has_room.val();
        } else {
            self.may_step.next = !self.offering.q.val() || self.parcels.ready.val();
        }
        self.entrance.source.ready.next =
            self.may_step.val() && self.beat_ends.val() && self.phase.q.val() != Phase::Missing;
        self.steps.next = self.may_step.val()
            && (self.entrance.source.valid.val() || self.phase.q.val() == Phase::Missing);

        self.queue.push.next = self.steps.val() && self.in_data.val();
        self.queue.commit.next = true;
        self.queue.restart.next = false;
        self.queue.item.next.data = self.beat.val().data;
        self.queue.item.next.first =
            (bit_cast::<6, 3>(self.word.q.val()) << 3) | bit_cast::<6, 3>(self.skew.q.val());
        self.queue.item.next.top = bits::<6>((K - 1) as u64);
        if self.data_ends.val() {
            self.queue.item.next.top = (bit_cast::<6, 3>(self.top_word.val()) << 3)
                | (self.reach.q.val().get_bits::<6>(0) & 7);
        }
        self.queue.item.next.skip = 0.into();
        self.queue.item.next.pads = false;
        self.queue.item.next.last = self.data_ends.val();
        self.queue.item.next.cut = self.phase.q.val() == Phase::Missing
            || !self.beat.val().present.get_bit(self.top_word.val().index());
        Source::<Span<W>>::link(&mut self.spans, &mut self.queue.source);

        self.bad.next = false;
        self.header_ends.next = false;
        self.laden.next = self.parcel.q.val().laden;
        if self.steps.val() {
            self.word.d.next = self.top_word.val() + 1;
            if self.beat_ends.val() || self.phase.q.val() == Phase::Missing {
                self.word.d.next = 0.into();
            }
            match self.phase.q.val() {
                Phase::Lead => {
                    self.laden.next = self.kind.val() == Kind::Data
                        || self.kind.val() == Kind::Write
                        || self.kind.val() == Kind::Reduce
                        || self.kind.val() == Kind::Message;
                    self.form.d.next = self.header.val().form.into();
                    self.header_ends.next = self.form.d.val() == Form::Short;
                    self.bad.next = (self.header_ends.val() && !self.begun.q.val())
                        || (self.laden.val()
                            && self.header.val().last.index() >= MAX_PAYLOAD_BYTES);
                    self.parcel.d.next.node = self.beat.val().node;
                    self.parcel.d.next.life = self.beat.val().life;
                    self.parcel.d.next.follows = self.begun.q.val();
                    self.parcel.d.next.kind = self.kind.val();
                    self.parcel.d.next.status = Status::Done;
                    self.parcel.d.next.laden = self.laden.val();
                    self.parcel.d.next.lane = 0.into();
                    self.parcel.d.next.tied = false;
                    self.parcel.d.next.more = self.header.val().more.any();
                    self.parcel.d.next.detail = self.header.val().detail;
                    self.parcel.d.next.full = self.form.d.val() == Form::Full;
                    self.parcel.d.next.last = self.header.val().last;
                    self.parcel.d.next.tag = ((self.parcel.q.val().tag >> 6) << 6)
                        | bit_cast::<30, 6>(self.header.val().tag_low);
                    self.parcel.d.next.address = ((self.parcel.q.val().address >> 32) << 32)
                        | bit_cast::<48, 32>(self.header.val().address_low);
                    self.parcel.d.next.before = 0.into();
                    self.parcel.d.next.after = 0.into();
                    self.parcel.d.next.operand = 0.into();
                    self.skew.d.next = self.header.val().address_low.get_bits::<3>(0);
                    self.reach.d.next = self.header.val().last.get_bits::<11>(0)
                        + (((bit_cast::<11, 3>(self.word.q.val() + self.length.words.val()) << 3)
                            | (self.header.val().address_low.get_bits::<11>(0) & 7))
                            & bits::<11>((K - 1) as u64));
                    self.phase.d.next = Phase::Context;
                }
                Phase::Context => {
                    self.header_ends.next = self.form.q.val() == Form::Brief;
                    self.bad.next = self.header.val().version != THIS_VERSION;
                    self.parcel.d.next.key = self.header.val().key;
                    self.parcel.d.next.tag = (bit_cast::<30, 24>(self.header.val().tag_high) << 6)
                        | (self.parcel.q.val().tag & 0x3F);
                    self.parcel.d.next.address = self.parcel.q.val().address & 0xFFFF_FFFF;
                    self.phase.d.next = Phase::Bounds;
                }
                Phase::Bounds => {
                    self.header_ends.next = self.form.q.val() == Form::Long;
                    self.parcel.d.next.address = (self.parcel.q.val().address & 0xFFFF_FFFF)
                        | (bit_cast::<48, 16>(self.header.val().address_high) << 32);
                    self.parcel.d.next.before = self.header.val().before;
                    self.parcel.d.next.after = self.header.val().after;
                    self.phase.d.next = Phase::Operand;
                }
                Phase::Operand => {
                    self.parcel.d.next.operand = self.header.val().operand;
                    self.phase.d.next = Phase::Second;
                }
                Phase::Second => {
                    self.header_ends.next = true;
                    self.parcel.d.next.second = self.header.val().second;
                }
                Phase::Data | Phase::Missing => {
                    self.skew.d.next = 0.into();
                    self.reach.d.next = self.reach.q.val() - bits::<11>(K as u64);
                    if self.data_ends.val() {
                        self.phase.d.next = Phase::Lead;
                    } else if self.packet_ends.val() {
                        self.phase.d.next = Phase::Missing;
                    }
                }
                Phase::Junk => {
                    if self.packet_ends.val() {
                        self.phase.d.next = Phase::Lead;
                    }
                }
            }
            if !self.in_data.val() && self.phase.q.val() != Phase::Junk {
                self.bad.next = self.bad.val()
                    || !self.beat.val().present.get_bit(self.word.q.val().index())
                    || (self.packet_ends.val() && !self.header_ends.val());
                if self.bad.val() {
                    self.phase.d.next = Phase::Junk;
                    if self.packet_ends.val() {
                        self.phase.d.next = Phase::Lead;
                    }
                } else if self.header_ends.val() {
                    self.offering.d.next = true;
                    self.begun.d.next = true;
                    if !self.laden.val() {
                        self.phase.d.next = Phase::Lead;
                    } else if self.packet_ends.val() {
                        comment!("`reach` counts from where the data would have begun.");
                        self.word.d.next = self.top_word.val() + 1;
                        self.phase.d.next = Phase::Missing;
                    } else {
                        self.phase.d.next = Phase::Data;
                    }
                }
            }
            if self.packet_ends.val() {
                self.begun.d.next = false;
            }
        }
    }
}
