//! A gigabit MAC on RGMII: full duplex, 1000 Mb/s only, a byte a cycle at 125 MHz.
//!
//! The DDR cells are outside. A *half* is what crosses the pins at one edge of the clock: four data
//! bits, and CTL in bit 4. The rising edge has the low four bits and the enable. The falling edge
//! has the high four, and the enable XOR the error flag.

mod crc;
mod phy_reset;
mod rx;
mod tx;

pub use phy_reset::PhyReset;
pub use rx::GigabitReceiver;
pub use tx::GigabitSender;

use crate::prelude::*;

pub type Half = Bits<5>;
type Byte = Bits<8>;

const PREAMBLE: u64 = 0x55;
const START_DELIMITER: u64 = 0xD5;
