use ttpgen_spec::adapter::tx_queue_bytes;

use super::page::AdapterCounts;
use super::queue::{FrameQueue, Progress, place_widths};
use super::slicer::Slicer;
use crate::crossing::Exchange;
use crate::prelude::*;
use crate::stream::{FramesOut, FramesSink};

/// Carries frames from the core's clock to the MAC's.
///
/// While it is down it takes frames and drops them, so that none grows old here. If the core is
/// reset, the MAC still gets the rest of the frame that it has begun.
#[derive(Module, Default)]
pub struct Outbound<const W: usize, const K: usize, const MW: usize, const MK: usize> {
    pub clock: Signal<In, Domain>,
    pub core: FramesSink<W, K>,
    pub no_link: Signal<In, Bit>,
    pub up: Signal<Out, Bit>,
    pub counts: Signal<Out, AdapterCounts>,
    pub mac_clock: Signal<In, Domain>,
    pub mac: FramesOut<MW, MK>,
    tx_queue: FrameQueue<W, K>,
    tx_exchange: Exchange<Progress, Progress>,
    slicer: Slicer<W, K, MW, MK>,
    nothing: Const<AdapterCounts>,
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Outbound<W, K, MW, MK> {
    pub fn new(patience: usize) -> Self {
        Self {
            tx_queue: FrameQueue::new(tx_queue_bytes(W)),
            tx_exchange: Exchange::new(&place_widths::<K>(tx_queue_bytes(W)), patience),
            slicer: Slicer::new(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Logic
    for Outbound<W, K, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tx_exchange);
        self.tx_exchange.restart.next = self.no_link.val();
        self.tx_exchange.sent.next.place = self.tx_queue.committed.val();
        self.up.next = self.tx_exchange.up.val();
        self.tx_queue.write_clock.next = self.clock.val();
        self.tx_queue.write_down.next = !self.tx_exchange.up.val();
        self.tx_queue.freed.next = self.tx_exchange.received.val().place;
        self.tx_queue.push.next = self.core.tvalid.val() && self.tx_queue.has_room.val();
        self.tx_queue.beat.next.data = self.core.tdata.val();
        self.tx_queue.beat.next.keep = self.core.tkeep.val();
        self.tx_queue.beat.next.last = self.core.tlast.val();
        self.tx_queue.bad.next = false;
        self.core.tready.next = self.tx_queue.has_room.val();
        self.counts.next = self.nothing.val();
        self.counts.next.adapter_tx_frames = self.tx_queue.fate.val().kept;
        self.counts.next.adapter_tx_dropped =
            self.tx_queue.fate.val().missed || self.tx_queue.fate.val().oversize;

        clock!(self, mac_clock, slicer);
        self.tx_exchange.far_clock.next = self.mac_clock.val();
        self.tx_exchange.far_busy.next = self.slicer.busy.val();
        self.tx_exchange.far_sent.next.place = self.tx_queue.head.val();
        self.tx_queue.read_clock.next.clk = self.mac_clock.val().clk;
        self.tx_queue.read_clock.next.rst = self.tx_exchange.far_down.val();
        self.tx_queue.readable.next = self.tx_exchange.far_received.val().place;
        self.tx_queue.advance.next = self.slicer.advance.val();
        self.slicer.word.next = self.tx_queue.word.val();
        self.slicer.word_valid.next = self.tx_queue.word_valid.val();
        self.slicer.stopping.next = self.tx_exchange.far_stopping.val();
        self.slicer.down.next = self.tx_exchange.far_down.val();
        FramesOut::<MW, MK>::link(&mut self.mac, &mut self.slicer.mac);
    }
}
