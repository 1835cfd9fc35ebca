//! What the stages of a reduction hand on.
//!
//! A number has `N` bits: a sign, an exponent and a fraction. A significand has `S = N - 4`: from
//! the top, a carry, the hidden bit, the fraction, and three bits to round by. The lowest is
//! *sticky*: it is set if anything below it would be.

use crate::prelude::*;

pub type Exponent = Bits<8>;
/// The bits of a number that are not its fraction.
pub const HEAD_BITS: usize = 9;

/// A reduction's `detail`, decoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Mode {
    pub sum: Bit,
    /// Unless `sum`: keep the lower.
    pub min: Bit,
    pub floating: Bit,
    /// Only the upper half of the number counts: a BF16 in the place of an FP32.
    pub halved: Bit,
}

/// Two numbers to add as floating point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Terms<const N: usize> {
    /// The result has its sign.
    pub major: Bits<N>,
    /// No larger in magnitude.
    pub minor: Bits<N>,
    pub subtract: Bit,
    pub infinite: Bit,
    /// The result is the NaN, even if `infinite`.
    pub nan: Bit,
}

/// A sum before it is rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Unrounded<const S: usize> {
    pub sign: Bit,
    /// That of the major term, and 1 if that was subnormal.
    pub exponent: Exponent,
    pub significand: Bits<S>,
    /// How far `significand` has moved left. Never more than `exponent`.
    pub shift: Bits<5>,
    /// In the bits that are decided, `shift` equals `exponent`.
    pub at_limit: Bit,
    pub infinite: Bit,
    pub nan: Bit,
}
