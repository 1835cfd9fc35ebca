//! What the blocks of the memory engine say to each other.

use crate::prelude::*;
use crate::stream::LaneIndex;
pub use crate::ttp::types::{Life, Node};

/// The address of a byte, here or at a peer.
pub type Place = Bits<48>;
/// The number of a page of 4 KiB.
pub type Page = Bits<36>;
/// The address of a byte in its page.
pub type Offset = Bits<12>;
/// A number of bytes, less one.
pub type Last = Bits<16>;
pub type Key = Bits<32>;
/// A ledger's number in the top two bits, and below them the operation's.
pub type Tag = Bits<30>;
pub type Detail = Bits<4>;
pub type Number = Bits<64>;
/// A node's place in a table of peers: the low bits of its number.
pub type Peer = Bits<4>;
pub const PEERS: usize = 1 << Peer::BITS;

macro_rules! signal_enum {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, LogicState)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        /// As in the Verilog, the last variant also stands for any code that is none.
        impl From<Bits<{ $name::BITS }>> for $name {
            fn from(code: Bits<{ $name::BITS }>) -> Self {
                let all = [$(Self::$variant),+];
                all[code.index().min(all.len() - 1)]
            }
        }
    };
}
ttpgen_spec::with_memory_enums!(signal_enum);

/// An entry of the table of regions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Region {
    pub first_page: Page,
    pub last_page: Page,
    pub key: Key,
    /// None while the region is closed.
    pub rights: Bits<4>,
}

/// An entry of the table of windows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Window {
    pub open: Bit,
    pub first_page: Page,
    pub last_page: Page,
    /// The page at the peer that `first_page` stands for.
    pub remote_page: Page,
    pub node: Node,
    pub key: Key,
}

/// A beat of data in the lanes of its destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Chunk<const W: usize, const K: usize> {
    pub data: Bits<W>,
    pub keep: Bits<K>,
    /// It ends a record's data, or a packet.
    pub last: Bit,
    /// With `last`: the data was cut short.
    pub cut: Bit,
}

/// One record, on its way through the engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Parcel {
    /// The peer.
    pub node: Node,
    /// A request that is turned down on its way becomes an `Answer`.
    pub kind: Kind,
    /// Of an `Answer`.
    pub status: Status,
    pub detail: Detail,
    pub more: Bit,
    /// It is not the first record of its packet.
    pub follows: Bit,
    /// After it, an operation on its peer has records still to come.
    pub tied: Bit,
    pub tag: Tag,
    pub address: Place,
    pub last: Last,
    pub key: Key,
    /// The target's incarnation of the request's link.
    pub life: Life,
    pub before: Bits<24>,
    pub after: Bits<24>,
    /// The header has `operand` and `second`.
    pub full: Bit,
    pub operand: Number,
    pub second: Number,
    /// Data goes with it, on a stream of its own.
    pub laden: Bit,
    /// The lane of its first byte there.
    pub lane: LaneIndex,
}

macro_rules! memory_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(MemoryCounts, MemoryTally, COUNTER_COUNT; $($list)+);
    };
}
ttpgen_spec::with_memory_counters!(memory_counts);
