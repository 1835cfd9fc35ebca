use crate::prelude::*;

/// Counts what has gone in and not yet come out.
///
/// Latency 1. Reset clears it.
#[derive(Module, Default)]
pub struct Gauge {
    pub clock: Signal<In, Domain>,
    pub up: Signal<In, Bit>,
    pub down: Signal<In, Bit>,
    pub level: Signal<Out, Bits<16>>,
    pub empty: Signal<Out, Bit>,
    /// The count has reached the limit.
    pub full: Signal<Out, Bit>,
    count: Reg<Bits<16>>,
    filled: Reg<Bit>,
    limit: Const<Bits<16>>,
}

impl Gauge {
    /// A gauge that counts up to `limit`, a power of two.
    pub fn new(limit: usize) -> Self {
        Self {
            count: Reg::default().narrow(clog2(limit) + 1),
            limit: Const::new(limit.to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Gauge {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, filled);
        self.level.next = self.count.q.val();
        self.empty.next = !self.filled.q.val();
        self.full.next = (self.count.q.val() & self.limit.val()).any();
        if self.up.val() && !self.down.val() {
            self.count.d.next = self.count.q.val() + 1;
            self.filled.d.next = true;
        } else if self.down.val() && !self.up.val() {
            self.count.d.next = self.count.q.val() - 1;
            self.filled.d.next = self.count.q.val() != 1;
        }
    }
}
