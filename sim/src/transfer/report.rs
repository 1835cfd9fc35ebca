//! The outcome of a transfer.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::WireCounts;
use crate::network::Network;

/// What the link layers of both ends did, together.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LinkReport {
    /// Times that LLR went back and sent its frames again.
    pub llr_replays: u64,
    /// Times that LLR gave up, and left its frames to the transport.
    pub llr_flushes: u64,
    /// Times that CBFC recovered the credits of lost frames.
    pub credit_leaks: u64,
}

impl LinkReport {
    pub(super) fn read(network: &mut Network) -> Result<Self> {
        Ok(Self {
            llr_replays: network.total("llr_tx_replay")?,
            llr_flushes: network.total("llr_flushes")?,
            credit_leaks: network.total("cbfc_leaks")?,
        })
    }
}

/// A transfer that succeeded. Times and rates are simulated.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether both checksums agree. A transfer whose checksums differ is an error instead.
    pub intact: bool,
    /// The SHA-256 of what the second core delivered.
    pub sha256: String,
    /// Bytes delivered.
    pub bytes: u64,
    /// Packets delivered.
    pub packets: u64,
    /// Payloads that the transport sent again.
    pub replays: u64,
    /// The link layer's part, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkReport>,
    /// From the first frame of the handshake to the last byte delivered.
    pub seconds: f64,
    /// Bytes delivered over that time, in Gb/s.
    pub goodput_gbps: f64,
    /// The same, as a percentage of what the wire can carry in full frames.
    pub percent_of_wire_limit: f64,
    /// What became of the frames, both directions together.
    pub frames: WireCounts,
    /// Clock cycles run.
    pub cycles: u64,
    /// The seed that repeats this run.
    pub seed: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WireCounts {
            sent,
            lost,
            corrupted,
            duplicated,
            reordered,
            overflowed,
        } = self.frames;
        writeln!(
            f,
            "intact    {} bytes in {} packets, SHA-256 {}",
            self.bytes, self.packets, self.sha256
        )?;
        writeln!(
            f,
            "goodput   {:.2} Gb/s, {:.1}% of the wire's limit, over {:.1?} (simulated)",
            self.goodput_gbps,
            self.percent_of_wire_limit,
            Duration::from_secs_f64(self.seconds)
        )?;
        writeln!(f, "replays   {}", self.replays)?;
        if let Some(link) = &self.link {
            writeln!(
                f,
                "link      {} LLR replays, {} flushes, {} credit leaks mended",
                link.llr_replays, link.llr_flushes, link.credit_leaks
            )?;
        }
        write!(f, "frames    {sent} sent, {lost} lost")?;
        let rarer = [
            (corrupted, "corrupted"),
            (duplicated, "duplicated"),
            (reordered, "reordered"),
            (overflowed, "dropped by the full switch"),
        ];
        for (count, fate) in rarer.into_iter().filter(|&(count, _)| count > 0) {
            write!(f, ", {count} {fate}")?;
        }
        write!(f, " (seed {})", self.seed)
    }
}
