use ttpgen_spec::fabric::PORT_PAYLOADS;
use ttpgen_spec::link::Plan;

use crate::fabric::launcher::Launcher;
use crate::fabric::types::{CONTROL, Slice};
use crate::link::types::{Flit, Sequence};
use crate::prelude::*;
use crate::stream::{Fifo, KeepTop, LaneIndex, Sink, Source};

/// More than can be pushed before the queue's level shows them.
const UNSEEN_BEATS: usize = 4;

/// Takes frames at the core's width, and passes them to one port's link layer at the port's.
///
/// A frame waits for room, unless the port is down: then it is dropped. It starts to leave three
/// cycles after it has started to come. Reset empties the queue.
#[derive(Module, Default)]
pub struct PortSender<const W: usize, const K: usize, const P: usize, const PK: usize> {
    pub clock: Signal<In, Domain>,
    /// The MAC has no link, and frames get through. Neither holds while the link layer starts.
    pub down: Signal<In, Bit>,
    pub up: Signal<In, Bit>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<P, PK>>,
    /// In the last cycle, a payload left, a payload was dropped, and any frame was.
    pub landed: Signal<Out, Bit>,
    pub refused: Signal<Out, Bit>,
    pub dropped: Signal<Out, Bit>,
    /// The frames that the link layer has sent, and cannot vouch for.
    pub unconfirmed: Signal<In, Sequence>,
    /// With those on their way to it, when the port was last up. It stops at 255.
    pub doubtful: Signal<Out, Bits<8>>,
    pub holding: Signal<Out, Bit>,
    keep: KeepTop<K>,
    queue: Fifo<Slice<W>>,
    launcher: Launcher<P, PK>,
    mid_frame: Reg<Bit>,
    dropping: Reg<Bit>,
    /// The first lane of the part that is on `source`.
    lane: Reg<LaneIndex>,
    has_landed: Reg<Bit>,
    was_refused: Reg<Bit>,
    was_dropped: Reg<Bit>,
    at_risk: Reg<Bits<8>>,
    drops: Signal<Local, Bit>,
    takes: Signal<Local, Bit>,
    final_part: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize, const P: usize, const PK: usize> PortSender<W, K, P, PK> {
    pub fn new(plan: &Plan) -> Self {
        let headroom = plan.max_frame.div_ceil(K) + UNSEEN_BEATS;
        let depth = ((PORT_PAYLOADS + 2) * headroom).next_power_of_two();
        Self {
            queue: Fifo::new(depth, headroom, &Widths::from([("top", clog2(K))])),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const P: usize, const PK: usize> Logic
    for PortSender<W, K, P, PK>
{
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            mid_frame,
            dropping,
            lane,
            has_landed,
            was_refused,
            was_dropped
        );
        dff_setup!(self, clock, at_risk);
        clock!(self, clock, queue);
        self.drops.next = self.dropping.q.val();
        if !self.mid_frame.q.val() {
            self.drops.next = self.down.val() || (!self.up.val() && !self.queue.has_room.val());
        }
        self.dropping.d.next = self.drops.val();
        self.sink.ready.next =
            self.mid_frame.q.val() || self.queue.has_room.val() || self.drops.val();
        self.takes.next = self.sink.valid.val() && self.sink.ready.val();
        if self.takes.val() {
            self.mid_frame.d.next = !self.sink.data.val().last;
        }
        self.keep.keep.next = self.sink.data.val().keep;
        self.queue.push.next = self.takes.val() && !self.drops.val();
        self.queue.item.next.data = self.sink.data.val().data;
        self.queue.item.next.top = self.keep.top.val();
        self.queue.item.next.last = self.sink.data.val().last;
        self.queue.item.next.kind = bits::<2>(CONTROL as u64);
        if self.sink.data.val().charged {
            self.queue.item.next.kind = self.sink.data.val().vc.get_bits::<2>(0);
        }
        self.queue.commit.next = true;
        self.queue.restart.next = false;
        self.holding.next = self.queue.holding.val();

        self.final_part.next =
            (self.lane.q.val() | (PK - 1) as u64) >= self.queue.source.data.val().top;
        self.launcher.slice.next.data = self.queue.source.data.val().data.get_bits::<P>(0);
        for part in 1..K / PK {
            if self.lane.q.val().index() == part * PK {
                self.launcher.slice.next.data =
                    self.queue.source.data.val().data.get_bits::<P>(part * P);
            }
        }
        self.launcher.slice.next.top = bits::<6>((PK - 1) as u64);
        if self.final_part.val() {
            self.launcher.slice.next.top = self.queue.source.data.val().top & (PK - 1) as u64;
        }
        self.launcher.slice.next.last = self.queue.source.data.val().last && self.final_part.val();
        self.launcher.slice.next.kind = self.queue.source.data.val().kind;
        self.source.data.next = self.launcher.flit.val();
        self.source.valid.next = self.queue.source.valid.val();
        self.queue.source.ready.next = self.source.ready.val() && self.final_part.val();
        if self.source.valid.val() && self.source.ready.val() {
            self.lane.d.next = (self.lane.q.val() + PK as u64) & (K - PK) as u64;
            if self.final_part.val() {
                self.lane.d.next = 0.into();
            }
        }

        self.has_landed.d.next = self.source.valid.val()
            && self.source.ready.val()
            && self.source.data.val().last
            && self.source.data.val().charged;
        self.was_dropped.d.next = self.takes.val() && self.sink.data.val().last && self.drops.val();
        self.was_refused.d.next = self.was_dropped.d.val() && self.sink.data.val().charged;
        if self.up.val() {
            self.at_risk.d.next = self.unconfirmed.val().get_bits::<8>(0) + PORT_PAYLOADS as u64;
            if (self.unconfirmed.val() >> 7).any() {
                self.at_risk.d.next = !bits::<8>(0);
            }
        }
        self.doubtful.next = self.at_risk.q.val();
        self.landed.next = self.has_landed.q.val();
        self.refused.next = self.was_refused.q.val();
        self.dropped.next = self.was_dropped.q.val();
    }
}
