use super::entry::*;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// When the table is full, tells the timer scan from which VCs to close a quiet link.
///
/// It closes one link at a time, but moves on from one that does not go at once. Reset forgets
/// who is waiting.
#[derive(Module, Default)]
pub struct Evictor {
    pub clock: Signal<In, Domain>,
    /// A VC has just been refused an entry.
    pub wanting: Signal<In, VcSet>,
    pub borrowing: Signal<In, VcSet>,
    /// An entry has just come free.
    pub released: Signal<In, Bit>,
    /// The visit that has just ended, and the entry as it was left.
    pub request: Signal<In, Request>,
    pub session: Signal<In, Session>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    /// That visit began an eviction.
    pub evicted: Signal<In, Bit>,
    pub in_the_way: Signal<Out, VcSet>,
    waiting: Reg<VcSet>,
    candidates: Reg<VcSet>,
    victim: Reg<Slot>,
    closing: Reg<Bit>,
    on_its_way: Signal<Local, Bit>,
}

impl Evictor {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            victim: Reg::no_reset().narrow(sizes.slot_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Evictor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, candidates, victim, closing);
        self.in_the_way.next = self.candidates.q.val();

        self.on_its_way.next = !self.outbound.val().total.any()
            && !self.outbound.val().discarding
            && (self.session.val().state == State::Closed
                || (self.session.val().state == State::CloseSent
                    && !self.session.val().answered
                    && !self.timer.val().retried));
        if self.request.val().found
            && self.request.val().slot == self.victim.q.val()
            && !self.on_its_way.val()
        {
            self.closing.d.next = false;
        }

        self.waiting.d.next = self.waiting.q.val() | self.wanting.val();
        self.candidates.d.next = 0.into();
        if self.evicted.val() {
            self.victim.d.next = self.request.val().slot;
            self.closing.d.next = true;
        } else if self.released.val() {
            self.waiting.d.next = 0.into();
            self.closing.d.next = false;
        } else if self.waiting.q.val().any() && !self.closing.q.val() {
            comment!(
                "An entry helps if it is the waiting VC's own, or goes back to the common part."
            );
            self.candidates.d.next = self.waiting.q.val() | self.borrowing.val();
        }
    }
}
