use crate::build::constant;
use crate::prelude::*;

/// A pattern has this many steps, and lasts a second.
const STEPS: u64 = 16;

/// Four status LEDs, of which the first tells most by itself. Latency 1. Reset puts them out.
///
/// The first flickers after an error, blinks with traffic, is lit but for a wink each second with
/// a link, and otherwise flashes each second. The others are link, traffic and error.
#[derive(Module, Default)]
pub struct Leds {
    pub clock: Signal<In, Domain>,
    pub link: Signal<In, Bit>,
    /// A single cycle of it shows for half a second.
    pub traffic: Signal<In, Bit>,
    pub error: Signal<In, Bit>,
    pub lit: Signal<Out, Bits<4>>,
    cycles_left: Reg<Bits<32>>,
    stepping: Reg<Bit>,
    step: Reg<Bits<4>>,
    /// There has been traffic in this half second.
    stirred: Reg<Bit>,
    /// There was in the last.
    busy: Reg<Bit>,
    shown: Reg<Bits<4>>,
    summary: Signal<Local, Bit>,
    last_cycle: Const<Bits<32>>,
}

impl Leds {
    pub fn new(clock_hz: u64) -> Self {
        let step_cycles = (clock_hz / STEPS) as usize;
        Self {
            cycles_left: Reg::reset_to((step_cycles - 1).to_bits()).narrow(clog2(step_cycles)),
            last_cycle: constant(step_cycles - 1),
            ..Self::default()
        }
    }
}

impl Logic for Leds {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles_left, stepping, step);
        dff_setup!(self, clock, stirred, busy, shown);
        self.cycles_left.d.next = self.cycles_left.q.val() - 1;
        self.stepping.d.next = self.cycles_left.q.val() == 1;
        if self.stepping.q.val() {
            self.cycles_left.d.next = self.last_cycle.val();
            self.step.d.next = self.step.q.val() + 1;
            if self.step.q.val().get_bits::<3>(0).all() {
                self.busy.d.next = self.stirred.q.val();
                self.stirred.d.next = false;
            }
        }
        if self.traffic.val() {
            self.stirred.d.next = true;
        }

        if self.error.val() {
            self.summary.next = self.step.q.val().get_bit(0);
        } else if self.busy.q.val() {
            self.summary.next = self.step.q.val().get_bit(2);
        } else {
            self.summary.next = self.step.q.val().any() == self.link.val();
        }
        self.shown.d.next = bits::<4>(0)
            .replace_bit(0, self.summary.val())
            .replace_bit(1, self.link.val())
            .replace_bit(2, self.busy.q.val() || self.stirred.q.val())
            .replace_bit(3, self.error.val());
        self.lit.next = self.shown.q.val();
    }
}
