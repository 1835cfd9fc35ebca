//! The formats of 66-bit blocks: IEEE 802.3 figure 49-7, and Ultra Ethernet's ordered set.
//!
//! An idle, the O-code of a fault and the unused bits are all zeros. So a control block's payload
//! is its word with the control characters cleared, moved up a byte if a frame ends in it, and
//! with the block's type in byte 0.

use crate::mac::xgmii::{IDLE, SEQUENCE, SET, START, TERMINATE};
use crate::prelude::*;

pub const DATA_HEADER: u64 = 0b10;
pub const CONTROL_HEADER: u64 = 0b01;
/// The payload of a block of eight error codes.
pub const ERROR_PAYLOAD: u64 = 0x3C78_F1E3_C78F_1E1E;
/// The type that a fault in lane 0 shares with a control ordered set.
pub const SET_TYPE: u64 = 0x4B;
/// The bit that is set in just the types that end a frame.
pub const ENDING_BIT: usize = 7;

/// Each type, with its lanes from 0: Idle, Start, Terminate, Fault, Ordered set or data.
const FORMATS: [(u64, &str); 16] = [
    (0x1E, "IIIIIIII"),
    (0x2D, "IIIIF..."),
    (0x33, "IIIIS..."),
    (0x66, "F...S..."),
    (0x55, "F...F..."),
    (0x78, "S......."),
    (SET_TYPE, "F...IIII"),
    (SET_TYPE, "O......."),
    (0x87, "TIIIIIII"),
    (0x99, ".TIIIIII"),
    (0xAA, "..TIIIII"),
    (0xB4, "...TIIII"),
    (0xCC, "....TIII"),
    (0xD2, ".....TII"),
    (0xE1, "......TI"),
    (0xFF, ".......T"),
];

/// A 66-bit block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Coded {
    pub header: Bits<2>,
    pub payload: Bits<64>,
}

/// A type of control block, and the lanes in which its word has each character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Format {
    pub code: Bits<8>,
    pub control: Bits<8>,
    pub idle: Bits<8>,
    pub start: Bits<8>,
    pub terminate: Bits<8>,
    pub fault: Bits<8>,
    pub set: Bit,
    /// The word, with zeros for its data.
    pub characters: Bits<64>,
}

pub fn formats() -> Vec<Const<Format>> {
    let format = |(code, lanes): (u64, &str)| {
        let holding = |letter| bits(lanes.match_indices(letter).map(|(at, _)| 1 << at).sum());
        Const::new(Format {
            code: bits(code),
            control: !holding('.'),
            idle: holding('I'),
            start: holding('S'),
            terminate: holding('T'),
            fault: holding('F'),
            set: lanes.contains('O'),
            characters: bits(
                lanes
                    .chars()
                    .rfold(0, |word, letter| word << 8 | character(letter)),
            ),
        })
    };
    FORMATS.into_iter().map(format).collect()
}

fn character(letter: char) -> u64 {
    match letter {
        'I' => IDLE,
        'S' => START,
        'T' => TERMINATE,
        'F' => SEQUENCE,
        'O' => SET,
        _ => 0,
    }
}
