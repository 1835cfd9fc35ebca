//! Sends a file to `recv`, through an echo, or as bare packets.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

use super::note::{Kind, Note};
use super::records::{self, Decoder, LENGTH_BYTES, Tally};
use super::talk::{Job, Peer, Talk};
use crate::carrier::await_input;
use crate::files::{Output, cannot_read, ensure_distinct, open_input};
use crate::{Counters, Endpoint, Engine, Link};

const BLOCK_BYTES: usize = 64 * MAX_PAYLOAD_BYTES;
/// How long an idle pipe may keep us from the link.
const INPUT_GLANCE: Duration = Duration::from_millis(10);

/// What becomes of the file.
#[derive(Clone, Copy, Debug)]
pub enum Mode<'a> {
    /// The peer stores it, or is an echo.
    Deliver,
    /// The peer is an echo, and what it returns is kept here.
    Collect(&'a Path),
    /// The peer gets the bytes and nothing else.
    Raw,
}

/// A transfer that has succeeded.
#[derive(Debug, Serialize)]
pub struct Report {
    node: u32,
    peer: Peer,
    bytes: u64,
    sha256: String,
    seconds: f64,
    megabits_per_second: f64,
    counters: Counters,
    #[serde(skip)]
    copy: Option<String>,
}

struct Sending<'a> {
    path: &'a Path,
    file: File,
    block: Vec<u8>,
    sent: Tally,
    ended: bool,
    peer: Peer,
    tag: u64,
    echoed: Decoder,
    output: Option<Output>,
    stored: bool,
}

/// Sends the file at `path`. The peer has `patience` to answer what it has acknowledged.
pub fn run(
    endpoint: &Endpoint,
    link: Link,
    path: &Path,
    mode: Mode,
    patience: Duration,
) -> Result<Report> {
    let file = open_input(path)?;
    ensure!(
        !path.is_dir(),
        "{} is a folder\n  remedy: pack it with tar",
        path.display()
    );
    let (offer, output) = match mode {
        Mode::Deliver => (Some(Kind::OfferFile), None),
        Mode::Collect(output) => (Some(Kind::OfferEcho), Some(output)),
        Mode::Raw => (None, None),
    };
    ensure_distinct(&[("input", Some(path)), ("output", output)])?;
    let copy = output.map(|path| path.display().to_string());
    let create = |path| Output::stopping_on(path, endpoint.stop_flag());
    let output = output.map(create).transpose()?;
    if offer.is_none() {
        // To `recv --raw`, a close is the end of the file.
        endpoint.act(Engine::keep_idle_links);
    }

    let talk = Talk {
        endpoint,
        link,
        patience,
    };
    let (tag, start) = (fastrand::u64(..), Instant::now());
    let peer = offer.map_or(Ok(Peer::Unknown), |offer| talk.offer(offer, tag))?;
    if peer == Peer::Unknown && offer.is_some() {
        endpoint.abort(link);
        bail!(
            "{link} takes packets, but has answered nothing in {patience:?}: it is neither an echo nor `ttpgen host recv`\n  remedy: for a core with memory.enabled, use --vc 2; for a service of your own, --raw"
        );
    }
    let mut job = Sending {
        path,
        file,
        block: vec![0; BLOCK_BYTES],
        sent: Tally::default(),
        ended: false,
        peer,
        tag,
        echoed: Decoder::default(),
        output,
        stored: false,
    };
    (talk.stream(&mut job, peer, MAX_PAYLOAD_BYTES))
        .with_context(|| format!("the transfer of {} did not complete", path.display()))?;
    let time = start.elapsed();
    ensure!(
        offer.is_some() || job.sent.bytes > 0,
        "{} is empty, and a packet cannot be",
        path.display()
    );
    job.output.map_or(Ok(()), Output::finish)?;
    Ok(Report {
        node: link.node,
        peer,
        bytes: job.sent.bytes,
        sha256: job.sent.sha256(),
        seconds: time.as_secs_f64(),
        megabits_per_second: super::megabits_per_second(job.sent.bytes, time),
        counters: endpoint.counters(),
        copy,
    })
}

impl Job for Sending<'_> {
    fn is_ready(&self) -> Result<bool> {
        Ok(self.ended || await_input([self.file.as_fd()], INPUT_GLANCE)?)
    }

    fn fill(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        if self.ended {
            return Ok(());
        }
        let is_raw = self.peer == Peer::Unknown;
        let room = &mut self.block[if is_raw { 0 } else { LENGTH_BYTES }..];
        let size = (self.file.read(room)).with_context(|| cannot_read(self.path))?;
        let data = &room[..size];
        self.sent.add(data);
        self.ended = data.is_empty();
        match is_raw {
            true => bytes.extend_from_slice(data),
            false => records::encode(data, &self.sent, bytes),
        }
        Ok(())
    }

    fn take(&mut self, payload: &[u8]) -> Result<()> {
        match self.peer {
            Peer::Unknown => {}
            Peer::Echo => {
                let write = |data: &[u8]| self.output.as_mut().map_or(Ok(()), |to| to.write(data));
                self.echoed.feed(payload, write)?;
                ensure!(
                    !self.echoed.is_whole() || self.echoed.tally.sha256() == self.sent.sha256(),
                    "the echo returned another file"
                );
            }
            Peer::Receiver => match Note::parse(payload).filter(|note| note.tag == self.tag) {
                Some(note) if note.kind == Kind::Stored => self.stored = true,
                Some(note) => bail!("the receiver failed: {}", note.text),
                None => {}
            },
        }
        Ok(())
    }

    fn awaits(&self) -> bool {
        self.peer != Peer::Unknown && !self.stored && !self.echoed.is_whole()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, bytes, .. } = self;
        match self.peer {
            Peer::Receiver => writeln!(f, "Node {node:06x} has stored all {bytes} bytes."),
            Peer::Unknown => writeln!(f, "Node {node:06x} has acknowledged all {bytes} bytes."),
            Peer::Echo if let Some(copy) = &self.copy => writeln!(
                f,
                "All {bytes} bytes came back intact from node {node:06x}, and are in {copy}."
            ),
            Peer::Echo => writeln!(
                f,
                "All {bytes} bytes came back intact. Node {node:06x} is an echo, and keeps no copy."
            ),
        }?;
        writeln!(f, "SHA-256  {}", self.sha256)?;
        write!(
            f,
            "Time     {:.3} s, {:.1} Mb/s, {} payloads sent again",
            self.seconds, self.megabits_per_second, self.counters.tx_replays
        )
    }
}
