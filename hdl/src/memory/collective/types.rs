//! What the blocks of the sequencer say to each other.

use crate::memory::types::*;
use crate::prelude::*;

/// A member's place in its group.
pub type Rank = Bits<10>;
/// A number of slices.
pub type Count = Bits<14>;
/// As in a call.
pub type Serial = Bits<7>;
pub type Word = Bits<32>;

// The kinds of calls. Those with an odd code go to the predecessor, and the others to the successor.
/// I have begun: send your offer.
pub const ASK: u64 = 0;
/// I have begun: ask again.
pub const PROMPT: u64 = 1;
/// So many of my slices are in your memory.
pub const PROGRESS: u64 = 2;
/// One of four words that describe my command.
pub const OFFER: u64 = 3;
/// I have failed, and this is why.
pub const QUIT: u64 = 4;
pub const WITHDRAW: u64 = 5;

/// Where those two have the status. Below it, they are as the completion's value.
pub const STATUS_SHIFT: usize = 28;

/// What follows from a collective's command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Plan {
    /// As in the command.
    pub key: Key,
    pub length: Word,
    pub local: Place,
    pub rank: Rank,
    pub tag: Bits<16>,
    /// The code of its `Collective`.
    pub collective: Bits<2>,
    pub patience: Bits<16>,
    pub last_rank: Rank,
    pub predecessor: Node,
    pub successor: Node,
    /// All else that the members must agree on.
    pub shape: Word,
    /// The slices to send: in all, as a Reduce, and ahead of those received.
    pub slices: Count,
    pub reducing: Count,
    pub lead: Count,
}

/// A part of the buffer, here and at the successor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Slice {
    pub local: Place,
    pub remote: Place,
    pub length: Word,
}

/// How a collective has ended. All is zero while it has not failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outcome {
    pub status: Status,
    pub cause: Cause,
    /// The node to look at.
    pub node: Node,
}

/// What the neighbours have said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct News {
    /// The predecessor has asked, under this serial.
    pub asked: Bit,
    pub serial: Serial,
    /// Its slices that are in our memory.
    pub received: Count,
    /// The successor's offer fits our command, and its buffer is here.
    pub paired: Bit,
    pub remote: Place,
    /// For one cycle: the successor has prompted us.
    pub prompted: Bit,
    /// For one cycle: a neighbour has come further.
    pub stirred: Bit,
    /// For one cycle: the collective has failed, with `outcome`.
    pub fails: Bit,
}
