//! How an operation on a peer's memory can fail.

use std::io;

use crate::Error;

/// Why an operation on a peer's memory failed. After the first four, no memory was touched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// The call breaks a rule. Nothing was sent.
    #[error("{0}")]
    Invalid(String),
    /// The endpoint failed, or has no such link. Nothing was sent.
    #[error(transparent)]
    Endpoint(#[from] Error),
    /// The two links did not open with extensions. Nothing was sent.
    #[error("node {node:06x} {cause}")]
    Unreachable {
        /// The peer.
        node: u32,
        /// What it did, and the remedy.
        cause: String,
    },
    /// No region has the key, the right and every byte. No memory was touched.
    #[error(
        "node {node:06x} refuses: no region has this key, the right and every byte; no memory was touched\n  remedy: check the key, the address and the length against its regions"
    )]
    Refused {
        /// The peer.
        node: u32,
    },
    /// The peer's regions changed during the transfer, and only a part of it was allowed.
    #[error(
        "node {node:06x} allowed only a part of the transfer: its regions changed meanwhile\n  remedy: run the transfer again"
    )]
    CutShort {
        /// The peer.
        node: u32,
    },
    /// The peer's memory gave an error. A write may have taken effect in part.
    #[error(
        "the memory of node {node:06x} gave an error; a write may have taken effect in part\n  remedy: check that it has memory behind the whole region"
    )]
    Fault {
        /// The peer.
        node: u32,
    },
    /// The two ends disagree about the format. Any part may have taken effect.
    #[error(
        "node {node:06x} {cause}; a write may have taken effect\n  remedy: use one version of ttpgen for both ends"
    )]
    Malformed {
        /// The peer.
        node: u32,
        /// What it did.
        cause: &'static str,
    },
    /// A link died, no response came for `give_up`, or the endpoint stopped. Any part may have
    /// taken effect, or still may, but not after a later operation on that peer.
    #[error("the outcome is unknown: {cause}")]
    Unknown {
        /// What happened, and the remedy.
        cause: String,
    },
    /// The caller's source or sink failed. What came before that has been moved.
    #[error(transparent)]
    Stream(#[from] io::Error),
}
