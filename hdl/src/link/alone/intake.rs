use ttpgen_spec::link::{Plan, SHORTEST_FRAME_BYTES};

use super::arbiter::Arbiter;
use super::types::{BeatIndex, ChannelIn, widths};
use crate::build::{constant, several};
use crate::link::types::{Channel, ChannelSet};
use crate::prelude::*;

/// A beat from a port, or one of padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Offer<const W: usize, const K: usize> {
    pub data: Bits<W>,
    /// Zero in padding.
    pub keep: Bits<K>,
    /// The port's `tlast`, or padding.
    pub ended: Bit,
    pub padding: Bit,
    pub last: Bit,
    pub poisoned: Bit,
    pub vc: Channel,
    /// It stops at its highest value.
    pub index: BeatIndex,
}

/// Takes whole frames from the ports in turn, and adds beats to those that are too short.
///
/// Latency 1. At least two idle cycles follow each frame, or three above 128 bits.
#[derive(Module, Default)]
pub struct Intake<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub port: Vec<ChannelIn<W, K>>,
    /// The VCs whose buffers would hold the longest frame.
    pub roomy: Signal<In, ChannelSet>,
    pub valid: Signal<Out, Bit>,
    pub offer: Signal<Out, Offer<W, K>>,
    arbiter: Arbiter,
    wanting: Signal<Local, ChannelSet>,
    asking: Reg<ChannelSet>,
    moving: Signal<Local, Bit>,
    beat: Signal<Local, Offer<W, K>>,
    index: Reg<BeatIndex>,
    /// This beat can be the frame's last.
    long_enough: Reg<Bit>,
    padding: Reg<Bit>,
    held: Reg<Offer<W, K>>,
    holding: Reg<Bit>,
    before_shortest_end: Const<BeatIndex>,
    one_beat_is_enough: Const<Bit>,
    wide: Const<Bit>,
}

impl<const W: usize, const K: usize> Intake<W, K> {
    pub fn new(plan: &Plan) -> Self {
        Self {
            port: several(plan.vcs, |_| ChannelIn::default()),
            arbiter: Arbiter::new(plan.vcs),
            asking: Reg::default().narrow(plan.vcs),
            held: Reg::no_reset().fit(&widths(plan, K)),
            before_shortest_end: constant(SHORTEST_FRAME_BYTES.div_ceil(K).saturating_sub(2)),
            one_beat_is_enough: Const::new(K >= SHORTEST_FRAME_BYTES),
            wide: Const::new(W > 128),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Intake<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            asking,
            index,
            long_enough,
            padding,
            held,
            holding
        );
        clock!(self, clock, arbiter);
        self.wanting.next = 0.into();
        self.moving.next = false;
        self.beat.next = self.held.q.val();
        self.beat.next.data = self.port[0].tdata.val();
        self.beat.next.keep = self.port[0].tkeep.val();
        self.beat.next.ended = self.port[0].tlast.val();
        self.beat.next.poisoned = self.port[0].tuser.val();
        for vc in 0..self.port.len() {
            self.wanting.next = self
                .wanting
                .val()
                .replace_bit(vc, self.port[vc].tvalid.val());
            self.port[vc].tready.next = false;
            if self.arbiter.vc.val().index() == vc {
                self.port[vc].tready.next = self.arbiter.busy.val() && !self.padding.q.val();
                self.moving.next = self.arbiter.busy.val() && self.port[vc].tvalid.val();
                self.beat.next.data = self.port[vc].tdata.val();
                self.beat.next.keep = self.port[vc].tkeep.val();
                self.beat.next.ended = self.port[vc].tlast.val();
                self.beat.next.poisoned = self.port[vc].tuser.val();
            }
        }
        if self.padding.q.val() {
            self.moving.next = true;
            self.beat.next.keep = 0.into();
            self.beat.next.ended = true;
            self.beat.next.poisoned = self.held.q.val().poisoned;
        }
        self.beat.next.padding = self.padding.q.val();
        self.beat.next.last = self.beat.val().ended && self.long_enough.q.val();
        self.beat.next.vc = self.arbiter.vc.val();
        self.beat.next.index = self.index.q.val();
        self.arbiter.wanting.next = self.asking.q.val();
        self.arbiter.done.next = self.moving.val() && self.beat.val().last;

        self.asking.d.next = 0.into();
        if !self.arbiter.busy.val() {
            if !(self.wide.val() && self.holding.q.val()) {
                self.asking.d.next = self.wanting.val() & self.roomy.val();
            }
            self.index.d.next = 0.into();
            self.long_enough.d.next = self.one_beat_is_enough.val();
        } else if self.moving.val() {
            self.padding.d.next = self.beat.val().ended && !self.long_enough.q.val();
            if !self.index.q.val().all() {
                self.index.d.next = self.index.q.val() + 1;
            }
            if self.index.q.val() == self.before_shortest_end.val() {
                self.long_enough.d.next = true;
            }
        }
        self.held.d.next = self.beat.val();
        self.holding.d.next = self.moving.val();
        self.offer.next = self.held.q.val();
        self.valid.next = self.holding.q.val();
    }
}
