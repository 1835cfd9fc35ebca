use ttpgen_spec::registers::{XAUI_COUNTERS, XAUI_COUNTERS_PAGE};

use crate::build::several;
use crate::bus::{Bus, CountersPage, Value};
use crate::crossing::Synchronizer;
use crate::prelude::*;

const COUNTERS: usize = XAUI_COUNTERS.len();

/// Passes pulses to a clock that is at least a third as fast. Those within eight cycles pass as one.
#[derive(Module, Default)]
struct PulseCrossing {
    pub source_clock: Signal<In, Domain>,
    pub pulse: Signal<In, Bit>,
    pub clock: Signal<In, Domain>,
    pub step: Signal<Out, Bit>,
    /// A Johnson counter, which makes one round: its lowest bit is high for four cycles of eight.
    round: Reg<Bits<4>>,
    seen: Synchronizer<Bit>,
    /// It follows `seen` even in reset, since a clock that has stopped may have left that high.
    counted: Reg<Bit>,
    stepping: Reg<Bit>,
}

impl PulseCrossing {
    fn new() -> Self {
        Self {
            counted: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for PulseCrossing {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, source_clock, round);
        self.round.d.next = (self.round.q.val() << 1).replace_bit(
            0,
            !self.round.q.val().get_bit(3)
                && (self.round.q.val().get_bit(0)
                    || (self.pulse.val() && !self.round.q.val().any())),
        );
        clock!(self, clock, seen, counted, stepping);
        self.seen.foreign.next = self.round.q.val().get_bit(0);
        self.counted.d.next = self.seen.settled.val();
        self.stepping.d.next = self.seen.settled.val() && !self.counted.q.val();
        self.step.next = self.stepping.q.val();
    }
}

/// The PCS's counters.
#[derive(Module, Default)]
pub struct XauiPage {
    /// For each counter in the order of the page: a clock, and a pulse on it.
    pub source_clock: [Signal<In, Domain>; COUNTERS],
    pub pulse: [Signal<In, Bit>; COUNTERS],
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    crossing: Vec<PulseCrossing>,
    counters: CountersPage<COUNTERS>,
    steps: Signal<Local, Bits<COUNTERS>>,
}

impl XauiPage {
    pub fn new() -> Self {
        Self {
            crossing: several(COUNTERS, |_| PulseCrossing::new()),
            counters: CountersPage::new(XAUI_COUNTERS_PAGE),
            ..Self::default()
        }
    }
}

impl Logic for XauiPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, counters);
        self.steps.next = 0.into();
        for index in 0..self.crossing.len() {
            clock!(self, clock, crossing[index]);
            self.crossing[index].source_clock.next = self.source_clock[index].val();
            self.crossing[index].pulse.next = self.pulse[index].val();
            self.steps.next = self
                .steps
                .val()
                .replace_bit(index, self.crossing[index].step.val());
        }
        self.counters.steps.next = self.steps.val();
        self.counters.bus.next = self.bus.val();
        self.read_data.next = self.counters.read_data.val();
        self.busy.next = self.counters.busy.val();
    }
}
