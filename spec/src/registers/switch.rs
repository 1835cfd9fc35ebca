//! The pages that only `ttp_switch` has.

use super::*;

/// Where its settings start.
pub const SWITCH_SETTINGS_PAGE: u16 = 0x7000;
/// Where the selected port's counters start.
pub const SWITCH_COUNTERS_PAGE: u16 = 0x7100;

page! {
    /// Where frames go, and how long they may wait. Times are in microseconds.
    SWITCH_SETTINGS "Switch" at SWITCH_SETTINGS_PAGE:
    /// The node whose entry `route_entry` shows.
    0 route_node: ReadWrite, 10, zero;
    /// A bit for each port that leads to that node (15:0), and for each partition that it is in
    /// (31:16). After reset, node N is on port N and in all partitions.
    1 route_entry: ReadWrite, 32, |_| crate::fabric::route_entry(1, u16::MAX);
    /// The partitions that frames from the selected port may reach.
    2 port_partitions: ReadWrite, 16, |_| u16::MAX.into();
    /// Low bits of the nodes' numbers that the choice between next hops leaves out. Give each tier
    /// of switches its own, or they all choose alike.
    3 hash_shift: ReadWrite, 3, zero;
    /// Microseconds of waiting after which a payload is marked; 0 means never.
    4 mark_after: ReadWrite, 14, |config| ticks(config.switch_mark_after);
    /// Microseconds of waiting after which a frame is dropped; 0 means never.
    5 drop_after: ReadWrite, 14, |config| ticks(config.switch_drop_after);
}

/// Hands the counters of a switch's port to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_switch_counters {
    ($then:ident) => {
        $then! {
            /// Frames received and queued.
            0 switch_rx_frames,
            /// Frames dropped for a bad FCS, or as poisoned.
            1 switch_rx_bad,
            /// Frames dropped for their protocol, their VC or their size.
            2 switch_rx_foreign,
            /// Frames dropped because no other port leads to their node.
            3 switch_rx_unroutable,
            /// Frames dropped because their node is in no partition of this port's.
            4 switch_rx_forbidden,
            /// Frames dropped for lack of room.
            5 switch_rx_overflow,
            /// Frames from this port dropped because their next hop was down.
            6 switch_rx_stranded,
            /// Frames from this port dropped because they had waited for `drop_after`.
            7 switch_rx_expired,
            /// Payloads from this port marked with ECN.
            8 switch_rx_marked,
            /// Frames sent, notices aside.
            9 switch_tx_frames,
            /// Notices sent.
            10 switch_tx_notices,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32, of the port that `port_select` names.
            SWITCH_COUNTERS "Switch counters" at SWITCH_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_switch_counters!(counters);
