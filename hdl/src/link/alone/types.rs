//! The ports of `ttp_link`, and what its blocks say to each other.

use ttpgen_spec::link::Plan;

use crate::link::types::Channel;
use crate::prelude::*;
pub use crate::stream::Word;

/// Four entries of a map, each of which names a VC.
pub type MapRow = Bits<24>;
/// The number of a beat in its frame.
pub type BeatIndex = Bits<11>;

/// Frames from user logic.
#[derive(LogicInterface, Default)]
pub struct ChannelIn<const W: usize, const K: usize> {
    pub tdata: Signal<In, Bits<W>>,
    pub tkeep: Signal<In, Bits<K>>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tuser: Signal<In, Bit>,
}

/// Frames to user logic.
#[derive(LogicInterface, Default)]
pub struct ChannelOut<const W: usize, const K: usize> {
    pub tdata: Signal<Out, Bits<W>>,
    pub tkeep: Signal<Out, Bits<K>>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tuser: Signal<Out, Bit>,
}

/// Which headers choose a frame's VC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Trust {
    pub pcp: Bit,
    pub dscp: Bit,
    pub default_vc: Channel,
}

/// What is known of a frame to send only once it has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Marks {
    pub poisoned: Bit,
    pub pause: Bit,
}

macro_rules! channel_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(ChannelCounts, ChannelTally, CHANNEL_COUNTERS; $($list)+);
    };
}
ttpgen_spec::with_channel_counters!(channel_counts);

/// The bits that are stored of the record fields with these names.
pub fn widths(plan: &Plan, beat_bytes: usize) -> Widths {
    Widths::from([
        ("top", clog2(beat_bytes)),
        ("vc", clog2(plan.vcs)),
        ("seq", 0),
        ("cost", if plan.cbfc { usize::MAX } else { 0 }),
    ])
}
