//! The scheduler's page.

use super::*;
use crate::config::Policy;

/// Where the scheduler's registers start.
pub const SCHEDULER_PAGE: u16 = 0xA000;

page! {
    /// How the virtual channels share the wire.
    SCHEDULER "Scheduler" at SCHEDULER_PAGE:
    /// 1: a lower VC always goes first. 0: the VCs share the wire by their weights.
    0 strict_priority: ReadWrite, 1, |config| (config.scheduler_policy == Policy::Priority).into();
    /// The weight of VC 0. 0 counts as 1.
    1 weight0: ReadWrite, 5, |config| config.scheduler_weight0 as u32;
    /// The weight of VC 1.
    2 weight1: ReadWrite, 5, |config| config.scheduler_weight1 as u32;
    /// The weight of VC 2.
    3 weight2: ReadWrite, 5, |config| config.scheduler_weight2 as u32;
}

page! {
    /// Limits on single links, in bits of the wire per tick, which is Mb/s.
    RATE_LIMITS "Rate limits" at SCHEDULER_PAGE:
    /// The limit of every link that has none of its own; 0 means none.
    8 common_rate: ReadWrite, 17, zero;
    /// The limit that `link_limit` gives.
    9 next_rate: ReadWrite, 17, zero;
    /// Gives `next_rate` to the link with this node (23:0) and VC (25:24), which then keeps its
    /// table entry, open or not. A rate of 0 undoes that.
    10 link_limit: Write, 26, zero;
    /// The last write to `link_limit` found no table entry free, and did nothing.
    11 limit_refused: Read, 1, zero;
}
