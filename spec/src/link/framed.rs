//! The `framed` carrier's format. Fields are big-endian.
//!
//! A 16-byte *tag* follows the two addresses of every frame. A *control frame* has nothing but the
//! tag and a *hello* after it.

use crate::declare::listed_enum;

/// Where the tag starts.
pub const TAG_OFFSET: usize = 12;
/// Its size.
pub const TAG_BYTES: usize = 16;
/// A control frame's size, tag included.
pub const CONTROL_FRAME_BYTES: usize = 64;
/// The tag's EtherType: the first of the two that IEEE 802 leaves for local use.
pub const TAG_ETHER_TYPE: u64 = 0x88B5;
/// The version of this format.
pub const TAG_VERSION: u64 = 1;
/// A control frame's destination: the address that no bridge forwards.
pub const CONTROL_DESTINATION: u64 = 0x0180_C200_000E;

/// Hands LLR's messages to a macro, in the order of their codes.
#[doc(hidden)]
#[macro_export]
macro_rules! with_llr_messages {
    ($then:ident) => {
        $then! {
            /// What an LLR message says.
            MessageKind {
                /// There is none.
                Nothing,
                /// The frames up to this one have arrived.
                Ack,
                /// The frames after this one are to go again.
                Nack,
                /// The numbers start here.
                Init,
                /// Answers an INIT.
                InitEcho,
            }
        }
    };
}
with_llr_messages!(listed_enum);

/// A run of bits, counted from the first bit of the frame, highest bit of each byte first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// Its name in lower case.
    pub name: &'static str,
    /// Bits before it.
    pub offset: usize,
    /// Its size.
    pub bits: usize,
}

impl BitField {
    fn places(self) -> impl DoubleEndedIterator<Item = (usize, u8)> {
        (self.offset..self.offset + self.bits).map(|bit| (bit / 8, 0x80 >> (bit % 8)))
    }

    /// The field's value in `frame`.
    pub fn read(self, frame: &[u8]) -> u64 {
        self.places().fold(0, |high, (byte, mask)| {
            high << 1 | u64::from(frame[byte] & mask != 0)
        })
    }

    /// Stores the low bits of `value` in `frame`.
    pub fn write(self, frame: &mut [u8], value: u64) {
        for (place, (byte, mask)) in self.places().rev().enumerate() {
            frame[byte] = frame[byte] & !mask | if value >> place & 1 == 1 { mask } else { 0 };
        }
    }
}

/// Hands the fields of a control frame to a macro, as `name: offset, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_framed_fields {
    ($then:ident) => {
        $then! {
            /// The receiver's address.
            destination: 0, 48;
            /// The sender's address.
            source: 48, 48;
            /// Says that a tag is here.
            ether_type: 96, 16;
            /// The format's version.
            version: 112, 4;
            /// This is a control frame.
            control: 119, 1;
            /// The frame has a sequence number, and is covered by LLR.
            sequenced: 120, 1;
            /// The frame's data is known to be bad, and a replay would not mend it.
            poisoned: 121, 1;
            /// The frame's sequence number.
            sequence: 124, 20;
            /// The four `freed` fields are meant.
            has_freed: 144, 1;
            /// The kind of LLR message.
            message: 145, 3;
            /// The sequence number that the message carries.
            message_sequence: 148, 20;
            /// The data of an INIT or INIT_ECHO.
            message_data: 168, 16;
            /// A VC.
            first_freed_vc: 184, 5;
            /// The credits that it has freed.
            first_freed: 189, 15;
            /// Another VC, or the same.
            second_freed_vc: 204, 5;
            /// The credits that it has freed.
            second_freed: 209, 15;
            /// Hello: the sender has had a hello from this receiver.
            heard: 224, 1;
            /// Hello: the sender's counts of credits consumed are all 0, as a CC_Update told it.
            rebased: 225, 1;
            /// Hello: `limit` is for all VCs together, not for each.
            shared: 229, 1;
            /// Hello: the sender wants CBFC.
            cbfc: 230, 1;
            /// Hello: the sender wants LLR.
            llr: 231, 1;
            /// Hello: the base-2 logarithm of the sender's credit, in bytes.
            credit_shift: 236, 4;
            /// Hello: bytes to add to a frame before working out its cost, in two's complement.
            overhead: 240, 8;
            /// Hello: the credits that the sender has room for.
            limit: 249, 15;
            /// Hello: a bit for each of the sender's lossless VCs, VC 0 lowest.
            lossless: 264, 32;
        }
    };
}

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident: $offset:literal, $bits:literal;)+) => {
        pastey::paste! {
            $($(#[$doc])* pub const [<$name:upper>]: BitField =
                BitField { name: stringify!($name), offset: $offset, bits: $bits };)+

            /// Every field, in order. Other bits are sent as zero and ignored.
            pub const FIELDS: &[BitField] = &[$([<$name:upper>]),+];
        }
    };
}
pub(crate) use fields;
with_framed_fields!(fields);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_do_not_overlap_and_the_hello_follows_the_tag() {
        assert!(FIELDS.is_sorted_by(|a, b| a.offset + a.bits <= b.offset));
        assert_eq!(ETHER_TYPE.offset, 8 * TAG_OFFSET);
        assert_eq!(HEARD.offset, 8 * (TAG_OFFSET + TAG_BYTES));
    }

    #[test]
    fn a_field_may_straddle_bytes() {
        let mut frame = [0xFF; CONTROL_FRAME_BYTES];
        SEQUENCE.write(&mut frame, 0x4_A2D3);
        assert_eq!(frame[15..19], [0xF4, 0xA2, 0xD3, 0xFF]);
        assert_eq!(SEQUENCE.read(&frame), 0x4_A2D3);
    }
}
