//! The one handshake that joins blocks, and the small parts built on it.
//!
//! An item moves in a cycle in which `valid` and `ready` are both high. `valid` never waits for
//! `ready`.

mod axis;
mod bytes;
mod fifo;
mod gauge;
mod layout;
mod merge;
mod queue;
mod skid;
mod stage;

pub use axis::{
    Beat, EventsOut, FramesIn, FramesOut, FramesSink, FramesSource, PacketsIn, PacketsOut,
    Received, Sent, Word,
};
pub use bytes::{ByteSwap, KeepMask, KeepTop, LaneIndex};
pub use fifo::Fifo;
pub use gauge::Gauge;
pub(crate) use layout::layout;
pub use layout::{Image, ImageBeat, ImageCatcher};
pub use merge::Merge;
pub use queue::Queue;
pub use skid::Skid;
pub use stage::Stage;

use crate::prelude::*;

/// A position in a memory. Registers keep only the bits that the memory needs.
pub type Address = Bits<20>;

/// The end of a stream that offers items.
#[derive(LogicInterface, Default)]
#[join = "Sink"]
pub struct Source<T: Synth> {
    pub data: Signal<Out, T>,
    pub valid: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
}

/// The end of a stream that takes items.
#[derive(LogicInterface, Default)]
#[join = "Source"]
pub struct Sink<T: Synth> {
    pub data: Signal<In, T>,
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
}
