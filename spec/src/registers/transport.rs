//! The transport's pages.

use std::time::Duration;

use super::*;

/// Where the identity registers start.
pub const IDENTITY_PAGE: u16 = 0x0000;
/// Where the settings start.
pub const SETTINGS_PAGE: u16 = 0x1000;
/// Where the counters start.
pub const COUNTERS_PAGE: u16 = 0x2000;
/// Where the link table's registers start.
pub const LINKS_PAGE: u16 = 0x3000;

pub(super) fn ticks(time: Duration) -> u32 {
    (time.as_nanos() / TICK.as_nanos()) as u32
}

page! {
    /// What the core is.
    IDENTITY "Identity" at IDENTITY_PAGE:
    /// The letters `TTPG`.
    0 magic: Constant, 32, |_| u32::from_be_bytes(*b"TTPG");
    /// The version of this register map.
    1 version: Constant, 32, |_| 1;
    /// Width of the streams, in bits.
    2 data_width: Constant, 32, |config| config.data_width as u32;
    /// Entries in the link table.
    3 max_links: Constant, 32, |config| config.max_links as u32;
    /// Virtual channels.
    4 vcs: Constant, 32, |config| config.vcs as u32;
    /// Size at which sent packets are cut, in bytes.
    5 max_payload: Constant, 32, |config| config.max_payload as u32;
    /// Size of the replay buffer, in bytes.
    6 replay_buffer: Constant, 32, |config| config.replay_buffer as u32;
    /// Size of each receive buffer, in bytes.
    7 receive_buffer: Constant, 32, |config| config.receive_buffer as u32;
}

page! {
    /// How the core behaves. Times are in ticks.
    SETTINGS "Settings" at SETTINGS_PAGE:
    /// Clock cycles in a tick, which is 1 us after reset. A simulation may lower it; 0 acts as 1.
    0 tick_cycles: ReadWrite, 16, |config| config.clock_hz.div_ceil(1_000_000) as u32;
    /// Ticks of silence after reset. Extended handshakes are ignored for twice as long.
    1 max_frame_age: ReadWrite, 20, |config| ticks(config.max_frame_age);
    /// Ticks without a reply after which a link is given up.
    2 give_up: ReadWrite, 26, |config| ticks(config.give_up);
    /// Ticks without traffic after which a link is closed; 0 means never.
    3 idle_close: ReadWrite, 26, |config| ticks(config.idle_close);
    /// Floor of the resend timeout, in ticks.
    4 min_timeout: ReadWrite, 19, |config| ticks(config.min_timeout);
    /// Resend timeout before a round trip is measured, in ticks. The next power of two is used.
    5 first_timeout: ReadWrite, 19, |config| ticks(config.first_timeout);
    /// Ceiling of the resend timeout, in ticks.
    6 max_timeout: ReadWrite, 19, |config| ticks(config.max_timeout);
    /// The ID of the first OPEN. Later ones differ in bits 27:12. Bits 1:0 always act as 1.
    7 start_id: ReadWrite, 32, |_| 1;
    /// The first data ID of a peer whose OPEN_ACK carries TxID 0.
    8 plain_first_id: ReadWrite, 32, |_| 2;
    /// Use ttpgen's extensions. Change it only while no link exists.
    9 extensions: ReadWrite, 1, |config| config.extensions.into();
    /// Bit 0: silent after reset. Bit 1: `mac_down`. Bit 2: an event is waiting.
    10 status: Read, 3, |_| 1;
    /// Ticks that an ACK may wait for a payload to ride on or for more to answer; 0 means never.
    11 ack_delay: ReadWrite, 7, |config| ticks(config.ack_delay.min(config.min_timeout / 2));
}

page! {
    /// A write here is answered once it has taken effect.
    LINKS "Link table" at LINKS_PAGE:
    /// Closes the link with this node (23:0) and VC (25:24), once the packets before it are through.
    0 link_close: Write, 26, zero;
    /// Drops the link with this node (23:0) and VC (25:24) at once, with all its packets.
    1 link_abort: Write, 26, zero;
    /// Copies the table entry of this number, modulo `max_links`, into the registers below.
    2 link_select: Write, 10, zero;
    /// The entry's node (23:0) and VC (25:24). Bit 31: the entry is in use.
    3 link_peer: Read, 32, zero;
    /// Bits 2:0: closed, open sent, open received, open, close sent or close received, from 0.
    /// Bit 3: extended. Bit 4: the peer has no room. Bit 5: we have no room. Bit 6: a close was
    /// asked for. Bit 7: a packet is half taken in. Bits 12:8: log2 of the timeout before backing
    /// off. Bits 19:16: doublings since.
    4 link_status: Read, 20, zero;
    /// Our last ID that was acknowledged.
    5 link_tx_id: Read, 32, zero;
    /// The peer's last ID that was taken.
    6 link_rx_id: Read, 32, zero;
    /// Payloads in the replay buffer (15:0), and how many of them have been sent (31:16).
    7 link_payloads: Read, 32, zero;
}

/// Hands the counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_counters {
    ($then:ident) => {
        $then! {
            /// Well-formed frames received for this node.
            0 rx_frames,
            /// Frames dropped: the MAC marked them bad.
            1 rx_bad_fcs,
            /// Frames dropped: another protocol, address or address prefix, or from a gateway.
            2 rx_foreign,
            /// Frames dropped: too short, or an impossible opcode, VC or length.
            3 rx_malformed,
            /// Frames dropped: a payload over 1024 bytes, or a frame over 1536.
            4 rx_oversize,
            /// Frames dropped: the one before was still being handled.
            5 rx_overrun,
            /// Frames dropped: they came too soon after reset.
            6 rx_after_reset,
            /// Payloads stored for the user.
            7 rx_payloads,
            /// Payloads dropped: already taken.
            8 rx_duplicates,
            /// Payloads dropped: an earlier one is missing.
            9 rx_out_of_order,
            /// Payloads dropped: answered with NACK_FULL.
            10 rx_no_room,
            /// Frames answered with NACK_NOLINK.
            11 rx_no_link,
            /// Frames that meant nothing in their link's state.
            12 rx_ignored,
            /// OPENs refused: no table entry was free.
            13 rx_table_full,
            /// Frames given to the MAC.
            14 tx_frames,
            /// Payloads sent for the first time.
            15 tx_payloads,
            /// Payloads sent again.
            16 tx_replays,
            /// Timeouts, of data or of a handshake.
            17 tx_timeouts,
            /// NACKs that made a link go back.
            18 tx_nacked,
            /// NACK_FULLs received.
            19 tx_throttled,
            /// Packets dropped: a hole in `tkeep`, or a beat without bytes.
            20 tx_malformed,
            /// Packets reported with an unknown outcome.
            21 tx_unknown,
            /// Control frames dropped: their queue was full.
            22 tx_control_dropped,
            /// Frames dropped: `mac_down` was high.
            23 tx_mac_down,
            /// Cycles in which an input waited for replay space.
            24 stall_replay_buffer,
            /// Attempts to open a link that found no table entry free.
            25 stall_link_table,
            /// Cycles in which the MAC held up a frame.
            26 stall_mac,
            /// Cycles in which a reader held up a packet.
            27 stall_reader,
            /// Links that came up.
            28 links_opened,
            /// Links that closed in order.
            29 links_closed,
            /// Links that were reset or aborted.
            30 links_reset,
            /// Links that were given up.
            31 links_given_up,
            /// Idle links closed to make room.
            32 links_evicted,
            /// Events dropped: nobody read them.
            33 events_dropped,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32.
            COUNTERS "Counters" at COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_counters!(counters);
