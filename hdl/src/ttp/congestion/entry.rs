//! What congestion control keeps for each link, and what its stages tell each other.

use crate::prelude::*;
use crate::ttp::types::Count;

/// A time in half ticks, with a bit to spare for sums.
pub type Delay = Bits<17>;
/// A [`Count`] with [`FRACTION_BITS`] more bits below it.
pub type Fixed = Bits<19>;
pub const FRACTION_BITS: usize = 4;

/// The settings, as the stages need them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Tuning {
    pub target: Delay,
    /// Half a tick less than the target, which rounding could hide.
    pub floor: Delay,
    /// A quarter more than the target.
    pub ceiling: Delay,
    pub adaptive: Bit,
    pub fixed_window: Count,
    pub first_window: Count,
}

/// One link's state. A new life starts with all zeros, and is then given its window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Course {
    pub window: Fixed,
    /// Payloads to be acknowledged until this round ends. A round is one window long.
    pub due: Count,
    /// This round began with a cut, which its answers are too old to show.
    pub held: Bit,
    /// Rounds that must pass without congestion before the window may double again.
    pub wary: Bits<4>,
    /// A round trip has been measured, so the fields below mean something.
    pub measured: Bit,
    pub lowest: Delay,
    /// The longest round trip that shows no queue.
    pub clear: Delay,
    /// The path was found too long for the target.
    pub far: Bit,
    pub far_target: Delay,
    /// Cuts for delay since the link was last seen to be able to meet its aim.
    pub strikes: Bits<4>,
    /// The last answer showed a queue.
    pub queued: Bit,
}

/// The comparisons of one visit. Those of its round trip are low if it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Signs {
    /// The visit has a round trip.
    pub timed: Bit,
    /// It is the link's lowest.
    pub record: Bit,
    /// It shows a queue.
    pub queued: Bit,
    /// It is over the link's aim.
    pub late: Bit,
    pub very_late: Bit,
    pub twice_target: Bit,
    /// What [`Course`]'s fields of these names become if it is the lowest.
    pub lowest: Delay,
    pub clear: Delay,
    pub far_target: Delay,
    /// The link's lowest round trip is clearly under the target.
    pub near: Bit,
    /// It is not, and the link aims for `far_target`.
    pub far: Bit,
    /// The link could use a larger window.
    pub wanting: Bit,
    pub round_ends: Bit,
    /// The window is at least two.
    pub can_shrink: Bit,
}

/// The link table's copy of a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Allowance {
    pub window: Count,
}
