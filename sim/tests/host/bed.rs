//! Engines and cores on a faulty network, in simulated time and under an audit.

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_host::{EventKind, Link, VCS};
use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

use crate::audit::{Audit, Route, SHORTEST};
use crate::ends::*;
use crate::support::{Frame, Opcode};

const DELAY: u32 = 3;
/// How far a frame can be held back, and how long it can then wait for a busy core.
const MOST_LATENESS: u32 = MAX_FRAME_AGE / 3;
const RECENT_FRAMES: usize = 80;

/// Shares of all frames.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub loss: f32,
    pub repeats: f32,
    pub lateness: f32,
}

pub struct Place {
    pub end: Box<dyn End>,
    pub reads: [bool; 3],
    /// Its cable is out.
    pub cut: bool,
    pub events: Vec<(Link, EventKind, usize)>,
    plain: bool,
    /// By time of arrival and order of sending.
    coming: BTreeMap<(u32, usize), Vec<u8>>,
}

/// Nodes count from 1.
pub struct Bed {
    pub faults: Faults,
    pub audit: Audit,
    pub rng: Rng,
    /// Every frame sent, without its payload.
    pub frames: Vec<(u32, Frame)>,
    places: Vec<Place>,
    now: u32,
}

impl Bed {
    pub fn new(seed: u64) -> Self {
        Self {
            faults: Faults::default(),
            audit: Audit::default(),
            rng: Rng::with_seed(seed),
            frames: Vec::new(),
            places: Vec::new(),
            now: 0,
        }
    }

    pub fn add(&mut self, is_core: bool, habits: Habits) -> Result<u32> {
        let (node, seed) = (self.places.len() as u32 + 1, self.rng.u64(..1 << 60));
        self.places.push(Place {
            end: match is_core {
                true => Box::new(Core::new(node, habits, seed)?),
                false => Box::new(Host::new(node, habits, seed)),
            },
            reads: [true; 3],
            cut: false,
            events: Vec::new(),
            plain: habits.plain,
            coming: BTreeMap::new(),
        });
        Ok(node)
    }

    pub fn at(&mut self, node: u32) -> &mut Place {
        &mut self.places[node as usize - 1]
    }

    pub fn send(&mut self, route: Route, length: usize) {
        let ((from, node, vc), packet) = (route, self.audit.packet(route, length, &mut self.rng));
        self.at(from).end.send(Link { node, vc }, packet);
    }

    /// Packets of all sizes. A plain link would not show where long ones end.
    pub fn send_some(&mut self, route: Route, packets: usize) {
        let is_plain = self.at(route.0).plain || self.at(route.1).plain;
        for _ in 0..packets {
            let longest =
                [40, MAX_PAYLOAD_BYTES, 3200][self.rng.usize(..if is_plain { 2 } else { 3 })];
            let length = self.rng.usize(SHORTEST..=longest);
            self.send(route, length);
        }
    }

    /// The same between nodes 1 and 2, both ways on every VC.
    pub fn exchange(&mut self, packets: usize) {
        for vc in 0..VCS {
            self.send_some((1, 2, vc), packets);
            self.send_some((2, 1, vc), packets);
        }
    }

    /// A restart loses what the end had accepted or stored, and nobody is left to report it.
    pub fn restart(&mut self, node: u32) -> Result<()> {
        self.at(node).end.restart();
        for route @ (from, to, vc) in self.audit.routes() {
            if from == node || to == node {
                let accepted = self.at(from).end.accepted(Link { node: to, vc });
                self.audit.excuse(route, accepted, accepted)?;
            }
        }
        Ok(())
    }

    pub fn run(&mut self, ticks: u32) -> Result<()> {
        (0..ticks).try_for_each(|_| self.tick())
    }

    pub fn run_until(&mut self, what: &str, done: impl Fn(&mut Self) -> bool) -> Result<()> {
        let deadline = self.now + 30 * GIVE_UP;
        while !done(self) {
            ensure!(self.now < deadline, "waited in vain for {what}");
            self.run(16)?;
        }
        Ok(())
    }

    /// Runs until every packet has arrived or been excused, and none is outstanding.
    pub fn settle(&mut self) -> Result<()> {
        let has_sent_all = |bed: &mut Self| bed.places.iter().all(|place| place.end.has_sent_all());
        self.run_until("the senders", has_sent_all)?;
        let outcome = self.run_until("a packet", |bed| bed.audit.owed(|_| true).is_none());
        outcome.with_context(|| format!("lost without a report: {:?}", self.audit.owed(|_| true)))
    }

    /// The kinds of a node's events on a VC, each with its count of unknown packets.
    pub fn story(&mut self, node: u32, vc: u8) -> Vec<(EventKind, usize)> {
        let events = self
            .at(node)
            .events
            .iter()
            .filter(|(link, ..)| link.vc == vc);
        events.map(|&(_, kind, unknown)| (kind, unknown)).collect()
    }

    pub fn unknown(&self) -> usize {
        let events = self.places.iter().flat_map(|place| &place.events);
        events.map(|&(.., unknown)| unknown).sum()
    }

    pub fn count(&self, from: u32, opcode: Opcode) -> usize {
        let is_one = |frame: &Frame| frame.source_node() == from && frame.opcode == opcode;
        self.frames
            .iter()
            .filter(|(_, frame)| is_one(frame))
            .count()
    }

    fn tick(&mut self) -> Result<()> {
        self.now += 1;
        let now = self.now;
        for node in 1..=self.places.len() as u32 {
            let place = self.at(node);
            place
                .coming
                .retain(|&(due, _), _| due + MOST_LATENESS > now);
            let first = place
                .coming
                .first_key_value()
                .filter(|&(&(due, _), _)| due <= now);
            let mut arrived: VecDeque<_> =
                first.map(|(_, frame)| frame.clone()).into_iter().collect();
            let offered = arrived.len();
            let outputs = place.end.tick(&mut arrived, place.reads)?;
            if arrived.len() < offered {
                place.coming.pop_first();
            }
            outputs
                .into_iter()
                .try_for_each(|output| self.note(node, output))?;
        }
        Ok(())
    }

    fn note(&mut self, node: u32, output: Output) -> Result<()> {
        match output {
            Output::Piece(link, data, more, first) => {
                self.audit
                    .piece((link.node, node, link.vc), &data, more, first)
            }
            Output::Event(link, kind, unknown, accepted) => {
                self.at(node).events.push((link, kind, unknown));
                self.audit
                    .excuse((node, link.node, link.vc), accepted, unknown)
            }
            Output::Frame(bytes) => {
                let frame = Frame::parse(&bytes).context("a frame that is not TTPoE")?;
                let (to, faults) = (frame.destination_node(), self.faults);
                self.frames.push((self.now, frame.payload([])));
                let is_cut = self.at(node).cut || self.at(to).cut;
                let copies = 1 + usize::from(self.rng.f32() < faults.repeats);
                for copy in 0..copies {
                    let is_late = self.rng.f32() < faults.lateness;
                    let due = self.now + DELAY + u32::from(is_late) * self.rng.u32(..MOST_LATENESS);
                    let order = 2 * self.frames.len() + copy;
                    if !is_cut && self.rng.f32() >= faults.loss {
                        self.at(to).coming.insert((due, order), bytes.clone());
                    }
                }
                Ok(())
            }
        }
    }

    /// The last frames, and every event.
    pub fn post_mortem(&self) -> String {
        let recent = &self.frames[self.frames.len().saturating_sub(RECENT_FRAMES)..];
        let frames = recent
            .iter()
            .map(|(time, frame)| format!("{time:>8}  {frame}\n"));
        let events = self
            .places
            .iter()
            .map(|place| format!("{:?}\n", place.events));
        frames.chain(events).collect()
    }
}
