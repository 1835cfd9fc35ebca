//! A fabric: its lanes and paths, its notices, the compact header, and the switch's sizes.

use crate::declare::flags;
use crate::link::framed::BitField;

/// Nodes that a switch routes to, and that the compact header names: from 0 to one less than this.
pub const MAX_NODES: usize = 1 << NODE_BITS;
/// The bits of such a node.
pub const NODE_BITS: usize = 10;
/// The most ports of a core.
pub const MAX_CORE_PORTS: usize = 4;
/// The most ports of a switch.
pub const MAX_SWITCH_PORTS: usize = 16;
/// The widest port of a switch, or of a core with several, in bits.
pub const MAX_PORT_WIDTH: usize = 128;
/// Partitions that a switch keeps apart.
pub const PARTITIONS: usize = 16;
/// The longest wait that a switch can time.
pub const MAX_SWITCH_WAIT_US: u64 = 16_000;

/// In a fabric, the two bits of a 24-bit node from here up are the link's lane. Both addresses of a
/// frame have the same lane.
pub const LANE_SHIFT: usize = 22;
/// Those bits.
pub const LANE_MASK: u64 = 3 << LANE_SHIFT;

/// The bits of a header's steering byte that are the sender's path.
pub const PATH_MASK: u64 = 0x3F;
flags! {
    /// Its other bits, whose constants are their numbers.
    STEERING_BITS: usize, |number| 1 << number;
    /// The sender is a fabric's core, and wants marks and notices.
    STEERED_BIT = 6;
    /// A switch has kept this steered PAYLOAD waiting.
    DELAYED_BIT = 7;
}
/// The opcode of a notice: a lost frame's header, with its nodes swapped and no payload.
pub const NOTICE_OPCODE: u64 = 15;

/// The size of a switch's cells, and of its smallest credit.
pub const CELL_BYTES: usize = 64;
/// The most that an input of a switch keeps for each VC.
pub const MAX_SWITCH_BUFFER_BYTES: usize = 2 << 20;
/// The cells that it keeps for frames without a payload.
pub const SWITCH_CONTROL_CELLS: usize = 64;
/// Such frames that can wait at each port of a core with several.
pub const PORT_CONTROL_FRAMES: usize = 32;
/// Payloads that may be on their way to one port, of a switch or of such a core.
pub const PORT_PAYLOADS: usize = 3;

/// The compact header's size.
pub const COMPACT_BYTES: usize = 24;
/// Its EtherType: the second of the two that IEEE 802 leaves for local use.
pub const COMPACT_ETHER_TYPE: u64 = 0x88B6;
/// The version of its format.
pub const COMPACT_VERSION: u64 = 0;

/// Hands the compact header's fields to a macro, as `name: offset, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_compact_fields {
    ($then:ident) => {
        $then! {
            /// The format's version.
            version: 0, 2;
            /// The link's lane.
            lane: 2, 2;
            /// The virtual channel.
            vc: 4, 2;
            /// The receiver's node.
            destination: 6, 10;
            /// The opcode.
            opcode: 18, 4;
            /// The sender's node.
            source: 22, 10;
            /// The steering byte.
            steering: 32, 8;
            /// As in TTPoE.
            flags: 40, 8;
            /// Likewise. With none, the frame is not marked.
            features: 48, 5;
            /// The payload's size.
            payload_bytes: 53, 11;
            /// An ID of the sender's.
            tx_id: 64, 32;
            /// Where a MAC and the link layer look for it.
            ether_type: 96, 16;
            /// An ID of the receiver's.
            rx_id: 112, 32;
            /// The sender's incarnation of the link.
            sender_life: 144, 16;
            /// The receiver's, as the sender knows it.
            receiver_life: 160, 16;
            /// The sender's time, or its echo.
            stamp: 176, 16;
        }
    };
}

/// The fields of the compact header.
pub mod compact {
    use super::BitField;
    use crate::link::framed::fields;
    with_compact_fields!(fields);
}

/// An entry of a switch's routing table, as `route_entry` takes it.
pub fn route_entry(next_hops: u16, partitions: u16) -> u32 {
    u32::from(partitions) << MAX_SWITCH_PORTS | u32::from(next_hops)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compact_fields_do_not_overlap_and_fill_the_header() {
        assert!(compact::FIELDS.is_sorted_by(|a, b| a.offset + a.bits <= b.offset));
        assert_eq!(
            compact::STAMP.offset + compact::STAMP.bits,
            8 * COMPACT_BYTES
        );
        assert_eq!(
            compact::ETHER_TYPE.offset,
            8 * crate::header::ETHER_TYPE.offset
        );
    }
}
