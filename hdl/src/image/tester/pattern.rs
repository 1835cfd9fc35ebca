//! What the tester's packets hold, in words of 64 bits with the first byte lowest.
//!
//! The first word is the header: the packet's number, its length and a mark. Every other word
//! follows from the one before, so a packet can be checked with no knowledge of its source.

use crate::prelude::*;

pub type Word = Bits<64>;
pub type Number = Bits<32>;
pub type Length = Bits<16>;

/// Where the length starts in the header. The number is below it.
pub const LENGTH_BIT: u64 = 32;
/// Where the mark starts.
pub const MARK_BIT: u64 = 48;
pub const MARK: u64 = u16::from_le_bytes(*b"TT") as u64;

/// The next word: Marsaglia's xorshift with two shifts, which is one LUT deep. Combinational.
#[derive(Module, Default)]
pub struct Successor {
    pub word: Signal<In, Word>,
    pub following: Signal<Out, Word>,
    half_way: Signal<Local, Word>,
}

impl Logic for Successor {
    #[hdl_gen]
    fn update(&mut self) {
        self.half_way.next = self.word.val() ^ (self.word.val() << 7);
        self.following.next = self.half_way.val() ^ (self.half_way.val() >> 9);
    }
}
