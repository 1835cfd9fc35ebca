use ttpgen_spec::fabric::PORT_PAYLOADS;

use super::arbiter::Arbiter;
use super::types::*;
use crate::build::{constant, several};
use crate::fabric::launcher::Launcher;
use crate::link::types::{ChannelSet, Flit};
use crate::prelude::*;
use crate::stream::{Fifo, Gauge, Source};

/// With fewer beats in hand, the wire will fall idle unless a frame is invited at once.
const LAST_BEATS: u64 = 12;
/// More than can be on their way to the queue when a frame is invited.
const BEATS_UNDER_WAY: usize = 12;

/// A port's sending half: its column of the crossbar, and a short queue behind that.
///
/// It takes a payload only with credit, so nothing in the queue waits for any. A VC that has had none
/// from one toll to the next has its frames dropped. Latency 4. Reset empties the queue.
#[derive(Module, Default)]
pub struct Output<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// As in `Rules`.
    pub toll: Signal<In, Bit>,
    pub down: Signal<In, Bit>,
    pub allowed: Signal<In, ChannelSet>,
    pub offer: Vec<Signal<In, Offer>>,
    pub slice: Vec<Signal<In, Slice<W>>>,
    pub invitation: Vec<Signal<Out, Invitation>>,
    pub flits: Source<Flit<W, K>>,
    /// No frame is about to be sent.
    pub lull: Signal<Out, Bit>,
    arbiter: Arbiter,
    selected: Reg<PortIndex>,
    crossed: Reg<Slice<W>>,
    pushing: Reg<Bit>,
    /// A payload that was invited has been dropped, or has left the queue.
    withheld: Reg<Bit>,
    sent: Reg<Bit>,
    queue: Fifo<Slice<W>>,
    beats: Gauge,
    popped: Reg<Bit>,
    payloads: Reg<Bits<3>>,
    launcher: Launcher<W, K>,
    open: Reg<ClassSet>,
    hungry: Reg<Bit>,
    /// The VCs that have wanted credit since the last toll, and since the one before.
    starved: Reg<ClassSet>,
    jammed: Reg<ClassSet>,
    quiet: Reg<Bit>,
    credited: Signal<Local, ClassSet>,
    lacking: Signal<Local, ClassSet>,
    frame_beats: Const<Bits<16>>,
}

impl<const W: usize, const K: usize> Output<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        let depth = (2 * sizes.frame_beats() + BEATS_UNDER_WAY).next_power_of_two();
        Self {
            offer: several(sizes.ports, |_| Signal::default()),
            slice: several(sizes.ports, |_| Signal::default()),
            invitation: several(sizes.ports, |_| Signal::default()),
            arbiter: Arbiter::new(sizes),
            selected: sizes.port(),
            crossed: Reg::no_reset().fit(&sizes.widths()),
            queue: Fifo::new(depth, 0, &sizes.widths()),
            beats: Gauge::new(depth),
            frame_beats: constant(sizes.frame_beats()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Output<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, arbiter, selected, crossed, pushing, withheld, sent, queue
        );
        clock!(
            self, clock, beats, popped, payloads, open, hungry, starved, jammed, quiet
        );
        self.selected.d.next = self.arbiter.guest.val();
        self.crossed.d.next = self.slice[0].val();
        self.pushing.d.next = false;
        self.withheld.d.next = false;
        for port in 0..self.offer.len() {
            self.arbiter.offer[port].next = self.offer[port].val();
            self.invitation[port].next = self.arbiter.invitation[port].val();
            if self.selected.q.val().index() == port {
                self.crossed.d.next = self.slice[port].val();
            }
            if self.offer[port].val().valid && !self.offer[port].val().dropped {
                self.pushing.d.next = true;
            }
            if self.offer[port].val().valid
                && self.offer[port].val().dropped
                && self.slice[port].val().last
                && self.slice[port].val().kind.index() != CONTROL
            {
                self.withheld.d.next = true;
            }
        }

        self.queue.push.next = self.pushing.q.val();
        self.queue.item.next = self.crossed.q.val();
        self.queue.commit.next = true;
        self.queue.restart.next = false;
        self.launcher.slice.next = self.queue.source.data.val();
        self.flits.data.next = self.launcher.flit.val();
        self.flits.valid.next = self.queue.source.valid.val();
        self.queue.source.ready.next = self.flits.ready.val();
        self.popped.d.next = self.flits.valid.val() && self.flits.ready.val();
        self.sent.d.next =
            self.popped.d.val() && self.flits.data.val().last && self.flits.data.val().charged;
        self.beats.up.next = self.pushing.q.val();
        self.beats.down.next = self.popped.q.val();
        self.payloads.d.next = self.payloads.q.val() + self.arbiter.begins_payload.val()
            - (bits::<3>(0) + self.sent.q.val() + self.withheld.q.val());

        self.credited.next = self
            .allowed
            .val()
            .get_bits::<CLASSES>(0)
            .replace_bit(CONTROL, true);
        self.open.d.next = 0.into();
        if self.beats.level.val() <= self.frame_beats.val() {
            self.open.d.next = bits::<CLASSES>(0).replace_bit(CONTROL, true);
            if self.payloads.q.val().index() < PORT_PAYLOADS {
                self.open.d.next = self.credited.val();
            }
        }
        self.hungry.d.next = self.beats.level.val() < LAST_BEATS;
        self.lacking.next = self.arbiter.wanted.val() & !self.credited.val();
        self.starved.d.next = self.starved.q.val() & self.lacking.val();
        self.jammed.d.next = self.jammed.q.val() & self.lacking.val();
        if self.toll.val() {
            self.starved.d.next = self.lacking.val();
            self.jammed.d.next = self.starved.q.val() & self.lacking.val();
        }
        self.arbiter.credited.next = self.credited.val();
        self.arbiter.open.next = self.open.q.val();
        self.arbiter.down.next = self.down.val();
        self.arbiter.jammed.next = self.jammed.q.val();
        self.arbiter.hungry.next = self.hungry.q.val();

        self.quiet.d.next =
            self.beats.empty.val() && !(self.arbiter.wanted.val() & self.credited.val()).any();
        self.lull.next = self.quiet.q.val();
    }
}
