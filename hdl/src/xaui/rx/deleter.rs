use super::columns::Columns;
use crate::prelude::*;

/// Takes single idle columns out of a stream, at most one in 16 cycles. Latency 2.
///
/// It takes only one that is next to another, so a gap keeps five bytes or more. Every other deletion
/// leaves a cycle without a word.
#[derive(Module, Default)]
pub struct IdleDeleter {
    pub clock: Signal<In, Domain>,
    pub arriving: Signal<In, Columns>,
    pub wanted: Signal<In, Bit>,
    pub columns: Signal<Out, Columns>,
    pub valid: Signal<Out, Bit>,
    /// High for a cycle with each deletion.
    pub deleted: Signal<Out, Bit>,
    newer: Reg<Columns>,
    /// The second column of the word before, moved down.
    spilled: Reg<Columns>,
    /// The first column of `newer` goes.
    deleting: Reg<Bit>,
    /// `spilled` has yet to leave.
    behind: Reg<Bit>,
    /// Cycles since the last deletion, up to 16.
    rest: Reg<Bits<5>>,
    out: Reg<Columns>,
    out_valid: Reg<Bit>,
}

impl IdleDeleter {
    pub fn new() -> Self {
        Self {
            newer: Reg::no_reset(),
            spilled: Reg::no_reset().fit(&[("data", 32), ("control", 4), ("idle", 1)].into()),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for IdleDeleter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, newer, spilled, deleting, behind, rest, out, out_valid
        );
        self.newer.d.next = self.arriving.val();
        self.spilled.d.next.data = self.newer.q.val().data >> 32;
        self.spilled.d.next.control = self.newer.q.val().control >> 4;
        self.spilled.d.next.idle = self.newer.q.val().idle >> 1;
        self.deleting.d.next = self.wanted.val()
            && self.rest.q.val().get_bit(4)
            && !self.deleting.q.val()
            && self.arriving.val().idle.get_bit(0)
            && (self.arriving.val().idle.get_bit(1) || self.newer.q.val().idle.get_bit(1));
        if self.deleting.q.val() {
            self.rest.d.next = 0.into();
            self.behind.d.next = !self.behind.q.val();
        } else if !self.rest.q.val().get_bit(4) {
            self.rest.d.next = self.rest.q.val() + 1;
        }

        self.out_valid.d.next = self.behind.q.val() || !self.deleting.q.val();
        self.out.d.next = self.newer.q.val();
        if self.behind.q.val() && self.deleting.q.val() {
            self.out.d.next.data =
                ((self.newer.q.val().data >> 32) << 32) | self.spilled.q.val().data;
            self.out.d.next.control =
                ((self.newer.q.val().control >> 4) << 4) | self.spilled.q.val().control;
            self.out.d.next.idle =
                ((self.newer.q.val().idle >> 1) << 1) | self.spilled.q.val().idle;
        } else if self.behind.q.val() {
            self.out.d.next.data = (self.newer.q.val().data << 32) | self.spilled.q.val().data;
            self.out.d.next.control =
                (self.newer.q.val().control << 4) | self.spilled.q.val().control;
            self.out.d.next.idle = (self.newer.q.val().idle << 1) | self.spilled.q.val().idle;
        }
        self.columns.next = self.out.q.val();
        self.valid.next = self.out_valid.q.val();
        self.deleted.next = self.deleting.q.val();
    }
}
