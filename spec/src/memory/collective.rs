//! Barrier and all-reduce: the group in a command, and the calls between sequencers.
//!
//! `docs/reference/collectives.md` describes them.

use super::{Collective, Element, bit_fields};

/// The operation code of the first [`Collective`].
pub const FIRST_OPERATION: u8 = 16;
/// The most members of a group.
pub const MAX_MEMBERS: usize = 1024;
/// The quarters of `give_up` that a patience of 0 stands for.
pub const USUAL_PATIENCE: u16 = 4;
/// Each member's share of a buffer is cut into 2 to this power slices.
pub const SLICE_BITS: usize = 2;
/// A slice is a multiple of 2 to this power bytes, unless the buffer ends in it.
pub const GRAIN_BITS: usize = 6;
/// In the value of a failed collective's completion, the `Cause` starts here, above a node.
pub const CAUSE_SHIFT: usize = 24;
/// An immediate without data is a call if its `mark` is this.
pub const CALL_MARK: u64 = 0xC011E;

impl Collective {
    /// Its code in a command's `operation`.
    pub const fn operation(self) -> u8 {
        FIRST_OPERATION + self.code()
    }
}

impl Element {
    /// Its size.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Int32 | Self::Fp32 => 4,
            Self::Bf16 => 2,
        }
    }
}

/// Hands the fields of a collective's operand to a macro, as `name: low, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_group_fields {
    ($then:ident) => {
        $then! {
            /// The members: this many nodes, from the command's on.
            size: 0, 16;
            /// This node's place among them, from 0.
            rank: 16, 16;
            /// The longest wait without progress, in quarters of `give_up`.
            patience: 32, 16;
            /// Any number, but the same on all members.
            tag: 48, 16;
        }
    };
}
with_group_fields!(bit_fields);

/// Hands the fields of a call's immediate to a macro, as `name: low, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_call_fields {
    ($then:ident) => {
        $then! {
            /// What it says.
            word: 0, 32;
            /// Which word of an offer that is, or the `Collective` that has made progress.
            index: 32, 2;
            /// Its kind.
            cue: 34, 3;
            /// Tells the collectives of the earlier of the two nodes in the ring apart.
            serial: 37, 7;
            /// `CALL_MARK`.
            mark: 44, 20;
        }
    };
}

/// The fields of a call.
pub mod call {
    use super::bit_fields;
    with_call_fields!(bit_fields);
}
