//! The words on `m_axis_event_tdata`.

use crate::declare::listed_enum;
use crate::memory::bit_fields;

/// Hands an event's fields to a macro, as `name: low, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_event_fields {
    ($then:ident) => {
        $then! {
            /// An `EventKind`.
            kind: 0, 8;
            /// The link's virtual channel.
            vc: 8, 8;
            /// The link's peer.
            node: 16, 24;
            /// How many of the link's last packets have an unknown outcome.
            unknown: 40, 24;
        }
    };
}
with_event_fields!(bit_fields);

/// Where the VC starts.
pub const VC_BIT: usize = VC.low;
/// Where the peer's node starts.
pub const NODE_BIT: usize = NODE.low;
/// Where the count of packets with an unknown outcome starts.
pub const UNKNOWN_BIT: usize = UNKNOWN.low;

/// Hands the kinds of event to a macro, in the order of their codes.
#[doc(hidden)]
#[macro_export]
macro_rules! with_event_kinds {
    ($then:ident) => {
        $then! {
            /// What happened to a link.
            EventKind {
                /// Never reported.
                Nothing,
                /// It opened.
                Up,
                /// One end closed it.
                Closed,
                /// The peer had lost it, or it was aborted here.
                Reset,
                /// The peer stopped answering.
                GivenUp,
            }
        }
    };
}
with_event_kinds!(listed_enum);

/// One event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The link's virtual channel.
    pub vc: u8,
    /// The link's peer.
    pub node: u32,
    /// How many of the link's last packets have an unknown outcome.
    pub unknown: u32,
}

impl Event {
    /// The event in `word`, if its kind is known.
    pub fn decode(word: u64) -> Option<Self> {
        let bytes = &word.to_le_bytes();
        Some(Self {
            kind: EventKind::from_code(KIND.read(bytes) as u8)?,
            vc: VC.read(bytes) as u8,
            node: NODE.read(bytes) as u32,
            unknown: UNKNOWN.read(bytes) as u32,
        })
    }
}
