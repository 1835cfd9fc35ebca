use super::LANES;
use crate::crossing::Synchronizer;
use crate::prelude::*;

/// Gathers the state of the link on a clock that always runs.
///
/// The SerDes's clocks may stop, and then their registers say nothing. So each counts only while its
/// part of the SerDes is out of reset.
#[derive(Module, Default)]
pub struct LinkStatus {
    pub mac_clock: Signal<In, Domain>,
    /// On that clock: the MAC has a local or a remote fault.
    pub fault: Signal<In, Bit>,
    /// On any clock, straight from registers.
    pub foreign_sync: Signal<In, Bits<LANES>>,
    pub foreign_aligned: Signal<In, Bit>,
    pub clock: Signal<In, Domain>,
    pub tx_reset: Signal<In, Bit>,
    pub rx_reset: Signal<In, Bits<LANES>>,
    pub has_signal: Signal<In, Bits<LANES>>,
    pub in_sync: Signal<Out, Bits<LANES>>,
    /// The register `phy_status`.
    pub status: Signal<Out, Bits<16>>,
    pub up: Signal<Out, Bit>,
    pub down: Signal<Out, Bit>,
    faultless: Reg<Bit>,
    faultless_seen: Synchronizer<Bit>,
    sync_seen: Synchronizer<Bits<LANES>>,
    aligned_seen: Synchronizer<Bit>,
    gathered: Reg<Bits<16>>,
    is_up: Reg<Bit>,
    is_down: Reg<Bit>,
    aligned: Signal<Local, Bit>,
}

impl LinkStatus {
    pub fn new() -> Self {
        Self {
            is_down: Reg::reset_to(true),
            ..Self::default()
        }
    }
}

impl Logic for LinkStatus {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, mac_clock, faultless);
        self.faultless.d.next = !self.fault.val();
        clock!(
            self,
            clock,
            faultless_seen,
            sync_seen,
            aligned_seen,
            gathered,
            is_up,
            is_down
        );
        self.faultless_seen.foreign.next = self.faultless.q.val();
        self.sync_seen.foreign.next = self.foreign_sync.val();
        self.aligned_seen.foreign.next = self.foreign_aligned.val();

        self.in_sync.next = self.sync_seen.settled.val() & !self.rx_reset.val();
        self.aligned.next = self.aligned_seen.settled.val() && self.in_sync.val().all();
        self.gathered.d.next = ((bit_cast::<16, LANES>(self.has_signal.val()) << 12)
            | (bit_cast::<16, LANES>(!self.rx_reset.val()) << 8)
            | (bit_cast::<16, LANES>(self.in_sync.val()) << 4))
            .replace_bit(0, self.aligned.val())
            .replace_bit(1, self.in_sync.val().all())
            .replace_bit(2, !self.rx_reset.val().any())
            .replace_bit(3, !self.tx_reset.val());
        self.is_up.d.next = self.aligned.val() && self.faultless_seen.settled.val();
        self.is_down.d.next = !self.is_up.q.val();
        self.status.next = self.gathered.q.val();
        self.up.next = self.is_up.q.val();
        self.down.next = self.is_down.q.val();
    }
}
