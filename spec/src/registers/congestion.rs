//! Congestion control's page.

use super::*;

/// Where its registers start.
pub const CONGESTION_PAGE: u16 = 0xB000;

page! {
    /// How the adaptive window behaves. Windows count payloads.
    CONGESTION "Congestion control" at CONGESTION_PAGE:
    /// The round trip that the window aims for, in ticks.
    0 target_round_trip: ReadWrite, 10, |config| ticks(config.congestion_target);
    /// 1: each link has a window of its own, which adapts. 0: all have `fixed_window`.
    1 adaptive_window: ReadWrite, 1, |_| 1;
    /// The window while `adaptive_window` is 0; 0 means the whole replay buffer.
    2 fixed_window: ReadWrite, 15, zero;
    /// The adaptive window with which a link begins; 0 counts as 1.
    3 first_window: ReadWrite, 8, |_| 8;
    /// The adaptive window of the entry that `link_select` named. It follows the link.
    4 link_window: Read, 15, zero;
    /// The lowest round trip of that link, in half ticks; 0 until one has been measured.
    5 link_round_trip: Read, 16, zero;
}
