use super::LANES;
use super::code::Groups;
use super::rx::Receiver;
use super::tx::Transmitter;
use crate::prelude::*;

/// One lane of a SerDes. Bit 0 is first on the wire.
#[derive(LogicInterface, Default)]
pub struct Lane {
    /// Two code groups, on the transmit clock.
    pub tx: Signal<Out, Groups>,
    /// The recovered clock.
    pub clock: Signal<In, Domain>,
    /// Bits as they arrive, at any offset.
    pub rx: Signal<In, Groups>,
}

/// The XAUI PCS, between 64-bit XGMII and four raw lanes.
///
/// It sends on `clk`, and gives what it receives on `rx_clk`, which may be the same clock.
#[derive(Module, Default)]
pub struct Xaui {
    pub clock: Signal<In, Domain>,
    /// XGMII from the MAC, lane 0 in the low bits.
    pub xgmii_txd: Signal<In, Bits<64>>,
    pub xgmii_txc: Signal<In, Bits<8>>,
    pub lane: [Lane; LANES],
    /// Each on its lane's clock.
    pub in_sync: [Signal<Out, Bit>; LANES],
    /// A code group was invalid while its lane was in sync. Each on its lane's clock.
    pub code_error: [Signal<Out, Bit>; LANES],
    /// An idle column was deleted. On lane 0's clock.
    pub deleted: Signal<Out, Bit>,
    /// The clock of the ports that follow.
    pub rx_clock: Signal<In, Domain>,
    /// XGMII to the MAC.
    pub xgmii_rxd: Signal<Out, Bits<64>>,
    pub xgmii_rxc: Signal<Out, Bits<8>>,
    /// The lanes are lined up, and XGMII has what they carry. If not, it has Local Fault.
    pub aligned: Signal<Out, Bit>,
    /// Two idle columns were inserted.
    pub inserted: Signal<Out, Bit>,
    /// The clocks were too far apart to make up for.
    pub slipped: Signal<Out, Bit>,
    tx: Transmitter,
    rx: Receiver,
}

impl Xaui {
    pub fn new() -> Self {
        Self {
            tx: Transmitter::new(),
            rx: Receiver::new(),
            ..Self::default()
        }
    }
}

impl Logic for Xaui {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tx);
        clock!(self, rx_clock, rx);
        self.tx.word.next.data = self.xgmii_txd.val();
        self.tx.word.next.control = self.xgmii_txc.val();
        for index in 0..LANES {
            self.lane[index].tx.next = self.tx.groups[index].val();
            self.rx.lane_clock[index].next = self.lane[index].clock.val();
            self.rx.raw[index].next = self.lane[index].rx.val();
            self.in_sync[index].next = self.rx.in_sync[index].val();
            self.code_error[index].next = self.rx.code_error[index].val();
        }
        self.xgmii_rxd.next = self.rx.word.val().data;
        self.xgmii_rxc.next = self.rx.word.val().control;
        self.aligned.next = self.rx.running.val();
        self.deleted.next = self.rx.deleted.val();
        self.inserted.next = self.rx.inserted.val();
        self.slipped.next = self.rx.slipped.val();
    }
}
