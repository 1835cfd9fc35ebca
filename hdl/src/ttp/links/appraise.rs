use super::entry::*;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Tells the directory how each visit has left its link.
///
/// Latency 1. It has no reset.
#[derive(Module, Default)]
pub struct Appraise {
    pub clock: Signal<In, Domain>,
    pub request: Signal<In, Request>,
    /// The visit gives its entry back.
    pub give_back: Signal<In, Bit>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub appraisal: Signal<Out, Appraisal>,
    result: Reg<Appraisal>,
    sending: Signal<Local, Bit>,
    /// Either end has stopped inside a packet, perhaps for want of cells that openers hold.
    halted: Signal<Local, Bit>,
}

impl Appraise {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            result: sizes.stage(),
            ..Self::default()
        }
    }
}

impl Logic for Appraise {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, result);
        self.sending.next = self.session.val().up && self.outbound.val().queued.any();
        self.halted.next = self.outbound.val().discarding
            || (self.session.val().up
                && self.timer.val().backoff.any()
                && !self.sending.val()
                && !self.inbound.val().full
                && (self.outbound.val().partial
                    || self.outbound.val().tied
                    || self.inbound.val().unfinished
                    || self.session.val().answered));

        self.result.d.next.valid = self.request.val().found;
        self.result.d.next.slot = self.request.val().slot;
        comment!("An entry counts as an opener's until the first visit of its next link is over.");
        self.result.d.next.settled =
            !self.give_back.val() && (self.sending.val() || !self.outbound.val().total.any());
        self.result.d.next.lively =
            self.result.d.val().settled && !self.halted.val() && !self.session.val().pinned;
        self.appraisal.next = self.result.q.val();
    }
}
