//! An ordinary lossy switch: it stores and forwards, drops what a full port cannot hold, and marks ECN.

use std::collections::VecDeque;

use fastrand::Rng;
use ttpgen_spec::header::ETHER_TYPE;

use super::Wire;
use super::inbox::Arrival;

const VLAN_ETHER_TYPE: [u8; 2] = [0x81, 0x00];
const IPV4_ETHER_TYPE: [u8; 2] = [0x08, 0x00];
const VLAN_TAG_BYTES: usize = 4;
const IPV4_HEADER_BYTES: usize = 20;
const CHECKSUM_OFFSET: usize = 10;
/// The ECN field, and its value for "congestion experienced". With 0 the sender knows no ECN.
const CONGESTED: u8 = 0b11;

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
            self.counts.marked += u64::from(mark(&mut frame.bytes).is_some());
        }
        drop(frame);
        Some(arrival)
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }
}

/// Marks a frame, unless it is not IPv4 or knows no ECN.
fn mark(frame: &mut [u8]) -> Option<()> {
    let mut rest = frame.get_mut(ETHER_TYPE.offset..)?;
    if rest.starts_with(&VLAN_ETHER_TYPE) {
        rest = rest.get_mut(VLAN_TAG_BYTES..)?;
    }
    let (ether_type, rest) = rest.split_first_chunk_mut()?;
    let header = rest.first_chunk_mut::<IPV4_HEADER_BYTES>()?;
    let ecn = header[1] & CONGESTED;
    if *ether_type != IPV4_ETHER_TYPE || ecn == 0 {
        return None;
    }
    header[1] |= CONGESTED;
    // Only the change is added (RFC 1624), so that a wrong checksum stays wrong.
    let checksum = header[CHECKSUM_OFFSET..].first_chunk_mut()?;
    let (sum, carry) = (!u16::from_be_bytes(*checksum)).overflowing_add((CONGESTED - ecn).into());
    *checksum = (!(sum + u16::from(carry))).to_be_bytes();
    Some(())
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
