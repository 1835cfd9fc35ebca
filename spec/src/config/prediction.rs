//! The goodput and the peers that a core will manage. `ttpgen bench sizing` holds it to these.

use std::time::Duration;

use super::Config;
use crate::adapter;
use crate::header::{ACK_EVERY, MIN_FRAME_BYTES, SHORT_BYTES};

/// A payload keeps its place in the replay buffer for the round trip, for so many cycles in the two
/// cores, and for so many frames: its own, and a little for its ACK.
const CORE_CYCLES: f64 = 30.0;
const CORE_FRAMES: f64 = 1.5;
/// The least that the link table spends on a payload.
const TABLE_CYCLES: f64 = 2.5;

#[doc(hidden)]
impl Config {
    /// The seconds for which a payload holds one port's wire.
    pub(super) fn slot(&self, payload: usize) -> f64 {
        let frame = (self.header_bytes() + payload).max(MIN_FRAME_BYTES);
        8.0 * self.bytes_on_wire(frame) as f64 / self.line_rate_bps as f64
    }

    /// The goodput that headers and framing leave, of all ports.
    pub fn wire_limit_bps(&self, payload: usize) -> f64 {
        (8 * payload * self.ports) as f64 / self.slot(payload)
    }

    /// The goodput that the wire and the clock allow.
    pub(super) fn top_bps(&self, payload: usize) -> f64 {
        let beats = |bytes: usize| bytes.div_ceil(self.data_width / 8) as f64;
        let cycles = (beats(payload) + 1.0).max(beats(self.header_bytes() + payload));
        let clocked = (8 * payload) as f64 * self.clock_hz as f64 / cycles.max(TABLE_CYCLES);
        clocked.min(self.wire_limit_bps(payload))
    }

    /// The goodput that one VC's share of the replay buffer allows.
    pub(super) fn window_bps(&self, payload: usize, round_trip: Duration) -> f64 {
        let frame = self.bytes_on_wire(self.header_bytes() + payload);
        let in_adapters = (16 * adapter::delay_bytes(self, frame)) as f64;
        let frames = if payload as u64 <= SHORT_BYTES {
            ACK_EVERY as f64
        } else {
            CORE_FRAMES
        };
        let held = round_trip.as_secs_f64()
            + frames * self.slot(payload)
            + CORE_CYCLES / self.clock_hz as f64
            + in_adapters / self.line_rate_bps as f64;
        (8 * payload * self.payloads_in_flight()) as f64 / held
    }

    /// One VC's steady goodput, with no loss and a reader that keeps up.
    pub fn goodput_bps(&self, payload: usize, round_trip: Duration) -> f64 {
        (self.top_bps(payload)).min(self.window_bps(payload, round_trip))
    }

    /// The payloads that one VC can have unacknowledged.
    pub(super) fn payloads_in_flight(&self) -> usize {
        self.replay_cells() - (self.vcs - 1) * self.reserved_cells()
    }

    /// The consecutive nodes whose links, on all VCs, are sure of the table's common entries.
    pub(super) fn peers_at_once(&self) -> usize {
        let stripes = 2 * (self.ports - 1) * usize::from(self.memory_enabled);
        let common = (self.max_links).saturating_sub(self.vcs * self.reserved_links());
        match (
            self.link_sets(),
            common / self.link_sets() / (self.vcs + stripes),
        ) {
            (1, peers) => peers,
            // A run of nodes that starts anywhere can put one more into a set.
            (sets, each) => sets * (each - 1) + 1,
        }
    }
}
