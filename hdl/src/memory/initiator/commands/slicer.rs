use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{LANE_MASK, LANE_SHIFT};
use ttpgen_spec::memory::Form;
use ttpgen_spec::memory::record::{OPENS_BIT, SIGNALS_BIT};

use super::{Errand, Transfer};
use crate::build::constant;
use crate::memory::types::{Kind, Parcel, Place, Status};
use crate::prelude::*;
use crate::stream::{LaneIndex, Sink, Source};

/// The packets that one `Read` asks for. Each request draws an ACK, which takes their side of the wire.
const PACKETS_PER_READ: usize = 32;
/// The shortest transfer that is striped, less one.
const STRIPED_LAST: u64 = 32 * 1024 - 1;
/// The packets of one stripe, a power of two. With fewer, the answers' ACKs take too much of the
/// wire; with more, the last port starts too late.
const PACKETS_PER_STRIPE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Begin,
    Measure,
    Size,
    Gate,
    Offer,
}

/// Cuts a transfer into records that fill a packet each, and groups up to 128 under one tag.
///
/// A record that gives an arrival waits until all before it have succeeded. A transfer that has
/// failed is cut short. With several ports, a long transfer takes the lanes in turn, a tag each.
/// Lanes keep no order between them, so it runs alone.
///
/// A record takes 4 cycles. Reset drops the transfer.
#[derive(Module, Default)]
pub struct Slicer {
    pub clock: Signal<In, Domain>,
    /// A transfer is taken with its last record.
    pub transfers: Sink<Transfer>,
    /// Every operation so far has retired.
    pub drained: Signal<In, Bit>,
    /// One of this transfer's has failed.
    pub failing: Signal<In, Bit>,
    /// A striped transfer waits for nothing but `calm`.
    pub poised: Signal<Out, Bit>,
    pub calm: Signal<In, Bit>,
    /// The last record was of a striped transfer.
    pub striping: Signal<Out, Bit>,
    pub parcels: Source<Parcel>,
    /// Goes with `parcels`.
    pub errand: Signal<Out, Errand>,
    phase: Reg<Phase>,
    remote: Reg<Place>,
    local_address: Reg<Place>,
    /// The bytes that are left, less one, and the same from the start of their first word.
    left: Reg<Bits<31>>,
    reach: Reg<Bits<32>>,
    begun: Reg<Bit>,
    records: Reg<Bits<7>>,
    kind: Reg<Kind>,
    last: Reg<Bits<16>>,
    ends: Reg<Bit>,
    more: Reg<Bit>,
    pages_before: Reg<Bits<24>>,
    pages_after: Reg<Bits<24>>,
    striped: Reg<Bit>,
    was_striped: Reg<Bit>,
    lane: Reg<Bits<2>>,
    transfer: Signal<Local, Transfer>,
    /// The most data in a record that does not end the transfer, less one.
    longest: Signal<Local, Bits<16>>,
    read_last: Const<Bits<16>>,
    stripe_last: Const<Bits<16>>,
    write_last: Const<Bits<16>>,
    signal_last: Const<Bits<16>>,
    /// From here on, the next record may be the last.
    near_end: Const<Bits<32>>,
    top_lane: Const<LaneIndex>,
    has_lanes: Const<Bit>,
    last_lane: Const<Bits<2>>,
    blank: Const<Parcel>,
}

impl Slicer {
    pub fn new(config: &Config) -> Self {
        let (max_payload, beat_bytes) = (config.max_payload, config.data_width / 8);
        let read_last = |packets| constant(packets * (max_payload - Form::Brief.bytes()) - 1);
        Self {
            read_last: read_last(PACKETS_PER_READ),
            stripe_last: read_last(PACKETS_PER_STRIPE),
            has_lanes: Const::new(config.is_multiport()),
            last_lane: constant(config.ports - 1),
            write_last: constant(max_payload - Form::Long.bytes() - 1),
            signal_last: constant(max_payload - Form::Full.bytes() - 1),
            near_end: constant(2 * max_payload.next_power_of_two()),
            top_lane: constant(beat_bytes - 1),
            ..Self::default()
        }
    }
}

impl Logic for Slicer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            phase,
            remote,
            local_address,
            left,
            begun,
            records
        );
        dff_setup!(self, clock, kind, last, ends, more);
        dff_setup!(self, clock, striped, was_striped, lane);
        clock!(self, clock, reach, pages_before, pages_after);
        self.transfer.next = self.transfers.data.val();
        self.reach.d.next =
            bit_cast::<32, 31>(self.left.q.val()) + (self.remote.q.val().get_bits::<32>(0) & 7);
        self.pages_before.d.next =
            self.remote.q.val().get_bits::<24>(12) - self.transfer.val().remote.get_bits::<24>(12);
        self.pages_after.d.next =
            self.transfer.val().last_page - self.remote.q.val().get_bits::<24>(12);
        if self.kind.q.val() == Kind::Message || self.kind.q.val() == Kind::Notice {
            self.pages_after.d.next = 0.into();
        }

        self.transfers.ready.next = false;
        self.striping.next = self.was_striped.q.val();
        self.poised.next = self.phase.q.val() == Phase::Gate
            && self.striped.q.val()
            && !self.begun.q.val()
            && self.drained.val();
        self.longest.next = self.write_last.val();
        match self.phase.q.val() {
            Phase::Begin => {
                self.remote.d.next = self.transfer.val().remote;
                self.local_address.d.next = self.transfer.val().local;
                self.left.d.next = self.transfer.val().last;
                self.kind.d.next = self.transfer.val().kind;
                self.begun.d.next = false;
                self.records.d.next = 0.into();
                self.lane.d.next = 0.into();
                self.striped.d.next = self.transfer.val().last >= STRIPED_LAST
                    && (self.transfer.val().kind == Kind::Write
                        || self.transfer.val().kind == Kind::Read
                        || self.transfer.val().kind == Kind::Reduce);
                if self.transfers.valid.val() {
                    self.phase.d.next = Phase::Measure;
                }
            }
            Phase::Measure => self.phase.d.next = Phase::Size,
            Phase::Size => {
                self.more.d.next = !self.records.q.val().all();
                if self.has_lanes.val() && self.striped.q.val() {
                    self.more.d.next =
                        (!self.records.q.val() & (PACKETS_PER_STRIPE - 1) as u64).any();
                }
                if self.kind.q.val() == Kind::Read {
                    self.longest.next = self.read_last.val();
                    self.ends.d.next =
                        self.reach.q.val() <= bit_cast::<32, 16>(self.read_last.val());
                    if self.has_lanes.val() && self.striped.q.val() {
                        self.longest.next = self.stripe_last.val();
                        self.ends.d.next =
                            self.reach.q.val() <= bit_cast::<32, 16>(self.stripe_last.val());
                    }
                    self.more.d.next = false;
                } else if self.transfer.val().signals && self.reach.q.val() < self.near_end.val() {
                    self.longest.next = self.signal_last.val();
                    self.ends.d.next =
                        self.reach.q.val() <= bit_cast::<32, 16>(self.signal_last.val());
                    self.more.d.next = false;
                } else {
                    self.ends.d.next =
                        self.reach.q.val() <= bit_cast::<32, 16>(self.write_last.val());
                }
                if self.kind.q.val() == Kind::Answer || self.kind.q.val() == Kind::Notice {
                    self.ends.d.next = true;
                }
                self.last.d.next = self.longest.val() ^ (self.remote.q.val().get_bits::<16>(0) & 7);
                self.phase.d.next = Phase::Gate;
            }
            Phase::Gate => {
                if self.ends.q.val() || self.failing.val() {
                    self.last.d.next = self.left.q.val().get_bits::<16>(0);
                    self.more.d.next = false;
                }
                if self.kind.q.val() == Kind::Notice {
                    self.last.d.next = 0.into();
                }
                if self.failing.val() {
                    self.kind.d.next = Kind::Answer;
                    self.ends.d.next = true;
                }
                if self.failing.val()
                    || self.drained.val()
                    || !(self.transfer.val().signals && self.ends.q.val() && self.begun.q.val())
                {
                    self.phase.d.next = Phase::Offer;
                }
                if self.has_lanes.val() && !self.begun.q.val() {
                    if self.striped.q.val() && !(self.drained.val() && self.calm.val()) {
                        self.phase.d.next = Phase::Gate;
                    }
                    if self.was_striped.q.val() && !self.drained.val() {
                        self.phase.d.next = Phase::Gate;
                    }
                }
            }
            Phase::Offer => {
                if self.parcels.ready.val() {
                    if self.kind.q.val() != Kind::Message {
                        self.remote.d.next =
                            self.remote.q.val() + bit_cast::<48, 16>(self.last.q.val()) + 1;
                    }
                    self.local_address.d.next =
                        self.local_address.q.val() + bit_cast::<48, 16>(self.last.q.val()) + 1;
                    self.left.d.next = self.left.q.val() + !bit_cast::<31, 16>(self.last.q.val());
                    self.begun.d.next = true;
                    self.was_striped.d.next = self.striped.q.val();
                    if self.striped.q.val() && !self.more.q.val() {
                        self.lane.d.next = self.lane.q.val() + 1;
                        if self.lane.q.val() == self.last_lane.val() {
                            self.lane.d.next = 0.into();
                        }
                    }
                    self.records.d.next = self.records.q.val() + 1;
                    self.phase.d.next = Phase::Measure;
                    if self.ends.q.val() {
                        self.transfers.ready.next = true;
                        self.phase.d.next = Phase::Begin;
                    }
                }
            }
        }

        self.parcels.valid.next = self.phase.q.val() == Phase::Offer;
        self.parcels.data.next = self.blank.val();
        self.parcels.data.next.node = self.transfer.val().node;
        if self.has_lanes.val() {
            self.parcels.data.next.node = (self.transfer.val().node & !bits::<24>(LANE_MASK))
                | (bit_cast::<24, 2>(self.lane.q.val()) << LANE_SHIFT as u64);
        }
        self.parcels.data.next.kind = self.kind.q.val();
        self.parcels.data.next.status = self.transfer.val().status;
        if self.begun.q.val() && self.kind.q.val() == Kind::Answer {
            self.parcels.data.next.status = Status::Unknown;
        }
        self.parcels.data.next.detail = self.transfer.val().detail;
        if self.kind.q.val() == Kind::Write {
            self.parcels.data.next.detail =
                bits::<4>(0).replace_bit(SIGNALS_BIT, self.transfer.val().signals);
        } else if self.kind.q.val() == Kind::Message {
            self.parcels.data.next.detail =
                bits::<4>(0).replace_bit(OPENS_BIT, !self.begun.q.val());
        }
        self.parcels.data.next.more = self.more.q.val();
        self.parcels.data.next.address = self.remote.q.val();
        self.parcels.data.next.last = self.last.q.val();
        self.parcels.data.next.key = self.transfer.val().key;
        self.parcels.data.next.before = self.pages_before.q.val();
        self.parcels.data.next.after = self.pages_after.q.val();
        self.parcels.data.next.full =
            self.kind.q.val() == Kind::Atomic || (self.transfer.val().signals && self.ends.q.val());
        self.parcels.data.next.operand = self.transfer.val().operand;
        self.parcels.data.next.second = self.transfer.val().second;
        self.parcels.data.next.laden = self.kind.q.val() == Kind::Write
            || self.kind.q.val() == Kind::Reduce
            || self.kind.q.val() == Kind::Message;
        self.parcels.data.next.lane =
            self.local_address.q.val().get_bits::<6>(0) & self.top_lane.val();
        self.errand.next.id = self.transfer.val().id;
        self.errand.next.operation = self.transfer.val().operation;
        self.errand.next.ends = self.ends.q.val();
        self.errand.next.local = self.local_address.q.val();
    }
}
