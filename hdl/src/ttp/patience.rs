//! Timers that run out after `give_up`, or up to a quarter later, and cost three bits each.

use super::types::Time;
use crate::prelude::*;

const QUARTERS: u64 = 4;

/// Beats once in each quarter of `give_up`. Reset starts a quarter.
#[derive(Module, Default)]
pub struct Metronome {
    pub clock: Signal<In, Domain>,
    pub now: Signal<In, Time>,
    pub give_up: Signal<In, Time>,
    /// No link could be up yet, so time does not count.
    pub wary: Signal<In, Bit>,
    pub beat: Signal<Out, Bit>,
    since: Reg<Time>,
    elapsed: Reg<Time>,
    due: Reg<Bit>,
}

impl Logic for Metronome {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, since);
        clock!(self, clock, elapsed, due);
        self.beat.next = self.due.q.val();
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
    pub beat: Signal<In, Bit>,
    pub waiting: Signal<In, Bit>,
    pub spent: Signal<Out, Bit>,
    beats: Reg<Bits<3>>,
}

impl Logic for Patience {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beats);
        self.spent.next = self.beats.q.val() > QUARTERS;
        if !self.waiting.val() {
            self.beats.d.next = 0.into();
        } else if self.beat.val() && !self.spent.val() {
            self.beats.d.next = self.beats.q.val() + 1;
        }
    }
}
