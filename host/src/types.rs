//! What an endpoint gives to its user.

use std::fmt;

use serde::Serialize;
pub use ttpgen_spec::event::EventKind;

/// How many virtual channels there are.
pub const VCS: u8 = 3;
/// The longest packet that can be sent. Any length can be received, piece by piece.
pub const MAX_PACKET_BYTES: usize = 1 << 20;

/// A peer and a virtual channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    /// The low 24 bits of the peer's MAC address, or over UDP the host bits of its IP address.
    pub node: u32,
    /// The virtual channel.
    pub vc: u8,
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {:06x} on VC {}", self.node, self.vc)
    }
}

/// A packet that has arrived, or up to 1024 bytes of a long one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// Where it came from.
    pub link: Link,
    /// The payload.
    pub data: Vec<u8>,
    /// More pieces of this packet follow. A plain peer never says so.
    pub more: bool,
    /// It is the first of its link's life, so a packet that was left unfinished will stay so.
    pub first_of_life: bool,
}

/// The start or the end of a link's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Which link.
    pub link: Link,
    /// What happened.
    pub kind: EventKind,
    /// How many of the link's last packets have an unknown outcome. None is sent again.
    pub unknown: usize,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let link = self.link;
        match self.kind {
            EventKind::Nothing | EventKind::Up => write!(f, "the link to {link} is up"),
            EventKind::Closed => write!(f, "the link to {link} was closed"),
            EventKind::Reset => write!(f, "the link to {link} was reset, by a restart or an abort"),
            EventKind::GivenUp => write!(f, "{link} does not answer"),
        }?;
        match self.unknown {
            0 => Ok(()),
            1 => write!(f, "; the outcome of 1 packet is unknown"),
            packets => write!(f, "; the outcome of {packets} packets is unknown"),
        }
    }
}

/// What a virtual channel yields, in the order in which it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Incoming {
    /// Data.
    Piece(Piece),
    /// News of a link.
    Event(Event),
}

impl Incoming {
    /// The link that it concerns.
    pub fn link(&self) -> Link {
        match self {
            Self::Piece(Piece { link, .. }) | Self::Event(Event { link, .. }) => *link,
        }
    }
}

/// Counts since the start. The names are those of the core's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counters {
    /// Well-formed frames received for this node.
    pub rx_frames: u64,
    /// Frames dropped: another protocol, address or prefix, or from a gateway.
    pub rx_foreign: u64,
    /// Frames dropped: an impossible size, opcode, VC or length.
    pub rx_malformed: u64,
    /// Payloads stored for the user.
    pub rx_payloads: u64,
    /// Payloads dropped: already taken.
    pub rx_duplicates: u64,
    /// Payloads dropped: an earlier one is missing.
    pub rx_out_of_order: u64,
    /// Payloads dropped: answered with NACK_FULL.
    pub rx_no_room: u64,
    /// OPENs refused: the VC had all its links.
    pub rx_table_full: u64,
    /// Payloads sent for the first time.
    pub tx_payloads: u64,
    /// Payloads sent again.
    pub tx_replays: u64,
    /// Timeouts, of data or of a handshake.
    pub tx_timeouts: u64,
    /// NACK_FULLs received.
    pub tx_throttled: u64,
    /// Packets reported with an unknown outcome.
    pub tx_unknown: u64,
    /// Control frames dropped: their queue was full.
    pub tx_control_dropped: u64,
    /// Events dropped: nobody read them.
    pub events_dropped: u64,
}
