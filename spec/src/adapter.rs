//! The sizes of the MAC adapter.

use crate::config::Config;

/// The queue towards the MAC. It is short, because every acknowledgement waits in it too.
pub const fn tx_queue_bytes(data_width: usize) -> usize {
    // A wide core fills more of it in the time that a pointer takes to cross.
    if data_width > 128 { 4096 } else { 2048 }
}

/// The queue from the MAC.
pub const fn rx_queue_bytes(data_width: usize) -> usize {
    2 * tx_queue_bytes(data_width)
}

/// The longest frame that passes, without its FCS.
pub const LONGEST_FRAME_BYTES: usize = 1536;
/// The most cycles, of the core's clock and of the MAC's, that a frame spends outside the queues
/// of two adapters.
const TRANSIT_CYCLES: u64 = 24;
/// Cycles of the slower clock without an answer, after which a MAC's clock counts as stopped.
const PATIENCE_CYCLES: u64 = 256;

/// That time in cycles of the core.
pub fn patience(config: &Config) -> usize {
    (PATIENCE_CYCLES * config.clock_hz.div_ceil(config.mac_clock_hz)) as usize
}

/// The most that the adapters at the two ends of a cable delay a frame, in bytes on the wire, if
/// none takes more of the wire than `slot`.
pub(crate) fn delay_bytes(config: &Config, slot: usize) -> usize {
    if !config.mac_adapter {
        return 0;
    }
    let transit = |hz: u64| (TRANSIT_CYCLES * config.line_rate_bps).div_ceil(8 * hz) as usize;
    // The gaps between the shortest frames add a third.
    let queued = tx_queue_bytes(config.data_width) * 4 / 3;
    queued + slot + transit(config.clock_hz) + transit(config.mac_clock_hz)
}
