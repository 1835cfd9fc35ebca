//! The page of IPv4/UDP, the VLAN tag and the side port.

use super::*;

/// Where its counters start.
pub const NETWORK_COUNTERS_PAGE: u16 = 0xC000;
const NETWORK_SETTINGS_PAGE: u16 = 0xC100;

/// Hands the page's counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_network_counters {
    ($then:ident) => {
        $then! {
            /// Frames dropped for lack of a side port: another protocol, address or port.
            0 rx_not_ours,
            /// Frames dropped for lack of a side port: another VLAN, or none.
            1 rx_other_vlan,
            /// Frames dropped for lack of a side port: UDP for our address, in fragments or with IP options.
            2 rx_ip_unsupported,
            /// Datagrams dropped: a wrong IP checksum.
            3 rx_ip_checksum,
            /// Datagrams dropped: longer than their IP header says.
            4 rx_ip_length,
            /// Datagrams dropped: from another port, or from outside the prefix.
            5 rx_ip_source,
            /// ARP requests answered.
            6 arp_answered,
            /// ARP requests dropped: the answer before had not left yet.
            7 arp_dropped,
            /// Frames queued for `m_axis_side0`.
            8 side_rx_frames,
            /// Frames dropped instead: its reader had left no room.
            9 side_rx_overflow,
            /// Frames dropped instead: they had over 1536 bytes.
            10 side_rx_oversize,
            /// Frames from `s_axis_side0` queued for the MAC.
            11 side_tx_frames,
            /// Frames dropped instead: a hole in `tkeep`, or a beat without bytes.
            12 side_tx_malformed,
            /// Frames dropped instead: they had over 1536 bytes.
            13 side_tx_oversize,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32. Those of an option that is off stay 0.
            NETWORK_COUNTERS "Network counters" at NETWORK_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_network_counters!(counters);

page! {
    /// The core's addresses, and where its datagrams go.
    UDP_SETTINGS "IPv4/UDP" at NETWORK_SETTINGS_PAGE:
    /// The core's IPv4 address, whose high bits then replace the configured prefix. With 0, it is
    /// that prefix and the low bits of `local_mac`. Change it only while no link exists.
    0 ip_address: ReadWrite, 32, zero;
    /// The UDP port, at both ends.
    1 udp_port: ReadWrite, 16, |config| config.network_port as u32;
    /// The first two bytes of the MAC address that all datagrams are sent to. While all six are 0,
    /// a datagram goes to the first three of `local_mac` and the peer's node.
    2 next_hop_high: ReadWrite, 16, |config| (config.network_next_hop.unwrap_or(0) >> 32) as u32;
    /// Its last four bytes.
    3 next_hop_low: ReadWrite, 32, |config| config.network_next_hop.unwrap_or(0) as u32;
}

page! {
    /// What goes into each frame's tag.
    VLAN_SETTINGS "VLAN" at NETWORK_SETTINGS_PAGE:
    /// The VLAN. With 0 the tag only gives a priority, and untagged frames are taken too.
    8 vlan_id: ReadWrite, 12, |config| config.network_vlan.unwrap_or(0) as u32;
    /// The priorities of VC 0 (2:0), VC 1 (6:4) and VC 2 (10:8).
    9 vlan_priorities: ReadWrite, 11, |config| {
        (config.network_priority0 | config.network_priority1 << 4 | config.network_priority2 << 8) as u32
    };
}
