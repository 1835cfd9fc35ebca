//! The records that the image's blocks exchange.

use crate::prelude::*;
pub use crate::stream::{Received, Sent};

pub type Node = Bits<24>;

/// A beat of a packet to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outbound<const W: usize, const K: usize> {
    pub data: Bits<W>,
    pub keep: Bits<K>,
    pub last: Bit,
    pub node: Node,
}

macro_rules! image_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(ImageCounts, ImageTally, IMAGE_COUNTER_COUNT; $($list)+);
    };
}
ttpgen_spec::with_image_counters!(image_counts);
