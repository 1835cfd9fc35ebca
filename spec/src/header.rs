//! The bytes of a TTPoE frame on plain Ethernet. Fields are big-endian.

pub use crate::declare::Flag;
use crate::declare::{flags, listed_enum};

/// Bytes before the payload.
pub const HEADER_BYTES: usize = 60;
/// Shorter frames are padded to this, before the FCS: Tesla's module drops anything less.
pub const MIN_FRAME_BYTES: usize = 64;
/// What Ethernet adds to each frame: preamble, FCS and the gap before the next.
pub const FRAMING_BYTES: usize = 24;
/// Longer frames are dropped, whatever their header says.
pub const MAX_FRAME_BYTES: usize = 1536;
/// The longest payload.
pub const MAX_PAYLOAD_BYTES: usize = 1024;
/// Our senders ask for the ACK of every so many payloads.
pub const ACK_EVERY: u64 = 4;
/// Payloads up to this size keep to that even when the replay buffer is full.
pub const SHORT_BYTES: u64 = 256;

/// The value of [`ETHER_TYPE`].
pub const TTPOE_ETHER_TYPE: u64 = 0x9AC6;
/// The value of [`FORMAT`].
pub const TTPOE_FORMAT: u64 = 0x05;
/// [`TOTAL_LENGTH`] of a frame without payload.
pub const EMPTY_TOTAL_LENGTH: u64 = 46;
/// [`LENGTH`] of a frame without payload.
pub const EMPTY_LENGTH: u64 = 26;
/// [`MARK`] is this, exclusive-ored with the sender's node. Tesla's module fills unused fields with
/// stale memory, which may hold another node's frame but never a mark for its own.
pub const MARK_PATTERN: u64 = 0x7474_7067;

flags! {
    /// The bits of [`FEATURES`].
    FEATURE_BITS: u64, |mask| mask;
    /// Incarnations and piece marks.
    FEATURE_INCARNATIONS = 1;
    /// ACKs that are put off, ride on payloads, or echo a stamp.
    FEATURE_LAZY_ACKS = 2;
    /// Reopening on a ticket.
    FEATURE_TICKETS = 4;
}

flags! {
    /// The bits of [`FLAGS`], whose constants are their numbers.
    FLAG_BITS: usize, |number| 1 << number;
    /// More pieces of this packet follow.
    MORE_BIT = 0;
    /// In a PAYLOAD: RxID acknowledges, as in an ACK.
    ACKS_BIT = 1;
    /// In a PAYLOAD: another follows at once, so the ACK can wait for it.
    PATIENT_BIT = 2;
    /// In a PAYLOAD: the ACK must not wait.
    URGENT_BIT = 3;
    /// In an answer to a PAYLOAD: a switch marked that payload with ECN.
    CONGESTED_BIT = 4;
    /// In an OPEN or a PAYLOAD: it is sent on a ticket. In an OPEN_ACK: the ticket was good.
    TICKET_BIT = 5;
}

/// A run of header bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name in lower case.
    pub name: &'static str,
    /// Bytes from the start of the frame.
    pub offset: usize,
    /// Its size.
    pub bytes: usize,
}

impl Field {
    /// The field's value in `frame`, which must hold a whole header.
    pub fn read(self, frame: &[u8]) -> u64 {
        let bytes = &frame[self.offset..][..self.bytes];
        bytes
            .iter()
            .fold(0, |high, &low| high << 8 | u64::from(low))
    }

    /// Stores the low bytes of `value` in `frame`, which must hold a whole header.
    pub fn write(self, frame: &mut [u8], value: u64) {
        frame[self.offset..][..self.bytes].copy_from_slice(&value.to_be_bytes()[8 - self.bytes..]);
    }
}

/// Hands the header's fields to a macro, as `name: offset, bytes;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_header_fields {
    ($then:ident) => {
        $then! {
            /// The receiver's MAC address.
            destination: 0, 6;
            /// The sender's MAC address.
            source: 6, 6;
            /// Names the protocol.
            ether_type: 12, 2;
            /// Subtype, version and header size. Not checked.
            format: 14, 1;
            /// Bit 7 marks a frame that came through a gateway.
            gateway: 15, 1;
            /// Bytes after the EtherType. Not checked.
            total_length: 16, 2;
            /// Extension: proves that the other extension fields are meant.
            mark: 18, 4;
            /// Extension: a bit for each feature that the sender has.
            features: 22, 1;
            /// Extension: in a fabric, the sender's path and a switch's mark.
            steering: 23, 1;
            /// The low 24 bits of the sender's address.
            source_node: 34, 3;
            /// The low 24 bits of the receiver's address.
            destination_node: 37, 3;
            /// Bytes from the source node to the end of the payload.
            length: 40, 2;
            /// The opcode, in bits 5:0.
            opcode: 42, 1;
            /// The virtual channel.
            vc: 43, 1;
            /// Extension: the sender's incarnation of the link.
            sender_life: 44, 2;
            /// Extension: the receiver's incarnation, as the sender knows it.
            receiver_life: 46, 2;
            /// Extension: the sender's time in an OPEN or a PAYLOAD, which a prompt answer echoes; 0 for none.
            stamp: 48, 2;
            /// Extension: a bit for each flag.
            flags: 51, 1;
            /// An ID of the sender's.
            tx_id: 52, 4;
            /// An ID of the receiver's.
            rx_id: 56, 4;
        }
    };
}

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident: $offset:literal, $bytes:literal;)+) => {
        pastey::paste! {
            $($(#[$doc])* pub const [<$name:upper>]: $crate::header::Field =
                $crate::header::Field { name: stringify!($name), offset: $offset, bytes: $bytes };)+

            /// Every field, in order. Other bytes are sent as zero and ignored.
            pub const FIELDS: &[$crate::header::Field] = &[$([<$name:upper>]),+];
        }
    };
}
pub(crate) use fields;
with_header_fields!(fields);

/// Hands the opcodes to a macro, in the order of their codes.
#[doc(hidden)]
#[macro_export]
macro_rules! with_opcodes {
    ($then:ident) => {
        $then! {
            /// What a frame says.
            Opcode {
                /// Asks for a link. Data starts at TxID + 1.
                Open,
                /// Grants the OPEN named by RxID. Data starts at TxID.
                OpenAck,
                /// Refuses the OPEN named by RxID.
                OpenNack,
                /// Asks to end the link. TxID follows the last data; RxID is the last ID taken.
                Close,
                /// Ends the link.
                CloseAck,
                /// Puts off a CLOSE until the data up to TxID is through.
                CloseNack,
                /// Data, with ID TxID.
                Payload,
                /// Everything up to RxID is stored.
                Ack,
                /// RxID is the first ID missing.
                Nack,
                /// There is no room for data.
                NackFull,
                /// There is no such link.
                NackNoLink,
            }
        }
    };
}
with_opcodes!(listed_enum);

/// The [`MARK`] of a frame that this node sends.
pub fn mark_of(node: u32) -> u64 {
    MARK_PATTERN ^ u64::from(node)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_do_not_overlap_and_end_where_the_payload_starts() {
        let mut end = 0;
        for field in FIELDS {
            assert!(field.offset >= end, "{}", field.name);
            end = field.offset + field.bytes;
        }
        assert_eq!(end, HEADER_BYTES);
    }

    #[test]
    fn fields_are_big_endian() {
        let mut frame = [0; HEADER_BYTES];
        TX_ID.write(&mut frame, 0x0102_0304);
        assert_eq!(frame[52..56], [1, 2, 3, 4]);
        assert_eq!(TX_ID.read(&frame), 0x0102_0304);
    }
}
