use std::time::Duration;

use crate::prelude::*;

const CYCLE: Duration = Duration::from_nanos(8);

/// Holds a PHY in reset during its own reset and for a time after. With no time, it never does.
#[derive(Module, Default)]
pub struct PhyReset {
    pub clock: Signal<In, Domain>,
    /// From a register.
    pub reset_n: Signal<Out, Bit>,
    /// Counts up until its top bit is set.
    elapsed: Reg<Bits<40>>,
    top_bit: Const<Bits<6>>,
    never: Const<Bit>,
}

impl PhyReset {
    pub fn new(hold: Duration) -> Self {
        let cycles = hold.as_nanos().div_ceil(CYCLE.as_nanos()) as usize;
        let end = cycles.next_power_of_two();
        Self {
            elapsed: Reg::reset_to((end - cycles).to_bits()).narrow(clog2(end) + 1),
            top_bit: Const::new(clog2(end).to_bits()),
            never: Const::new(hold.is_zero()),
            ..Self::default()
        }
    }
}

impl Logic for PhyReset {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, elapsed);
        self.reset_n.next =
            self.never.val() || self.elapsed.q.val().get_bit(self.top_bit.val().index());
        if !self.reset_n.val() {
            self.elapsed.d.next = self.elapsed.q.val() + 1;
        }
    }
}
