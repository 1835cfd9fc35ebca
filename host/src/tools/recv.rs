//! Receives one file. It takes its name only when it is whole.

use std::collections::VecDeque;
use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::note::{Kind, Note};
use super::records::{Decoder, Tally};
use crate::files::Output;
use crate::{Counters, Endpoint, Engine, Error, EventKind, Incoming, Link, Piece, VCS};

const BUSY: &str = "it is busy with another file";
const UNWELCOME: &str = "it waits for a file from another node";

/// A file that has been stored.
#[derive(Debug, Serialize)]
pub struct Report {
    node: u32,
    bytes: u64,
    sha256: String,
    counters: Counters,
}

/// Waits for a file, from one node or from any.
pub struct Receiver<'a> {
    inbox: Inbox<'a>,
    from: Option<u32>,
    output: Output,
}

struct Inbox<'a> {
    endpoint: &'a Endpoint,
    waiting: VecDeque<Incoming>,
    warn: fn(String),
}

impl<'a> Receiver<'a> {
    /// Fails now if `path` cannot be written. `warn` is told of data that is dropped.
    pub fn new(
        endpoint: &'a Endpoint,
        path: &Path,
        from: Option<u32>,
        warn: fn(String),
    ) -> Result<Self> {
        let waiting = VecDeque::new();
        Ok(Self {
            inbox: Inbox {
                endpoint,
                waiting,
                warn,
            },
            from,
            output: Output::stopping_on(path, endpoint.stop_flag())?,
        })
    }

    /// Takes a file from `send`, and tells the sender what became of it.
    pub fn take_file(mut self) -> Result<Report> {
        let (link, tag) = self.await_offer()?;
        let endpoint = self.inbox.endpoint;
        answer(endpoint, link, Kind::Accepted, tag, "");
        let mut decoder = Decoder::default();
        if let Err(error) = self.store(link, &mut decoder) {
            if !matches!(error.downcast_ref(), Some(Error::Lost(_))) {
                answer(endpoint, link, Kind::Refused, tag, &format!("{error:#}"));
                endpoint.linger(|engine| engine.held(link) == 0);
                endpoint.abort(link);
            }
            return Err(error.context(broke_off(link, &decoder.tally)));
        }
        answer(endpoint, link, Kind::Stored, tag, "");
        // The file is here, whether or not its sender lives to hear it.
        let _ = endpoint.flush(link);
        Ok(Report::new(endpoint, link, &decoder.tally))
    }

    /// Takes the payloads of the first link that has any, until the sender closes it in order.
    pub fn take_raw(mut self) -> Result<Report> {
        // A close of our own would look like the end of the file.
        self.inbox.endpoint.act(Engine::keep_idle_links);
        let Piece { link, data, .. } = self.await_bare_piece()?;
        let mut tally = Tally::default();
        tally.add(&data);
        self.output.write(&data)?;
        loop {
            match self.inbox.next_of(link)? {
                Incoming::Piece(piece) => {
                    tally.add(&piece.data);
                    self.output.write(&piece.data)?;
                }
                Incoming::Event(event) if event.kind == EventKind::Closed => break,
                Incoming::Event(event) => bail!("{}: {event}", broke_off(link, &tally)),
            }
        }
        self.output.finish()?;
        Ok(Report::new(self.inbox.endpoint, link, &tally))
    }

    fn is_welcome(&self, link: Link) -> bool {
        self.from.is_none_or(|node| node == link.node)
    }

    fn await_bare_piece(&mut self) -> Result<Piece> {
        loop {
            let Incoming::Piece(piece) = self.inbox.next()? else {
                continue;
            };
            let reason = match Note::parse(&piece.data) {
                _ if !self.is_welcome(piece.link) => UNWELCOME,
                None if piece.first_of_life => return Ok(piece),
                _ => "it waits for bare packets, so use `send --raw`",
            };
            self.inbox.turn_away(&piece, reason);
        }
    }

    fn await_offer(&mut self) -> Result<(Link, u64)> {
        loop {
            let Incoming::Piece(piece) = self.inbox.next()? else {
                continue;
            };
            let reason = match Note::parse(&piece.data).map(|note| (note.kind, note.tag)) {
                _ if !self.is_welcome(piece.link) => UNWELCOME,
                Some((Kind::OfferFile, tag)) => return Ok((piece.link, tag)),
                Some((Kind::OfferEcho, _)) => {
                    "it stores a file and returns nothing, so leave out -o"
                }
                Some(_) => {
                    "it waits for a file; a benchmark needs `recv --discard` or `recv --echo`"
                }
                None => "it takes bare packets only with --raw",
            };
            self.inbox.turn_away(&piece, reason);
        }
    }

    fn store(mut self, link: Link, decoder: &mut Decoder) -> Result<()> {
        while !decoder.is_whole() {
            match self.inbox.next_of(link)? {
                Incoming::Piece(piece) => {
                    decoder.feed(&piece.data, |data| self.output.write(data))?
                }
                Incoming::Event(event) => bail!(Error::Lost(event)),
            }
        }
        self.output.finish()
    }
}

impl Inbox<'_> {
    /// An offer is refused. Bare data has been acknowledged already, so its link is aborted.
    fn turn_away(&self, piece: &Piece, reason: &str) {
        let link = piece.link;
        match Note::parse(&piece.data) {
            Some(note) if note.kind.is_offer() => {
                answer(self.endpoint, link, Kind::Refused, note.tag, reason);
            }
            Some(_) => {}
            None => {
                self.endpoint.abort(link);
                if piece.first_of_life {
                    (self.warn)(format!("this end drops what {link} sends: {reason}"));
                }
            }
        }
    }

    /// The next piece or event of one link. Other senders are turned away.
    fn next_of(&mut self, link: Link) -> Result<Incoming, Error> {
        loop {
            match self.next()? {
                incoming if incoming.link() == link => return Ok(incoming),
                Incoming::Piece(piece) => self.turn_away(&piece, BUSY),
                Incoming::Event(_) => {}
            }
        }
    }

    /// The next piece or event of any VC.
    fn next(&mut self) -> Result<Incoming, Error> {
        if let Some(incoming) = self.waiting.pop_front() {
            return Ok(incoming);
        }
        self.endpoint.wait_for(|engine| {
            for vc in 0..VCS {
                self.waiting
                    .extend(std::iter::from_fn(|| engine.receive(vc)));
            }
            self.waiting.pop_front()
        })
    }
}

pub(super) fn offer_in(incoming: &Incoming) -> Option<Note> {
    match incoming {
        Incoming::Piece(piece) => Note::parse(&piece.data).filter(|note| note.kind.is_offer()),
        Incoming::Event(_) => None,
    }
}

/// Sends a note if there is room. A sender that gets none reports that itself.
pub(super) fn post(engine: &mut Engine, link: Link, packet: &[u8]) {
    engine.take_loss(link);
    let _ = engine.send(link, packet);
}

fn answer(endpoint: &Endpoint, link: Link, kind: Kind, tag: u64, text: &str) {
    endpoint.act(|engine| post(engine, link, &kind.packet(tag, text)));
}

fn broke_off(link: Link, tally: &Tally) -> String {
    let (node, bytes) = (link.node, tally.bytes);
    format!("the file from node {node:06x} broke off after {bytes} bytes, and was not kept")
}

impl Report {
    fn new(endpoint: &Endpoint, link: Link, tally: &Tally) -> Self {
        Self {
            node: link.node,
            bytes: tally.bytes,
            sha256: tally.sha256(),
            counters: endpoint.counters(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Stored {} bytes from node {:06x}.",
            self.bytes, self.node
        )?;
        write!(f, "SHA-256  {}", self.sha256)
    }
}
