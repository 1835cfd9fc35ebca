//! Times packets through an echo, one at a time.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

use super::note::{Kind, NOTE_BYTES};
use super::talk::{Talk, unreachable};
use crate::{Endpoint, Error, Incoming, Link};

/// What to send.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// How many packets; 0 means until interrupted.
    pub count: u64,
    /// The size of each.
    pub bytes: usize,
    /// The time from one to the next.
    pub interval: Duration,
    /// How long an answer may take.
    pub patience: Duration,
}

/// The round trips, in microseconds. The first includes the handshake.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    node: u32,
    sent: u64,
    returned: u64,
    min_us: Option<f64>,
    mean_us: Option<f64>,
    max_us: Option<f64>,
    #[serde(skip)]
    last_failure: Option<String>,
}

/// Gives `show` a line for each packet, and stops when it says that nobody reads them.
pub fn run(
    endpoint: &Endpoint,
    link: Link,
    plan: Plan,
    mut show: impl FnMut(String) -> Result<bool>,
) -> Result<Report> {
    let Plan {
        bytes, patience, ..
    } = plan;
    ensure!(
        (NOTE_BYTES..=MAX_PAYLOAD_BYTES).contains(&bytes),
        "a ping has {NOTE_BYTES} to {MAX_PAYLOAD_BYTES} bytes, not {bytes}"
    );
    let talk = Talk {
        endpoint,
        link,
        patience,
    };
    let mut report = Report {
        node: link.node,
        ..Report::default()
    };
    let mut pause = Duration::ZERO;
    while plan.count == 0 || report.sent < plan.count {
        // What comes in the pause is late, or news of a link that has nothing outstanding.
        let rest = endpoint.wait(pause, |engine| {
            while talk.next(engine).is_some() {}
            engine.take_loss(link);
            None::<()>
        });
        let (number, start) = (report.sent + 1, Instant::now());
        let line = match rest.map_err(Into::into).and_then(|_| bounce(&talk, bytes)) {
            Err(error) if matches!(error.downcast_ref(), Some(Error::Interrupted)) => break,
            Err(error) if error.is::<Error>() => return Err(error),
            Err(error) => {
                let failure = report.last_failure.insert(error.to_string());
                failure.lines().next().unwrap_or_default().to_owned()
            }
            Ok(()) => {
                let time = start.elapsed().as_secs_f64();
                report.add(1e6 * time);
                format!("{bytes} bytes from {link} in {:.3} ms", 1e3 * time)
            }
        };
        report.sent = number;
        if !show(format!("{number}: {line}"))? {
            break;
        }
        pause = plan.interval.saturating_sub(start.elapsed());
    }
    Ok(report)
}

/// An [`Error`] ends the run. Any other failure is this packet's.
fn bounce(talk: &Talk, bytes: usize) -> Result<()> {
    let Talk {
        endpoint,
        link,
        patience,
    } = *talk;
    let mut packet = Kind::Ping.packet(fastrand::u64(..), "");
    packet.resize_with(bytes, || fastrand::u8(..));
    match endpoint.send(link, &packet) {
        Err(Error::Lost(event)) => bail!(unreachable(event)),
        outcome => outcome?,
    }
    let (start, mut answer) = (Instant::now(), Vec::new());
    while answer.len() < bytes {
        let left = patience.saturating_sub(start.elapsed());
        match endpoint.wait(left, |engine| talk.next(engine))? {
            Some(Incoming::Event(event)) if event.unknown > 0 => bail!(unreachable(event)),
            // A core with a small `max_payload` returns it in pieces.
            Some(Incoming::Piece(piece))
                if !answer.is_empty() || piece.data.starts_with(&packet[..NOTE_BYTES]) =>
            {
                answer.extend(piece.data);
            }
            Some(_) if !left.is_zero() => {}
            _ if talk.is_sending() => bail!("{link} has not taken the packet in {patience:?}"),
            _ => bail!(
                "{link} took the packet, but has not returned it in {patience:?}\n  remedy: it needs an echo on that VC, which with memory.enabled is --vc 2; on a host, run `ttpgen host recv --echo`"
            ),
        }
    }
    ensure!(
        answer == packet,
        "{link} returned other bytes than it was sent"
    );
    Ok(())
}

impl Report {
    fn add(&mut self, time_us: f64) {
        self.returned += 1;
        let mean = self.mean_us.unwrap_or(time_us);
        self.mean_us = Some(mean + (time_us - mean) / self.returned as f64);
        self.min_us = Some(self.min_us.unwrap_or(time_us).min(time_us));
        self.max_us = Some(self.max_us.unwrap_or(time_us).max(time_us));
    }

    /// Fails unless every packet came back.
    pub fn require_all(&self) -> Result<()> {
        let (lost, sent) = (self.sent - self.returned, self.sent);
        match &self.last_failure {
            Some(failure) => bail!("{lost} of {sent} packets did not come back: {failure}"),
            None if sent == 0 => bail!(Error::Interrupted),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} sent, {} returned", self.sent, self.returned)?;
        if let (Some(min), Some(mean), Some(max)) = (self.min_us, self.mean_us, self.max_us) {
            let [min, mean, max] = [min, mean, max].map(|time| time / 1e3);
            write!(f, "; round trip {min:.3} to {max:.3} ms, mean {mean:.3}")?;
        }
        Ok(())
    }
}
