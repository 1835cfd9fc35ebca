use ttpgen_spec::header::MAX_PAYLOAD_BYTES;
use ttpgen_spec::memory::fetch_beats;

use super::{Extent, Reads};
use crate::build::{Shift, constant};
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Fifo, Gauge, Queue, Sink, Source, Stage};

const PARCELS: usize = 16;
/// Covers the time that `has_room` takes to see a beat.
const MARGIN: usize = 8;

/// A beat of an extent that has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Fetched<const W: usize> {
    pub data: Bits<W>,
    pub mark: Bit,
}

/// Keeps parcels in order, and holds each that needs local memory until all of that has been read.
/// If the read fails, the parcel becomes an `Answer`, and has no beats.
///
/// Latency 2 for a parcel that needs none; a parcel every other cycle. Reset empties it.
#[derive(Module, Default)]
pub struct Fetcher<const W: usize, T: Synth> {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    /// These three go with `parcels`.
    pub item: Signal<In, T>,
    pub fetches: Signal<In, Bit>,
    pub extent: Signal<In, Extent>,
    pub reads: Reads<W>,
    pub ripe: Source<Parcel>,
    pub ripe_item: Signal<Out, T>,
    pub beats: Source<Fetched<W>>,
    queue: Queue<Parcel>,
    items: Queue<T>,
    needs: Queue<Bit>,
    faults: Queue<Bit>,
    held: Gauge,
    request: Stage<Extent>,
    /// Beats that have been asked for, and have not come.
    awaited: Reg<Bits<11>>,
    roomy: Reg<Bit>,
    store: Fifo<Fetched<W>>,
    /// The next beat is not its extent's first.
    midway: Reg<Bit>,
    exit: Stage<Parcel>,
    exit_item: Reg<T>,
    takes: Signal<Local, Bit>,
    asked: Signal<Local, Bits<11>>,
    failure: Const<Status>,
    most_awaited: Const<Bits<11>>,
    lane_bits: Const<Shift>,
    top_lane: Const<Bits<11>>,
}

impl<const W: usize, T: Clip> Fetcher<W, T> {
    /// Of its parcels it keeps what `widths` allows. One whose read fails gets the status `failure`.
    pub fn new(failure: Status, widths: &Widths) -> Self {
        let (beat_bytes, depth) = (W / 8, fetch_beats(W / 8));
        let longest = MAX_PAYLOAD_BYTES / beat_bytes + 1;
        Self {
            queue: Queue::new(PARCELS, |parcels| parcels.fit(widths)),
            items: Queue::new(PARCELS, |items| items),
            needs: Queue::new(PARCELS, |needs| needs),
            faults: Queue::new(PARCELS, |faults| faults),
            held: Gauge::new(PARCELS),
            request: Stage::new(),
            store: Fifo::new(depth, 3 * depth / 4, &Widths::default()).unhurried(),
            exit: Stage::new(),
            exit_item: Reg::no_reset(),
            failure: Const::new(failure),
            // `roomy` may miss one extent, and admits another.
            most_awaited: constant(3 * depth / 4 - 2 * longest - MARGIN),
            lane_bits: constant(clog2(beat_bytes)),
            top_lane: constant(beat_bytes - 1),
            ..Self::default()
        }
    }
}

impl<const W: usize, T: Synth> Logic for Fetcher<W, T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, awaited, roomy, midway, exit_item);
        clock!(
            self, clock, queue, items, needs, faults, held, request, store, exit
        );
        self.parcels.ready.next =
            self.request.sink.ready.val() && self.roomy.q.val() && !self.held.full.val();
        self.takes.next = self.parcels.valid.val() && self.parcels.ready.val();
        self.held.up.next = self.takes.val();
        self.queue.push.next = self.takes.val();
        self.queue.item.next = self.parcels.data.val();
        self.items.push.next = self.takes.val();
        self.items.item.next = self.item.val();
        self.needs.push.next = self.takes.val();
        self.needs.item.next = self.fetches.val();
        self.request.sink.valid.next = self.takes.val() && self.fetches.val();
        self.request.sink.data.next = self.extent.val();
        Source::<Extent>::link(&mut self.reads.extents, &mut self.request.source);

        self.asked.next = 0.into();
        if self.reads.extents.valid.val() && self.reads.extents.ready.val() {
            self.asked.next = (((self.request.source.data.val().address.get_bits::<11>(0)
                & self.top_lane.val())
                + bit_cast::<11, 10>(self.request.source.data.val().last))
                >> self.lane_bits.val())
                + 1;
        }
        self.awaited.d.next = self.awaited.q.val()
            - (bits::<11>(0) + self.reads.loaded.val().valid)
            + self.asked.val();
        self.roomy.d.next =
            self.store.has_room.val() && self.awaited.q.val() <= self.most_awaited.val();

        self.store.push.next = self.reads.loaded.val().valid;
        self.store.item.next.data = self.reads.loaded.val().data;
        self.store.item.next.mark = self.reads.loaded.val().mark;
        self.store.restart.next = !self.midway.q.val();
        self.faults.push.next = self.reads.loaded.val().valid && self.reads.loaded.val().last;
        self.faults.item.next = self.reads.loaded.val().fault;
        self.store.commit.next = self.faults.push.val() && !self.reads.loaded.val().fault;
        if self.reads.loaded.val().valid {
            self.midway.d.next = !self.reads.loaded.val().last;
        }
        Source::<Fetched<W>>::link(&mut self.beats, &mut self.store.source);

        self.exit.sink.data.next = self.queue.source.data.val();
        if self.needs.source.data.val() && self.faults.source.data.val() {
            self.exit.sink.data.next.kind = Kind::Answer;
            self.exit.sink.data.next.status = self.failure.val();
        }
        self.exit.sink.valid.next = self.queue.source.valid.val()
            && (!self.needs.source.data.val() || self.faults.source.valid.val());
        self.held.down.next = self.exit.loads.val();
        self.queue.source.ready.next = self.exit.loads.val();
        self.items.source.ready.next = self.exit.loads.val();
        self.needs.source.ready.next = self.exit.loads.val();
        self.faults.source.ready.next = self.exit.loads.val() && self.needs.source.data.val();
        if self.exit.sink.ready.val() {
            self.exit_item.d.next = self.items.source.data.val();
        }
        Source::<Parcel>::link(&mut self.ripe, &mut self.exit.source);
        self.ripe_item.next = self.exit_item.q.val();
    }
}
