//! One link through its lives. This file sorts frames by life; the others have a job each.

mod closing;
mod data;
mod opening;
mod timers;

use std::time::Duration;

use ttpgen_spec::header::Opcode;

use super::codec::{Lives, Message};
use super::outbound::Outbound;
use super::shared::Shared;
use super::timeout::Timeout;
use crate::{Event, EventKind, Link};
use timers::Retry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Between lives, for a pause (H8). A `wary` link ignores plain OPENs meanwhile.
    Closed {
        until: Duration,
        wary: bool,
    },
    /// Our OPEN awaits its answer.
    Opening,
    /// We have answered a marked OPEN, and await a frame that names our incarnation.
    Answered,
    /// Our CLOSE clears whatever a plain peer holds from before our start (H3).
    Clearing,
    Open,
    /// Our CLOSE is out. Once it is `answered`, the peer is finishing its data.
    Closing {
        answered: bool,
    },
    /// The peer's CLOSE, whose TxID is `end_id`, waits for data.
    Finishing {
        end_id: u32,
    },
}

/// What a handshake has told of the peer.
#[derive(Clone, Copy)]
pub enum Opened {
    Plain,
    Extended { incarnation: u16 },
}

/// What a link forgets when it dies.
#[derive(Default)]
struct Life {
    own: u16,
    /// The peer's incarnation, on an extended link.
    peer: Option<u16>,
    /// The TxID of our OPEN, or what stands for it.
    start_id: u32,
    /// The TxID of the peer's OPEN, if one has come.
    peer_start_id: Option<u32>,
    expected_id: u32,
    /// `expected_id` is `plain_first_id`, for want of better (D1).
    guessed: bool,
    /// H3 has been done.
    cleared: bool,
    /// The plain opener has sent nothing but OPENs, so it may have missed our answer (D10).
    unconfirmed: bool,
    /// OPENs in a row that do not fit (H2).
    strange_opens: u8,
    taken: u64,
    mid_packet: bool,
    /// The peer has had a NACK_FULL, and waits to be called.
    refused: bool,
    /// Replies that wait for the end of a batch of frames.
    ack_owed: bool,
    complaint_owed: Option<Opcode>,
    retry: Option<Retry>,
    /// When to repeat our last ACK, and the pause before that (D9).
    reminder: Option<(Duration, Duration)>,
    last_heard: Duration,
    last_traffic: Duration,
}

pub struct Session {
    link: Link,
    phase: Phase,
    life: Life,
    outbound: Outbound,
    timeout: Timeout,
    /// A close was asked for during another, and is for the next life.
    close_again: bool,
    /// The next life is to begin even without a packet.
    wanted: bool,
}

impl Session {
    pub fn new(link: Link) -> Self {
        Self {
            link,
            phase: Phase::Closed {
                until: Duration::ZERO,
                wary: false,
            },
            life: Life::default(),
            outbound: Outbound::default(),
            timeout: Timeout::default(),
            close_again: false,
            wanted: false,
        }
    }

    pub fn hear(&mut self, message: &Message, shared: &mut Shared) {
        let is_ours = message.lives == self.lives();
        match self.phase {
            _ if message.opcode == Opcode::Open => self.hear_open(message, shared),
            Phase::Opening => self.hear_while_opening(message, shared),
            Phase::Closed { .. } => shared.disown(message),
            _ if !is_ours => shared.disown(message),
            Phase::Clearing => self.hear_while_clearing(message, shared),
            Phase::Answered => self.hear_while_answered(message, shared),
            _ => self.hear_while_up(message, shared),
        }
    }

    fn hear_while_up(&mut self, message: &Message, shared: &mut Shared) {
        use Opcode::*;
        (self.life.last_heard, self.life.strange_opens) = (shared.now, 0);
        self.life.unconfirmed &= !matches!(message.opcode, Payload | Ack | Nack | NackFull | Close);
        if self.outbound.in_flight() == 0 {
            self.replied(shared);
        }
        match message.opcode {
            Payload => self.hear_payload(message, shared),
            Ack => self.acknowledge_below(message.rx_id.wrapping_add(1), shared),
            Nack => self.hear_nack(message.rx_id, shared),
            NackFull => self.hear_nack_full(message.rx_id, shared),
            NackNoLink => self.hear_no_link(shared),
            Close => self.hear_close(message, shared),
            CloseAck | CloseNack => self.hear_close_answer(message, shared),
            OpenAck => self.life.ack_owed |= self.is_extended(),
            Open | OpenNack => {}
        }
    }

    pub fn held(&self) -> usize {
        self.outbound.len()
    }

    pub fn live_link(&self) -> Option<Link> {
        (!self.is_closed() || self.held() > 0).then_some(self.link)
    }

    /// Whether its entry will soon be free.
    pub fn is_leaving(&self) -> bool {
        self.held() == 0 && (self.is_closed() || self.outbound.is_sealed())
    }

    /// Whether all that it has to do waits for a life to begin.
    pub fn is_opener(&self) -> bool {
        let is_sending =
            matches!(self.phase, Phase::Open | Phase::Finishing { .. }) && self.outbound.owed() > 0;
        self.wanted || self.phase == Phase::Opening || (self.held() > 0 && !is_sending)
    }

    /// Whether it has long waited for data that the peer's openers may be holding up.
    pub fn is_stuck(&self, shared: &Shared) -> bool {
        let awaits_more = self.life.mid_packet || self.phase == Phase::Closing { answered: true };
        let is_quiet = self.last_traffic() + shared.settings.max_timeout <= shared.now;
        awaits_more && is_quiet && self.held() == 0 && !self.life.refused
    }

    pub fn is_up(&self) -> bool {
        self.phase == Phase::Open
    }

    pub fn is_idle(&self) -> bool {
        self.phase == Phase::Open && self.held() == 0 && !self.life.mid_packet
    }

    pub fn last_traffic(&self) -> Duration {
        self.life.last_traffic
    }

    fn is_closed(&self) -> bool {
        matches!(self.phase, Phase::Closed { .. })
    }

    fn is_extended(&self) -> bool {
        self.life.peer.is_some()
    }

    fn lives(&self) -> Option<Lives> {
        let own = self.life.own;
        self.life.peer.map(|peer| Lives { own, peer })
    }

    fn last_taken_id(&self) -> u32 {
        self.life.expected_id.wrapping_sub(1)
    }

    fn say(&self, opcode: Opcode, tx_id: u32, rx_id: u32, shared: &mut Shared) {
        let message = Message::control(self.link, self.lives(), opcode, (tx_id, rx_id));
        shared.say(message);
    }

    fn report(&self, kind: EventKind, unknown: usize, shared: &mut Shared) {
        shared.report(Event {
            link: self.link,
            kind,
            unknown,
        });
    }
}
