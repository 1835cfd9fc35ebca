//! The protocol, with no I/O: time and frames in, frames and events out.
//!
//! It is written from docs/reference/transport.md and plain-peers.md, whose rule numbers it cites, and shares no logic with the
//! hardware. So each is a check on the other.

mod codec;
mod outbound;
mod session;
mod shared;
mod timeout;

use std::collections::BTreeMap;
use std::time::Duration;

use ttpgen_spec::header::Opcode;
use ttpgen_spec::node::{NODE_MASK, node_of};

use crate::{Counters, Error, Event, Incoming, Link, MAX_PACKET_BYTES, Settings, VCS};
use codec::{Message, Rejected};
pub(crate) use session::Opened;
use session::Session;
use shared::Shared;

/// One end of any number of links. Times count from its creation, and never go back.
///
/// Give it each frame through [`Self::accept`], and call [`Self::transmit`] after a batch of them
/// and whenever [`Self::next_timer`] says.
pub struct Engine {
    address: u64,
    /// The links of each VC, by node.
    tables: [BTreeMap<u32, Session>; VCS as usize],
    shared: Shared,
    frame: Vec<u8>,
    /// There may be something to send.
    stirred: bool,
}

impl Engine {
    /// An engine with this MAC address. `seed` picks incarnations and IDs, so vary it between runs.
    pub fn new(address: u64, settings: Settings, seed: u64) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            address,
            tables: Default::default(),
            shared: Shared::new(settings, seed),
            frame: Vec::new(),
            stirred: false,
        })
    }

    /// Takes a frame from the wire, without its FCS.
    pub fn accept(&mut self, now: Duration, frame: &[u8]) {
        if now < self.end_of_silence() {
            return;
        }
        let shared = &mut self.shared;
        let message = match Message::decode(frame, self.address, shared.settings.extensions) {
            Ok(message) => message,
            Err(Rejected::Foreign) => return shared.counters.rx_foreign += 1,
            Err(Rejected::Malformed) => return shared.counters.rx_malformed += 1,
        };
        shared.counters.rx_frames += 1;
        (shared.now, self.stirred) = (now, true);
        let link = message.link;
        if message.opcode == Opcode::Open && !self.make_entry(link) {
            self.shared.counters.rx_table_full += 1;
            // A refusal would keep the opener waiting on a table that may never have room.
            let mut sessions = self.tables[usize::from(link.vc)].values();
            if sessions.any(|session| !session.is_opener() && !session.is_stuck(&self.shared)) {
                self.shared.say(message.answer(Opcode::OpenNack));
            }
            return;
        }
        match self.tables[usize::from(link.vc)].get_mut(&link.node) {
            Some(session) => session.hear(&message, &mut self.shared),
            None => self.shared.disown(&message),
        }
    }

    /// Runs the timers, and gives `emit` every frame that may go now: control frames first.
    pub fn transmit(&mut self, now: Duration, mut emit: impl FnMut(&[u8])) {
        if now < self.end_of_silence() {
            return;
        }
        (self.shared.now, self.stirred) = (now, false);
        let shared = &mut self.shared;
        let mut put = |message: Message| {
            message.encode(self.address, &mut self.frame);
            emit(&self.frame);
        };
        for table in &mut self.tables {
            table.retain(|_, session| session.poll(shared));
        }
        shared.control.drain(..).for_each(&mut put);
        for session in self.tables.iter_mut().flat_map(BTreeMap::values_mut) {
            session.send_data(shared, &mut put);
        }
    }

    /// When [`Self::transmit`] is next due, unless something else is called first.
    pub fn next_timer(&self) -> Option<Duration> {
        if self.stirred {
            return Some(self.end_of_silence());
        }
        let sessions = self.tables.iter().flat_map(BTreeMap::values);
        sessions
            .filter_map(|session| session.next_timer(&self.shared.settings))
            .min()
    }

    /// Accepts a whole packet, or none of it. The link opens by itself.
    pub fn send(&mut self, link: Link, packet: &[u8]) -> Result<(), Error> {
        if !(1..=MAX_PACKET_BYTES).contains(&packet.len()) {
            return Err(Error::Size(packet.len()));
        }
        self.check(link)?;
        if let Some(event) = self.take_loss(link) {
            return Err(Error::Lost(event));
        }
        let (held, limit) = (self.held(link), self.shared.settings.send_pieces);
        let table = &self.tables[usize::from(link.vc)];
        if held >= limit.div_ceil(4)
            || table.values().map(Session::held).sum::<usize>() >= limit
            || !self.make_own_entry(link)
        {
            return Err(Error::Full);
        }
        self.with_session(link, |session, shared| session.push(packet, shared));
        Ok(())
    }

    /// The next piece or event of a VC. Until pieces are taken, their senders are held back.
    pub fn receive(&mut self, vc: u8) -> Option<Incoming> {
        let was_crowded = vc < VCS && !self.shared.is_half_empty(vc);
        let incoming = self.shared.take(vc)?;
        self.stirred |= was_crowded && self.shared.is_half_empty(vc);
        Some(incoming)
    }

    /// Closes a link once its packets are through. Later ones open the next.
    pub fn close(&mut self, link: Link) {
        self.with_session(link, |session, _| session.close());
    }

    /// Ends a link at once, and reports its packets as unknown.
    pub fn abort(&mut self, link: Link) {
        self.with_session(link, Session::abort);
    }

    /// The death of a link with packets outstanding, unless [`Self::send`] has told of it.
    pub fn take_loss(&mut self, link: Link) -> Option<Event> {
        self.shared.losses.remove(&link)
    }

    /// How many pieces for a link have yet to be acknowledged.
    pub fn held(&self, link: Link) -> usize {
        let table = self.tables.get(usize::from(link.vc));
        (table.and_then(|table| table.get(&link.node))).map_or(0, Session::held)
    }

    /// The links that are up, or on their way up or down.
    pub fn links(&self) -> Vec<Link> {
        let sessions = self.tables.iter().flat_map(BTreeMap::values);
        sessions.filter_map(Session::live_link).collect()
    }

    /// What has happened so far.
    pub fn counters(&self) -> Counters {
        self.shared.counters
    }

    pub(crate) fn check(&self, link: Link) -> Result<(), Error> {
        if link.vc >= VCS {
            Err(Error::Channel(link.vc))
        } else if link.node > NODE_MASK || link.node == node_of(self.address) {
            Err(Error::Peer(link.node))
        } else {
            Ok(())
        }
    }

    /// Opens a link without a packet. Call it until it says how the link has come up, which it does
    /// not while a reply is awaited.
    pub(crate) fn open(&mut self, link: Link) -> Option<Opened> {
        if self.make_own_entry(link) {
            self.with_session(link, |session, _| session.want());
        }
        self.tables[usize::from(link.vc)].get(&link.node)?.opened()
    }

    pub(crate) fn is_up(&self, link: Link) -> bool {
        (self.tables[usize::from(link.vc)].get(&link.node)).is_some_and(Session::is_up)
    }

    /// Asks the peer whether it still has an extended link.
    pub(crate) fn probe(&mut self, link: Link) {
        self.with_session(link, Session::probe);
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    pub(crate) fn keep_idle_links(&mut self) {
        self.shared.settings.idle_close = Duration::ZERO;
    }

    pub(crate) fn is_stirred(&self) -> bool {
        self.stirred
    }

    /// By then the frames of an earlier run are gone, and so are the answers to them.
    fn end_of_silence(&self) -> Duration {
        2 * self.shared.settings.max_frame_age
    }

    /// `act` says whether it may have left something to send.
    fn with_session(&mut self, link: Link, act: impl FnOnce(&mut Session, &mut Shared) -> bool) {
        let table = self.tables.get_mut(usize::from(link.vc));
        if let Some(session) = table.and_then(|table| table.get_mut(&link.node)) {
            self.stirred |= act(session, &mut self.shared);
        }
    }

    /// As [`Self::make_entry`], but tables that held only openers would deadlock, so the last is for peers.
    fn make_own_entry(&mut self, link: Link) -> bool {
        let table = &self.tables[usize::from(link.vc)];
        let is_withheld = table.len() + 1 == self.shared.settings.max_links
            && !table.contains_key(&link.node)
            && table.values().any(Session::is_opener)
            && !table.values().any(Session::is_idle);
        !is_withheld && self.make_entry(link)
    }

    /// Whether the link has an entry now. If none is free, the idlest link is closed (D16).
    fn make_entry(&mut self, link: Link) -> bool {
        let table = &mut self.tables[usize::from(link.vc)];
        if table.len() < self.shared.settings.max_links || table.contains_key(&link.node) {
            table.entry(link.node).or_insert_with(|| Session::new(link));
            return true;
        }
        if !table.values().any(Session::is_leaving) {
            let idle = table.values_mut().filter(|session| session.is_idle());
            if let Some(idlest) = idle.min_by_key(|session| session.last_traffic()) {
                self.stirred |= idlest.close();
            }
        }
        false
    }
}
