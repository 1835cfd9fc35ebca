//! The link layer: its sizes and timers, and what its `framed` carrier puts on the wire.

pub mod framed;
mod plan;

pub use plan::Plan;

/// A signal's delay in a cable.
pub const CABLE_NS_PER_METRE: u64 = 5;
/// The most virtual channels that a link can have.
pub const MAX_VCS: usize = 32;
/// The most credits that an end offers: half the range of a count of freed credits.
pub const MAX_CREDITS: usize = (1 << 14) - 1;
/// The size of the largest replay or receive buffer.
pub const MAX_BUFFER_BYTES: usize = 4 << 20;
/// The shortest frame, without its FCS.
pub const SHORTEST_FRAME_BYTES: usize = 60;
/// Pause and PFC frames that a lossless VC's buffer has room for, besides its credits.
pub const PAUSE_FRAMES_HELD: usize = 4;
/// The room for each.
pub const PAUSE_FRAME_BYTES: usize = 64;
/// Beats that `ttp_link` may write into a send buffer before the buffer's level shows them.
pub const SEND_MARGIN_BEATS: usize = 8;
/// Beats of a receive buffer that its credits leave out.
pub const RECEIVE_MARGIN_BEATS: usize = 8;
/// LLR flushes after this many replay timeouts without progress.
pub const DATA_AGE_TIMEOUTS: usize = 24;
/// Bytes of the FCS, which a frame's cost includes.
pub const FCS_BYTES: usize = 4;

/// A CC_Update frame without its FCS.
pub const CC_UPDATE_BYTES: usize = 60;
/// Its destination: the address for MAC control frames.
pub const CC_UPDATE_DESTINATION: u64 = 0x0180_C200_0001;
/// Its bytes 12 to 18: EtherType, opcode and company ID.
pub const CC_UPDATE_SIGNATURE: u64 = 0x0088_08FF_FEFA_7ACB;
/// Counts in one CC_Update. Its byte 19 is 1 for the first so many VCs, and 2 for the rest.
pub const CC_UPDATE_VCS: usize = 16;
