//! The link layer's derived sizes and timers, for people to read.

use std::fmt;

use serde::Serialize;

use super::{Config, Top, Unit, channels};
use crate::link::Plan;

/// What the link layer's keys come to, with every `auto` worked out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LinkEstimate {
    /// The longest frame, without its FCS.
    pub max_frame_bytes: usize,
    /// The rate of such frames that the carrier's framing leaves.
    pub frame_rate_gbps: f64,
    /// From the end of a frame to its acknowledgement or its credits, at worst.
    pub round_trip_us: f64,
    /// LLR's figures, if it is on.
    pub llr: Option<Retry>,
    /// CBFC's figures, if it is on.
    pub cbfc: Option<Credits>,
    /// The buffers that are not the transport's.
    pub buffer_bytes: usize,
    /// A switch's waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incast: Option<Incast>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Incast {
    /// While all other ports fill their credits for one output, on every VC.
    pub wait_us: f64,
    /// That is longer than `switch.drop_after`.
    pub drops: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Retry {
    pub replay_buffer_bytes: usize,
    pub replay_timeout_us: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Credits {
    pub credits: usize,
    pub credit_bytes: usize,
    pub shared: bool,
    pub lossless: String,
    /// Each virtual channel's.
    pub receive_buffer_bytes: usize,
}

impl Config {
    /// The link layer's figures, if there is one.
    pub fn link_estimate(&self) -> Option<LinkEstimate> {
        let plan = Plan::new(self);
        let microseconds = |cycles: usize| cycles as f64 * 1e6 / self.clock_hz as f64;
        let share_of_wire = plan.max_frame as f64 / self.bytes_on_wire(plan.max_frame) as f64;
        let channel_bytes = match self.top {
            Top::Link => plan.vcs * (plan.send_bytes() + plan.receive_bytes),
            Top::Switch => plan.vcs * plan.receive_bytes,
            _ if self.ports > 1 => plan.receive_bytes,
            _ => 0,
        };
        let queued = (self.ports - 1) * plan.vcs * plan.credit_limit * plan.credit_bytes;
        let wait = 8.0 * queued as f64 / share_of_wire / self.line_rate_bps as f64;
        let patience = self.switch_drop_after;
        self.has_link_layer().then(|| LinkEstimate {
            incast: (self.top == Top::Switch).then(|| Incast {
                wait_us: wait * 1e6,
                drops: !patience.is_zero() && wait > patience.as_secs_f64(),
            }),
            max_frame_bytes: plan.max_frame,
            frame_rate_gbps: self.line_rate_bps as f64 / 1e9 * share_of_wire,
            round_trip_us: microseconds(plan.round_trip),
            llr: plan.llr.then(|| Retry {
                replay_buffer_bytes: plan.replay_bytes,
                replay_timeout_us: microseconds(plan.replay_timeout),
            }),
            cbfc: plan.cbfc.then(|| Credits {
                credits: plan.credit_limit,
                credit_bytes: plan.credit_bytes,
                shared: plan.shared_credits,
                lossless: channels::format(plan.lossless),
                receive_buffer_bytes: plan.receive_bytes,
            }),
            buffer_bytes: self.ports
                * (channel_bytes + if plan.llr { plan.replay_bytes } else { 0 }),
        })
    }
}

impl fmt::Display for LinkEstimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |bytes: usize| Unit::Bytes.format(bytes as u64);
        writeln!(
            f,
            "Link     up to {:.3} Gb/s of {}-byte frames, each answered within {:.1} us",
            self.frame_rate_gbps, self.max_frame_bytes, self.round_trip_us
        )?;
        if let Some(llr) = &self.llr {
            writeln!(
                f,
                "LLR      keeps {} of frames, and replays them after {:.1} us without an answer",
                size(llr.replay_buffer_bytes),
                llr.replay_timeout_us
            )?;
        }
        if let Some(cbfc) = &self.cbfc {
            writeln!(
                f,
                "CBFC     offers {} credits of {} bytes to {} ({}), from receive buffers of {}",
                cbfc.credits,
                cbfc.credit_bytes,
                if cbfc.shared {
                    "the lossless VCs together"
                } else {
                    "each lossless VC"
                },
                cbfc.lossless,
                size(cbfc.receive_buffer_bytes)
            )?;
        }
        if let Some(Incast { wait_us, drops }) = self.incast {
            let advice = match drops {
                true => {
                    "; to drop none, raise switch.drop_after or give the cores an adaptive window"
                }
                false => "",
            };
            writeln!(
                f,
                "Incast   from all ports on all VCs makes a frame wait about {wait_us:.0} us{advice}"
            )?;
        }
        write!(
            f,
            "Link RAM {} of the link layer's own buffers",
            size(self.buffer_bytes)
        )
    }
}
