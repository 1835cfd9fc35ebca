//! Timers that run out after `give_up`, or up to a quarter later, and cost three bits each.

use super::types::Time;
use crate::prelude::*;

const QUARTERS: u64 = 4;

/// Marks the end of each quarter of `give_up`. Reset starts a quarter.
#[derive(Module, Default)]
pub struct Metronome {
    pub clock: Signal<In, Domain>,
    pub now: Signal<In, Time>,
    pub give_up: Signal<In, Time>,
    /// No link could be up yet, so time does not count.
    pub wary: Signal<In, Bit>,
    pub quarter: Signal<Out, Bit>,
    since: Reg<Time>,
    elapsed: Reg<Time>,
    due: Reg<Bit>,
}

impl Logic for Metronome {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, since);
        clock!(self, clock, elapsed, due);
        self.quarter.next = self.due.q.val();
        self.elapsed.d.next = self.now.val() - self.since.q.val();
        self.due.d.next = self.elapsed.q.val() > self.give_up.val() >> 2 && !self.due.q.val();
        if self.due.q.val() || self.wary.val() {
            self.since.d.next = self.now.val();
            self.elapsed.d.next = 0.into();
        }
    }
}

/// Tells when something has been awaited for four whole quarters. Reset starts the count again.
#[derive(Module, Default)]
pub struct Patience {
    pub clock: Signal<In, Domain>,
    pub quarter: Signal<In, Bit>,
    pub waiting: Signal<In, Bit>,
    /// It was awaited at the last quarter's end too.
    pub tried: Signal<Out, Bit>,
    pub spent: Signal<Out, Bit>,
    quarters: Reg<Bits<3>>,
}

impl Logic for Patience {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, quarters);
        self.tried.next = self.quarters.q.val().any();
        self.spent.next = self.quarters.q.val() > QUARTERS;
        if !self.waiting.val() {
            self.quarters.d.next = 0.into();
        } else if self.quarter.val() && !self.spent.val() {
            self.quarters.d.next = self.quarters.q.val() + 1;
        }
    }
}
