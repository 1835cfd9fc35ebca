use super::Cover;
use crate::build::constant;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{KeepTop, Sink};

/// No run crosses a multiple of this many bytes, so that each fits in a packet.
const LINE_BYTES: u64 = 256;

/// Turns the strobes of a store into runs of bytes. A run takes the beats that it touches, so a
/// beat with several is kept several times. A store with no strobe gives one `empty` run.
///
/// A beat takes a cycle for each of its runs. A run shows two cycles after its end is known. Reset
/// drops the store under way.
#[derive(Module, Default)]
pub struct Cutter<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub beats: Sink<Chunk<W, K>>,
    /// The beat's store, with the beat's own address in `first`.
    pub store: Signal<In, Cover>,
    /// There is room for a few more beats and runs.
    pub has_room: Signal<In, Bit>,
    pub keep_beat: Signal<Out, Bit>,
    pub beat: Signal<Out, Bits<W>>,
    pub keep_run: Signal<Out, Bit>,
    pub run: Signal<Out, Cover>,
    held: Reg<Chunk<W, K>>,
    held_store: Reg<Cover>,
    holding: Reg<Bit>,
    /// The first and last lanes of the runs that it has left.
    starts: Reg<Bits<K>>,
    stops: Reg<Bits<K>>,
    /// It has more than one.
    several: Reg<Bit>,
    first_lane: KeepTop<K>,
    top_lane: KeepTop<K>,
    /// A run, as far as it is in one beat.
    piece: Reg<Cover>,
    has_piece: Reg<Bit>,
    growing: Reg<Cover>,
    has_run: Reg<Bit>,
    later_starts: Signal<Local, Bits<K>>,
    later_stops: Signal<Local, Bits<K>>,
    new_starts: Signal<Local, Bits<K>>,
    cuts: Signal<Local, Bit>,
    /// The run's store has not ended, and the piece goes on from it.
    unfinished: Signal<Local, Bit>,
    grows: Signal<Local, Bit>,
    lanes: Const<Offset>,
}

impl<const W: usize, const K: usize> Cutter<W, K> {
    pub fn new() -> Self {
        Self {
            held: Reg::no_reset(),
            held_store: Reg::no_reset(),
            piece: Reg::no_reset(),
            growing: Reg::no_reset(),
            lanes: constant(K - 1),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Cutter<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, held_store, holding, starts, stops);
        dff_setup!(self, clock, several, piece, growing, has_run);
        clock!(self, clock, has_piece);
        self.later_starts.next = self.starts.q.val() & (self.starts.q.val() - 1);
        self.later_stops.next = self.stops.q.val() & (self.stops.q.val() - 1);
        self.cuts.next = self.holding.q.val() && self.has_room.val();
        self.beats.ready.next = self.has_room.val() && !self.several.q.val();
        self.new_starts.next = self.beats.data.val().keep & !(self.beats.data.val().keep << 1);
        if self.has_room.val() {
            self.starts.d.next = self.later_starts.val();
            self.stops.d.next = self.later_stops.val();
            self.several.d.next = (self.later_starts.val() & (self.later_starts.val() - 1)).any();
        }
        if self.beats.ready.val() {
            self.holding.d.next = self.beats.valid.val();
            self.held.d.next = self.beats.data.val();
            self.held_store.d.next = self.store.val();
            if self.beats.valid.val() && !self.store.val().invalid {
                self.starts.d.next = self.new_starts.val();
                self.several.d.next = (self.new_starts.val() & (self.new_starts.val() - 1)).any();
                self.stops.d.next = self.beats.data.val().keep & !(self.beats.data.val().keep >> 1);
            }
        }

        self.keep_beat.next = self.cuts.val() && self.starts.q.val().any();
        self.beat.next = self.held.q.val().data;
        self.first_lane.keep.next = self.starts.q.val() & !self.later_starts.val();
        self.top_lane.keep.next = self.stops.q.val() & !self.later_stops.val();
        self.has_piece.d.next = self.cuts.val();
        if self.cuts.val() {
            self.piece.d.next = self.held_store.q.val();
            self.piece.d.next.first = (self.held_store.q.val().first & !self.lanes.val())
                | bit_cast::<12, 6>(self.first_lane.top.val());
            self.piece.d.next.top = (self.held_store.q.val().first & !self.lanes.val())
                | bit_cast::<12, 6>(self.top_lane.top.val());
            self.piece.d.next.empty = !self.starts.q.val().any();
            self.piece.d.next.more = !self.held.q.val().last || self.several.q.val();
        }

        self.unfinished.next = self.has_run.q.val() && self.growing.q.val().more;
        self.grows.next = self.piece.q.val().first == self.growing.q.val().top + 1
            && !(self.piece.q.val().first & self.lanes.val()).any()
            && (self.piece.q.val().first & (LINE_BYTES - 1)).any();
        self.run.next = self.growing.q.val();
        self.keep_run.next = self.has_run.q.val()
            && (!self.growing.q.val().more
                || (self.has_piece.q.val() && !self.piece.q.val().empty && !self.grows.val()));
        self.has_run.d.next = self.unfinished.val();
        if self.has_piece.q.val() {
            if !self.unfinished.val() {
                self.growing.d.next = self.piece.q.val();
                self.has_run.d.next = !self.piece.q.val().empty || !self.piece.q.val().more;
            } else {
                self.growing.d.next.more = self.piece.q.val().more;
                if !self.piece.q.val().empty {
                    self.growing.d.next.top = self.piece.q.val().top;
                    if !self.grows.val() {
                        self.growing.d.next.first = self.piece.q.val().first;
                    }
                }
            }
        }
    }
}
