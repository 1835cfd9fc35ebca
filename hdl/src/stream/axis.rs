//! The AXI4-Stream ports of the core. `W` is the width in bits and `K` in bytes.

use super::LaneIndex;
use crate::prelude::*;

/// One transfer of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Beat<const W: usize, const K: usize> {
    pub data: Bits<W>,
    pub keep: Bits<K>,
    pub last: Bit,
}

/// A beat as it is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Word<const W: usize> {
    pub data: Bits<W>,
    /// The last byte lane in use.
    pub top: LaneIndex,
    pub last: Bit,
}

/// Packets from user logic.
#[derive(LogicInterface, Default)]
pub struct PacketsIn<const W: usize, const K: usize> {
    pub tdata: Signal<In, Bits<W>>,
    pub tkeep: Signal<In, Bits<K>>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tdest: Signal<In, Bits<24>>,
}

/// Packets to user logic.
#[derive(LogicInterface, Default)]
pub struct PacketsOut<const W: usize, const K: usize> {
    pub tdata: Signal<Out, Bits<W>>,
    pub tkeep: Signal<Out, Bits<K>>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tid: Signal<Out, Bits<24>>,
    pub tuser: Signal<Out, Bits<2>>,
}

/// Packets from the core, as user logic sees them.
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

/// Packets to the core, as user logic sees them.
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

/// Frames to a MAC.
#[derive(LogicInterface, Default)]
pub struct FramesOut<const W: usize, const K: usize> {
    pub tdata: Signal<Out, Bits<W>>,
    pub tkeep: Signal<Out, Bits<K>>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
}

/// Frames from a MAC, which cannot be stalled.
#[derive(LogicInterface, Default)]
pub struct FramesIn<const W: usize, const K: usize> {
    pub tdata: Signal<In, Bits<W>>,
    pub tkeep: Signal<In, Bits<K>>,
    pub tvalid: Signal<In, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tuser: Signal<In, Bit>,
}

/// The port that takes a `FramesOut`.
#[derive(LogicInterface, Default)]
#[join = "FramesOut"]
pub struct FramesSink<const W: usize, const K: usize> {
    pub tdata: Signal<In, Bits<W>>,
    pub tkeep: Signal<In, Bits<K>>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
}

/// The port that drives a `FramesIn`.
#[derive(LogicInterface, Default)]
#[join = "FramesIn"]
pub struct FramesSource<const W: usize, const K: usize> {
    pub tdata: Signal<Out, Bits<W>>,
    pub tkeep: Signal<Out, Bits<K>>,
    pub tvalid: Signal<Out, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tuser: Signal<Out, Bit>,
}

/// Event words to user logic.
#[derive(LogicInterface, Default)]
pub struct EventsOut {
    pub tdata: Signal<Out, Bits<64>>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
}
