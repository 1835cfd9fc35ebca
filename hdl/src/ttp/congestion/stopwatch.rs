use ttpgen_spec::config::Config;
use ttpgen_spec::registers::TICK_CYCLES;

use super::entry::Delay;
use crate::build::constant;
use crate::prelude::*;
use crate::ttp::types::{Stamp, Time};

/// Makes stamps, which count half ticks, and turns an echoed one into a round trip.
///
/// `trip` follows `echo` by a cycle. A tick shortened to half its length has no second half.
#[derive(Module, Default)]
pub struct Stopwatch {
    pub clock: Signal<In, Domain>,
    pub now: Signal<In, Time>,
    pub stamp: Signal<Out, Stamp>,
    pub echo: Signal<In, Stamp>,
    pub trip: Signal<Out, Delay>,
    cycles: Reg<Bits<16>>,
    time: Reg<Stamp>,
    elapsed: Reg<Stamp>,
    half_tick: Const<Bits<16>>,
}

impl Stopwatch {
    pub fn new(config: &Config) -> Self {
        let half_tick = (TICK_CYCLES.reset)(config) as usize / 2;
        Self {
            cycles: Reg::default().narrow(clog2(half_tick + 2)),
            elapsed: Reg::no_reset(),
            half_tick: constant(half_tick),
            ..Self::default()
        }
    }
}

impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles, time, elapsed);
        self.stamp.next = self.time.q.val();
        if self.now.val().get_bit(0) != self.time.q.val().get_bit(1) {
            self.time.d.next = self.now.val().get_bits::<16>(0) << 1;
            self.cycles.d.next = 1.into();
        } else if self.cycles.q.val() >= self.half_tick.val() {
            self.time.d.next = self.time.q.val() | 1;
        } else {
            self.cycles.d.next = self.cycles.q.val() + 1;
        }

        self.elapsed.d.next = self.time.q.val() - self.echo.val();
        self.trip.next = bit_cast::<17, 16>(self.elapsed.q.val());
    }
}
