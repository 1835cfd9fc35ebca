//! The pages of a fabric's core. A switch has the first too.

use super::*;

/// Where the ports' registers start.
pub const PORTS_PAGE: u16 = 0xC200;
/// Where a core's counters of its fabric start.
pub const FABRIC_COUNTERS_PAGE: u16 = 0xC300;

page! {
    /// The MAC ports. Each has its own link layer, whose pages show one at a time.
    PORTS "Ports" at PORTS_PAGE:
    /// MAC ports.
    0 port_count: Constant, 5, |config| config.ports as u32;
    /// A bit for each port that frames get through.
    1 ports_up: Read, 16, zero;
    /// The port that the link layer's pages show, and in a switch its counters and `port_partitions`.
    2 port_select: ReadWrite, 4, zero;
}

/// Hands a core's counters of its fabric to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_fabric_counters {
    ($then:ident) => {
        $then! {
            /// Notices from switches, about any link.
            0 path_notices,
            /// Times that a link changed its path because of one.
            1 moved_by_notice,
            /// Times that a link left a port that was down.
            2 moved_by_port,
            /// Times that a link changed its path on a timeout.
            3 moved_by_timeout,
            /// Times that an idle link went to a port with less load.
            4 moved_by_load,
            /// Frames dropped because their port was down.
            5 port_tx_dropped,
            /// Frames dropped because their port's queue was full, or for their size.
            6 port_rx_overflow,
            /// Frames that one of several ports dropped for a bad FCS.
            7 port_rx_bad,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32.
            FABRIC_COUNTERS "Fabric counters" at FABRIC_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_fabric_counters!(counters);
