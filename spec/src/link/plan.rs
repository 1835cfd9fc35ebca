//! The link layer's buffers, credits and timers, worked out from the line rate and the cable.

use crate::config::Config;
use crate::header::{HEADER_BYTES, MAX_PAYLOAD_BYTES};

const CABLE_NS_PER_METRE: u64 = 5;
/// An allowance for the MAC, PCS and transceivers of both ends, one way.
const PHY_NS: u64 = 1000;
/// Preamble, tag, FCS and gap.
const FRAMING_BYTES: usize = 40;
/// What a receive buffer keeps out of its credits, in frames and in beats: a frame that was not
/// kept lingers until the next, and a payload is taken only while the longest would fit.
const UNCREDITED_FRAMES: usize = 2;
const UNCREDITED_BEATS: usize = 16;

/// The sizes and timers of one link layer. Times are in clock cycles.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// It has link-level retry.
    pub llr: bool,
    /// It has credit-based flow control.
    pub cbfc: bool,
    /// Virtual channels.
    pub vcs: usize,
    /// The longest frame that a client may send, without tag and FCS.
    pub max_frame: usize,
    /// Frames that a client may have under way when it is told that credit has run out.
    pub frames_in_hand: usize,
    /// Size of LLR's replay buffer, a power of two.
    pub replay_bytes: usize,
    /// Size of each VC's receive buffer, a power of two.
    pub receive_bytes: usize,
    /// Bytes in a credit, a power of two.
    pub credit_bytes: usize,
    /// The credits offered to the peer.
    pub credit_limit: usize,
    /// They are for all VCs together.
    pub shared_credits: bool,
    /// A bit for each lossless VC.
    pub lossless: u32,
    /// From the end of a frame to its acknowledgement, at worst.
    pub round_trip: usize,
    /// LLR replays when nothing has been acknowledged for this long.
    pub replay_timeout: usize,
    /// The time that one microsecond takes, rounded up.
    pub microsecond: usize,
    /// The time that 800 bytes take on the wire.
    pub cf_min_time: usize,
}

impl Plan {
    /// The plan for `config`.
    pub fn new(config: &Config) -> Self {
        let cable_metres = 10;
        let max_frame = HEADER_BYTES + MAX_PAYLOAD_BYTES;
        let frames_in_hand = 5;
        let slot = max_frame + FRAMING_BYTES;
        let cycles = |bytes: usize| {
            (8 * bytes as u64 * config.clock_hz).div_ceil(config.line_rate_bps) as usize
        };

        let flight_ns = 2 * (cable_metres * CABLE_NS_PER_METRE + PHY_NS);
        let in_flight = (flight_ns * config.line_rate_bps).div_ceil(8_000_000_000) as usize;
        // An answer may wait for a frame to end, and then rides on one that must end too.
        let loop_bytes = in_flight + 2 * slot;

        let uncredited = UNCREDITED_FRAMES * max_frame + UNCREDITED_BEATS * config.data_width / 8;
        let wanted = loop_bytes + (frames_in_hand + 2) * slot + uncredited;
        let receive_bytes = match config.link_cbfc {
            true => wanted.next_power_of_two().max(config.receive_buffer),
            false => config.receive_buffer,
        };
        let credit_bytes = 32;
        Self {
            llr: config.link_llr,
            cbfc: config.link_cbfc,
            vcs: config.vcs,
            max_frame,
            frames_in_hand,
            replay_bytes: (loop_bytes + 2 * slot).next_power_of_two(),
            receive_bytes,
            credit_bytes,
            credit_limit: (receive_bytes - uncredited) / credit_bytes,
            shared_credits: false,
            lossless: u32::MAX >> (32 - config.vcs),
            round_trip: cycles(loop_bytes),
            replay_timeout: 2 * cycles(loop_bytes),
            microsecond: config.clock_hz.div_ceil(1_000_000) as usize,
            cf_min_time: cycles(800),
        }
    }
}
