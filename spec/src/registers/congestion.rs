//! Congestion control's page.

use super::*;

/// Where its registers start.
pub const CONGESTION_PAGE: u16 = 0xB000;

page! {
    /// How the adaptive window behaves.
    CONGESTION at CONGESTION_PAGE:
    /// The round trip that the window aims for, in ticks.
    0 target_round_trip: ReadWrite, 10, |config| ticks(config.congestion_target);
}
