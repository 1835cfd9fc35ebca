//! The two sub-blocks of a code group. They are written as the standard prints them, first bit on
//! the left, and in their form for negative running disparity.

/// `abcdei` for each value of a byte's low five bits, and then for K28.
const SIXES: [u64; 33] = [
    0b100111, 0b011101, 0b101101, 0b110001, 0b110101, 0b101001, 0b011001, 0b111000, //
    0b111001, 0b100101, 0b010101, 0b110100, 0b001101, 0b101100, 0b011100, 0b010111, //
    0b011011, 0b100011, 0b010011, 0b110010, 0b001011, 0b101010, 0b011010, 0b111010, //
    0b110011, 0b100110, 0b010110, 0b110110, 0b001110, 0b101110, 0b011110, 0b101011, //
    0b001111,
];
/// `fghj` for each value of its high three bits, and then the alternate form of 7.
const FOURS: [u64; 9] = [
    0b1011, 0b1001, 0b0101, 0b1100, 0b1101, 0b1010, 0b0110, 0b1110, 0b0111,
];

pub const K28: usize = 32;
pub const ALTERNATE_7: usize = 8;

/// One sub-block, with its first bit in bit 0.
#[derive(Clone, Copy, PartialEq)]
pub struct SubBlock {
    pub bits: u64,
    width: u32,
}

/// The codes of one width.
#[derive(Clone, Copy)]
pub struct Table(&'static [u64], u32);

pub const SIX: Table = Table(&SIXES, 6);
pub const FOUR: Table = Table(&FOURS, 4);

impl Table {
    pub fn code(self, value: usize, positive: bool) -> SubBlock {
        let negative = self.received(self.0[value].reverse_bits() >> (64 - self.1));
        match positive && negative.leaves().is_some() {
            true => negative.complement(),
            false => negative,
        }
    }

    pub fn received(self, bits: u64) -> SubBlock {
        SubBlock {
            bits: bits % (1 << self.1),
            width: self.1,
        }
    }

    /// The value that has this code at this running disparity.
    pub fn value(self, code: SubBlock, positive: bool) -> Option<usize> {
        (0..self.0.len()).find(|&value| self.code(value, positive) == code)
    }
}

impl SubBlock {
    pub fn complement(self) -> Self {
        Self {
            bits: self.bits ^ ((1 << self.width) - 1),
            ..self
        }
    }

    pub fn is_balanced(self) -> bool {
        2 * self.bits.count_ones() == self.width
    }

    /// Whether the running disparity is positive after it, if it has a say in that.
    pub fn leaves(self) -> Option<bool> {
        let half = self.width / 2;
        let ones_first = (1 << half) - 1;
        match self.is_balanced() {
            false => Some(self.bits.count_ones() > half),
            true if self.bits == ones_first => Some(false),
            true if self.bits == ones_first << half => Some(true),
            true => None,
        }
    }
}
