use ttpgen_spec::adapter::rx_queue_bytes;

use super::packer::Packer;
use super::page::AdapterCounts;
use super::queue::{FrameQueue, Progress, place_widths};
use crate::crossing::Exchange;
use crate::prelude::*;
use crate::stream::{Address, FramesIn, FramesSource};

/// Frames dropped in this session. The core's side follows by one a cycle, and may lag by 255.
type Drops = Bits<8>;

/// What the MAC's side tells the core's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Report {
    place: Address,
    bad: Drops,
    oversize: Drops,
    overflow: Drops,
}

/// Carries good frames from the MAC's clock to the core's, and counts the others.
///
/// If the MAC is reset while the core is being given a frame, that frame ends as a bad one.
#[derive(Module, Default)]
pub struct Inbound<const W: usize, const K: usize, const MW: usize, const MK: usize> {
    pub mac_clock: Signal<In, Domain>,
    pub mac: FramesIn<MW, MK>,
    pub clock: Signal<In, Domain>,
    pub core: FramesSource<W, K>,
    pub up: Signal<Out, Bit>,
    pub counts: Signal<Out, AdapterCounts>,
    packer: Packer<W, K, MW, MK>,
    rx_queue: FrameQueue<W, K>,
    rx_exchange: Exchange<Progress, Report>,
    dropped: Reg<Report>,
    counted: Reg<Report>,
    mid_frame: Reg<Bit>,
    no_drops: Const<Report>,
    nothing: Const<AdapterCounts>,
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Inbound<W, K, MW, MK> {
    pub fn new(patience: usize) -> Self {
        let drops = || Reg::no_reset().fit(&Widths::from([("place", 0)]));
        Self {
            packer: Packer::new(),
            rx_queue: FrameQueue::new(rx_queue_bytes(W)),
            rx_exchange: Exchange::new(&place_widths::<K>(rx_queue_bytes(W)), patience),
            dropped: drops(),
            counted: drops(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Logic
    for Inbound<W, K, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, mac_clock, packer);
        dff_setup!(self, mac_clock, dropped);
        FramesIn::<MW, MK>::link(&mut self.mac, &mut self.packer.mac);
        self.rx_queue.write_clock.next = self.mac_clock.val();
        self.rx_queue.write_down.next = self.rx_exchange.far_down.val();
        self.rx_queue.push.next = self.packer.push.val();
        self.rx_queue.beat.next = self.packer.word.val();
        self.rx_queue.bad.next = self.packer.bad.val();
        self.rx_queue.freed.next = self.rx_exchange.far_received.val().place;
        if self.rx_queue.fate.val().bad {
            self.dropped.d.next.bad = self.dropped.q.val().bad + 1;
        }
        if self.rx_queue.fate.val().oversize {
            self.dropped.d.next.oversize = self.dropped.q.val().oversize + 1;
        }
        if self.rx_queue.fate.val().overflow {
            self.dropped.d.next.overflow = self.dropped.q.val().overflow + 1;
        }
        if self.rx_exchange.far_down.val() {
            self.dropped.d.next = self.no_drops.val();
        }
        self.rx_exchange.far_clock.next = self.mac_clock.val();
        self.rx_exchange.far_busy.next = false;
        self.rx_exchange.far_sent.next = self.dropped.q.val();
        self.rx_exchange.far_sent.next.place = self.rx_queue.committed.val();

        clock!(self, clock, rx_exchange);
        dff_setup!(self, clock, counted, mid_frame);
        self.rx_exchange.restart.next = false;
        self.rx_exchange.sent.next.place = self.rx_queue.head.val();
        self.up.next = self.rx_exchange.up.val();
        self.rx_queue.read_clock.next.clk = self.clock.val().clk;
        self.rx_queue.read_clock.next.rst = !self.up.val();
        self.rx_queue.readable.next = self.rx_exchange.received.val().place;
        self.rx_queue.advance.next = true;
        self.core.tdata.next = self.rx_queue.word.val().data;
        self.core.tkeep.next = self.rx_queue.word.val().keep;
        self.core.tlast.next = self.rx_queue.word.val().last || !self.up.val();
        self.core.tuser.next = !self.up.val();
        self.core.tvalid.next =
            self.mid_frame.q.val() || (self.up.val() && self.rx_queue.word_valid.val());
        self.mid_frame.d.next = self.core.tvalid.val() && !self.core.tlast.val();

        self.counts.next = self.nothing.val();
        if self.up.val() {
            self.counts.next.adapter_rx_frames = self.core.tvalid.val() && self.core.tlast.val();
            if self.counted.q.val().bad != self.rx_exchange.received.val().bad {
                self.counted.d.next.bad = self.counted.q.val().bad + 1;
                self.counts.next.adapter_rx_bad = true;
            }
            if self.counted.q.val().oversize != self.rx_exchange.received.val().oversize {
                self.counted.d.next.oversize = self.counted.q.val().oversize + 1;
                self.counts.next.adapter_rx_oversize = true;
            }
            if self.counted.q.val().overflow != self.rx_exchange.received.val().overflow {
                self.counted.d.next.overflow = self.counted.q.val().overflow + 1;
                self.counts.next.adapter_rx_overflow = true;
            }
        } else {
            self.counted.d.next = self.no_drops.val();
        }
    }
}
