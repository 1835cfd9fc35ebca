use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::PORT_CONTROL_FRAMES;
use ttpgen_spec::link::Plan;

use crate::build::{constant, several};
use crate::fabric::gate::Gate;
use crate::fabric::till::Till;
use crate::fabric::types::*;
use crate::link::types::{Arrival, ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;
use crate::stream::{Fifo, Gauge, LaneIndex, Source};

/// More than can be pushed before the queue's level shows them.
const UNSEEN_BEATS: usize = 4;

/// A beat received, as it is stored. The fields after `last` count only with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Landing<const W: usize> {
    pub data: Bits<W>,
    pub top: LaneIndex,
    pub last: Bit,
    pub kind: Class,
    /// Zero for a frame that was not charged.
    pub cost: Cost,
}

/// Gathers one port's frames to the core's width, and keeps each until it is whole.
///
/// The port's credits are for this queue, which the core always drains. A frame shows four cycles
/// after its end. Reset empties the queue.
#[derive(Module, Default)]
pub struct PortReceiver<const W: usize, const K: usize, const P: usize, const PK: usize> {
    pub clock: Signal<In, Domain>,
    /// As the link layer gives and wants them.
    pub arrival: Signal<In, Arrival<P, PK>>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    pub charge: Signal<Out, Charge>,
    pub returned: Vec<Signal<Out, Credits>>,
    pub source: Source<Landing<W>>,
    /// A frame was dropped for its FCS, or for another reason.
    pub bad: Signal<Out, Bit>,
    pub overflow: Signal<Out, Bit>,
    gate: Gate<P, PK>,
    till: Till,
    parts: Vec<Reg<Bits<P>>>,
    queue: Fifo<Landing<W>>,
    controls: Gauge,
    /// A word of this frame has been pushed, and one has found no room.
    begun: Reg<Bit>,
    spilled: Reg<Bit>,
    kept: Reg<Bit>,
    lost: Reg<Bit>,
    read: Reg<Charge>,
    part: Signal<Local, BeatIndex>,
    word: Signal<Local, Bits<W>>,
    fills_word: Signal<Local, Bit>,
    fits: Signal<Local, Bit>,
    last_beat: Const<BeatIndex>,
    _lane_shift: usize,
}

impl<const W: usize, const K: usize, const P: usize, const PK: usize> PortReceiver<W, K, P, PK> {
    pub fn new(config: &Config, plan: &Plan) -> Self {
        let widths = Widths::from([("top", clog2(K))]);
        Self {
            returned: several(plan.vcs, |_| Signal::default()),
            gate: Gate::new(config, plan.max_frame),
            till: Till::new(plan.vcs),
            parts: several(K / PK - 1, |_| Reg::no_reset()),
            queue: Fifo::new(plan.receive_bytes / K, UNSEEN_BEATS, &widths),
            controls: Gauge::new(PORT_CONTROL_FRAMES),
            last_beat: constant((plan.max_frame - 1) / PK),
            _lane_shift: clog2(PK),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const P: usize, const PK: usize> Logic
    for PortReceiver<W, K, P, PK>
{
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, begun, spilled, kept, lost, read);
        clock!(self, clock, gate, till, queue, controls);
        self.gate.arrival.next = self.arrival.val();
        self.gate.routed.next = true;
        self.gate.permitted.next = true;
        self.gate.roomy.next =
            (!bits::<CLASSES>(0)).replace_bit(CONTROL, !self.controls.full.val());

        self.part.next = self.gate.ruling.val().last_beat & self.parts.len() as u64;
        self.word.next = bit_cast::<W, P>(self.gate.slice.val().data) << (W - P) as u64;
        for index in 0..self.parts.len() {
            dff_setup!(self, clock, parts[index]);
            if self.gate.ruling.val().valid && self.part.val().index() == index {
                self.parts[index].d.next = self.gate.slice.val().data;
            }
            self.word.next = self.word.val()
                | (bit_cast::<W, P>(self.parts[index].d.val()) << (index * P) as u64);
        }
        self.fills_word.next = self.gate.ruling.val().valid
            && (self.gate.slice.val().last || self.part.val().index() == self.parts.len());
        comment!("A frame that is too long stops here, or it would take the room of the next.");
        self.fits.next = self.queue.has_room.val()
            && !self.spilled.q.val()
            && self.gate.ruling.val().last_beat <= self.last_beat.val();
        if self.fills_word.val() {
            self.begun.d.next = !self.gate.slice.val().last;
            self.spilled.d.next = !self.gate.slice.val().last && !self.fits.val();
        }
        self.queue.push.next = self.fills_word.val() && self.fits.val();
        self.queue.restart.next = !self.begun.q.val();
        self.queue.commit.next = self.gate.ruling.val().admitted && self.fits.val();
        self.queue.item.next.data = self.word.val();
        self.queue.item.next.top = (self.part.val().get_bits::<6>(0) << self._lane_shift as u64)
            | self.gate.slice.val().top;
        self.queue.item.next.last = self.gate.slice.val().last;
        self.queue.item.next.kind = self.gate.slice.val().kind;
        self.queue.item.next.cost = self.till.charged.val();
        self.kept.d.next = self.gate.ruling.val().admitted && self.fits.val();
        self.lost.d.next = self.gate.ruling.val().admitted && !self.fits.val();
        Source::<Landing<W>>::link(&mut self.source, &mut self.queue.source);

        self.read.d.next.valid =
            self.source.valid.val() && self.source.ready.val() && self.source.data.val().last;
        self.read.d.next.vc = bit_cast::<5, 2>(self.source.data.val().kind);
        self.read.d.next.cost = self.source.data.val().cost;
        self.controls.up.next = self.kept.q.val() && self.till.charge.val().vc.index() == CONTROL;
        self.controls.down.next =
            self.read.q.val().valid && self.read.q.val().vc.index() == CONTROL;
        self.till.ruling.next = self.gate.ruling.val();
        self.till.kind.next = self.gate.slice.val().kind;
        self.till.cost.next = self.cost.val();
        self.till.lossless.next = self.lossless.val();
        self.till.stored.next = self.kept.q.val();
        self.till.read.next = self.read.q.val();
        self.charge.next = self.till.charge.val();
        for vc in 0..self.returned.len() {
            self.returned[vc].next = self.till.returned[vc].val();
        }
        self.bad.next = self.gate.refusal.val().bad;
        self.overflow.next = self.lost.q.val()
            || self.gate.refusal.val().overflow
            || self.gate.refusal.val().foreign;
    }
}
