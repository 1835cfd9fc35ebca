use ttpgen_spec::memory::{Element, Reduction};

use super::lane::ReducerLane;
use super::types::Mode;
use crate::build::several;
use crate::memory::types::{Chunk, Detail};
use crate::prelude::*;
use crate::stream::{Queue, Sink, Source};

const SUM: u64 = Reduction::Sum.code() as u64;
const MIN: u64 = Reduction::Min.code() as u64;
const INT32: u64 = Element::Int32.code() as u64;
const BF16: u64 = Element::Bf16.code() as u64;
/// The beats that may be inside: more than the latency, so that one can enter in every cycle.
const CAPACITY: usize = 16;

/// Combines a peer's numbers with those in memory, a beat in every cycle.
///
/// Latency 13. The lanes never stall: a beat enters only if the queue behind them has room for it.
/// Reset empties it.
#[derive(Module, Default)]
pub struct Reducer<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// A valid `Reduction` and its `Element`, stable while any beat is inside.
    pub detail: Signal<In, Detail>,
    /// The peer's numbers, in memory's lanes.
    pub fresh: Sink<Chunk<W, K>>,
    /// What memory holds, beat for beat.
    pub old: Sink<Bits<W>>,
    pub combined: Source<Chunk<W, K>>,
    lanes: Vec<ReducerLane>,
    /// All but the data of each beat that is inside.
    marks: Queue<Chunk<W, K>>,
    results: Queue<Bits<W>>,
    beats: Reg<Bits<5>>,
    mode: Signal<Local, Mode>,
    has_room: Signal<Local, Bit>,
    enters: Signal<Local, Bit>,
    leaves: Signal<Local, Bit>,
    result: Signal<Local, Bits<W>>,
}

impl<const W: usize, const K: usize> Reducer<W, K> {
    pub fn new() -> Self {
        Self {
            lanes: several(W / 32, |_| ReducerLane::new()),
            marks: Queue::new(CAPACITY, |ram| ram.fit(&[("data", 0)].into())),
            results: Queue::new(CAPACITY, |ram| ram),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Reducer<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beats);
        clock!(self, clock, marks, results);
        self.mode.next.sum = self.detail.val().get_bits::<2>(0) == SUM;
        self.mode.next.min = self.detail.val().get_bits::<2>(0) == MIN;
        self.mode.next.floating = self.detail.val().get_bits::<2>(2) != INT32;
        self.mode.next.halved = self.detail.val().get_bits::<2>(2) == BF16;

        self.has_room.next = !(self.beats.q.val() & CAPACITY as u64).any();
        self.fresh.ready.next = self.has_room.val() && self.old.valid.val();
        self.old.ready.next = self.has_room.val() && self.fresh.valid.val();
        self.enters.next = self.has_room.val() && self.fresh.valid.val() && self.old.valid.val();
        self.marks.push.next = self.enters.val();
        self.marks.item.next = self.fresh.data.val();

        self.result.next = 0.into();
        for lane in 0..self.lanes.len() {
            clock!(self, clock, lanes[lane]);
            self.lanes[lane].mode.next = self.mode.val();
            self.lanes[lane].start.next = self.enters.val();
            self.lanes[lane].old.next = self.old.data.val().get_bits::<32>(lane * 32);
            self.lanes[lane].fresh.next = self.fresh.data.val().data.get_bits::<32>(lane * 32);
            self.result.next = (self.result.val() >> 32)
                | (bit_cast::<W, 32>(self.lanes[lane].combined.val()) << (W - 32) as u64);
        }
        self.results.push.next = self.lanes[0].done.val();
        self.results.item.next = self.result.val();

        self.combined.valid.next = self.results.source.valid.val();
        self.combined.data.next = self.marks.source.data.val();
        self.combined.data.next.data = self.results.source.data.val();
        self.leaves.next = self.results.source.valid.val() && self.combined.ready.val();
        self.results.source.ready.next = self.combined.ready.val();
        self.marks.source.ready.next = self.leaves.val();
        if self.enters.val() && !self.leaves.val() {
            self.beats.d.next = self.beats.q.val() + 1;
        } else if self.leaves.val() && !self.enters.val() {
            self.beats.d.next = self.beats.q.val() - 1;
        }
    }
}
