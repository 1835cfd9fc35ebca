//! IPv4/UDP as Tesla's module sends it. These fields replace bytes 14 to 41 of [`crate::header`];
//! the addresses before them and the transport header after them stay where they are.

use std::ops::Range;

use crate::header::{MIN_FRAME_BYTES, fields};

/// The EtherType.
pub const IPV4_ETHER_TYPE: u64 = 0x0800;
/// The bytes that [`IP_CHECKSUM`] covers.
pub const IP_HEADER: Range<usize> = 14..34;
/// Where the UDP payload starts, with the opcode.
pub const TRANSPORT_OFFSET: usize = 42;
/// The port at both ends, unless another is configured.
pub const DEFAULT_PORT: u16 = 420;

/// The value of [`IP_FORMAT`]: version 4, without options.
pub const IPV4_FORMAT: u64 = 0x45;
/// The least [`IP_LENGTH`], which covers the padding.
pub const MIN_IP_LENGTH: u64 = (MIN_FRAME_BYTES - IP_HEADER.start) as u64;
/// The value of [`FRAGMENT`].
pub const DONT_FRAGMENT: u64 = 0x4000;
/// The bits of [`FRAGMENT`] that only a fragment has.
pub const FRAGMENT_MASK: u64 = 0x3FFF;
/// The value of [`TIME_TO_LIVE`].
pub const HOPS: u64 = 9;
/// The value of [`PROTOCOL`].
pub const UDP_PROTOCOL: u64 = 17;

/// The ECN bits of [`TRAFFIC_CLASS`].
pub const ECN_MASK: u64 = 3;
/// ECT(0): a switch may mark this frame instead of dropping it.
pub const ECN_CAPABLE: u64 = 2;
/// CE: a switch has marked it.
pub const ECN_CONGESTED: u64 = 3;

/// [`VERSION`] in a plain frame.
pub const PLAIN_VERSION: u64 = 0x20;
/// The high half of [`VERSION`] in a marked frame. Tesla's module always writes that half.
pub const MARKED_VERSION: u64 = 0xA0;
/// The low half, which in a marked frame holds the features.
pub const FEATURES_MASK: u64 = 0x0F;

/// Hands the fields to a macro, as `name: offset, bytes;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_udp_fields {
    ($then:ident) => {
        $then! {
            /// The IP version and header size.
            ip_format: 14, 1;
            /// DSCP and ECN.
            traffic_class: 15, 1;
            /// Bytes after the EtherType, padding included.
            ip_length: 16, 2;
            /// Flags and fragment offset.
            fragment: 20, 2;
            /// Routers left to pass.
            time_to_live: 22, 1;
            /// Names UDP.
            protocol: 23, 1;
            /// Covers the IP header.
            ip_checksum: 24, 2;
            /// The sender's address.
            source_ip: 26, 4;
            /// The receiver's address.
            destination_ip: 30, 4;
            /// The sender's port.
            source_port: 34, 2;
            /// The receiver's port, which is the same.
            destination_port: 36, 2;
            /// Bytes from the source port to the end of the payload: the plain header's `length`.
            udp_length: 38, 2;
            /// The protocol's version, or the mark and the features of ttpgen's extensions.
            version: 50, 1;
        }
    };
}
with_udp_fields!(fields);

/// Writes the IP checksum of an untagged frame.
pub fn seal(frame: &mut [u8]) {
    IP_CHECKSUM.write(frame, 0);
    let words = frame[IP_HEADER].as_chunks().0.iter();
    let sum: u64 = words.map(|&word| u64::from(u16::from_be_bytes(word))).sum();
    let fold = |sum: u64| (sum & 0xFFFF) + (sum >> 16);
    IP_CHECKSUM.write(frame, !fold(fold(sum)));
}
