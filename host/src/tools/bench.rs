//! Streams filler for a time, and checks every byte that an echo returns.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::note::Kind;
use super::talk::{Job, Peer, Talk};
use crate::{Counters, Endpoint, Error, Link, MAX_PACKET_BYTES};

/// The filler repeats after this. It is prime, so that a packet out of place does not match.
const PERIOD: usize = 65_521;
const PACKETS_AT_ONCE: usize = 64;

/// What a run measured.
#[derive(Debug, Serialize)]
pub struct Report {
    node: u32,
    peer: Peer,
    packet_bytes: usize,
    bytes: u64,
    seconds: f64,
    /// With an echo, this much went each way.
    megabits_per_second: f64,
    counters: Counters,
}

struct Filler {
    /// Two periods, so that one can be read from any place.
    pattern: Vec<u8>,
    batch_bytes: usize,
    is_echoed: bool,
    start: Instant,
    time: Duration,
    sent: u64,
    returned: u64,
}

/// Offers packets for `time`, and measures until the last is acknowledged or back.
pub fn run(
    endpoint: &Endpoint,
    link: Link,
    packet_bytes: usize,
    time: Duration,
    patience: Duration,
) -> Result<Report> {
    ensure!(
        (1..=MAX_PACKET_BYTES).contains(&packet_bytes),
        Error::Size(packet_bytes)
    );
    let talk = Talk {
        endpoint,
        link,
        patience,
    };
    let peer = talk.offer(Kind::OfferFiller, fastrand::u64(..))?;
    let mut period = vec![0; PERIOD];
    fastrand::fill(&mut period);
    let mut job = Filler {
        pattern: period.repeat(2),
        batch_bytes: packet_bytes * (PERIOD / packet_bytes).clamp(1, PACKETS_AT_ONCE),
        is_echoed: peer == Peer::Echo,
        start: Instant::now(),
        time,
        sent: 0,
        returned: 0,
    };
    talk.stream(&mut job, peer, packet_bytes)?;
    let time = job.start.elapsed();
    Ok(Report {
        node: link.node,
        peer,
        packet_bytes,
        bytes: job.sent,
        seconds: time.as_secs_f64(),
        megabits_per_second: super::megabits_per_second(job.sent, time),
        counters: endpoint.counters(),
    })
}

impl Filler {
    fn at(&self, place: u64, bytes: usize) -> &[u8] {
        &self.pattern[(place % PERIOD as u64) as usize..][..bytes.min(PERIOD)]
    }
}

impl Job for Filler {
    fn fill(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let goes_on = self.sent == 0 || self.start.elapsed() < self.time;
        while goes_on && bytes.len() < self.batch_bytes {
            let part = self.at(self.sent, self.batch_bytes - bytes.len());
            bytes.extend_from_slice(part);
            self.sent += part.len() as u64;
        }
        Ok(())
    }

    fn take(&mut self, payload: &[u8]) -> Result<()> {
        ensure!(
            !self.is_echoed || payload == self.at(self.returned, payload.len()),
            "the echo returned wrong data after {} bytes",
            self.returned
        );
        self.returned += payload.len() as u64;
        Ok(())
    }

    fn awaits(&self) -> bool {
        self.is_echoed && self.returned < self.sent
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = match self.peer {
            Peer::Echo => "and back at once, every byte checked",
            _ => "one way",
        };
        let (rate, node) = (self.megabits_per_second, self.node);
        writeln!(f, "{rate:.1} Mb/s to node {node:06x}, {way}")?;
        write!(
            f,
            "{} bytes in {:.3} s, in packets of {}; {} payloads sent again, {} timeouts",
            self.bytes,
            self.seconds,
            self.packet_bytes,
            self.counters.tx_replays,
            self.counters.tx_timeouts
        )
    }
}
