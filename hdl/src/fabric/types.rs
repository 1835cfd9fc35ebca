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

/// A beat of a frame in a queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Slice<const W: usize> {
    pub data: Bits<W>,
    /// The last byte lane in use.
    pub top: LaneIndex,
    pub last: Bit,
    pub kind: Class,
}
