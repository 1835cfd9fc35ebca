//! The MAC, alone and with the PCS.

use super::fault::FaultMonitor;
use super::pcs::Pcs;
use super::ports::{RxFrames, RxHooks, Serdes, TxFrames, TxHooks};
use super::rx::MacRx;
use super::tx::MacTx;
use crate::prelude::*;

/// Declares a top with the ports that a MAC has towards its client, and then others.
macro_rules! with_client_ports {
    ($(#[$attribute:meta])* pub struct $name:ident { $($others:tt)* }) => {
        $(#[$attribute])*
        #[derive(Module, Default)]
        pub struct $name {
            pub clock: Signal<In, Domain>,
            pub rx_clock: Signal<In, Domain>,
            /// Frames to send, without FCS. A pause, or `tuser` with `tlast`, aborts the frame.
            pub s_axis_tx: TxFrames,
            /// Frames received, without FCS, on `rx_clk`. `tuser` with `tlast` marks a bad one.
            pub m_axis_rx: RxFrames,
            /// Ultra Ethernet's sequence numbers, poisoned FCS and ordered sets. May be tied to zero.
            pub ue_tx: TxHooks,
            /// The same, as received, on `rx_clk`.
            pub ue_rx: RxHooks,
            /// Nothing is being received. Frames to send are dropped.
            pub local_fault: Signal<Out, Bit>,
            /// The other end receives nothing. Frames to send are dropped.
            pub remote_fault: Signal<Out, Bit>,
            $($others)*
        }
    };
}

with_client_ports! {
    /// A 10G Ethernet MAC on 64-bit XGMII.
    ///
    /// It sends on `clk` and receives on `rx_clk`, which may be one clock. Each reset is synchronous
    /// and takes 16 cycles.
    pub struct Mac {
        /// XGMII to the PHY, lane 0 in the low bits.
        pub xgmii_txd: Signal<Out, Bits<64>>,
        /// A bit for each lane that holds a control character.
        pub xgmii_txc: Signal<Out, Bits<8>>,
        /// XGMII from the PHY, on `rx_clk`.
        pub xgmii_rxd: Signal<In, Bits<64>>,
        /// A bit for each lane that holds a control character.
        pub xgmii_rxc: Signal<In, Bits<8>>,
        tx: MacTx,
        rx: MacRx,
        faults: FaultMonitor,
    }
}

impl Mac {
    pub fn new() -> Self {
        Self {
            tx: MacTx::new(),
            rx: MacRx::new(),
            ..Self::default()
        }
    }
}

impl Logic for Mac {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tx, faults);
        clock!(self, rx_clock, rx);
        TxFrames::link(&mut self.s_axis_tx, &mut self.tx.frames);
        TxHooks::link(&mut self.ue_tx, &mut self.tx.hooks);
        self.xgmii_txd.next = self.tx.word.val().data;
        self.xgmii_txc.next = self.tx.word.val().control;

        self.rx.word.next.data = self.xgmii_rxd.val();
        self.rx.word.next.control = self.xgmii_rxc.val();
        RxFrames::link(&mut self.m_axis_rx, &mut self.rx.frames);
        RxHooks::link(&mut self.ue_rx, &mut self.rx.hooks);

        self.faults.rx_clock.next = self.rx_clock.val();
        self.faults.word.next = self.rx.seen.val();
        self.faults.marks.next = self.rx.marks.val();
        self.tx.local_fault.next = self.faults.local_fault.val();
        self.tx.remote_fault.next = self.faults.remote_fault.val();
        self.local_fault.next = self.faults.local_fault.val();
        self.remote_fault.next = self.faults.remote_fault.val();
    }
}

with_client_ports! {
    /// A 10G Ethernet MAC with a 64b/66b PCS, for a transceiver that has a gearbox.
    ///
    /// It sends on `clk` and receives on `rx_clk`. Each reset is synchronous and takes 16 cycles.
    pub struct MacPcs {
        /// The transceiver. Bit 0 of the header is first on the wire, and then bit 0 of the data.
        pub serdes: Serdes,
        /// The boundaries of the blocks have been found. On `rx_clk`.
        pub rx_block_lock: Signal<Out, Bit>,
        /// Too many headers are wrong. On `rx_clk`.
        pub rx_high_ber: Signal<Out, Bit>,
        mac: Mac,
        pcs: Pcs,
    }
}

impl MacPcs {
    pub fn new() -> Self {
        Self {
            mac: Mac::new(),
            pcs: Pcs::new(),
            ..Self::default()
        }
    }
}

impl Logic for MacPcs {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, mac, pcs);
        self.mac.rx_clock.next = self.rx_clock.val();
        self.pcs.rx_clock.next = self.rx_clock.val();
        TxFrames::link(&mut self.s_axis_tx, &mut self.mac.s_axis_tx);
        RxFrames::link(&mut self.m_axis_rx, &mut self.mac.m_axis_rx);
        TxHooks::link(&mut self.ue_tx, &mut self.mac.ue_tx);
        RxHooks::link(&mut self.ue_rx, &mut self.mac.ue_rx);
        self.local_fault.next = self.mac.local_fault.val();
        self.remote_fault.next = self.mac.remote_fault.val();

        self.pcs.xgmii_txd.next = self.mac.xgmii_txd.val();
        self.pcs.xgmii_txc.next = self.mac.xgmii_txc.val();
        self.mac.xgmii_rxd.next = self.pcs.xgmii_rxd.val();
        self.mac.xgmii_rxc.next = self.pcs.xgmii_rxc.val();

        Serdes::link(&mut self.serdes, &mut self.pcs.serdes);
        self.rx_block_lock.next = self.pcs.rx_block_lock.val();
        self.rx_high_ber.next = self.pcs.rx_high_ber.val();
    }
}
