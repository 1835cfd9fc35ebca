use super::{Entry, Index, Serial, Verdict};
use crate::build::constant;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::Source;
use crate::ttp::Patience;

/// Reads the oldest operation's words every other cycle, until it can retire it.
///
/// One that no response will end goes only when none is on its way through the collector, so that
/// nothing lands in its memory afterwards. Reset restarts the tags.
#[derive(Module, Default)]
pub struct Retirer {
    pub clock: Signal<In, Domain>,
    pub tail: Signal<In, Index>,
    /// The oldest operation.
    pub head: Signal<Out, Serial>,
    /// Read its words. They are looked at in the next cycle.
    pub reads: Signal<Out, Bit>,
    pub looks: Signal<Out, Bit>,
    pub entry: Signal<In, Entry>,
    pub failure: Signal<In, Status>,
    pub ended: Signal<In, Bit>,
    /// What is written in this cycle.
    pub verdict: Signal<In, Verdict>,
    /// No response is on its way.
    pub quiet: Signal<In, Bit>,
    /// The node on `overdue`, valid or not, has failed.
    pub doomed: Signal<In, Bit>,
    pub quarter: Signal<In, Bit>,
    pub overdue: Source<Node>,
    pub retired: Source<Status>,
    pub index: Signal<Out, Index>,
    /// This is its first cycle there.
    pub has_retired: Signal<Out, Bit>,
    serial: Reg<Serial>,
    fetched: Reg<Bit>,
    /// What was last seen of the oldest operation, or of the one retired.
    seen: Reg<Entry>,
    seen_failure: Reg<Status>,
    seen_ended: Reg<Bit>,
    seen_index: Reg<Index>,
    /// That is of the oldest.
    waiting: Reg<Bit>,
    abandons: Reg<Bit>,
    offering: Reg<Bit>,
    fresh: Reg<Bit>,
    patience: Patience,
    late: Reg<Bit>,
    index_mask: Const<Index>,
}

impl Retirer {
    pub fn new(depth: usize) -> Self {
        Self {
            index_mask: constant(depth - 1),
            ..Self::default()
        }
    }
}

#[expect(clippy::nonminimal_bool, reason = "it names the case to avoid")]
impl Logic for Retirer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            serial,
            seen,
            seen_failure,
            seen_ended,
            seen_index
        );
        dff_setup!(self, clock, waiting, offering);
        clock!(self, clock, fetched, abandons, fresh, patience, late);
        self.head.next = self.serial.q.val();
        self.looks.next = self.fetched.q.val() && !self.offering.q.val();
        self.reads.next = !self.looks.val();
        comment!("A word that is being written reads as junk.");
        self.fetched.d.next = self.reads.val()
            && self.serial.q.val().get_bits::<11>(0) != self.tail.val()
            && !(self.verdict.val().valid
                && !((self.verdict.val().index ^ self.serial.q.val().get_bits::<11>(0))
                    & self.index_mask.val())
                .any());

        if self.retired.ready.val() {
            self.offering.d.next = false;
        }
        self.fresh.d.next = self.looks.val() && (self.ended.val() || self.abandons.q.val());
        if self.looks.val() {
            self.seen.d.next = self.entry.val();
            self.seen_failure.d.next = self.failure.val();
            self.seen_ended.d.next = self.ended.val();
            self.seen_index.d.next = self.serial.q.val().get_bits::<11>(0);
            self.waiting.d.next = !self.fresh.d.val();
        }
        if self.fresh.d.val() {
            self.offering.d.next = true;
            self.serial.d.next = self.serial.q.val() + 1;
        }
        self.abandons.d.next = self.waiting.q.val()
            && !self.looks.val()
            && self.quiet.val()
            && (self.seen.q.val().unsent || self.doomed.val());

        self.retired.valid.next = self.offering.q.val();
        if !self.seen.q.val().unsent && !self.seen_ended.q.val() {
            self.retired.data.next = Status::Unknown;
        } else if self.seen.q.val().status != Status::Done {
            self.retired.data.next = self.seen.q.val().status;
        } else {
            self.retired.data.next = self.seen_failure.q.val();
        }
        self.index.next = self.seen_index.q.val();
        self.has_retired.next = self.fresh.q.val();

        self.patience.quarter.next = self.quarter.val();
        self.patience.waiting.next =
            self.waiting.q.val() && !self.seen.q.val().unsent && !self.doomed.val();
        self.overdue.valid.next = self.late.q.val() && self.waiting.q.val();
        self.late.d.next = self.patience.spent.val()
            && self.patience.waiting.val()
            && !(self.late.q.val() && self.overdue.ready.val());
        self.overdue.data.next = self.seen.q.val().node;
    }
}
