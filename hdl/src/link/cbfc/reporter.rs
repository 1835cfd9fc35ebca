use ttpgen_spec::link::Plan;
use ttpgen_spec::registers::{CBFC_CF_MAX_TIMER, CBFC_CF_MIN_TIMER};

use super::CbfcSettings;
use crate::build::{constant, several};
use crate::link::stopwatch::Stopwatch;
use crate::link::types::*;
use crate::prelude::*;

/// Offers CF_Updates for the VCs that have freed credits, a pair of VCs at a time, and for all of
/// them now and then, in case one was lost.
///
/// A change is on offer after three cycles, and one more for each other pair. Reset offers nothing.
#[derive(Module, Default)]
pub struct Reporter {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, CbfcSettings>,
    pub reportable: Signal<In, ChannelSet>,
    pub freed: Vec<Signal<In, Credits>>,
    /// The VCs whose `freed` changes in the next cycle.
    pub changes: Signal<In, ChannelSet>,
    pub report: Signal<Out, Freed>,
    pub due: Signal<Out, Bit>,
    pub sent: Signal<In, Bit>,
    min_timer: Stopwatch,
    max_timer: Stopwatch,
    /// `changes`, delayed until `offer` has the new count.
    changing: Reg<ChannelSet>,
    unreported: Reg<ChannelSet>,
    /// The even VC of the pair in hand.
    pair: Reg<Channel>,
    offer: Reg<Freed>,
    taken: Signal<Local, Bit>,
    pair_flags: Signal<Local, ChannelSet>,
    last_pair: Const<Channel>,
}

impl Reporter {
    pub fn new(plan: &Plan) -> Self {
        Self {
            freed: several(plan.vcs, |_| Signal::default()),
            min_timer: Stopwatch::new(CBFC_CF_MIN_TIMER.bits),
            max_timer: Stopwatch::new(CBFC_CF_MAX_TIMER.bits),
            changing: Reg::default().narrow(plan.vcs),
            unreported: Reg::default().narrow(plan.vcs),
            last_pair: constant((plan.vcs - 1) & !1),
            ..Self::default()
        }
    }
}

impl Logic for Reporter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, changing, unreported, pair, offer);
        clock!(self, clock, min_timer, max_timer);
        self.report.next = self.offer.q.val();
        self.due.next = self.offer.q.val().valid && self.min_timer.expired.val();
        self.taken.next = self.offer.q.val().valid && self.sent.val();
        self.min_timer.limit.next = self.settings.val().cf_min_timer;
        self.min_timer.run.next = true;
        self.min_timer.clear.next = self.taken.val();
        self.max_timer.limit.next = self.settings.val().cf_max_timer;
        self.max_timer.run.next = true;
        self.max_timer.clear.next = self.max_timer.expired.val();

        self.pair_flags.next = bits::<32>(3) << self.pair.q.val();
        self.changing.d.next = self.changes.val();
        if self.max_timer.expired.val() {
            self.changing.d.next = self.reportable.val();
        }
        self.unreported.d.next = self.unreported.q.val() | self.changing.q.val();
        if self.taken.val() {
            self.unreported.d.next =
                (self.unreported.q.val() & !self.pair_flags.val()) | self.changing.q.val();
        }

        comment!("Neither half of a CF_Update can be empty, so a lone VC fills both.");
        for vc in 0..self.freed.len() {
            if self.pair.q.val().index() == (vc & 30) && self.reportable.val().get_bit(vc) {
                self.offer.d.next.second_vc = bits::<5>(vc as u64);
                self.offer.d.next.second = self.freed[vc].val();
                if (vc & 1) == 0 || !self.reportable.val().get_bit(vc & 30) {
                    self.offer.d.next.first_vc = bits::<5>(vc as u64);
                    self.offer.d.next.first = self.freed[vc].val();
                }
            }
        }
        self.offer.d.next.valid = true;
        if self.taken.val()
            || !(self.unreported.q.val() & self.reportable.val() & self.pair_flags.val()).any()
        {
            self.offer.d.next.valid = false;
            self.pair.d.next = self.pair.q.val() + 2;
            if self.pair.q.val() == self.last_pair.val() {
                self.pair.d.next = 0.into();
            }
        }
    }
}
