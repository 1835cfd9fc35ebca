//! The words on `s_axis_command_tdata` and `m_axis_completion_tdata`.

use super::bit_fields;

/// The size of a command.
pub const COMMAND_BYTES: usize = 40;
/// The size of a completion.
pub const COMPLETION_BYTES: usize = 24;

/// Hands a command's fields to a macro, as `name: low, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_command_fields {
    ($then:ident) => {
        $then! {
            /// An `Operation`.
            operation: 0, 8;
            /// An `Atomic`, or a `Reduction` and its `Element`.
            detail: 8, 8;
            /// The peer.
            node: 16, 24;
            /// Comes back in the completion.
            id: 48, 16;
            /// The key of the peer's region.
            key: 64, 32;
            /// In bytes.
            length: 96, 32;
            /// The address at the peer.
            remote: 128, 64;
            /// The address here, or an atomic's comparand.
            local: 192, 64;
            /// An atomic's operand, or an immediate.
            operand: 256, 64;
        }
    };
}
with_command_fields!(bit_fields);

/// Hands a completion's fields to a macro, as `name: low, bits;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_completion_fields {
    ($then:ident) => {
        $then! {
            /// An `Operation`.
            operation: 0, 8;
            /// A `Status`.
            status: 8, 8;
            /// The peer.
            node: 16, 24;
            /// The peer gave the command.
            arrival: 40, 1;
            /// The command's own, or 0 in an arrival.
            id: 48, 16;
            /// In an arrival: the key that the peer used.
            key: 64, 32;
            /// In an arrival: the bytes that came.
            length: 96, 32;
            /// What an atomic found in memory, or an arrival's immediate.
            value: 128, 64;
        }
    };
}

/// The fields of a completion.
pub mod completion {
    use super::bit_fields;
    with_completion_fields!(bit_fields);
}
