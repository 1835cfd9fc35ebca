//! The link layer's pages. Times are in clock cycles.

use super::*;
use crate::link::{DATA_AGE_TIMEOUTS, Plan};

/// Where the link layer's settings and status start.
pub const LAYER_SETTINGS_PAGE: u16 = 0x4000;
/// Where its counters start.
pub const LAYER_COUNTERS_PAGE: u16 = 0x5000;

fn planned(config: &Config, value: impl Fn(Plan) -> usize) -> u32 {
    value(Plan::new(config)) as u32
}

page! {
    /// How the link layer behaves, and how it is doing. Times are in clock cycles.
    LAYER_SETTINGS "Link layer" at LAYER_SETTINGS_PAGE:
    /// Bit 0: the peer has a link layer. Bit 1: LLR is agreed. Bit 2: CBFC is agreed. Bit 3: mismatch;
    /// something that one end wants is not in use. Bit 4: the link is up, in LLR's sense. Bit 5: credits
    /// are in step. Bits 10:8: LLR's transmitter is off, init, advance, replay or flush, from 0.
    /// Bits 13:12: its receiver is off, send ACKs, send NACK or NACK sent.
    0 layer_status: Read, 14, zero;
    /// Bit 0: want LLR. Bit 1: want CBFC. One that was not generated stays off.
    1 layer_enable: ReadWrite, 2, |config| u32::from(config.link_llr) | u32::from(config.link_cbfc) << 1;
    /// What happens to frames in init (bits 1:0) and in flush (3:2): 0 sent without LLR, 1 held back,
    /// 2 dropped. Bit 4: go from flush to init unaided; otherwise switch LLR off and on.
    2 llr_behavior: ReadWrite, 5, |_| 0x15;
    /// The sequence number with which LLR starts when it is switched on.
    3 llr_first_seq: ReadWrite, 20, zero;
    /// The most frames that may await an ACK. The buffer has room for one in every 64 bytes.
    4 llr_outstanding_seq_max: ReadWrite, 20, |config| planned(config, |plan| plan.replay_frames());
    /// No new frame starts while this many bytes await an ACK.
    5 llr_outstanding_data_max: ReadWrite, 24, |config| planned(config, |plan| plan.replay_bytes);
    /// Cycles without an ACK before a replay. INIT repeats at the same pace.
    6 llr_replay_timer_max: ReadWrite, 24, |config| planned(config, |plan| plan.replay_timeout);
    /// Replays without an ACK before a flush; 255 means no limit.
    7 llr_replay_ct_max: ReadWrite, 8, |_| 16;
    /// Cycles for which the cable may be out before a flush.
    8 llr_pcs_lost_timer_max: ReadWrite, 32, |config| planned(config, |plan| 6 * plan.replay_timeout);
    /// Cycles for which frames may be outstanding with none acknowledged, before a flush.
    9 llr_data_age_timer_max: ReadWrite, 32, |config| planned(config, |plan| DATA_AGE_TIMEOUTS * plan.replay_timeout);
    /// Bytes between LLR's control ordered sets, from 400 to 16384. Only the `ue` carrier has any.
    10 llr_ctlos_target_spacing: ReadWrite, 15, |_| 2048;
    /// A bit for each VC that is lossless. A VC is best-effort unless both ends say so.
    11 cbfc_lossless: ReadWrite, 32, |config| Plan::new(config).lossless;
    /// The credits offered to the peer (14:0), for each VC or, with bit 15, for all together. More than
    /// the value after reset would overflow the receive buffers.
    12 cbfc_limit: ReadWrite, 16, |config| planned(config, |plan| plan.credit_limit | usize::from(plan.shared_credits) << 15);
    /// What a frame received costs: bytes added to it (7:0, -16 to 127), and the base-2 logarithm of
    /// the credit size (11:8, 5 to 11). Change it only while CBFC is off and the buffers are empty.
    13 cbfc_cost: ReadWrite, 12, |config| Plan::new(config).credit_bytes.ilog2() << 8;
    /// Cycles that freed credits wait for company before they are reported.
    14 cbfc_cf_min_timer: ReadWrite, 16, |config| planned(config, |plan| plan.cf_min_time);
    /// Cycles after which all VCs are reported, changed or not.
    15 cbfc_cf_max_timer: ReadWrite, 28, |config| planned(config, |plan| 200 * plan.microsecond);
    /// Cycles between CC_Updates.
    16 cbfc_cc_timer: ReadWrite, 28, |config| planned(config, |plan| 256 * plan.microsecond);
    /// The VC that the next two registers show.
    17 cbfc_select: ReadWrite, 5, zero;
    /// As sender: that VC's credits in use (14:0), and whether it may send (31).
    18 cbfc_in_use: Read, 32, zero;
    /// As receiver: the credits that its frames hold.
    19 cbfc_held: Read, 15, zero;
}

/// Hands the link layer's counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_layer_counters {
    ($then:ident) => {
        $then! {
            /// INITs sent.
            0 llr_tx_init_ctl_os,
            /// INIT_ECHOs sent.
            1 llr_tx_init_echo_ctl_os,
            /// ACKs sent.
            2 llr_tx_ack_ctl_os,
            /// NACKs sent.
            3 llr_tx_nack_ctl_os,
            /// Frames dropped in init or flush, or flushed from the buffer.
            4 llr_tx_discard,
            /// Good frames sent with a sequence number, replays included.
            5 llr_tx_ok,
            /// Poisoned frames sent with one.
            6 llr_tx_poisoned,
            /// Replays finished.
            7 llr_tx_replay,
            /// INITs received.
            8 llr_rx_init_ctl_os,
            /// INIT_ECHOs received.
            9 llr_rx_init_echo_ctl_os,
            /// ACKs received.
            10 llr_rx_ack_ctl_os,
            /// NACKs received.
            11 llr_rx_nack_ctl_os,
            /// ACKs and NACKs with an impossible sequence number.
            12 llr_rx_ack_nack_seq_error,
            /// Good frames received with a sequence number.
            13 llr_rx_ok,
            /// Poisoned frames received with one.
            14 llr_rx_poisoned,
            /// Frames received with one and a bad FCS.
            15 llr_rx_bad,
            /// Good frames with the number expected.
            16 llr_rx_expected_seq_good,
            /// Poisoned frames with the number expected.
            17 llr_rx_expected_seq_poisoned,
            /// Frames with the number expected and a bad FCS.
            18 llr_rx_expected_seq_bad,
            /// Frames with a later number.
            19 llr_rx_missing_seq,
            /// Frames with an earlier number.
            20 llr_rx_duplicate_seq,
            /// Replays seen to start.
            21 llr_rx_replay,
            /// Times that LLR's transmitter gave up and flushed.
            22 llr_flushes,
            /// CF_Updates sent.
            23 cbfc_tx_cf_update,
            /// CF_Updates received.
            24 cbfc_rx_cf_update,
            /// CC_Updates sent.
            25 cbfc_tx_cc_update,
            /// CC_Updates obeyed.
            26 cbfc_rx_cc_update,
            /// CC_Updates dropped while LLR awaited a replay.
            27 cbfc_rx_cc_dropped,
            /// Times that a CC_Update gave a VC's leaked credits back.
            28 cbfc_leaks,
            /// Times that a CC_Update showed fewer credits than had arrived: an error, unless an end restarted.
            29 cbfc_excess,
            /// Cycles in which some lossless VC had no credit.
            30 cbfc_stall,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32.
            LAYER_COUNTERS "Link layer counters" at LAYER_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_layer_counters!(counters);
