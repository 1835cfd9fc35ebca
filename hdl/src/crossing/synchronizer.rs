use crate::prelude::*;

/// Brings bits from another clock onto this one, each by itself: two that change together may
/// arrive a cycle apart.
///
/// Latency 2 or 3. It has no reset.
#[derive(Module)]
pub struct Synchronizer<T: Synth> {
    /// The clock of `settled`.
    pub clock: Signal<In, Domain>,
    /// Must come straight from a register or a pin, since logic can glitch.
    pub foreign: Signal<In, T>,
    /// The same bits, safe to use.
    pub settled: Signal<Out, T>,
    cdc_sync: Reg<T>,
    second: Reg<T>,
}

impl<T: Synth> Default for Synchronizer<T> {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            foreign: Signal::default(),
            settled: Signal::default(),
            cdc_sync: Reg::metastable(),
            second: Reg::metastable(),
        }
    }
}

impl<T: Synth> Logic for Synchronizer<T> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cdc_sync, second);
        self.cdc_sync.d.next = self.foreign.val();
        self.second.d.next = self.cdc_sync.q.val();
        self.settled.next = self.second.q.val();
    }
}
