//! The records that the image's blocks exchange.

use crate::prelude::*;
use crate::stream::{PacketsIn, PacketsOut};

pub type Node = Bits<24>;

/// A beat of a packet to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outbound<const W: usize, const K: usize> {
    pub data: Bits<W>,
    pub keep: Bits<K>,
    pub last: Bit,
    pub node: Node,
}

/// Packets from the core, as a service sees them.
#[derive(LogicInterface, Default)]
#[join = "PacketsOut"]
pub struct Received<const W: usize, const K: usize> {
    pub tdata: Signal<In, Bits<W>>,
    pub tkeep: Signal<In, Bits<K>>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tid: Signal<In, Bits<24>>,
    pub tuser: Signal<In, Bits<2>>,
}

/// Packets to the core, as a service sees them.
#[derive(LogicInterface, Default)]
#[join = "PacketsIn"]
pub struct Sent<const W: usize, const K: usize> {
    pub tdata: Signal<Out, Bits<W>>,
    pub tkeep: Signal<Out, Bits<K>>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tdest: Signal<Out, Bits<24>>,
}

macro_rules! image_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(ImageCounts, ImageTally, IMAGE_COUNTER_COUNT; $($list)+);
    };
}
ttpgen_spec::with_image_counters!(image_counts);
