//! The 8b/10b code of IEEE 802.3 clause 36.2.4. A code group has `a`, its first bit on the wire, in bit 0.

mod decoder;
mod encoder;
mod lookup;
mod tables;

pub use decoder::LaneDecoder;
pub use encoder::LaneEncoder;

use crate::prelude::*;

/// A byte, with bit 8 set if it is a control character.
pub type Symbol = Bits<9>;
/// What a lane carries in a cycle, the first symbol in the low bits.
pub type Pair = Bits<18>;
/// The same as code groups.
pub type Groups = Bits<20>;

pub const CONTROL: u64 = 0x100;
/// K28.3, on which the lanes are lined up.
pub const ALIGN: u64 = CONTROL | 0x7C;
/// K28.5, which holds the comma.
pub const SYNC: u64 = CONTROL | 0xBC;
/// K28.0.
pub const SKIP: u64 = CONTROL | 0x1C;
