//! Lets each of two cores stand for all the peers of the other.

use ttpgen_spec::header::{self, HEADER_BYTES};

use super::Wire;
use crate::frame::node_of;

impl Wire {
    /// From now on, what one core sends to any node reaches the other as if that node had sent it.
    /// Frames are stored and forwarded, and a filter sees them as they will arrive. This is for
    /// TTPoE on plain Ethernet; other frames pass unchanged.
    ///
    /// # Panics
    /// Unless there are two cores, and no frame is under way.
    pub fn set_mirror(&mut self) {
        assert!(self.cables.len() == 2, "a mirror has two sides");
        assert!(self.is_idle(), "a frame is under way");
        self.join_directly();
        (self.mirrors, self.stores) = (true, true);
    }
}

/// Makes a frame's destination its source, and `receiver` its destination.
pub(super) fn reflect(frame: &mut [u8], receiver: u64) {
    if frame.len() < HEADER_BYTES || header::ETHER_TYPE.read(frame) != header::TTPOE_ETHER_TYPE {
        return;
    }
    let (sender, peer) = (header::SOURCE.read(frame), header::DESTINATION.read(frame));
    let mark = |address| header::mark_of(node_of(address));
    if header::MARK.read(frame) == mark(sender) {
        header::MARK.write(frame, mark(peer));
    }
    header::SOURCE.write(frame, peer);
    header::SOURCE_NODE.write(frame, peer);
    header::DESTINATION.write(frame, receiver);
    header::DESTINATION_NODE.write(frame, receiver);
}
