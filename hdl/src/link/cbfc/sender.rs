use ttpgen_spec::link::{
    CC_UPDATE_BYTES, CC_UPDATE_DESTINATION, CC_UPDATE_SIGNATURE, CC_UPDATE_VCS, Plan,
};
use ttpgen_spec::registers::CBFC_CC_TIMER;

use super::ledger::Ledger;
use super::scale::Scale;
use super::{CbfcSettings, FIRST_COUNT_BIT, GROUP_BIT, SIGNATURE_BIT};
use crate::build::constant;
use crate::bus::Value;
use crate::link::counts::LayerCounts;
use crate::link::splice::Splice;
use crate::link::stopwatch::Stopwatch;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Image, Sink, Source};

/// Microseconds between the CC_Updates that bring the two ends in step, besides a round trip.
const SYNC_PACE_US: usize = 8;
/// Cycles that a CC_Update that is due waits for a lull.
const PATIENCE: u64 = 31;

/// CBFC's sending side: charges each frame, and puts CC_Updates between frames.
///
/// It starts, after reset or any change of terms, by sending counts of zero until the peer has taken
/// them over; lossless VCs wait meanwhile. Frames pass combinationally.
#[derive(Module, Default)]
pub struct CbfcSender<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, CbfcSettings>,
    pub local_mac: Signal<In, Bits<48>>,
    /// Both ends want CBFC, and their terms have not just changed.
    pub agreed: Signal<In, Bit>,
    pub lossless: Signal<In, ChannelSet>,
    pub peer: Signal<In, Peer>,
    pub peer_terms: Signal<In, Terms>,
    pub report: Signal<In, Freed>,
    pub lull: Signal<In, Bit>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    /// The peer offers enough credits for the frames that a client may have in hand.
    pub workable: Signal<Out, Bit>,
    pub in_step: Signal<Out, Bit>,
    pub enough: Signal<Out, ChannelSet>,
    pub selected_in_use: Signal<Out, Credits>,
    pub counts: Signal<Out, LayerCounts>,
    splice: Splice<W, K>,
    scale: Scale<K>,
    ledger: Ledger,
    pace: Stopwatch,
    weighing: Reg<Charge>,
    weighed: Reg<Charge>,
    /// What the frames in a client's hand may cost.
    margin: Reg<Credits>,
    ceiling: Reg<Bits<16>>,
    synced: Reg<Bit>,
    /// Rounds of CC_Updates since the start, up to 2. After two, `peer.rebased` is about the first.
    rounds: Reg<Bits<2>>,
    waited: Reg<Bits<5>>,
    claiming: Reg<Bit>,
    /// A bit for each cycle since the stream stopped: the last frame's charge must be in.
    stopped: Reg<Bits<3>>,
    upper_group: Reg<Bit>,
    sum: Signal<Local, Credits>,
    image: Signal<Local, Image>,
    sync_pace: Const<Value>,
    two_groups: Const<Bit>,
    nothing: Const<LayerCounts>,
    _frames_in_hand: usize,
}

impl<const W: usize, const K: usize> CbfcSender<W, K> {
    pub fn new(plan: &Plan) -> Self {
        Self {
            splice: Splice::new(CC_UPDATE_BYTES, true),
            scale: Scale::new(plan.max_frame),
            ledger: Ledger::new(plan),
            pace: Stopwatch::new(CBFC_CC_TIMER.bits),
            sync_pace: constant(SYNC_PACE_US * plan.microsecond + plan.replay_timeout),
            two_groups: Const::new(plan.vcs > CC_UPDATE_VCS),
            _frames_in_hand: plan.frames_in_hand,
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for CbfcSender<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, weighing, weighed, margin, ceiling, synced, rounds, waited
        );
        dff_setup!(self, clock, claiming, stopped, upper_group);
        clock!(self, clock, splice, scale, ledger, pace);
        Sink::<Flit<W, K>>::link(&mut self.sink, &mut self.splice.sink);
        Source::<Flit<W, K>>::link(&mut self.source, &mut self.splice.source);

        comment!("Charge each frame once, as it leaves. LLR's replays do not come by here.");
        self.scale.terms.next = self.peer_terms.val();
        self.scale.moves.next = self.sink.valid.val() && self.splice.sink.ready.val();
        self.scale.keep.next = self.sink.data.val().keep;
        self.scale.last.next = self.sink.data.val().last;
        self.weighing.d.next.vc = self.sink.data.val().vc;
        self.weighing.d.next.valid = self.scale.moves.val()
            && self.sink.data.val().last
            && self.sink.data.val().charged
            && self.lossless.val().get_bit(self.sink.data.val().vc.index());
        self.weighed.d.next = self.weighing.q.val();
        self.ledger.charge.next = self.weighed.q.val();
        self.ledger.charge.next.cost = self.scale.cost.val();

        self.sum.next = 0.into();
        for _frame in 0..self._frames_in_hand {
            self.sum.next = self.sum.val() + bit_cast::<15, 10>(self.scale.top_cost.val());
        }
        self.margin.d.next = self.sum.val();
        self.ceiling.d.next = bit_cast::<16, 15>(self.peer_terms.val().limit)
            - bit_cast::<16, 15>(self.margin.q.val());
        self.workable.next = !self.ceiling.q.val().get_bit(15);
        self.ledger.ceiling.next = self.ceiling.q.val().get_bits::<15>(0);
        self.ledger.open.next = self.synced.q.val();
        self.ledger.lossless.next = self.lossless.val();
        self.ledger.shared.next = self.peer_terms.val().shared;
        self.ledger.report.next = self.report.val();
        self.ledger.selected.next = self.settings.val().selected;
        self.selected_in_use.next = self.ledger.selected_in_use.val();
        self.enough.next = self.ledger.enough.val();
        self.in_step.next = self.synced.q.val();

        comment!("CC_Updates. The first after coming in step asks for the first reports.");
        self.pace.run.next = true;
        self.pace.clear.next = self.claiming.q.val();
        self.pace.limit.next = self.sync_pace.val();
        if self.synced.q.val() {
            self.pace.limit.next = self.settings.val().cc_timer;
        }
        if self.pace.expired.val() && !self.claiming.q.val() {
            self.waited.d.next = self.waited.q.val() + 1;
            if self.lull.val() || self.waited.q.val() == PATIENCE {
                self.claiming.d.next = true;
                self.waited.d.next = 0.into();
            }
        }
        if self.rounds.q.val() == 2 && self.peer.val().rebased && !self.synced.q.val() {
            self.synced.d.next = true;
            self.claiming.d.next = true;
        }
        self.splice.claim.next = self.claiming.q.val();
        self.stopped.d.next = 0.into();
        if self.splice.claimed.val() {
            self.stopped.d.next = (self.stopped.q.val() << 1) | 1;
        }
        self.splice.send.next = self.stopped.q.val().all();
        if self.splice.sent.val() {
            self.upper_group.d.next = self.two_groups.val() && !self.upper_group.q.val();
            if self.upper_group.q.val() || !self.two_groups.val() {
                self.claiming.d.next = false;
                if self.rounds.q.val() != 2 {
                    self.rounds.d.next = self.rounds.q.val() + 1;
                }
            }
        }
        if !self.agreed.val() {
            self.synced.d.next = false;
            self.rounds.d.next = 0.into();
            self.claiming.d.next = false;
        }

        self.image.next = (bit_cast::<512, 48>(bits::<48>(CC_UPDATE_DESTINATION)) << 464)
            | (bit_cast::<512, 48>(self.local_mac.val()) << 416)
            | (bit_cast::<512, 56>(bits::<56>(CC_UPDATE_SIGNATURE)) << SIGNATURE_BIT as u64)
            | (bit_cast::<512, 2>(bits::<2>(1) + self.upper_group.q.val()) << GROUP_BIT as u64);
        for vc in 0..self.ledger.consumed.len() {
            if self.upper_group.q.val() == (vc >= CC_UPDATE_VCS) {
                self.image.next = self.image.val()
                    | (bit_cast::<512, 20>(self.ledger.consumed[vc].val())
                        << (FIRST_COUNT_BIT - 20 * (vc & (CC_UPDATE_VCS - 1))) as u64);
            }
        }
        self.splice.image.next = self.image.val();

        self.counts.next = self.nothing.val();
        self.counts.next.cbfc_tx_cc_update = self.splice.sent.val();
        self.counts.next.cbfc_rx_cf_update = self.report.val().valid;
        self.counts.next.cbfc_stall = (self.lossless.val() & !self.ledger.enough.val()).any();
    }
}
