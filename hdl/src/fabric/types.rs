//! What the switch and a core's ports have in common.

use crate::prelude::*;
use crate::stream::LaneIndex;

/// One of a switch's ports.
pub type PortIndex = Bits<4>;
/// A bit for each port.
pub type PortSet = Bits<16>;
/// A payload's VC, or `CONTROL` for any other frame.
pub type Class = Bits<2>;
/// A bit for each class.
pub type ClassSet = Bits<4>;
pub const CONTROL: usize = 3;
pub const CLASSES: usize = 4;

/// The number of a beat in its frame.
pub type BeatIndex = Bits<8>;

macro_rules! fabric_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(FabricCounts, FabricTally, FABRIC_COUNTERS; $($list)+);
    };
}
ttpgen_spec::with_fabric_counters!(fabric_counts);

/// A beat of a frame in a queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Slice<const W: usize> {
    pub data: Bits<W>,
    /// The last byte lane in use.
    pub top: LaneIndex,
    pub last: Bit,
    pub kind: Class,
}
