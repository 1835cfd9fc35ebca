//! The page that only `ttp_link` has: the maps from headers to VCs, and what became of frames.

use super::*;

/// Where it starts.
pub const CHANNEL_SETTINGS_PAGE: u16 = 0x6000;
/// Where its counters start.
pub const CHANNEL_COUNTERS_PAGE: u16 = 0x6100;
/// Registers in the map from DSCP.
pub const DSCP_ROWS: usize = 16;
/// Registers in both maps.
pub const MAP_ROWS: usize = CHANNEL_MAPS.len();

page! {
    /// How a frame's VC is chosen. Both ends must agree.
    CHANNEL_SETTINGS "Channels" at CHANNEL_SETTINGS_PAGE:
    /// Virtual channels.
    0 channel_count: Constant, 6, |config| config.link_vcs as u32;
    /// The longest frame that is sent, without its FCS.
    1 channel_max_frame: Constant, 14, |config| config.link_max_frame as u32;
    /// Bit 0: a VLAN tag chooses the VC. Bit 1: failing that, an IPv4 or IPv6 header does.
    2 channel_trust: ReadWrite, 2, |_| 3;
    /// The VC of other frames, and of those whose entry names no VC. If it names none itself, VC 0.
    3 channel_default: ReadWrite, 5, zero;
}

/// Four entries that name the VCs from `first` up.
fn rising(first: u32) -> u32 {
    (0..4).map(|entry| (first + entry) << (6 * entry)).sum()
}

macro_rules! maps {
    ($($index:literal $name:ident $doc:literal $first:literal,)+) => {
        page! {
            /// Each register has four entries of six bits, the first lowest. An entry is a VC.
            CHANNEL_MAPS "Maps" at CHANNEL_SETTINGS_PAGE:
            $(#[doc = $doc] $index $name: ReadWrite, 24, |_| rising($first);)+
        }
    };
}

maps! {
    16 dscp_map_0 "DSCP 0 to 3." 0,
    17 dscp_map_1 "DSCP 4 to 7." 4,
    18 dscp_map_2 "DSCP 8 to 11." 8,
    19 dscp_map_3 "DSCP 12 to 15." 12,
    20 dscp_map_4 "DSCP 16 to 19." 16,
    21 dscp_map_5 "DSCP 20 to 23." 20,
    22 dscp_map_6 "DSCP 24 to 27." 24,
    23 dscp_map_7 "DSCP 28 to 31." 28,
    24 dscp_map_8 "DSCP 32 to 35." 32,
    25 dscp_map_9 "DSCP 36 to 39." 36,
    26 dscp_map_10 "DSCP 40 to 43." 40,
    27 dscp_map_11 "DSCP 44 to 47." 44,
    28 dscp_map_12 "DSCP 48 to 51." 48,
    29 dscp_map_13 "DSCP 52 to 55." 52,
    30 dscp_map_14 "DSCP 56 to 59." 56,
    31 dscp_map_15 "DSCP 60 to 63." 60,
    32 pcp_map_0 "PCP 0 to 3, with DEI 0." 0,
    33 pcp_map_1 "PCP 4 to 7, with DEI 0." 4,
    34 pcp_map_2 "PCP 0 to 3, with DEI 1." 0,
    35 pcp_map_3 "PCP 4 to 7, with DEI 1." 4,
}

/// Hands the channels' counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_channel_counters {
    ($then:ident) => {
        $then! {
            /// Frames accepted for sending.
            0 channel_tx_frames,
            /// Frames dropped because their headers name another VC than their port's.
            1 channel_tx_wrong_vc,
            /// Frames dropped for being longer than `channel_max_frame`.
            2 channel_tx_oversize,
            /// Frames dropped for a hole in `tkeep`, or for having a CC_Update's EtherType and opcode.
            3 channel_tx_malformed,
            /// Frames received and stored, poisoned ones included.
            4 channel_rx_frames,
            /// Poisoned frames received.
            5 channel_rx_poisoned,
            /// Frames dropped for a bad FCS, or as runts.
            6 channel_rx_bad,
            /// Frames dropped because their VC's buffer was full.
            7 channel_rx_overflow,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32.
            CHANNEL_COUNTERS "Channel counters" at CHANNEL_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_channel_counters!(counters);
