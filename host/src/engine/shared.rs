//! What all links share: the time, the way out for control frames, and the way up to the user.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fastrand::Rng;
use ttpgen_spec::header::Opcode;

use super::codec::Message;
use crate::{Counters, Event, Incoming, Link, Piece, Settings, VCS};

const MAX_CONTROL_FRAMES: usize = 4096;
const MAX_EVENTS: usize = 4096;
/// Far from the wrap, which Tesla's module gets wrong (D17).
const START_IDS: std::ops::Range<u32> = 0x1000..0x1000_0000;

#[derive(Default)]
struct Inbox {
    queue: VecDeque<Incoming>,
    pieces: usize,
}

pub struct Shared {
    pub now: Duration,
    pub settings: Settings,
    pub counters: Counters,
    pub control: Vec<Message<'static>>,
    /// Deaths of links that their senders have yet to be told of.
    pub losses: BTreeMap<Link, Event>,
    inboxes: [Inbox; VCS as usize],
    last_life: u16,
    rng: Rng,
}

impl Shared {
    pub fn new(settings: Settings, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            now: Duration::ZERO,
            settings,
            counters: Counters::default(),
            control: Vec::new(),
            losses: BTreeMap::new(),
            inboxes: Default::default(),
            last_life: rng.u16(..),
            rng,
        }
    }

    /// An incarnation and a start ID. Neither the start nor the first data ID is ever 0 (D1).
    pub fn new_life(&mut self) -> (u16, u32) {
        self.last_life = self.last_life.wrapping_add(1);
        let start = (self.settings.start_id).unwrap_or_else(|| self.rng.u32(START_IDS));
        (self.last_life, start.clamp(1, u32::MAX - 1))
    }

    pub fn say(&mut self, message: Message<'static>) {
        match self.control.len() < MAX_CONTROL_FRAMES {
            true => self.control.push(message),
            false => self.counters.tx_control_dropped += 1,
        }
    }

    /// Answers a frame that belongs to no life of ours.
    pub fn disown(&mut self, message: &Message) {
        use Opcode::*;
        match message.opcode {
            Close => self.say(message.answer(CloseAck)),
            Payload => self.say(message.answer(NackNoLink)),
            OpenAck | CloseNack | Ack | Nack | NackFull if message.lives.is_some() => {
                self.say(message.answer(NackNoLink));
            }
            _ => {}
        }
    }

    pub fn has_room(&self, vc: u8) -> bool {
        self.inboxes[usize::from(vc)].pieces < self.settings.receive_pieces
    }

    pub fn is_half_empty(&self, vc: u8) -> bool {
        self.inboxes[usize::from(vc)].pieces <= self.settings.receive_pieces / 2
    }

    pub fn deliver(&mut self, piece: Piece) {
        let inbox = &mut self.inboxes[usize::from(piece.link.vc)];
        inbox.pieces += 1;
        inbox.queue.push_back(Incoming::Piece(piece));
        self.counters.rx_payloads += 1;
    }

    pub fn report(&mut self, event: Event) {
        if event.unknown > 0 {
            self.counters.tx_unknown += event.unknown as u64;
            self.losses.insert(event.link, event);
        }
        let inbox = &mut self.inboxes[usize::from(event.link.vc)];
        match inbox.queue.len() - inbox.pieces < MAX_EVENTS {
            true => inbox.queue.push_back(Incoming::Event(event)),
            false => self.counters.events_dropped += 1,
        }
    }

    pub fn take(&mut self, vc: u8) -> Option<Incoming> {
        let inbox = self.inboxes.get_mut(usize::from(vc))?;
        let incoming = inbox.queue.pop_front()?;
        match &incoming {
            Incoming::Piece(_) => inbox.pieces -= 1,
            // Peers that are never sent to again must not pile up. The event has told of them.
            Incoming::Event(event) if self.losses.len() > MAX_EVENTS => {
                self.losses.remove(&event.link);
            }
            Incoming::Event(_) => {}
        }
        Some(incoming)
    }
}
