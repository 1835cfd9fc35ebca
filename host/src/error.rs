//! What can go wrong.

use std::io;

use crate::{Event, MAX_PACKET_BYTES, VCS};

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The link died with packets outstanding. This is told once; the next packet opens a new link.
    #[error("{0}")]
    Lost(Event),
    /// There is no room for the packet now. Calls that wait never give this.
    #[error("there is no room for another packet")]
    Full,
    /// The packet is empty or too long.
    #[error("a packet has 1 to {MAX_PACKET_BYTES} bytes, not {0}")]
    Size(usize),
    /// There is no such virtual channel.
    #[error("there is no VC {0}; they are numbered from 0 to {last}", last = VCS - 1)]
    Channel(u8),
    /// The peer is this endpoint, or its node has more bits than the prefix leaves.
    #[error(
        "node {0:06x} cannot be a peer: it is this end's own, or too large\n  remedy: give each end a node of its own, up to ffffff or what the IP prefix leaves"
    )]
    Peer(u32),
    /// A setting is impossible.
    #[error("{0}")]
    Setting(&'static str),
    /// The carrier cannot be opened, or has failed for good.
    #[error("{0}")]
    Carrier(String),
    /// The flag given to [`Endpoint::stop_on`](crate::Endpoint::stop_on) was raised.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn carrier(what: &str, cause: impl Into<io::Error>) -> Self {
        Self::Carrier(format!("{what}: {}", cause.into()))
    }
}
