//! The MAC adapter's page. `ttp_link`, which has no adapter, uses the same addresses.

use super::*;

/// Where its counters start, and where the core's own pages end.
pub const ADAPTER_COUNTERS_PAGE: u16 = 0x6000;
const ADAPTER_STATE_PAGE: u16 = 0x6100;

/// Hands the adapter's counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_adapter_counters {
    ($then:ident) => {
        $then! {
            /// Frames queued for the MAC.
            0 adapter_tx_frames,
            /// Frames dropped instead, because the way to the MAC was down or they had over 1536 bytes.
            1 adapter_tx_dropped,
            /// Times that the queue to the MAC was emptied, for `mac_tx_rst`, `mac_down` or a stopped clock.
            2 adapter_tx_restarts,
            /// Frames given to the core.
            3 adapter_rx_frames,
            /// Frames dropped because the MAC marked them as bad.
            4 adapter_rx_bad,
            /// Frames dropped because the queue was full: `clk` is too slow.
            5 adapter_rx_overflow,
            /// Frames dropped for having over 1536 bytes.
            6 adapter_rx_oversize,
            /// Times that the queue from the MAC was emptied, for `mac_rx_rst` or a stopped clock.
            7 adapter_rx_restarts,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since `rst`, modulo 2^32. The core without its adapter reads 0 here.
            ADAPTER_COUNTERS "MAC adapter counters" at ADAPTER_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_adapter_counters!(counters);

page! {
    /// Why the core sees its MAC as down.
    ADAPTER_STATE "MAC adapter" at ADAPTER_STATE_PAGE:
    /// Bit 0: the way to the MAC is up. Bit 1: so is the way from it. Bit 2: `mac_down`.
    0 adapter_status: Read, 3, zero;
}
