use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::LANE_MASK;
use ttpgen_spec::memory::Form;

use crate::build::constant;
use crate::memory::types::{Kind, Parcel, Place};
use crate::prelude::*;
use crate::stream::{Gauge, Sink, Source};

/// More parcels than the fetcher and the applier can hold.
const UNAPPLIED: usize = 64;

/// Cuts each `Read` into the `Data` of its responses, and holds whatever reads memory until the
/// writes before it are done. A `Reduce` that starts where the last one ended need not wait, nor
/// one that follows another stripe: a striped transfer is the only command of its peer.
///
/// Latency 1. Reset empties it.
#[derive(Module, Default)]
pub struct Splitter {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    pub pieces: Source<Parcel>,
    /// That piece reads memory.
    pub fetches: Signal<Out, Bit>,
    /// A piece other than `Data` has been carried out.
    pub applied: Signal<In, Bit>,
    parcel: Reg<Parcel>,
    busy: Reg<Bit>,
    /// The last byte, from the start of the first word.
    reach: Reg<Bits<17>>,
    /// It touches no byte of a write under way.
    clear: Reg<Bit>,
    /// The address after the last parcel, and whether that was a `Reduce`.
    sequel: Reg<Place>,
    reducing: Reg<Bit>,
    unapplied: Gauge,
    reads: Signal<Local, Bit>,
    cuts: Signal<Local, Bit>,
    leaves: Signal<Local, Bit>,
    piece_bytes: Const<Bits<17>>,
    has_lanes: Const<Bit>,
}

impl Splitter {
    pub fn new(config: &Config) -> Self {
        Self {
            parcel: Reg::no_reset(),
            sequel: Reg::no_reset(),
            unapplied: Gauge::new(UNAPPLIED),
            piece_bytes: constant(config.max_payload - Form::Brief.bytes()),
            has_lanes: Const::new(config.is_fabric()),
            ..Self::default()
        }
    }
}

impl Logic for Splitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, parcel, busy, reach, clear, sequel, reducing);
        clock!(self, clock, unapplied);
        self.parcels.ready.next = !self.busy.q.val();
        if self.parcels.valid.val() && !self.busy.q.val() {
            self.busy.d.next = true;
            self.parcel.d.next = self.parcels.data.val();
            self.reach.d.next = (self.parcels.data.val().address.get_bits::<17>(0) & 7)
                + bit_cast::<17, 16>(self.parcels.data.val().last);
            self.clear.d.next =
                self.reducing.q.val() && self.parcels.data.val().address == self.sequel.q.val();
            if self.has_lanes.val() {
                self.clear.d.next = self.reducing.q.val()
                    && !((self.parcels.data.val().node ^ self.parcel.q.val().node)
                        & !bits::<24>(LANE_MASK))
                    .any()
                    && (self.parcels.data.val().address == self.sequel.q.val()
                        || ((self.parcels.data.val().node | self.parcel.q.val().node) & LANE_MASK)
                            .any());
            }
        }
        if self.busy.q.val() {
            self.reducing.d.next = self.parcel.q.val().kind == Kind::Reduce;
            self.sequel.d.next =
                self.parcel.q.val().address + bit_cast::<48, 16>(self.parcel.q.val().last) + 1;
        }

        self.reads.next = self.parcel.q.val().kind == Kind::Read;
        self.cuts.next = self.reads.val() && self.reach.q.val() >= self.piece_bytes.val();
        self.fetches.next = self.reads.val()
            || self.parcel.q.val().kind == Kind::Atomic
            || self.parcel.q.val().kind == Kind::Reduce;
        self.pieces.valid.next = self.busy.q.val()
            && (!self.fetches.val()
                || self.unapplied.empty.val()
                || (self.clear.q.val() && self.parcel.q.val().kind == Kind::Reduce));
        self.pieces.data.next = self.parcel.q.val();
        if self.reads.val() {
            self.pieces.data.next.kind = Kind::Data;
        }
        if self.cuts.val() {
            self.pieces.data.next.more = true;
            self.pieces.data.next.last = (self.piece_bytes.val() - 1).get_bits::<16>(0)
                ^ (self.parcel.q.val().address.get_bits::<16>(0) & 7);
        }
        self.leaves.next = self.pieces.valid.val() && self.pieces.ready.val();
        if self.leaves.val() {
            self.busy.d.next = self.cuts.val();
            self.reach.d.next = self.reach.q.val() - self.piece_bytes.val();
            self.parcel.d.next.last =
                (self.reach.q.val() - self.piece_bytes.val()).get_bits::<16>(0);
            self.parcel.d.next.address = ((self.parcel.q.val().address >> 3) << 3)
                + bit_cast::<48, 17>(self.piece_bytes.val());
        }
        self.unapplied.up.next = self.leaves.val() && !self.reads.val();
        self.unapplied.down.next = self.applied.val();
    }
}
