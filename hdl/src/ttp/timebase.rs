use super::types::{Settings, Time};
use crate::prelude::*;

/// Counts ticks, and sits out the two frame ages that follow a reset.
///
/// Incarnations repeat after a reset. Every frame that we sent before it is dead after one age,
/// and every answer to such a frame after two.
#[derive(Module, Default)]
pub struct Timebase {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub now: Signal<Out, Time>,
    /// Nothing may be sent or received yet.
    pub silent: Signal<Out, Bit>,
    /// No extended handshake may be believed yet.
    pub wary: Signal<Out, Bit>,
    cycle: Reg<Bits<16>>,
    tick: Reg<Bit>,
    ticks: Reg<Time>,
    first_age: Reg<Bit>,
    second_age: Reg<Bit>,
}

impl Timebase {
    pub fn new() -> Self {
        Self {
            cycle: Reg::reset_to(1.into()),
            first_age: Reg::reset_to(true),
            second_age: Reg::reset_to(true),
            ..Self::default()
        }
    }
}

impl Logic for Timebase {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycle, tick, ticks, first_age, second_age);
        self.now.next = self.ticks.q.val();
        self.silent.next = self.first_age.q.val();
        self.wary.next = self.second_age.q.val();

        self.tick.d.next = false;
        self.cycle.d.next = self.cycle.q.val() + 1;
        if self.cycle.q.val() >= self.settings.val().tick_cycles {
            self.tick.d.next = true;
            self.cycle.d.next = 1.into();
        }
        if self.tick.q.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        if self.ticks.q.val().get_bits::<20>(0) >= self.settings.val().max_frame_age {
            self.first_age.d.next = false;
        }
        if self.ticks.q.val().get_bits::<20>(1) >= self.settings.val().max_frame_age {
            self.second_age.d.next = false;
        }
    }
}
