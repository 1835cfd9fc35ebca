//! What a replay shows.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use ttpgen_spec::event::Event;

use crate::frame::Frame;
use crate::node::Packet;

/// One thing that happens during a replay.
#[derive(Debug)]
#[non_exhaustive]
pub enum Step {
    /// The capture's frame with this number went into the core. It may not be valid TTPoE.
    Fed(u64, Option<Frame>),
    /// The core sent a frame.
    Answered(Frame),
    /// The core delivered a packet on this virtual channel.
    Delivered(usize, Packet),
    /// The core reported an event.
    Reported(Event),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fed(number, Some(frame)) => write!(f, "{number:>6} fed        {frame}"),
            Self::Fed(number, None) => {
                write!(f, "{number:>6} fed        a frame that is not valid TTPoE")
            }
            Self::Answered(frame) => write!(f, "       answered   {frame}"),
            Self::Delivered(vc, Packet { peer, data, .. }) => {
                write!(
                    f,
                    "       delivered  {} bytes from {peer:06x} on vc {vc}",
                    data.len()
                )
            }
            Self::Reported(Event {
                kind,
                vc,
                node,
                unknown,
            }) => write!(
                f,
                "       event      {kind:?}, with {node:06x} on vc {vc}, {unknown} packets unknown"
            ),
        }
    }
}

/// The totals of a replay.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The MAC address that the core stood for.
    pub node: String,
    /// Frames in the capture.
    pub frames: u64,
    /// Those that were addressed to the node.
    pub fed: u64,
    /// Frames that the core sent.
    pub answered: u64,
    /// Packets that it delivered.
    pub packets: u64,
    /// Their bytes.
    pub bytes: u64,
    /// The core's counters that are not zero.
    pub counters: BTreeMap<&'static str, u32>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "node       {}", self.node)?;
        writeln!(f, "fed        {} of {} frames", self.fed, self.frames)?;
        writeln!(f, "answered   {} frames", self.answered)?;
        writeln!(
            f,
            "delivered  {} bytes in {} packets",
            self.bytes, self.packets
        )?;
        let counters: Vec<_> = self
            .counters
            .iter()
            .map(|(name, count)| format!("{name} {count}"))
            .collect();
        write!(f, "counters   {}", counters.join(", "))
    }
}
