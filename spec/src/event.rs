//! The words on `m_axis_event_tdata`.

use crate::declare::listed_enum;

/// Where the VC starts in an event word. The kind is in the byte below it.
pub const VC_BIT: usize = 8;
/// Where the peer's node starts.
pub const NODE_BIT: usize = 16;
/// Where the count of packets with an unknown outcome starts.
pub const UNKNOWN_BIT: usize = 40;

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
        Some(Self {
            kind: EventKind::from_code(word as u8)?,
            vc: (word >> VC_BIT) as u8,
            node: (word >> NODE_BIT) as u32 & 0xFF_FFFF,
            unknown: (word >> UNKNOWN_BIT) as u32,
        })
    }
}
