//! What a configuration can give at best, by arithmetic alone.

use std::fmt;

use serde::Serialize;

use super::{Carrier, Config, Unit};
use crate::adapter::{rx_queue_bytes, tx_queue_bytes};
use crate::header::FRAMING_BYTES;
use crate::link::framed::TAG_BYTES;
use crate::network::vlan;

const SMALL_PAYLOAD: usize = 64;
/// Light in fibre covers a metre and back in 10 ns.
const METRES_PER_ROUND_TRIP_US: f64 = 100.0;

/// Upper bounds on goodput and reach, and the size of the buffers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The payload size that `goodput_gbps` and `round_trip_us` are for.
    pub payload_bytes: usize,
    /// The MAC ports, if there are several. Each has these rates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ports: Option<usize>,
    /// The payload rate that headers and framing leave.
    pub goodput_gbps: f64,
    /// The same for 64-byte payloads.
    pub small_goodput_gbps: f64,
    /// The payloads that one virtual channel can have unacknowledged, of any size.
    pub payloads_in_flight: usize,
    /// The longest round trip in which those keep every port full.
    pub round_trip_us: f64,
    /// The fibre that takes as long, there and back.
    pub fibre_m: f64,
    /// The consecutive nodes that are sure to have a link on every VC at once.
    pub peers: usize,
    /// The replay buffer and every receive buffer.
    pub buffer_bytes: usize,
    /// The MAC adapter's two queues, if there is an adapter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapter_bytes: Option<usize>,
}

impl Config {
    /// What a frame of this size, without its FCS, takes of the wire.
    pub(super) fn bytes_on_wire(&self, frame: usize) -> usize {
        let is_tagged = self.has_link_layer() && self.link_carrier == Carrier::Framed;
        let vlan_tag = self.network_vlan.map_or(0, |_| vlan::TAG_BYTES);
        frame + vlan_tag + FRAMING_BYTES + if is_tagged { TAG_BYTES } else { 0 }
    }

    /// Works out what this configuration can give at best.
    pub fn estimate(&self) -> Estimate {
        let goodput_gbps = |payload| self.wire_limit_bps(payload) / self.ports as f64 / 1e9;
        let in_flight = self.payloads_in_flight();
        let bits_in_flight = 8 * in_flight * self.max_payload;
        let total_gbps = self.ports as f64 * goodput_gbps(self.max_payload);
        let round_trip_us = bits_in_flight as f64 / total_gbps / 1e3;
        Estimate {
            payload_bytes: self.max_payload,
            ports: self.is_multiport().then_some(self.ports),
            goodput_gbps: goodput_gbps(self.max_payload),
            small_goodput_gbps: goodput_gbps(SMALL_PAYLOAD),
            payloads_in_flight: in_flight,
            round_trip_us,
            fibre_m: round_trip_us * METRES_PER_ROUND_TRIP_US,
            peers: self.peers_at_once(),
            buffer_bytes: self.replay_buffer + self.vcs * self.receive_bytes(),
            adapter_bytes: self
                .mac_adapter
                .then_some(tx_queue_bytes(self.data_width) + rx_queue_bytes(self.data_width)),
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each =
            (self.ports).map_or(String::new(), |ports| format!(", on each of {ports} ports"));
        writeln!(
            f,
            "Goodput  up to {:.3} Gb/s with {}-byte payloads, and {:.3} Gb/s with {SMALL_PAYLOAD}-byte ones{each}",
            self.goodput_gbps, self.payload_bytes, self.small_goodput_gbps
        )?;
        writeln!(
            f,
            "Reach    {} payloads in flight keep that rate over a round trip of up to {:.1} us ({:.1} km of fibre)",
            self.payloads_in_flight,
            self.round_trip_us,
            self.fibre_m / 1e3
        )?;
        match self.peers {
            0 => writeln!(f, "Peers    even one may take turns between its VCs"),
            peers => writeln!(
                f,
                "Peers    at least {peers} at once on every VC; more take turns"
            ),
        }?;
        write!(
            f,
            "RAM      {} of replay and receive buffers, plus the tables",
            Unit::Bytes.format(self.buffer_bytes as u64)
        )?;
        self.adapter_bytes.map_or(Ok(()), |bytes| {
            let size = Unit::Bytes.format(bytes as u64);
            write!(f, "\nAdapter  {size} more for its two queues")
        })
    }
}
