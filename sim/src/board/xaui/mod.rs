//! A board with XAUI, simulated from its four lanes.

mod cable;
mod code;
mod coder;
mod far_end;

pub use cable::{Cable, LONGEST_DELAY, Lane};
pub use code::{CONTROL, Disparity, Symbol, symbols};
pub use coder::*;
pub use far_end::{FarEnd, WORD_HZ};
