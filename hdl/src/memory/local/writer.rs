use super::burster::{Burst, Burster, Order};
use super::{BURSTS, Extent, WritePort};
use crate::build::several;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Queue, Sink, Skid, Source, Stage};

/// A burst that awaits its response.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Written {
    client: Bits<2>,
    /// It ends its extent.
    last: Bit,
    cut: Bit,
}

/// The write channels of `m_axi_mem`. Data does not wait for its address to be taken.
///
/// A chunk takes a cycle to the port, and a response one to its client. Reset forgets the bursts
/// under way.
#[derive(Module, Default)]
pub struct Writer<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub client: Vec<WritePort<W, K>>,
    pub bursts: Source<Burst>,
    /// Here `last` ends a burst.
    pub beats: Source<Chunk<W, K>>,
    pub bvalid: Signal<In, Bit>,
    pub bresp: Signal<In, Bits<2>>,
    burster: Burster,
    order: Stage<Order>,
    beat: Reg<Bits<8>>,
    exit: Skid<Chunk<W, K>>,
    written: Queue<Written>,
    answered: Reg<Bit>,
    failed: Reg<Bit>,
    /// The extent's first burst has failed.
    tainted: Reg<Bit>,
    burst_ends: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize> Writer<W, K> {
    pub fn new(clients: usize) -> Self {
        Self {
            client: several(clients, |_| WritePort::default()),
            burster: Burster::new(clients, K),
            order: Stage::new(),
            exit: Skid::new(&Widths::default()),
            written: Queue::new(BURSTS, |bursts| bursts),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Writer<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, tainted);
        clock!(self, clock, burster, order, exit, written, answered, failed);
        Source::<Burst>::link(&mut self.bursts, &mut self.burster.bursts);
        Source::<Order>::join(&mut self.burster.orders, &mut self.order.sink);
        Source::<Chunk<W, K>>::link(&mut self.beats, &mut self.exit.source);

        self.exit.sink.data.next = self.client[0].chunks.data.val();
        self.exit.sink.valid.next = false;
        for index in 0..self.client.len() {
            Sink::<Extent>::link(
                &mut self.client[index].extents,
                &mut self.burster.extents[index],
            );
            self.client[index].chunks.ready.next = false;
            if self.order.source.data.val().client.index() == index {
                self.exit.sink.data.next = self.client[index].chunks.data.val();
                self.exit.sink.valid.next =
                    self.order.source.valid.val() && self.client[index].chunks.valid.val();
                self.client[index].chunks.ready.next =
                    self.order.source.valid.val() && self.exit.sink.ready.val();
            }
        }
        self.burst_ends.next = self.beat.q.val() == self.order.source.data.val().len;
        self.exit.sink.data.next.last = self.burst_ends.val();
        self.order.source.ready.next = false;
        if self.exit.sink.valid.val() && self.exit.sink.ready.val() {
            self.beat.d.next = self.beat.q.val() + 1;
            if self.burst_ends.val() {
                self.beat.d.next = 0.into();
                self.order.source.ready.next = true;
            }
        }
        self.written.push.next = self.order.source.ready.val();
        self.written.item.next.client = self.order.source.data.val().client;
        self.written.item.next.last = self.order.source.data.val().last;
        self.written.item.next.cut = self.exit.sink.data.val().cut;

        self.answered.d.next = self.bvalid.val();
        self.failed.d.next = self.bresp.val().get_bit(1);
        self.written.source.ready.next = self.answered.q.val();
        self.burster.ended.next = self.answered.q.val() && self.written.source.valid.val();
        if self.burster.ended.val() {
            self.tainted.d.next = self.failed.q.val() && !self.written.source.data.val().last;
        }
        for index in 0..self.client.len() {
            self.client[index].stored.next.valid = self.burster.ended.val()
                && self.written.source.data.val().last
                && self.written.source.data.val().client.index() == index;
            self.client[index].stored.next.fault = self.failed.q.val() || self.tainted.q.val();
            self.client[index].stored.next.cut = self.written.source.data.val().cut;
        }
    }
}
