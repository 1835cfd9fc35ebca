//! Services that run until they are interrupted: an echo like a board's, and a sink.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::note::Kind;
use super::recv::{offer_in, post};
use crate::{Counters, Endpoint, Engine, Error, Incoming, Link, Piece, VCS};

/// What a service has done.
#[derive(Debug, Serialize)]
pub struct Report {
    counters: Counters,
}

/// Returns each piece, as a packet, to its sender on its VC.
pub fn echo(endpoint: &Endpoint) -> Result<Report> {
    let mut lanes: [EchoLane; VCS as usize] = Default::default();
    serve(endpoint, |engine, vc| {
        lanes[usize::from(vc)].run(engine, vc)
    })
}

/// Reads and drops everything.
pub fn discard(endpoint: &Endpoint) -> Result<Report> {
    serve(endpoint, |engine, vc| {
        while let Some(incoming) = engine.receive(vc) {
            if let Some(offer) = offer_in(&incoming) {
                let answer = match offer.kind {
                    Kind::OfferFiller => Kind::Accepted.packet(offer.tag, ""),
                    _ => Kind::Refused.packet(offer.tag, "it discards all that it is sent"),
                };
                post(engine, incoming.link(), &answer);
            }
        }
    })
}

fn serve(endpoint: &Endpoint, mut step: impl FnMut(&mut Engine, u8)) -> Result<Report> {
    let ending = endpoint.wait_for(|engine| {
        (0..VCS).for_each(|vc| step(engine, vc));
        None
    });
    match ending {
        Ok(()) | Err(Error::Interrupted) => Ok(Report {
            counters: endpoint.counters(),
        }),
        Err(error) => Err(error.into()),
    }
}

#[derive(Default)]
struct EchoLane {
    /// A piece for which there was no room.
    held: Option<Piece>,
    /// Links that have died, though their last pieces are still being read. Nobody waits for those.
    dead: BTreeSet<Link>,
}

impl EchoLane {
    fn run(&mut self, engine: &mut Engine, vc: u8) {
        while let Some(incoming) =
            (self.held.take().map(Incoming::Piece)).or_else(|| engine.receive(vc))
        {
            match incoming {
                Incoming::Event(event) => {
                    self.dead.remove(&event.link);
                    engine.take_loss(event.link);
                }
                Incoming::Piece(piece) if self.dead.contains(&piece.link) => {}
                Incoming::Piece(piece) => match engine.send(piece.link, &piece.data) {
                    Ok(()) => {}
                    Err(Error::Full) => return self.held = Some(piece),
                    Err(_) => self.dead.extend([piece.link]),
                },
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Received {} payloads.", self.counters.rx_payloads)
    }
}
