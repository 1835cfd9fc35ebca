//! The handshake.

use ttpgen_spec::header::Opcode;

use super::{Life, Lives, Message, Opened, Phase, Session, Shared};
use crate::EventKind;

/// This many OPENs in a row that do not fit mean that a plain peer has restarted (H2).
const OPENS_OF_A_RESTART: u8 = 3;

impl Session {
    /// Asks for a life, and returns whether that is news.
    pub fn want(&mut self) -> bool {
        self.is_closed() && !std::mem::replace(&mut self.wanted, true)
    }

    pub fn opened(&self) -> Option<Opened> {
        let extended = |incarnation| Opened::Extended { incarnation };
        let is_sure = self.is_up() && self.life.retry.is_none();
        is_sure.then(|| self.life.peer.map_or(Opened::Plain, extended))
    }

    pub(super) fn begin_opening(&mut self, shared: &mut Shared) {
        self.begin_life(shared);
        self.enter(Phase::Opening, shared);
    }

    fn begin_life(&mut self, shared: &mut Shared) {
        let (own, start_id) = shared.new_life();
        self.life = Life {
            own,
            start_id,
            ..Life::default()
        };
        self.outbound.begin_life(start_id + 1);
        self.wanted = false;
    }

    pub(super) fn say_open(&self, shared: &mut Shared) {
        let Life { own, start_id, .. } = self.life;
        let lives = (shared.settings.extensions).then_some(Lives { own, peer: 0 });
        let ids = (start_id, start_id);
        shared.say(Message::control(self.link, lives, Opcode::Open, ids));
    }

    pub(super) fn say_open_ack(&self, shared: &mut Shared) {
        let echo = self.life.peer_start_id.unwrap_or_default();
        self.say(Opcode::OpenAck, self.outbound.oldest_id(), echo, shared);
    }

    pub(super) fn hear_open(&mut self, open: &Message, shared: &mut Shared) {
        let is_marked = open.lives.is_some();
        match self.phase {
            Phase::Closed { until, wary } if wary && !is_marked && shared.now < until => {}
            Phase::Closed { .. } => self.respond(open, shared),
            Phase::Clearing => {}
            Phase::Opening if is_marked => self.bind(open, shared),
            Phase::Opening => self.grant(open, shared), // D5
            _ if is_marked != self.is_extended() => self.hear_strange_open(open, shared),
            // The OPEN may be an old one. If it is not, the peer disowns what we say here.
            Phase::Answered => self.say_open_ack(shared),
            _ if is_marked => self.life.ack_owed = true,
            _ if self.fits(open) => self.grant(open, shared),
            _ => self.hear_strange_open(open, shared),
        }
    }

    fn respond(&mut self, open: &Message, shared: &mut Shared) {
        self.begin_life(shared);
        if open.lives.is_some() {
            return self.bind(open, shared);
        }
        self.outbound.begin_life(open.rx_id.wrapping_add(1).max(1)); // D1, D2
        self.life.unconfirmed = true;
        self.grant(open, shared);
        self.come_up(shared);
    }

    /// Ties this life to the peer's. Only the peer's NACK_NOLINK, or silence, unties them.
    fn bind(&mut self, open: &Message, shared: &mut Shared) {
        self.life.peer = open.lives.map(|lives| lives.peer);
        self.life.peer_start_id = Some(open.tx_id);
        self.life.expected_id = open.tx_id.wrapping_add(1);
        self.enter(Phase::Answered, shared);
    }

    /// Answers a plain OPEN, and takes the peer's ID from it.
    fn grant(&mut self, open: &Message, shared: &mut Shared) {
        let life = &mut self.life;
        (life.peer_start_id, life.expected_id) = (Some(open.tx_id), open.tx_id.wrapping_add(1));
        (life.guessed, life.strange_opens) = (false, 0);
        self.say_open_ack(shared);
    }

    /// Whether a plain OPEN can belong to the life that is up (D3, H2).
    fn fits(&self, open: &Message) -> bool {
        let may_move = self.life.guessed || self.outbound.in_flight() == 0;
        self.phase == Phase::Open
            && (open.tx_id == self.last_taken_id() || (self.life.taken == 0 && may_move))
    }

    fn hear_strange_open(&mut self, open: &Message, shared: &mut Shared) {
        self.life.strange_opens += 1;
        if self.life.strange_opens < OPENS_OF_A_RESTART {
            return;
        }
        if self.phase != Phase::Answered {
            self.end(EventKind::Reset, shared);
        }
        self.respond(open, shared);
    }

    pub(super) fn hear_while_opening(&mut self, message: &Message, shared: &mut Shared) {
        let names_us = message.lives.is_none_or(|lives| lives.own == self.life.own);
        let answers = names_us && message.rx_id == self.life.start_id;
        match message.opcode {
            Opcode::OpenAck if answers => self.hear_open_ack(message, shared),
            // The peer lives, and is making room.
            Opcode::OpenNack if answers => self
                .life
                .retry
                .iter_mut()
                .for_each(|retry| retry.since = shared.now),
            Opcode::Payload if message.lives.is_none() => {} // D12
            _ => shared.disown(message),
        }
    }

    fn hear_open_ack(&mut self, answer: &Message, shared: &mut Shared) {
        let life = &mut self.life;
        life.peer = answer.lives.map(|lives| lives.peer);
        life.ack_owed = life.peer.is_some();
        if life.peer.is_some() || answer.tx_id != 0 {
            life.expected_id = answer.tx_id;
        } else if life.peer_start_id.is_none() {
            (life.expected_id, life.guessed) = (shared.settings.plain_first_id, true); // D1
            if !life.cleared {
                return self.enter(Phase::Clearing, shared);
            }
        }
        self.come_up(shared);
    }

    pub(super) fn hear_while_clearing(&mut self, message: &Message, shared: &mut Shared) {
        match message.opcode {
            Opcode::CloseAck => {
                self.begin_opening(shared);
                self.life.cleared = true;
            }
            Opcode::Close => shared.disown(message),
            _ => {}
        }
    }

    pub(super) fn hear_while_answered(&mut self, message: &Message, shared: &mut Shared) {
        match message.opcode {
            // Nothing has been sent in this life, so nothing is lost with it.
            Opcode::NackNoLink => self.pause(false, shared),
            Opcode::OpenNack | Opcode::CloseAck => {}
            _ => {
                self.come_up(shared);
                self.hear_while_up(message, shared);
            }
        }
    }

    fn come_up(&mut self, shared: &mut Shared) {
        self.phase = Phase::Open;
        self.timeout.recover();
        let life = &mut self.life;
        (life.retry, life.last_heard, life.last_traffic) = (None, shared.now, shared.now);
        self.report(EventKind::Up, 0, shared);
    }
}
