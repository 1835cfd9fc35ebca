//! The 64b/66b PCS of IEEE 802.3 clause 49, with Ultra Ethernet's stateless coding.

mod decoder;
mod encoder;
mod formats;
mod lock;
mod scrambler;

use super::ports::Serdes;
use crate::prelude::*;
use decoder::BlockDecoder;
use encoder::BlockEncoder;
use lock::{BerMonitor, BlockLock};
use scrambler::{Descrambler, Scrambler};

/// A 64b/66b PCS between 64-bit XGMII and a transceiver that has a gearbox.
///
/// It sends on `clk` and receives on `rx_clk`. Each reset is synchronous and takes 16 cycles.
#[derive(Module, Default)]
pub struct Pcs {
    pub clock: Signal<In, Domain>,
    pub rx_clock: Signal<In, Domain>,
    /// XGMII from the MAC, lane 0 in the low bits.
    pub xgmii_txd: Signal<In, Bits<64>>,
    /// A bit for each lane that holds a control character.
    pub xgmii_txc: Signal<In, Bits<8>>,
    /// XGMII to the MAC, on `rx_clk`.
    pub xgmii_rxd: Signal<Out, Bits<64>>,
    /// A bit for each lane that holds a control character.
    pub xgmii_rxc: Signal<Out, Bits<8>>,
    /// The transceiver. Bit 0 of the header is first on the wire, and then bit 0 of the data.
    pub serdes: Serdes,
    /// The boundaries of the blocks have been found. On `rx_clk`.
    pub rx_block_lock: Signal<Out, Bit>,
    /// Too many headers are wrong. On `rx_clk`.
    pub rx_high_ber: Signal<Out, Bit>,
    encoder: BlockEncoder,
    scrambler: Scrambler,
    descrambler: Descrambler,
    decoder: BlockDecoder,
    lock: BlockLock,
    ber: BerMonitor,
}

impl Pcs {
    pub fn new() -> Self {
        Self {
            encoder: BlockEncoder::new(),
            descrambler: Descrambler::new(),
            decoder: BlockDecoder::new(),
            ..Self::default()
        }
    }
}

impl Logic for Pcs {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, encoder, scrambler);
        self.encoder.word.next.data = self.xgmii_txd.val();
        self.encoder.word.next.control = self.xgmii_txc.val();
        self.scrambler.plain.next = self.encoder.coded.val();
        self.serdes.tx_header.next = self.scrambler.line.val().header;
        self.serdes.tx_data.next = self.scrambler.line.val().payload;

        clock!(self, rx_clock, descrambler, decoder, lock, ber);
        self.descrambler.line.next.header = self.serdes.rx_header.val();
        self.descrambler.line.next.payload = self.serdes.rx_data.val();
        self.lock.wrong.next = !self.descrambler.plain.val().header.xor();
        self.ber.wrong.next = !self.descrambler.plain.val().header.xor();
        self.ber.locked.next = self.lock.locked.val();
        self.serdes.rx_bitslip.next = self.lock.slip.val();
        self.rx_block_lock.next = self.lock.locked.val();
        self.rx_high_ber.next = self.ber.high.val();
        self.decoder.coded.next = self.descrambler.plain.val();
        self.decoder.usable.next = self.lock.locked.val() && !self.ber.high.val();
        self.xgmii_rxd.next = self.decoder.word.val().data;
        self.xgmii_rxc.next = self.decoder.word.val().control;
    }
}
