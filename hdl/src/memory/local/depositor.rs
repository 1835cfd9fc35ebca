use super::{Stored, Writes};
use crate::memory::types::*;
use crate::memory::wire::{Aligner, Grain, Span};
use crate::prelude::*;
use crate::stream::{Fifo, Gauge, LaneIndex, Queue, Sink, Source, Stage};

/// Jobs that can be under way.
pub const JOBS: usize = 32;

/// What to do with the data of one record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Job {
    /// The record has spans. They are dropped unless it `writes`.
    pub laden: Bit,
    /// It gives an extent, and awaits its result.
    pub writes: Bit,
    /// Where the extent goes, by its owner's numbers.
    pub route: Bits<6>,
    /// As in `Extent`.
    pub address: Place,
    pub last: Bits<10>,
    pub mark: Bit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Start {
    lane: LaneIndex,
    dropped: Bit,
}

/// Writes the data of records to where it belongs, and reports on every job, in order.
///
/// All writes under way take one route: a job for another waits until they have ended, so that it
/// cannot pass them. A job that does not write takes 4 cycles, and one can come every other cycle. Reset empties it.
#[derive(Module, Default)]
pub struct Depositor<const W: usize, const K: usize, T: Synth> {
    pub clock: Signal<In, Domain>,
    pub jobs: Sink<Job>,
    /// Goes with `jobs`, and comes back on `finished`.
    pub item: Signal<In, T>,
    pub spans: Sink<Span<W>>,
    pub writes: Writes<W, K>,
    pub route: Signal<Out, Bits<6>>,
    pub finished: Source<T>,
    /// How that job's write ended; not `valid` if it had none.
    pub result: Signal<Out, Stored>,
    /// `finished` shows a job, though perhaps not yet its end.
    pub expecting: Signal<Out, Bit>,
    pub idle: Signal<Out, Bit>,
    entrance: Stage<Job>,
    entrance_item: Reg<T>,
    current_route: Reg<Bits<6>>,
    starts: Queue<Start>,
    unplaced: Gauge,
    /// The next span is not its record's first.
    midway: Reg<Bit>,
    aligner: Aligner<W, K>,
    items: Fifo<T>,
    needs: Queue<Bit>,
    results: Queue<Stored>,
    unfinished: Gauge,
    unwritten: Gauge,
    open: Signal<Local, Bit>,
    takes: Signal<Local, Bit>,
    finishes: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize, T: Clip> Depositor<W, K, T> {
    pub fn new(grain: Grain) -> Self {
        let widths = Widths::from([("lane", clog2(K))]);
        Self {
            entrance: Stage::new(),
            entrance_item: Reg::no_reset(),
            starts: Queue::new(JOBS, |starts| starts.fit(&widths)),
            unplaced: Gauge::new(JOBS),
            aligner: Aligner::new(grain, false),
            items: Fifo::new(JOBS, 0, &Widths::default()),
            needs: Queue::new(JOBS, |needs| needs),
            results: Queue::new(JOBS, |results| results),
            unfinished: Gauge::new(JOBS),
            unwritten: Gauge::new(JOBS),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, T: Synth> Logic for Depositor<W, K, T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, entrance_item, current_route, midway);
        clock!(
            self, clock, starts, unplaced, aligner, items, needs, results
        );
        clock!(self, clock, entrance, unfinished, unwritten);
        self.route.next = self.current_route.q.val();
        self.idle.next = self.unfinished.empty.val() && !self.entrance.source.valid.val();
        Sink::<Job>::link(&mut self.jobs, &mut self.entrance.sink);
        if self.entrance.loads.val() {
            self.entrance_item.d.next = self.item.val();
        }

        self.open.next = !self.unfinished.full.val()
            && !self.unplaced.full.val()
            && (!self.entrance.source.data.val().writes
                || self.entrance.source.data.val().route == self.route.val());
        if self.entrance.source.valid.val()
            && self.entrance.source.data.val().writes
            && self.unwritten.empty.val()
        {
            self.current_route.d.next = self.entrance.source.data.val().route;
        }
        self.writes.extents.data.next.address = self.entrance.source.data.val().address;
        self.writes.extents.data.next.last = self.entrance.source.data.val().last;
        self.writes.extents.data.next.mark = self.entrance.source.data.val().mark;
        self.writes.extents.valid.next = self.entrance.source.valid.val()
            && self.open.val()
            && self.entrance.source.data.val().writes;
        self.entrance.source.ready.next = self.open.val()
            && (!self.entrance.source.data.val().writes || self.writes.extents.ready.val());
        self.takes.next = self.entrance.source.valid.val() && self.entrance.source.ready.val();
        self.unfinished.up.next = self.takes.val();
        self.unwritten.up.next = self.takes.val() && self.entrance.source.data.val().writes;
        self.unplaced.up.next = self.takes.val() && self.entrance.source.data.val().laden;
        self.starts.push.next = self.unplaced.up.val();
        self.starts.item.next.lane = self.entrance.source.data.val().address.get_bits::<6>(0);
        self.starts.item.next.dropped = !self.entrance.source.data.val().writes;
        self.items.push.next = self.takes.val();
        self.items.item.next = self.entrance_item.q.val();
        self.items.commit.next = true;
        self.items.restart.next = false;
        self.needs.push.next = self.takes.val();
        self.needs.item.next = self.entrance.source.data.val().writes;

        self.aligner.spans.data.next = self.spans.data.val();
        if !self.midway.q.val() {
            self.aligner.spans.data.next.skip = self.starts.source.data.val().lane;
        }
        self.aligner.spans.valid.next = self.spans.valid.val()
            && self.starts.source.valid.val()
            && !self.starts.source.data.val().dropped;
        self.spans.ready.next = self.starts.source.valid.val() && self.aligner.spans.ready.val();
        self.unplaced.down.next = false;
        if self.spans.valid.val() && self.spans.ready.val() {
            self.midway.d.next = !self.spans.data.val().last;
            self.unplaced.down.next = self.spans.data.val().last;
        }
        self.starts.source.ready.next = self.unplaced.down.val();
        Source::<Chunk<W, K>>::link(&mut self.writes.chunks, &mut self.aligner.chunks);

        self.results.push.next = self.writes.stored.val().valid;
        self.results.item.next = self.writes.stored.val();
        self.unwritten.down.next = self.writes.stored.val().valid;
        self.result.next.valid = self.needs.source.data.val();
        self.result.next.fault = self.result.val().valid && self.results.source.data.val().fault;
        self.result.next.cut = self.result.val().valid && self.results.source.data.val().cut;
        self.expecting.next = self.items.source.valid.val();
        self.finished.data.next = self.items.source.data.val();
        self.finished.valid.next = self.items.source.valid.val()
            && (!self.needs.source.data.val() || self.results.source.valid.val());
        self.finishes.next = self.finished.valid.val() && self.finished.ready.val();
        self.items.source.ready.next = self.finishes.val();
        self.needs.source.ready.next = self.finishes.val();
        self.results.source.ready.next = self.finishes.val() && self.needs.source.data.val();
        self.unfinished.down.next = self.finishes.val();
    }
}
