//! Remote memory: its records on the wire, its commands and its completions.
//!
//! All three are little-endian. `docs/reference/memory.md` and `docs/reference/wire-formats.md` describe them.

pub mod codec;
#[doc(hidden)]
pub mod collective;
pub mod command;
pub mod record;
mod tables;

pub use tables::{Region, Window};

use crate::declare::listed_enum;

/// Bits in an address, local or remote.
pub const ADDRESS_BITS: usize = 48;
/// Regions and windows are made of pages of 2 to this power bytes, which no AXI burst leaves.
pub const PAGE_BITS: usize = 12;
/// The longest transfer.
pub const MAX_TRANSFER_BYTES: u64 = 1 << 31;

/// Beats of stores that can wait for the transport.
pub const STORE_BEATS: usize = 512;
/// Beats of received records that can wait, so that the next header can go ahead of them.
pub const SPANS: usize = 512;
/// Answers that can wait for the transport: more than the records in a packet.
pub const RECEIPTS: usize = 256;
/// Tags that commands can have outstanding.
pub const OPEN_TRANSFERS: usize = 64;

/// Beats of local memory that can wait to be sent, or be on their way.
pub fn fetch_beats(beat_bytes: usize) -> usize {
    (8 * 1024 / beat_bytes).max(512)
}

/// Beats that outstanding loads have room for.
pub fn load_beats(beat_bytes: usize) -> usize {
    (16 * 1024 / beat_bytes).max(512)
}

/// A region's right to be read.
pub const RIGHT_READ: u32 = 1;
/// Its right to be written.
pub const RIGHT_WRITE: u32 = 2;
/// Its right to take atomics and reducing writes.
pub const RIGHT_ATOMIC: u32 = 4;
/// The right of its key to send messages and immediates.
pub const RIGHT_MESSAGE: u32 = 8;

/// A run of at most 64 bits in a little-endian string of bytes, within one 8-byte word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// Its lowest bit.
    pub low: usize,
    /// Its size.
    pub bits: usize,
}

impl BitField {
    /// The field's value in `bytes`, which must hold its word.
    pub fn read(self, bytes: &[u8]) -> u64 {
        let word = bytes[self.word()].try_into().expect("a word has 8 bytes");
        u64::from_le_bytes(word) >> (self.low % 64) & self.mask()
    }

    /// Stores the low bits of `value` in `bytes`, which must hold the field's word.
    pub fn write(self, bytes: &mut [u8], value: u64) {
        let change = (self.read(bytes) ^ value) & self.mask();
        let change = (change << (self.low % 64)).to_le_bytes();
        (bytes[self.word()].iter_mut().zip(change)).for_each(|(byte, flips)| *byte ^= flips);
    }

    fn word(self) -> std::ops::Range<usize> {
        let start = self.low / 64 * 8;
        start..start + 8
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }
}

/// Declares a `BitField` for each of a list of `name: low, bits;`.
macro_rules! bit_fields {
    ($($(#[$doc:meta])* $name:ident: $low:literal, $bits:literal;)+) => {
        pastey::paste! {
            $($(#[$doc])* pub const [<$name:upper>]: $crate::memory::BitField =
                $crate::memory::BitField { low: $low, bits: $bits };)+
        }
    };
}
pub(crate) use bit_fields;

/// Hands remote memory's enums to a macro, one by one, each in the order of its codes.
#[doc(hidden)]
#[macro_export]
macro_rules! with_memory_enums {
    ($then:ident) => {
        $then! {
            /// What a record on the wire is.
            Kind {
                /// A response without data.
                Answer,
                /// A response with a piece of what was read.
                Data,
                /// Bytes to store.
                Write,
                /// Asks for bytes.
                Read,
                /// Changes one number, and asks what it was.
                Atomic,
                /// Numbers to combine with those in memory.
                Reduce,
                /// A piece of a message.
                Message,
                /// An immediate without data.
                Notice,
            }
        }
        $then! {
            /// How many words a record's header has.
            Form {
                /// One. The rest is as in the packet's last header, but for the pages around.
                Short,
                /// Two.
                Brief,
                /// Three.
                Long,
                /// Five.
                Full,
            }
        }
        $then! {
            /// How an operation ended.
            Status {
                /// It took effect, once.
                Done,
                /// No region allows it. No memory was touched.
                Refused,
                /// The target could not make sense of it, or the initiator of its response.
                Malformed,
                /// The target's memory gave an error.
                RemoteFault,
                /// The initiator's memory gave an error.
                LocalFault,
                /// A link died, or no response came. Any part of it may have taken effect.
                Unknown,
                /// The command or burst breaks a rule. Nothing was sent.
                Invalid,
                /// No window has the address. Nothing was sent.
                Unmapped,
            }
        }
        $then! {
            /// What a command asks for.
            Operation {
                /// Copies local memory to the peer's.
                Write,
                /// The same, and then gives the peer a completion.
                WriteImmediate,
                /// Copies the peer's memory to local memory.
                Read,
                /// Sends local memory to the peer's message port, and gives it a completion.
                Message,
                /// Changes one number in the peer's memory, and returns what it was.
                Atomic,
                /// Combines local memory into the peer's.
                Reduce,
                /// Waits for everything before it.
                Fence,
            }
        }
        $then! {
            /// What an atomic does.
            Atomic {
                /// Adds, and wraps.
                Add,
                /// Stores the operand.
                Swap,
                /// Stores the operand if memory holds the comparand.
                CompareSwap,
                /// Keeps the lower, as signed numbers.
                Min,
                /// Keeps the higher, as signed numbers.
                Max,
                /// Bit by bit.
                And,
                /// Bit by bit.
                Or,
                /// Bit by bit.
                Xor,
                /// Keeps the lower, as unsigned numbers.
                MinUnsigned,
                /// Keeps the higher, as unsigned numbers.
                MaxUnsigned,
            }
        }
        $then! {
            /// What a reducing write does.
            Reduction {
                /// Adds: integers wrap, and the others round to nearest even.
                Sum,
                /// Keeps the lower.
                Min,
                /// Keeps the higher.
                Max,
            }
        }
        $then! {
            /// The numbers that a reducing write combines.
            Element {
                /// Signed, 32 bits.
                Int32,
                /// IEEE 754's binary32.
                Fp32,
                /// The upper half of that.
                Bf16,
            }
        }
        $then! {
            /// What a group of nodes does together.
            Collective {
                /// Waits until every member has begun it.
                Barrier,
                /// Combines the members' buffers, and leaves the result in each.
                AllReduce,
                /// The barrier that must follow a failure.
                Restart,
            }
        }
        $then! {
            /// Why a collective failed.
            Cause {
                /// It was invalid, or a command that it gave has failed.
                Command,
                /// Two members were given different commands.
                Mismatch,
                /// A member ran out of patience.
                Silence,
                /// An earlier one had failed, and no restart has succeeded since.
                Halted,
            }
        }
    };
}
with_memory_enums!(listed_enum);

impl Reduction {
    /// The `detail` of a command or record that applies it to such elements.
    pub const fn on(self, element: Element) -> u8 {
        self.code() | element.code() << 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_little_endian_and_leaves_its_neighbours_alone() {
        let (field, mut bytes) = (BitField { low: 68, bits: 12 }, [0xFF; 16]);
        field.write(&mut bytes, 0xF_123);
        assert_eq!(bytes[7..11], [0xFF, 0x3F, 0x12, 0xFF]);
        assert_eq!(field.read(&bytes), 0x123);
    }
}
