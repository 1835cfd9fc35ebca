use crate::build::several;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Cycles from a notice to the event port, and one for the user to see it there.
const EVENT_DELAY: usize = 4;

/// Holds a VC's input from the moment one of its links dies until the loss has been reported.
///
/// The count in the event then covers exactly the last packets that the user sent on that link.
/// Latency 1. Reset lets go.
#[derive(Module, Default)]
pub struct Hush {
    pub clock: Signal<In, Domain>,
    pub doomed: Signal<In, Bit>,
    pub doomed_vc: Signal<In, Vc>,
    pub reported: Signal<In, Bit>,
    pub reported_vc: Signal<In, Vc>,
    pub held: Signal<Out, VcSet>,
    unreported: Vec<Reg<Count>>,
    reports: Vec<Reg<VcSet>>,
    holding: Reg<VcSet>,
    rises: Signal<Local, Bit>,
    falls: Signal<Local, Bit>,
    any_unreported: Signal<Local, VcSet>,
}

impl Hush {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            unreported: several(sizes.vcs, |_| Reg::default().narrow(sizes.slot_bits() + 1)),
            reports: several(EVENT_DELAY - 1, |_| Reg::default().narrow(sizes.vcs)),
            ..Self::default()
        }
    }
}

impl Logic for Hush {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, holding, reports[0]);
        self.reports[0].d.next = (bits::<4>(0) + self.reported.val()) << self.reported_vc.val();
        for stage in 1..self.reports.len() {
            clock!(self, clock, reports[stage]);
            self.reports[stage].d.next = self.reports[stage - 1].q.val();
        }

        self.any_unreported.next = 0.into();
        for vc in 0..self.unreported.len() {
            dff_setup!(self, clock, unreported[vc]);
            self.rises.next = self.doomed.val() && self.doomed_vc.val().index() == vc;
            self.falls.next = self.reports[self.reports.len() - 1].q.val().get_bit(vc);
            if self.rises.val() && !self.falls.val() {
                self.unreported[vc].d.next = self.unreported[vc].q.val() + 1;
            } else if self.falls.val() && !self.rises.val() {
                self.unreported[vc].d.next = self.unreported[vc].q.val() - 1;
            }
            self.any_unreported.next = self
                .any_unreported
                .val()
                .replace_bit(vc, self.rises.val() || self.unreported[vc].q.val().any());
        }
        self.holding.d.next = self.any_unreported.val();
        self.held.next = self.holding.q.val();
    }
}
