//! The bundles of ports that the MAC and the PCS have.

use crate::prelude::*;

/// Bytes 1 to 7 of a control ordered set, byte 1 in the low bits.
pub type SetBody = Bits<56>;

/// Frames to send.
#[derive(LogicInterface, Default)]
pub struct TxFrames {
    pub tdata: Signal<In, Bits<64>>,
    pub tkeep: Signal<In, Bits<8>>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tuser: Signal<In, Bit>,
}

/// Frames received, which cannot be stalled.
#[derive(LogicInterface, Default)]
pub struct RxFrames {
    pub tdata: Signal<Out, Bits<64>>,
    pub tkeep: Signal<Out, Bits<8>>,
    pub tvalid: Signal<Out, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tuser: Signal<Out, Bit>,
}

/// What Ultra Ethernet adds to the sending side.
#[derive(LogicInterface, Default)]
pub struct TxHooks {
    pub numbered: Signal<In, Bit>,
    pub seq: Signal<In, Bits<20>>,
    pub poisoned: Signal<In, Bit>,
    pub set: Signal<In, SetBody>,
    pub set_valid: Signal<In, Bit>,
    pub set_ready: Signal<Out, Bit>,
}

/// What Ultra Ethernet adds to the receiving side.
#[derive(LogicInterface, Default)]
pub struct RxHooks {
    pub numbered: Signal<Out, Bit>,
    pub seq: Signal<Out, Bits<20>>,
    pub poisoned: Signal<Out, Bit>,
    pub set: Signal<Out, SetBody>,
    pub set_valid: Signal<Out, Bit>,
}

/// A transceiver's gearbox, which moves one 66-bit block each way in every cycle.
#[derive(LogicInterface, Default)]
pub struct Serdes {
    pub tx_header: Signal<Out, Bits<2>>,
    pub tx_data: Signal<Out, Bits<64>>,
    pub rx_header: Signal<In, Bits<2>>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_bitslip: Signal<Out, Bit>,
}
