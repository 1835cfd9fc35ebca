use crate::crossing::Synchronizer;
use crate::prelude::*;

/// Brings what the PHY has to say onto the core's clock. Latency 2 or 3.
#[derive(Module, Default)]
pub struct PhyMonitor {
    pub clock: Signal<In, Domain>,
    /// On any clock, straight from registers.
    pub foreign_link: Signal<In, Bit>,
    pub foreign_status: Signal<In, Bits<16>>,
    pub mac_rx_clock: Signal<In, Domain>,
    /// On that clock. Errors that come within about 16 cycles may pass as one.
    pub foreign_error: Signal<In, Bit>,
    pub link: Signal<Out, Bit>,
    pub status: Signal<Out, Bits<16>>,
    /// High for a cycle.
    pub error: Signal<Out, Bit>,
    link_seen: Synchronizer<Bit>,
    status_seen: Synchronizer<Bits<16>>,
    /// A bit for each cycle that `erring` has yet to last, so that a slower clock sees it.
    lingering: Reg<Bits<8>>,
    erring: Reg<Bit>,
    error_seen: Synchronizer<Bit>,
    error_counted: Reg<Bit>,
}

impl PhyMonitor {
    pub fn new() -> Self {
        Self {
            // It follows in reset too, so that an old error is not counted again.
            error_counted: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for PhyMonitor {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, mac_rx_clock, lingering, erring);
        self.lingering.d.next = self.lingering.q.val() >> 1;
        if self.foreign_error.val() {
            self.lingering.d.next = !bits::<8>(0);
        }
        self.erring.d.next = self.lingering.q.val().get_bit(0);

        clock!(
            self,
            clock,
            link_seen,
            status_seen,
            error_seen,
            error_counted
        );
        self.link_seen.foreign.next = self.foreign_link.val();
        self.status_seen.foreign.next = self.foreign_status.val();
        self.error_seen.foreign.next = self.erring.q.val();
        self.error_counted.d.next = self.error_seen.settled.val();
        self.link.next = self.link_seen.settled.val();
        self.status.next = self.status_seen.settled.val();
        self.error.next = self.error_seen.settled.val() && !self.error_counted.q.val();
    }
}
