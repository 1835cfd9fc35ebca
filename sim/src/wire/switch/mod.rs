//! An ordinary lossy switch: it stores and forwards, drops what a full port cannot hold, and marks ECN.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use fastrand::Rng;
use ttpgen_spec::header::ETHER_TYPE;
use ttpgen_spec::network::{udp, vlan};

use super::Wire;
use super::inbox::Arrival;

/// What each output port of the switch is like. Sizes are in bytes of frames, without their FCS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch {
    /// A frame that would make the queue longer than this is dropped.
    pub buffer: usize,
    /// A frame that leaves up to the first size behind it is never marked, and one that leaves
    /// more than the second always. Between them the chance rises evenly.
    pub ecn: Option<(usize, usize)>,
}

/// The state of one output port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PortCounts {
    /// Bytes that wait now.
    pub queued: usize,
    /// Frames that have reached the port.
    pub offered: u64,
    /// Those that found no room.
    pub dropped: u64,
    /// Those that were marked.
    pub marked: u64,
}

/// The queue of one output port.
pub(super) struct Buffer {
    pub counts: PortCounts,
    switch: Switch,
    frames: VecDeque<Arrival>,
    rng: Rng,
}

impl Buffer {
    pub fn admit(&mut self, arrival: Arrival) {
        let queued = self.counts.queued + arrival.frame.borrow().bytes.len();
        self.counts.offered += 1;
        if queued > self.switch.buffer {
            self.counts.dropped += 1;
        } else {
            self.counts.queued = queued;
            self.frames.push_back(arrival);
        }
    }

    pub fn release(&mut self) -> Option<Arrival> {
        let arrival = self.frames.pop_front()?;
        let mut frame = arrival.frame.borrow_mut();
        self.counts.queued -= frame.bytes.len();
        if let Some((low, high)) = self.switch.ecn
            && self.counts.queued > self.rng.usize(low..high.max(low + 1))
        {
            self.counts.marked += u64::from(mark(&mut frame.bytes));
        }
        drop(frame);
        Some(arrival)
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }
}

/// Marks a frame, and says so, unless it is not IPv4 or knows no ECN.
fn mark(frame: &mut [u8]) -> bool {
    let shift = vlan::shift(frame);
    let frame = &mut frame[shift..];
    let is_capable = frame.len() >= udp::IP_HEADER.end
        && ETHER_TYPE.read(frame) == udp::IPV4_ETHER_TYPE
        && udp::TRAFFIC_CLASS.read(frame) & udp::ECN_MASK != 0;
    if is_capable {
        let class = udp::TRAFFIC_CLASS.read(frame);
        udp::TRAFFIC_CLASS.write(frame, class | udp::ECN_CONGESTED);
        udp::seal(frame);
    }
    is_capable
}

impl Wire {
    /// Puts `switch` in place of the cut-through one. The faults' delay is that of both hops.
    ///
    /// # Panics
    /// If a frame is under way.
    pub fn set_switch(&mut self, switch: Switch) {
        assert!(self.is_idle(), "a frame is under way");
        self.stores = true;
        for cable in &mut self.cables {
            cable.inbox.buffer = Some(Buffer {
                counts: PortCounts::default(),
                switch,
                frames: VecDeque::new(),
                rng: cable.dice.fork(),
            });
        }
    }

    /// The port that leads to `core`; all zeros without [`Self::set_switch`].
    pub fn port(&self, core: usize) -> PortCounts {
        let buffer = self.cables[core].inbox.buffer.as_ref();
        buffer.map_or_else(PortCounts::default, |buffer| buffer.counts)
    }
}
