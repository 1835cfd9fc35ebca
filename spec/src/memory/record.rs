//! The records that packets on the two memory VCs consist of.

use super::{Form, Kind, bit_fields};

/// Headers and data come in words of this many bytes.
pub const WORD_BYTES: usize = 8;
/// The value of [`VERSION`].
pub const THIS_VERSION: u64 = 0xE1;
/// The bit of [`DETAIL`] that says, in a Write: its transfer ends with an immediate.
pub const SIGNALS_BIT: usize = 0;
/// The bit that says, in a Message: this is the first piece.
pub const OPENS_BIT: usize = 1;

/// Hands the header's fields to a macro, as `name: low, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_record_fields {
    ($then:ident) => {
        $then! {
            /// A `Kind`.
            kind: 0, 3;
            /// More records with this tag follow.
            more: 3, 1;
            /// A `Status`, an `Atomic`, a `Reduction` and its `Element`, or flags.
            detail: 4, 4;
            /// Bits 5:0 of the tag.
            tag_low: 8, 6;
            /// A `Form`.
            form: 14, 2;
            /// The bytes to write or read, less one.
            last: 16, 16;
            /// Bits 31:0 of the target's address.
            address_low: 32, 32;
            /// Names the format.
            version: 64, 8;
            /// Bits 29:6 of the tag.
            tag_high: 72, 24;
            /// In a request, the key. In a response, the target's incarnation of the request's link.
            key: 96, 32;
            /// Bits 47:32 of the address.
            address_high: 128, 16;
            /// The pages that the whole transfer has before that of the address.
            before: 144, 24;
            /// Those that it has after it.
            after: 168, 24;
            /// An atomic's operand or result, or an immediate.
            operand: 192, 64;
            /// An atomic's comparand, or the bytes of the transfer that an immediate ends.
            second: 256, 64;
        }
    };
}
with_record_fields!(bit_fields);

impl Form {
    /// The size of such a header.
    pub const fn bytes(self) -> usize {
        WORD_BYTES
            * match self {
                Self::Short => 1,
                Self::Brief => 2,
                Self::Long => 3,
                Self::Full => 5,
            }
    }
}

impl Kind {
    /// Data follows the header.
    pub const fn has_data(self) -> bool {
        matches!(
            self,
            Self::Data | Self::Write | Self::Reduce | Self::Message
        )
    }
}
