use super::pattern::Number;
use crate::image::types::Node;
use crate::prelude::*;

/// Checks that each packet's number follows the one before. Latency 1, a packet a cycle.
///
/// Any number may start a link's life, come from another node than the last, or come first after
/// reset or `forget`. Number 0 starts a run.
#[derive(Module, Default)]
pub struct OrderChecker {
    pub clock: Signal<In, Domain>,
    pub forget: Signal<In, Bit>,
    /// A link has died with packets of ours. Their echo may be missed behind older ones that the
    /// peer returns on the next link, so one gap is no error.
    pub excuse: Signal<In, Bit>,
    /// A packet starts.
    pub valid: Signal<In, Bit>,
    pub node: Signal<In, Node>,
    pub new_life: Signal<In, Bit>,
    /// It has a number.
    pub marked: Signal<In, Bit>,
    pub number: Signal<In, Number>,
    pub gap: Signal<Out, Bit>,
    pub repeated: Signal<Out, Bit>,
    following: Reg<Bit>,
    sender: Reg<Node>,
    expected: Reg<Number>,
    ruling: Reg<Bit>,
    jump: Reg<Number>,
    excused: Reg<Bit>,
    skipped: Signal<Local, Bit>,
}

impl Logic for OrderChecker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, following, sender, expected, excused);
        clock!(self, clock, ruling, jump);
        self.jump.d.next = self.number.val() - self.expected.q.val();
        self.ruling.d.next = self.valid.val()
            && self.marked.val()
            && self.following.q.val()
            && !self.new_life.val()
            && self.node.val() == self.sender.q.val()
            && self.number.val().any();
        if self.valid.val() {
            self.following.d.next = self.marked.val();
            self.sender.d.next = self.node.val();
            self.expected.d.next = self.number.val() + 1;
        }

        self.repeated.next = self.ruling.q.val() && self.jump.q.val().get_bit(31);
        self.skipped.next =
            self.ruling.q.val() && self.jump.q.val().any() && !self.jump.q.val().get_bit(31);
        self.gap.next = self.skipped.val() && !self.excused.q.val();
        self.excused.d.next = self.excuse.val() || (self.excused.q.val() && !self.skipped.val());
        if self.forget.val() {
            self.following.d.next = false;
            self.excused.d.next = false;
        }
    }
}
