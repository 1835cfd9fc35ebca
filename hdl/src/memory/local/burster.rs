use super::{BURSTS, Extent};
use crate::build::{Shift, constant, several};
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Gauge, Merge, Queue, Sink, Source, Stage};

/// What an address channel carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Burst {
    pub address: Place,
    pub len: Bits<8>,
}

/// What the data channel needs to know of a burst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Order {
    pub client: Bits<2>,
    pub len: Bits<8>,
    pub mark: Bit,
    /// It ends its extent.
    pub last: Bit,
}

/// Takes its clients' extents in turn, and makes a burst of each, or two if it crosses a page.
///
/// Latency 2; a burst every other cycle. Reset forgets the bursts under way.
#[derive(Module, Default)]
pub struct Burster {
    pub clock: Signal<In, Domain>,
    pub extents: Vec<Sink<Extent>>,
    pub bursts: Source<Burst>,
    /// The bursts again, from the time that they are offered.
    pub orders: Source<Order>,
    /// A burst has had its response.
    pub ended: Signal<In, Bit>,
    merge: Merge<Extent>,
    extent: Reg<Extent>,
    client: Reg<Bits<2>>,
    /// The last byte, from the start of the extent's page.
    reach: Reg<Bits<13>>,
    busy: Reg<Bit>,
    channel: Stage<Burst>,
    queue: Queue<Order>,
    under_way: Gauge,
    top: Signal<Local, Offset>,
    lane_bits: Const<Shift>,
}

impl Burster {
    pub fn new(clients: usize, beat_bytes: usize) -> Self {
        Self {
            extents: several(clients, |_| Sink::default()),
            merge: Merge::new(clients),
            extent: Reg::no_reset(),
            channel: Stage::new(),
            queue: Queue::new(BURSTS, |orders| orders),
            under_way: Gauge::new(BURSTS),
            lane_bits: constant(clog2(beat_bytes)),
            ..Self::default()
        }
    }
}

impl Logic for Burster {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, extent, client, reach, busy);
        clock!(self, clock, merge, channel, queue, under_way);
        for client in 0..self.extents.len() {
            Sink::<Extent>::link(&mut self.extents[client], &mut self.merge.sink[client]);
        }
        self.merge.yields.next = true;
        self.merge.source.ready.next = !self.busy.q.val();
        if self.merge.source.valid.val() && !self.busy.q.val() {
            self.busy.d.next = true;
            self.extent.d.next = self.merge.source.data.val();
            self.client.d.next = self.merge.chosen.val();
            self.reach.d.next =
                bit_cast::<13, 12>(self.merge.source.data.val().address.get_bits::<12>(0))
                    + bit_cast::<13, 10>(self.merge.source.data.val().last);
        }

        self.top.next = self.reach.q.val().get_bits::<12>(0);
        if self.reach.q.val().get_bit(12) {
            self.top.next = 0xFFF.into();
        }
        self.channel.sink.data.next.address =
            (self.extent.q.val().address >> self.lane_bits.val()) << self.lane_bits.val();
        self.channel.sink.data.next.len = ((self.top.val() >> self.lane_bits.val())
            - (self.extent.q.val().address.get_bits::<12>(0) >> self.lane_bits.val()))
        .get_bits::<8>(0);
        self.channel.sink.valid.next = self.busy.q.val() && !self.under_way.full.val();
        if self.channel.loads.val() {
            self.busy.d.next = self.reach.q.val().get_bit(12);
            self.extent.d.next.address = ((self.extent.q.val().address >> 12) + 1) << 12;
            self.reach.d.next = self.reach.q.val() & 0xFFF;
        }
        Source::<Burst>::link(&mut self.bursts, &mut self.channel.source);

        self.queue.push.next = self.channel.loads.val();
        self.queue.item.next.client = self.client.q.val();
        self.queue.item.next.len = self.channel.sink.data.val().len;
        self.queue.item.next.mark = self.extent.q.val().mark;
        self.queue.item.next.last = !self.reach.q.val().get_bit(12);
        Source::<Order>::link(&mut self.orders, &mut self.queue.source);
        self.under_way.up.next = self.channel.loads.val();
        self.under_way.down.next = self.ended.val();
    }
}
