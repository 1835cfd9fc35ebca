//! What follows from the keys of a fabric.

use super::{Config, Header, Top};
use crate::fabric::{COMPACT_BYTES, LANE_SHIFT, NODE_BITS};
use crate::header::HEADER_BYTES;
use crate::link::Plan;
use crate::node;

const NARROWEST_PORT: usize = 64;
const SWITCH_PORTS: usize = 4;

/// Gives a switch its own defaults, for the keys that are `unset`.
pub(super) fn suit_switch(config: &mut Config, unset: impl Fn(&str) -> bool) {
    if config.top == Top::Switch {
        config.link_llr |= unset("link.llr");
        config.link_cbfc |= unset("link.cbfc");
        if unset("ports") {
            config.ports = SWITCH_PORTS;
        }
    }
}

#[doc(hidden)]
impl Config {
    /// It is a core whose links have lanes and paths.
    pub fn is_fabric(&self) -> bool {
        self.top == Top::Core && (self.fabric_enabled || self.ports > 1 || self.is_compact())
    }

    /// It is a core with several ports.
    pub fn is_multiport(&self) -> bool {
        self.top == Top::Core && self.ports > 1
    }

    /// Frames have the compact header.
    pub fn is_compact(&self) -> bool {
        self.fabric_header == Header::Compact
    }

    /// The low bits of an address that name a node.
    pub fn node_bits(&self) -> usize {
        match (self.is_compact(), self.is_fabric()) {
            (true, _) => NODE_BITS,
            (false, true) => LANE_SHIFT,
            (false, false) => node::NODE_BITS as usize,
        }
    }

    /// The bytes of a frame before its payload.
    pub fn header_bytes(&self) -> usize {
        match self.fabric_header {
            Header::Ttpoe => HEADER_BYTES,
            Header::Compact => COMPACT_BYTES,
        }
    }

    /// The width of the streams to and from a MAC. On a core with several, it is the least that
    /// carries the line.
    pub fn port_width(&self) -> usize {
        let needed = self.line_rate_bps.div_ceil(self.clock_hz) as usize;
        match self.is_multiport() {
            true => needed.next_power_of_two().max(NARROWEST_PORT),
            false => self.data_width,
        }
    }

    /// Frames can arrive faster than the link table rules on them, so they wait in a queue.
    pub fn queues_frames(&self) -> bool {
        self.data_width > 128 || self.link_sets() > 1 || self.is_multiport() || self.is_compact()
    }

    /// The size of each VC's receive buffer in a core. Behind several ports, credits are for theirs.
    pub fn receive_bytes(&self) -> usize {
        match self.is_multiport() {
            true => self.receive_buffer,
            false => Plan::new(self).receive_bytes,
        }
    }
}
