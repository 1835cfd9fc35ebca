//! The compact header, as a shorter spelling of TTPoE's between nodes with the default prefix.

use ttpgen_spec::fabric::{
    COMPACT_BYTES, COMPACT_ETHER_TYPE, COMPACT_VERSION, LANE_MASK, LANE_SHIFT, compact,
};
use ttpgen_spec::header::{self, Field, HEADER_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::link::framed::BitField;

use super::{mac, node_of};

/// The fields that both headers have.
const COMMON: [(BitField, Field); 10] = [
    (compact::VC, header::VC),
    (compact::OPCODE, header::OPCODE),
    (compact::STEERING, header::STEERING),
    (compact::FLAGS, header::FLAGS),
    (compact::FEATURES, header::FEATURES),
    (compact::TX_ID, header::TX_ID),
    (compact::RX_ID, header::RX_ID),
    (compact::SENDER_LIFE, header::SENDER_LIFE),
    (compact::RECEIVER_LIFE, header::RECEIVER_LIFE),
    (compact::STAMP, header::STAMP),
];

/// Whether a frame has a whole compact header.
pub fn is_compact(bytes: &[u8]) -> bool {
    bytes.len() >= COMPACT_BYTES
        && compact::ETHER_TYPE.read(bytes) == COMPACT_ETHER_TYPE
        && compact::VERSION.read(bytes) == COMPACT_VERSION
}

/// A frame with a whole TTPoE header, as a core with the compact one would send it.
pub fn shrink(frame: &[u8]) -> Vec<u8> {
    let source = header::SOURCE.read(frame);
    let length = header::LENGTH.read(frame) - header::EMPTY_LENGTH;
    let own = [
        (compact::VERSION, COMPACT_VERSION),
        (compact::LANE, (source & LANE_MASK) >> LANE_SHIFT),
        (compact::DESTINATION, header::DESTINATION.read(frame)),
        (compact::SOURCE, source),
        (compact::PAYLOAD_BYTES, length),
        (compact::ETHER_TYPE, COMPACT_ETHER_TYPE),
    ];
    let common = COMMON.map(|(short, long)| (short, long.read(frame)));
    let mut bytes = vec![0; COMPACT_BYTES];
    for (field, value) in own.into_iter().chain(common) {
        field.write(&mut bytes, value);
    }
    bytes.extend(frame[HEADER_BYTES..].iter().take(length as usize));
    bytes.resize(bytes.len().max(MIN_FRAME_BYTES), 0);
    bytes
}

/// The TTPoE frame that a compact one stands for, with any padding. `None` for other frames.
pub fn expand(frame: &[u8]) -> Option<Vec<u8>> {
    if !is_compact(frame) {
        return None;
    }
    let lane = compact::LANE.read(frame) << LANE_SHIFT;
    let address = |node: BitField| mac((lane | node.read(frame)) as u32);
    let (source, destination) = (address(compact::SOURCE), address(compact::DESTINATION));
    let length = compact::PAYLOAD_BYTES.read(frame);
    let mark = (compact::FEATURES.read(frame) != 0).then(|| header::mark_of(node_of(source)));
    let own = [
        (header::DESTINATION, destination),
        (header::SOURCE, source),
        (header::ETHER_TYPE, header::TTPOE_ETHER_TYPE),
        (header::FORMAT, header::TTPOE_FORMAT),
        (header::TOTAL_LENGTH, header::EMPTY_TOTAL_LENGTH + length),
        (header::MARK, mark.unwrap_or(0)),
        (header::SOURCE_NODE, source),
        (header::DESTINATION_NODE, destination),
        (header::LENGTH, header::EMPTY_LENGTH + length),
    ];
    let common = COMMON.map(|(short, long)| (long, short.read(frame)));
    let mut bytes = vec![0; HEADER_BYTES];
    for (field, value) in own.into_iter().chain(common) {
        field.write(&mut bytes, value);
    }
    bytes.extend(&frame[COMPACT_BYTES..]);
    Some(bytes)
}
