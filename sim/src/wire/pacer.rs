//! Holds one direction of a cable to its line rate.

use ttpgen_spec::config::Config;

use ttpgen_spec::header::{FRAMING_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::network::vlan::TAG_BYTES;

/// The most payload bits a second that frames of `payload` bytes can carry.
pub(crate) fn goodput_limit(config: &Config, payload: usize) -> f64 {
    let tag = config.network_vlan.map_or(0, |_| TAG_BYTES);
    let on_wire = (config.header_bytes() + payload).max(MIN_FRAME_BYTES) + tag + FRAMING_BYTES;
    config.line_rate_bps as f64 * payload as f64 / on_wire as f64
}

/// Counts in bits times hertz, in which both a byte and a cycle are whole, so nothing is rounded.
#[derive(Clone)]
pub(super) struct Pacer {
    byte: u64,
    cycle: u64,
    /// How long the wire is still busy, from the start of this cycle.
    backlog: u64,
}

impl Pacer {
    pub fn new(config: &Config) -> Self {
        Self {
            byte: 8 * config.clock_hz,
            cycle: config.line_rate_bps,
            backlog: 0,
        }
    }

    /// From now on, bytes take no time.
    pub fn release(&mut self) {
        self.byte = 0;
    }

    /// Whether the wire falls free during this cycle. Where a beat can last less than a cycle, as at
    /// 100G, the MAC works ahead by the difference, or the wire would idle after it.
    pub fn is_ready(&self) -> bool {
        let shortest_beat = (1 + FRAMING_BYTES) as u64 * self.byte;
        self.backlog < self.cycle + self.cycle.saturating_sub(shortest_beat)
    }

    pub fn carry(&mut self, bytes: usize, ends_frame: bool) {
        let overhead = if ends_frame { FRAMING_BYTES } else { 0 };
        self.backlog += (bytes + overhead) as u64 * self.byte;
    }

    /// Keeps the wire busy for so many cycles more.
    pub fn hold(&mut self, cycles: u64) {
        self.backlog += cycles * self.cycle;
    }

    pub fn end_cycle(&mut self) {
        self.backlog = self.backlog.saturating_sub(self.cycle);
    }

    /// The cycles that `bytes` take on the wire.
    pub fn cycles_for(&self, bytes: usize) -> u64 {
        (bytes as u64 * self.byte).div_ceil(self.cycle)
    }
}
