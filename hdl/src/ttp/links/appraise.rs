use super::entry::*;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// So many in a row, each twice as long, outlast the gaps of a sender at the lowest rate.
const STUCK_TIMEOUTS: u64 = 12;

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
    /// Either end is inside a packet, whose rest may wait for cells that openers hold.
    midway: Signal<Local, Bit>,
}

impl Appraise {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            result: sizes.stage(),
            ..Self::default()
        }
    }
}

#[expect(
    clippy::nonminimal_bool,
    reason = "not sending, and not held up by a reader"
)]
impl Logic for Appraise {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, result);
        self.sending.next = self.session.val().up && self.outbound.val().queued.any();
        self.midway.next = self.session.val().up
            && (self.outbound.val().partial
                || self.outbound.val().tied
                || self.inbound.val().unfinished
                || self.session.val().answered);

        self.result.d.next.valid = self.request.val().found;
        self.result.d.next.slot = self.request.val().slot;
        self.result.d.next.standing = Standing::Busy;
        if self.give_back.val() || (self.outbound.val().total.any() && !self.sending.val()) {
            self.result.d.next.standing = Standing::Opener;
        } else if self.session.val().pinned || self.outbound.val().discarding {
            self.result.d.next.standing = Standing::Stuck;
        } else if !self.sending.val() && !(self.session.val().up && self.inbound.val().full) {
            if self.midway.val() {
                if self.timer.val().backoff >= STUCK_TIMEOUTS {
                    self.result.d.next.standing = Standing::Stuck;
                }
            } else if self.timer.val().backoff.any() && !self.timer.val().watched {
                self.result.d.next.standing = Standing::Idle;
            }
        }
        self.appraisal.next = self.result.q.val();
    }
}
