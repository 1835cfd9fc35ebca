//! The page that only a board's image has. Its UART console reaches it, and all other pages.

use super::*;

/// Where it starts.
pub const IMAGE_SETTINGS_PAGE: u16 = 0x7000;
/// Where its counters start.
pub const IMAGE_COUNTERS_PAGE: u16 = 0x7100;
/// The tester's shortest packet, which is its header alone.
pub const TESTER_HEADER_BYTES: usize = 8;

/// Every register of that page.
pub fn image() -> impl Iterator<Item = Register> {
    [IMAGE_SETTINGS, IMAGE_COUNTERS].concat().into_iter()
}

page! {
    /// What the image is, and its tester's settings. An image that was built with a peer starts
    /// with other values in `loopback`, `tester_mode` and `tester_peer`.
    IMAGE_SETTINGS "Image" at IMAGE_SETTINGS_PAGE:
    /// The letters `TTPI`.
    0 image_magic: Constant, 32, |_| u32::from_be_bytes(*b"TTPI");
    /// The low 24 bits of the MAC address.
    1 image_node: Read, 24, zero;
    /// The upper 24.
    2 image_prefix: Read, 24, zero;
    /// Bit 0: the PHY has a link. Bit 1: frames are looped back. Bit 2: the tester has the last VC.
    /// Bit 3: it has more to send. Bit 4: it has found an error since it was switched on.
    3 image_status: Read, 5, zero;
    /// On RGMII, the PHY's in-band status: link (0), speed (2:1, 2 for 1000 Mb/s) and full duplex (3).
    /// On XAUI, how far the PLLs and each lane have come.
    4 phy_status: Read, 16, zero;
    /// Turns the core's frames round before the MAC adapter, and drops those from the cable.
    5 loopback: ReadWrite, 1, zero;
    /// Resets the core (bit 0), the MAC's sender (1) or its receiver (2), once the console has answered.
    6 reset_request: Write, 3, zero;
    /// Bit 0: the tester takes the last VC, and checks what arrives. Bit 1, with bit 0: it sends. A
    /// run starts when both become set.
    8 tester_mode: ReadWrite, 2, zero;
    /// The node to send to.
    9 tester_peer: ReadWrite, 24, zero;
    /// The size of the first packet, in bytes. It is kept between 8 and `max_payload`.
    10 tester_min_size: ReadWrite, 16, |_| TESTER_HEADER_BYTES as u32;
    /// Each packet is a byte longer than the last, up to this size or `max_payload`, and then the
    /// sizes start again. With 0, all have the first size.
    11 tester_max_size: ReadWrite, 16, |config| config.max_payload as u32;
    /// Packets in a run; 0 means no end.
    12 tester_count: ReadWrite, 32, zero;
    /// Bytes checked since reset, modulo 2^32.
    13 tester_bytes: Read, 32, zero;
}

/// Hands the image's counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_image_counters {
    ($then:ident) => {
        $then! {
            /// Packets that the tester gave to the core.
            0 tester_sent,
            /// Packets that it checked.
            1 tester_packets,
            /// Packets with a wrong byte, or that no tester made.
            2 tester_wrong_bytes,
            /// Packets of another length than their header says.
            3 tester_wrong_lengths,
            /// Packets whose number is higher than expected.
            4 tester_gaps,
            /// Packets whose number is lower than expected.
            5 tester_repeats,
            /// Errors below the MAC. On RGMII, frames with RX_ER or without a start delimiter.
            6 phy_errors,
            /// Times that the PHY lost its link.
            7 phy_link_losses,
            /// Lines that the console refused.
            8 console_errors,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32.
            IMAGE_COUNTERS "Image counters" at IMAGE_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_image_counters!(counters);
