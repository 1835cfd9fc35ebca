//! ARP for IPv4 on Ethernet, by RFC 826.

use crate::header::fields;

/// The value of [`ETHER_TYPE`].
pub const ARP_ETHER_TYPE: u64 = 0x0806;
/// The value of [`FORMAT`]: Ethernet and IPv4, with addresses of 6 and 4 bytes.
pub const ARP_FORMAT: u64 = 0x0001_0800_0604;
/// [`OPERATION`] in a question.
pub const REQUEST: u64 = 1;
/// [`OPERATION`] in its answer.
pub const REPLY: u64 = 2;
/// The MAC address of everyone.
pub const BROADCAST: u64 = 0xFFFF_FFFF_FFFF;

/// Hands the fields to a macro, as `name: offset, bytes;`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_arp_fields {
    ($then:ident) => {
        $then! {
            /// The receiver's MAC address.
            destination: 0, 6;
            /// The sender's MAC address.
            source: 6, 6;
            /// Names the protocol.
            ether_type: 12, 2;
            /// The kinds and sizes of the addresses.
            format: 14, 6;
            /// Request or reply.
            operation: 20, 2;
            /// Where the sender can be reached.
            sender_mac: 22, 6;
            /// The sender's IP address.
            sender_ip: 28, 4;
            /// In a reply, the asker's MAC address.
            target_mac: 32, 6;
            /// The address asked for, or in a reply the asker's.
            target_ip: 38, 4;
        }
    };
}
with_arp_fields!(fields);
