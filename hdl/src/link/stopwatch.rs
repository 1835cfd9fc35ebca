use crate::bus::Value;
use crate::prelude::*;

/// Counts cycles up to a limit, and stays there.
///
/// `expired` rises a cycle after the limit is reached, and falls a cycle after `clear` or reset.
#[derive(Module, Default)]
pub struct Stopwatch {
    pub clock: Signal<In, Domain>,
    pub run: Signal<In, Bit>,
    pub clear: Signal<In, Bit>,
    pub limit: Signal<In, Value>,
    pub expired: Signal<Out, Bit>,
    cycles: Reg<Value>,
    reached: Reg<Bit>,
}

impl Stopwatch {
    /// A stopwatch for limits of this many bits.
    pub fn new(bits: usize) -> Self {
        Self {
            cycles: Reg::default().narrow(bits),
            ..Self::default()
        }
    }

    /// A stopwatch for limits up to this.
    pub fn up_to(limit: usize) -> Self {
        Self::new(clog2(limit + 1))
    }
}

impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles, reached);
        self.expired.next = self.reached.q.val();
        if self.clear.val() {
            self.cycles.d.next = 0.into();
            self.reached.d.next = false;
        } else if self.run.val() {
            self.cycles.d.next = self.cycles.q.val() + 1;
            if self.cycles.q.val() >= self.limit.val() {
                self.reached.d.next = true;
            }
        }
    }
}
