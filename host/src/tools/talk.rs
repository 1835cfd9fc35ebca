//! The sending side of a command: finding out what the peer is, and streaming to it.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;

use super::note::{Kind, Note};
use crate::{Endpoint, Engine, Error, Event, EventKind, Incoming, Link};

const GLANCE: Duration = Duration::from_millis(100);

/// What is behind a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Peer {
    /// It returns every packet.
    Echo,
    /// It is `ttpgen host recv`.
    Receiver,
    /// It acknowledges packets, and nothing more is known.
    Unknown,
}

/// What a command streams, and what it does with what comes back.
pub trait Job {
    /// Waits a moment for [`Self::fill`] to have something, and says whether it has.
    fn is_ready(&self) -> Result<bool> {
        Ok(true)
    }
    /// Appends more bytes to send, or none at the end.
    fn fill(&mut self, bytes: &mut Vec<u8>) -> Result<()>;
    fn take(&mut self, payload: &[u8]) -> Result<()>;
    /// Whether something has yet to come back.
    fn awaits(&self) -> bool;
}

pub struct Talk<'a> {
    pub endpoint: &'a Endpoint,
    pub link: Link,
    /// How long a peer that has acknowledged everything may take to answer.
    pub patience: Duration,
}

impl Talk<'_> {
    /// Sends an offer, and learns from the answer. What comes before that is from an earlier run.
    /// A failure aborts the link, since a close would tell the peer that all went well.
    pub fn offer(&self, kind: Kind, tag: u64) -> Result<Peer> {
        (self.ask(kind, tag)).inspect_err(|_| self.endpoint.abort(self.link))
    }

    fn ask(&self, kind: Kind, tag: u64) -> Result<Peer> {
        let Self { endpoint, link, .. } = *self;
        endpoint.send(link, &kind.packet(tag, ""))?;
        let mut last_sign = Instant::now();
        loop {
            let note = match endpoint.wait(GLANCE, |engine| self.next(engine))? {
                Some(Incoming::Piece(piece)) => Note::parse(&piece.data),
                Some(Incoming::Event(event)) if event.unknown > 0 => bail!(unreachable(event)),
                _ => None,
            };
            match note.filter(|note| note.tag == tag) {
                Some(note) if note.kind == kind => return Ok(Peer::Echo),
                Some(note) if note.kind == Kind::Accepted => return Ok(Peer::Receiver),
                Some(note) => bail!("{link} refuses: {}", note.text),
                None if self.is_sending() => last_sign = Instant::now(),
                None if last_sign.elapsed() < self.patience => {}
                None => {
                    endpoint.flush(link)?;
                    return Ok(Peer::Unknown);
                }
            }
        }
    }

    /// Streams until the job is done and all is acknowledged. It reads as it sends, or an echo
    /// would stall. If the job fails, the peer is told by an abort.
    pub fn stream(&self, job: &mut impl Job, peer: Peer, packet_bytes: usize) -> Result<()> {
        let outcome = self.pump(job, peer, packet_bytes);
        if outcome.is_err() {
            self.endpoint.abort(self.link);
        }
        outcome
    }

    fn pump(&self, job: &mut impl Job, peer: Peer, packet_bytes: usize) -> Result<()> {
        let (mut bytes, mut sent, mut ended) = (Vec::new(), 0, false);
        let (mut arrived, mut last_sign) = (Vec::new(), Instant::now());
        let is_fatal = |incoming: &Incoming| matches!(incoming, Incoming::Event(event) if peer.is_hurt_by(event));
        loop {
            let needs_more = sent == bytes.len() && !ended;
            let is_starved = needs_more && !job.is_ready()?;
            if needs_more && !is_starved {
                bytes.clear();
                job.fill(&mut bytes)?;
                (sent, ended, last_sign) = (0, bytes.is_empty(), Instant::now());
            }
            let is_last_wait = ended && !job.awaits();
            let pause = if is_starved { Duration::ZERO } else { GLANCE };
            let step = self.endpoint.wait(pause, |engine| {
                arrived.extend(std::iter::from_fn(|| self.next(engine)));
                // Events come first, so that nothing is sent into the link's next life.
                let is_up = !arrived.iter().any(is_fatal);
                let taken = match is_up {
                    true => self.push(engine, &bytes[sent..], packet_bytes),
                    false => Ok(0),
                };
                let is_done = is_last_wait && is_up && engine.held(self.link) == 0;
                let is_idle = matches!(taken, Ok(0)) && arrived.is_empty() && !is_done;
                (!is_idle).then_some((taken, is_done))
            })?;
            for incoming in arrived.drain(..) {
                match incoming {
                    Incoming::Piece(piece) => job.take(&piece.data)?,
                    Incoming::Event(event) if !peer.is_hurt_by(&event) => {}
                    Incoming::Event(event) if ended && !job.awaits() && event.unknown == 0 => {
                        return Ok(());
                    }
                    Incoming::Event(event) => bail!(unreachable(event)),
                }
            }
            match step {
                Some((_, true)) => return Ok(()),
                Some((taken, false)) => (sent, last_sign) = (sent + taken?, Instant::now()),
                None if is_starved || peer != Peer::Echo || self.is_sending() => {
                    last_sign = Instant::now()
                }
                None if last_sign.elapsed() < self.patience => {}
                None => bail!(
                    "{} took everything, but has stopped returning it",
                    self.link
                ),
            }
        }
    }

    /// Returns how many of the bytes there was room for.
    fn push(&self, engine: &mut Engine, bytes: &[u8], packet_bytes: usize) -> Result<usize, Error> {
        let mut taken = 0;
        for packet in bytes.chunks(packet_bytes) {
            match engine.send(self.link, packet) {
                Err(Error::Full) => break,
                outcome => outcome?,
            }
            taken += packet.len();
        }
        Ok(taken)
    }

    /// The link's next piece or event. Those of others on its VC are dropped.
    pub fn next(&self, engine: &mut Engine) -> Option<Incoming> {
        std::iter::from_fn(|| engine.receive(self.link.vc))
            .find(|incoming| incoming.link() == self.link)
    }

    pub fn is_sending(&self) -> bool {
        self.endpoint.act(|engine| engine.held(self.link) > 0)
    }
}

impl Peer {
    /// A core closes a link that is idle, and loses nothing by it. To `recv`, a file is one life.
    fn is_hurt_by(self, event: &Event) -> bool {
        match event.kind {
            EventKind::Up => false,
            EventKind::Closed => self == Self::Receiver || event.unknown > 0,
            _ => true,
        }
    }
}

/// The end of a link as an error.
pub fn unreachable(event: Event) -> String {
    match event.kind {
        EventKind::GivenUp => format!(
            "{event}\n  remedy: check that it is running and connected, and that --to is its address"
        ),
        _ => format!("{event}\n  remedy: run the command again"),
    }
}
