//! The two links with a target: one for requests, and one for responses.

use std::time::Duration;

use super::MemoryError;
use crate::engine::Opened;
use crate::{Endpoint, Engine, Event, EventKind, Incoming, Link};

#[derive(Clone, Copy)]
pub struct Links<'a> {
    pub endpoint: &'a Endpoint,
    pub node: u32,
    /// Of requests, and of responses.
    pub vcs: [u8; 2],
}

/// What has come from the target.
#[derive(Default)]
pub struct News {
    pub responses: Vec<Vec<u8>>,
    /// A link died after those.
    pub death: Option<Event>,
}

impl Links<'_> {
    pub fn both(&self) -> [Link; 2] {
        let node = self.node;
        self.vcs.map(|vc| Link { node, vc })
    }

    pub fn give_up(&self) -> Duration {
        self.endpoint.act(|engine| engine.settings().give_up)
    }

    pub fn check(&self) -> Result<(), MemoryError> {
        self.endpoint.check_reach(self.node)?;
        for link in self.both() {
            self.endpoint.act(|engine| engine.check(link))?;
        }
        let rule = if self.vcs[0] == self.vcs[1] {
            "requests and responses cannot share a VC\n  remedy: name the peer's memory.request_vc and memory.response_vc"
        } else if !self.endpoint.act(|engine| engine.settings().extensions) {
            "remote memory needs the extensions, and this end speaks plain TTPoE"
        } else {
            return Ok(());
        };
        Err(MemoryError::Invalid(rule.into()))
    }

    /// Waits until both are up, and returns the target's incarnation of the one for requests.
    ///
    /// The target would open the other by itself. But it may still hold one from a run that was
    /// killed, and would lose our first responses with it. And the end of such a link takes the
    /// other with it, even a new one. So when both have come up, each is probed.
    pub fn open(&self) -> Result<u16, MemoryError> {
        let (node, give_up, mut states) = (self.node, self.give_up(), [None; 2]);
        let mut were_up = true;
        let outcome = self.endpoint.wait(give_up, |engine| {
            self.news(engine);
            let are_up = self.both().into_iter().all(|link| engine.is_up(link));
            if are_up && !were_up {
                self.both().into_iter().for_each(|link| engine.probe(link));
            }
            were_up = are_up;
            states = self.both().map(|link| {
                engine.take_loss(link);
                engine.open(link)
            });
            states[0].zip(states[1])
        });
        if let Ok(Some((Opened::Extended { incarnation }, Opened::Extended { .. }))) = outcome {
            return Ok(incarnation);
        }
        self.abort();
        outcome?;
        let cause = match states {
            [None, None] => format!(
                "does not answer in {give_up:?}; nothing was sent\n  remedy: check that it is running and connected, and has that address"
            ),
            [Some(_), Some(_)] => "speaks only plain TTPoE, so it has no memory engine\n  remedy: generate it with extensions and memory.enabled".into(),
            [request, _] => format!(
                "does not answer on VC {}; nothing was sent\n  remedy: name its memory.request_vc and memory.response_vc",
                self.vcs[usize::from(request.is_some())]
            ),
        };
        Err(MemoryError::Unreachable { node, cause })
    }

    /// Empties both VCs.
    pub fn news(&self, engine: &mut Engine) -> News {
        let ([requests, responses], mut news) = (self.both(), News::default());
        for link in [responses, requests] {
            while let Some(incoming) = engine.receive(link.vc) {
                match incoming {
                    _ if incoming.link() != link || news.death.is_some() => {}
                    Incoming::Piece(piece) if link == responses => news.responses.push(piece.data),
                    Incoming::Piece(_) => {}
                    Incoming::Event(event) => news.death = Some(event).filter(is_deadly),
                }
            }
        }
        news
    }

    /// No request leaves after this, and any response has an older incarnation than the next.
    pub fn abort(&self) {
        self.both()
            .into_iter()
            .for_each(|link| self.endpoint.abort(link));
    }
}

/// A close in order loses nothing, and the link reopens when it is needed.
fn is_deadly(event: &Event) -> bool {
    event.unknown > 0 || matches!(event.kind, EventKind::Reset | EventKind::GivenUp)
}
