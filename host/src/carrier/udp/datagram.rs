//! Between the engine's frames and what a UDP socket carries: their bytes from the opcode on.

use ttpgen_spec::header::*;
use ttpgen_spec::network::udp::{
    FEATURES_MASK, MARKED_VERSION, PLAIN_VERSION, TRANSPORT_OFFSET, VERSION,
};
use ttpgen_spec::node::node_of;

/// Ports, length and checksum.
const UDP_HEADER_BYTES: usize = 8;

/// Makes a frame into a datagram, in place.
///
/// Tesla's module drops frames under 64 bytes, and a socket can only pad one by making the
/// datagram longer. That does no harm to a control frame, but would change a payload.
pub fn from_frame(frame: &mut [u8]) -> &[u8] {
    let version = match FEATURES.read(frame) {
        0 => PLAIN_VERSION,
        features => MARKED_VERSION | features,
    };
    VERSION.write(frame, version);
    let end = match LENGTH.read(frame).saturating_sub(EMPTY_LENGTH) {
        0 => MIN_FRAME_BYTES,
        payload => HEADER_BYTES + payload as usize,
    };
    &frame[TRANSPORT_OFFSET..end.min(frame.len())]
}

/// Writes a header into the room before a datagram. One that is too short stays so.
pub fn to_frame(frame: &mut [u8], source: u64, destination: u64) {
    let length = UDP_HEADER_BYTES + frame.len() - TRANSPORT_OFFSET;
    frame[..TRANSPORT_OFFSET].fill(0);
    DESTINATION.write(frame, destination);
    SOURCE.write(frame, source);
    ETHER_TYPE.write(frame, TTPOE_ETHER_TYPE);
    LENGTH.write(frame, length as u64);
    if frame.len() >= HEADER_BYTES && VERSION.read(frame) & !FEATURES_MASK == MARKED_VERSION {
        MARK.write(frame, mark_of(node_of(source)));
        FEATURES.write(frame, VERSION.read(frame) & FEATURES_MASK);
    }
}
