//! The page that only the image of a board with XAUI has.

use super::*;

/// Where its counters start.
pub const XAUI_COUNTERS_PAGE: u16 = 0x8100;

/// Every register of that page.
pub fn xaui() -> impl Iterator<Item = Register> {
    XAUI_COUNTERS.iter().copied()
}

page! {
    /// Counts since the core's reset, modulo 2^32.
    XAUI_COUNTERS "XAUI counters" at XAUI_COUNTERS_PAGE:
    /// Invalid code groups on lane 0 while it was in sync. Those within eight cycles count as one.
    0 xaui_lane0_errors: Read, 32, zero;
    /// The same on lane 1.
    1 xaui_lane1_errors: Read, 32, zero;
    /// The same on lane 2.
    2 xaui_lane2_errors: Read, 32, zero;
    /// The same on lane 3.
    3 xaui_lane3_errors: Read, 32, zero;
    /// Idle columns deleted, because the other end's clock is faster.
    4 xaui_deleted: Read, 32, zero;
    /// Pairs of idle columns inserted, because it is slower.
    5 xaui_inserted: Read, 32, zero;
}
