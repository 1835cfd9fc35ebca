use super::types::*;
use crate::memory::format::Completion;
use crate::memory::types::*;
use crate::prelude::*;

/// Keeps a collective's first failure, and counts the slices that were applied before it.
///
/// Latency 1. Reset forgets both.
#[derive(Module, Default)]
pub struct Umpire {
    pub clock: Signal<In, Domain>,
    /// Forget both.
    pub clears: Signal<In, Bit>,
    /// The collective may not begin: for an earlier failure, if its command is `valid`.
    pub refuses: Signal<In, Bit>,
    pub valid: Signal<In, Bit>,
    /// It has begun, and not ended.
    pub running: Signal<In, Bit>,
    pub plan: Signal<In, Plan>,
    pub news: Signal<In, News>,
    /// Goes with `news.fails`.
    pub reported: Signal<In, Outcome>,
    /// `completion` is that of one of our commands. Its ID is 1 for a slice.
    pub completes: Signal<In, Bit>,
    pub completion: Signal<In, Completion>,
    /// As `Metronome` gives it.
    pub quarter: Signal<In, Bit>,
    pub applied: Signal<Out, Count>,
    pub failed: Signal<Out, Bit>,
    pub outcome: Signal<Out, Outcome>,
    slices: Reg<Count>,
    over: Reg<Bit>,
    first: Reg<Outcome>,
    /// Quarters that have ended since the last progress.
    quarters: Reg<Bits<16>>,
    late: Reg<Bit>,
    status: Signal<Local, Status>,
    advances: Signal<Local, Bit>,
    blank: Const<Outcome>,
}

impl Logic for Umpire {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, slices, over, first, quarters);
        clock!(self, clock, late);
        self.applied.next = self.slices.q.val();
        self.failed.next = self.over.q.val();
        self.outcome.next = self.first.q.val();
        self.status.next = self.completion.val().status.get_bits::<3>(0).into();
        self.advances.next = self.completes.val() && self.completion.val().id.get_bit(0);

        self.late.d.next = self.running.val()
            && self.quarter.val()
            && self.quarters.q.val() == self.plan.val().patience;
        if !self.running.val() || self.news.val().stirred || self.advances.val() {
            self.quarters.d.next = 0.into();
        } else if self.quarter.val() {
            self.quarters.d.next = self.quarters.q.val() + 1;
        }

        if self.clears.val() {
            self.slices.d.next = 0.into();
            self.over.d.next = false;
            self.first.d.next = self.blank.val();
        } else if self.refuses.val() {
            self.over.d.next = true;
            self.first.d.next.status = Status::Invalid;
            if self.valid.val() {
                self.first.d.next.cause = Cause::Halted;
            }
        } else if self.running.val() && !self.over.q.val() {
            self.over.d.next = true;
            if self.completes.val() && self.status.val() != Status::Done {
                self.first.d.next.status = self.status.val();
                self.first.d.next.node = self.completion.val().node;
            } else if self.news.val().fails {
                self.first.d.next = self.reported.val();
            } else if self.late.q.val() {
                self.first.d.next.status = Status::Unknown;
                self.first.d.next.cause = Cause::Silence;
                self.first.d.next.node = self.plan.val().successor;
                if self.news.val().paired {
                    self.first.d.next.node = self.plan.val().predecessor;
                }
            } else {
                self.over.d.next = false;
                self.slices.d.next = self.slices.q.val() + self.advances.val();
            }
        }
    }
}
