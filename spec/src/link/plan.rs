//! The link layer's buffers, credits and timers, worked out from the line rate and the cable.

use super::*;
use crate::adapter;
use crate::config::{Config, Top};
use crate::fabric::{CELL_BYTES, PORT_CONTROL_FRAMES, PORT_PAYLOADS, SWITCH_CONTROL_CELLS};
use crate::header::{FRAMING_BYTES, MAX_PAYLOAD_BYTES, MIN_FRAME_BYTES};

const NS_PER_SECOND: u64 = 1_000_000_000;
/// The transport has a label for every so many bytes of a receive buffer, so credits never promise
/// more packets than it has labels.
const SMALLEST_CREDIT: usize = 32;
/// Margins are reckoned in beats of at least this size.
const NARROW_BEAT_BYTES: usize = 16;
/// Beats that can leave between a frame's end and its charge. Only wide ones make up a frame.
const UNCHARGED_BEATS: usize = 8;
/// Beats that can be written before LLR's replay buffer counts them.
const UNCOUNTED_BEATS: usize = 4;
const TAGGED_FRAMING_BYTES: usize = FRAMING_BYTES + framed::TAG_BYTES;
/// What the transport keeps out of its credits, in frames and in beats: a frame that was not
/// kept lingers until the next, and a payload is taken only while the longest would fit.
const UNCREDITED_FRAMES: usize = 2;
const UNCREDITED_BEATS: usize = 16;
/// And what it has yet to drop, where frames queue for the link table.
const UNJUDGED_BEATS: usize = 16;
/// Cells of a switch that are on their way into or out of its list of free ones.
const CELLS_IN_HAND: usize = 4;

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
    margin_beat: usize,
}

impl Plan {
    /// The plan for `config`.
    pub fn new(config: &Config) -> Self {
        let client = Client::new(config);
        let slot = client.max_frame + TAGGED_FRAMING_BYTES;
        let cycles = |bytes: usize| {
            (8 * bytes as u64 * config.clock_hz).div_ceil(config.line_rate_bps) as usize
        };

        let flight_ns =
            2 * (config.link_cable_metres * CABLE_NS_PER_METRE + config.link_phy_delay_ns);
        let in_flight = (flight_ns * config.line_rate_bps).div_ceil(8 * NS_PER_SECOND) as usize;
        // An answer may wait for a frame to end, and then rides on one that must end too.
        let loop_bytes = in_flight + 2 * slot + 2 * adapter::delay_bytes(config, slot);
        let frames_to_credit = loop_bytes.div_ceil(slot) + client.frames_in_hand + 2;

        let offer = |credit_bytes: usize| {
            let needed = frames_to_credit * cost(client.max_frame, credit_bytes);
            let most = (MAX_BUFFER_BYTES - client.uncredited) / credit_bytes;
            let credits = config.link_credits.unwrap_or(needed.min(most));
            let wanted = credits * credit_bytes + client.uncredited;
            let receive_bytes = match config.link_cbfc {
                true => wanted.next_power_of_two().max(config.receive_buffer),
                false => (2 * client.max_frame)
                    .next_power_of_two()
                    .max(config.receive_buffer),
            };
            let room = receive_bytes.saturating_sub(client.uncredited) / credit_bytes;
            (receive_bytes, config.link_credits.unwrap_or(room))
        };
        let mut credit_bytes = config.link_credit_size.unwrap_or(client.smallest_credit);
        while config.link_credit_size.is_none() && offer(credit_bytes).1 > MAX_CREDITS {
            credit_bytes *= 2;
        }
        let (receive_bytes, credits) = offer(credit_bytes);

        Self {
            llr: config.link_llr,
            cbfc: config.link_cbfc,
            vcs: client.vcs,
            max_frame: client.max_frame,
            frames_in_hand: client.frames_in_hand,
            replay_bytes: (config.link_replay_buffer).unwrap_or(
                (loop_bytes + 2 * slot + uncounted(margin_beat(config))).next_power_of_two(),
            ),
            receive_bytes,
            credit_bytes,
            credit_limit: credits.min(MAX_CREDITS),
            shared_credits: config.link_shared_credits || config.is_multiport(),
            lossless: config.link_lossless & u32::MAX >> (MAX_VCS - client.vcs),
            round_trip: cycles(loop_bytes),
            replay_timeout: config
                .link_replay_timeout_ns
                .map_or(2 * cycles(loop_bytes), |ns| {
                    (ns * config.clock_hz).div_ceil(NS_PER_SECOND) as usize
                }),
            microsecond: config.clock_hz.div_ceil(1_000_000) as usize,
            cf_min_time: cycles(800).min(u16::MAX.into()),
            margin_beat: margin_beat(config),
        }
    }

    /// The credits that the longest frame costs.
    pub fn max_cost(&self) -> usize {
        cost(self.max_frame, self.credit_bytes)
    }

    /// The most frames that LLR's replay buffer keeps.
    pub fn replay_frames(&self) -> usize {
        self.replay_bytes / 64
    }

    /// The smallest replay buffer that works: one frame is stored while another is sent.
    pub(crate) fn least_replay_bytes(&self) -> usize {
        (2 * (self.max_frame + TAGGED_FRAMING_BYTES) + uncounted(self.margin_beat))
            .next_power_of_two()
    }

    /// Size of each VC's send buffer in `ttp_link`, which stores one frame while it sends another.
    pub fn send_bytes(&self) -> usize {
        (2 * (self.max_frame + SEND_MARGIN_BEATS * self.margin_beat)).next_power_of_two()
    }
}

fn margin_beat(config: &Config) -> usize {
    NARROW_BEAT_BYTES.max(config.port_width() / 8)
}

/// Narrow beats vanish in the room that a frame's gap leaves.
fn uncounted(beat: usize) -> usize {
    UNCOUNTED_BEATS * (beat - NARROW_BEAT_BYTES)
}

fn cost(frame: usize, credit_bytes: usize) -> usize {
    (frame + FCS_BYTES).div_ceil(credit_bytes)
}

/// What the logic above the link layer is like.
struct Client {
    vcs: usize,
    max_frame: usize,
    frames_in_hand: usize,
    /// Bytes that a receive buffer keeps out of its credits.
    uncredited: usize,
    smallest_credit: usize,
}

impl Client {
    fn new(config: &Config) -> Self {
        let beat = config.data_width / 8;
        let uncharged = |max_frame| match beat > NARROW_BEAT_BYTES {
            true => (UNCHARGED_BEATS * beat).div_ceil(max_frame),
            false => 0,
        };
        if config.top == Top::Link {
            return Self {
                vcs: config.link_vcs,
                max_frame: config.link_max_frame,
                frames_in_hand: 3 + uncharged(config.link_max_frame),
                uncredited: PAUSE_FRAMES_HELD * PAUSE_FRAME_BYTES
                    + RECEIVE_MARGIN_BEATS * margin_beat(config),
                smallest_credit: SMALLEST_CREDIT.max(beat),
            };
        }
        let max_frame = config.header_bytes() + MAX_PAYLOAD_BYTES;
        if config.top == Top::Switch {
            // Each VC may pass its credits by a frame. The rest of the spare room is common to all.
            let frame = max_frame.next_multiple_of(CELL_BYTES);
            let common = frame + (SWITCH_CONTROL_CELLS + CELLS_IN_HAND) * CELL_BYTES;
            return Self {
                vcs: config.vcs,
                max_frame,
                frames_in_hand: PORT_PAYLOADS + 2,
                uncredited: frame + common.div_ceil(config.vcs),
                smallest_credit: CELL_BYTES,
            };
        }
        if config.is_multiport() {
            return Self {
                vcs: config.vcs,
                max_frame,
                frames_in_hand: PORT_PAYLOADS + 2,
                uncredited: max_frame
                    + PORT_CONTROL_FRAMES * MIN_FRAME_BYTES
                    + RECEIVE_MARGIN_BEATS * beat,
                smallest_credit: SMALLEST_CREDIT.max(beat),
            };
        }
        let unjudged = usize::from(config.queues_frames()) * UNJUDGED_BEATS;
        Self {
            vcs: config.vcs,
            max_frame,
            frames_in_hand: 5 + uncharged(max_frame),
            uncredited: UNCREDITED_FRAMES * max_frame + (UNCREDITED_BEATS + unjudged) * beat,
            smallest_credit: SMALLEST_CREDIT,
        }
    }
}
