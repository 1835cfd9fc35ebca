//! Which triggers a frame, the timer or the link's own work amounts to.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{State, Trigger};

use crate::frame::Frame;
use crate::link::Link;
use crate::scenario::{Flaw, Scenario};

/// How far `id` is past `base`.
fn ahead(id: u32, base: u32) -> i32 {
    id.wrapping_sub(base) as i32
}

impl Link {
    /// What the link does by itself, with no timer.
    pub(crate) fn work(&self) -> Option<Trigger> {
        let life = &self.life;
        match self.state {
            State::Closed if self.waiting == 0 => None,
            State::Closed if self.ticket.is_some() => Some(Trigger::Reopen),
            State::Closed if !self.lingers => Some(Trigger::Open),
            State::OpenSent if self.may_send() => Some(Trigger::EarlyData),
            State::OpenRecd if !life.extended => Some(Trigger::Granted),
            State::Open | State::CloseRecd if self.may_send() => Some(Trigger::Data),
            State::Open if life.queued == 0 && life.close_wanted => Some(Trigger::Close),
            State::CloseRecd if life.queued == 0 && self.is_complete() => Some(Trigger::Drained),
            _ => None,
        }
    }

    /// Whether it would tell the peer that there is room again.
    pub(crate) fn awaits_room(&self) -> bool {
        self.life.refused && self.life.up && (self.state != State::CloseSent || self.life.answered)
    }

    /// What it means when the timer runs out.
    pub(crate) fn timeout(&self) -> Option<Trigger> {
        let life = &self.life;
        match self.state {
            State::Closed if !self.lingers || self.mourning => None,
            State::Closed if self.waiting > 0 && self.ticket.is_some() => None,
            State::Closed if self.waiting > 0 => Some(Trigger::Open),
            State::Closed => Some(Trigger::Quiet),
            State::OpenSent if life.early => Some(Trigger::ReopenTimeout),
            State::Open | State::CloseRecd if life.queued > 0 => {
                (life.cursor > 0).then_some(Trigger::Replay)
            }
            State::Open if !life.extended && life.sent_data && life.strikes == 0 => {
                Some(Trigger::KeepAlive)
            }
            State::Open => None,
            _ => Some(Trigger::Timeout),
        }
    }

    /// What it does when its entry is wanted for another link.
    pub(crate) fn eviction(&self) -> Option<Trigger> {
        match self.state {
            _ if self.packets() > 0 || self.life.refused => None,
            State::Open | State::OpenRecd => Some(Trigger::Evict),
            State::Closed if self.parted && !self.mourning => Some(Trigger::Quiet),
            _ => None,
        }
    }

    fn may_send(&self) -> bool {
        let life = &self.life;
        life.cursor < life.queued && !(life.throttled && life.cursor > 0)
    }

    /// All that the peer's CLOSE announced is in.
    fn is_complete(&self) -> bool {
        self.state == State::CloseRecd && self.life.last == self.life.peer_final
    }

    fn is_echoed(&self, frame: &Frame, flaw: Flaw) -> bool {
        frame.receiver_life == self.life.own || flaw == Flaw::NoEchoCheck
    }

    /// Whether `frame` belongs to the present life, which is past OPEN_SENT.
    pub(crate) fn owns(&self, frame: &Frame, flaw: Flaw) -> bool {
        let life = &self.life;
        let is_from_peer = frame.sender_life == life.peer;
        match self.state {
            State::Closed | State::OpenSent => false,
            _ if frame.ticket && frame.opcode == Opcode::Payload => life.resumed && is_from_peer,
            _ if life.extended => frame.marked && self.is_echoed(frame, flaw) && is_from_peer,
            _ => !frame.marked,
        }
    }

    /// Whether `frame` answers our OPEN.
    fn is_answered_by(&self, frame: &Frame, flaw: Flaw) -> bool {
        self.state == State::OpenSent
            && frame.acknowledged() == self.life.retired
            && (!frame.marked || self.is_echoed(frame, flaw))
    }

    /// Two triggers come together when a payload acknowledges, or a handshake voids a ticket.
    pub(crate) fn classify(
        &self,
        frame: &Frame,
        room: bool,
        scenario: &Scenario,
    ) -> [Option<Trigger>; 2] {
        let (life, flaw) = (&self.life, scenario.flaw);
        let usual = self.without_tickets(frame, room, flaw);
        let (is_open, ours) = (frame.opcode == Opcode::Open, self.owns(frame, flaw));
        if life.early {
            return self.while_early(frame, usual, flaw);
        }
        let rides = ours && frame.acks && self.acknowledged_by(frame) > 0;
        let is_redeemable = self
            .ticket
            .is_some_and(|(own, _)| own == frame.receiver_life);
        let trigger = match frame.opcode {
            Opcode::Open if self.mourning && flaw != Flaw::NoMourning => None,
            _ if !frame.ticket || usual == Some(Trigger::OpenRefused) => usual,
            Opcode::Open if is_redeemable => Some(Trigger::OpenTicket),
            _ if is_open && life.resumed && life.up && frame.sender_life == life.peer => {
                Some(Trigger::OpenTicketAgain)
            }
            Opcode::Payload if !ours => None,
            _ => usual,
        };
        [rides.then_some(Trigger::Ack), trigger]
    }

    fn while_early(
        &self,
        frame: &Frame,
        usual: Option<Trigger>,
        flaw: Flaw,
    ) -> [Option<Trigger>; 2] {
        let is_declined = match usual {
            Some(Trigger::OpenAckOffer) => !frame.ticket,
            other => matches!(other, Some(Trigger::OpenOffer | Trigger::OpenNack)),
        };
        let only = |trigger| [None, trigger];
        if !frame.marked {
            let is_taken = frame.opcode == Opcode::OpenAck && self.is_answered_by(frame, flaw);
            only(is_taken.then_some(Trigger::Forfeit))
        } else if frame.opcode == Opcode::Open && frame.sender_life == self.life.peer {
            only(None)
        } else if is_declined && self.life.overdue && flaw != Flaw::NeverOverdue {
            only(Some(Trigger::Forfeit))
        } else if usual == Some(Trigger::OpenNack) {
            only(Some(Trigger::TicketRefused))
        } else if is_declined {
            [Some(Trigger::TicketVoid), usual]
        } else {
            let is_ahead_of_its_answer =
                self.is_echoed(frame, flaw) && usual != Some(Trigger::OpenAckOffer);
            only(usual.filter(|_| !is_ahead_of_its_answer))
        }
    }

    fn without_tickets(&self, frame: &Frame, room: bool, flaw: Flaw) -> Option<Trigger> {
        let life = &self.life;
        let (ours, answers) = (self.owns(frame, flaw), self.is_answered_by(frame, flaw));
        let frees = self.acknowledged_by(frame) > 0;
        let plain_opening = self.state == State::OpenSent && !frame.marked;
        Some(match frame.opcode {
            Opcode::Open if !room => Trigger::OpenRefused,
            Opcode::Open if self.cooling && !frame.marked && flaw != Flaw::NoPause => return None,
            Opcode::Open => self.classify_open(frame, ours),
            Opcode::OpenAck if frame.marked && (answers || ours) => Trigger::OpenAckOffer,
            Opcode::OpenAck if answers && frame.tx_id == 0 && life.learned => Trigger::OpenAckKnown,
            Opcode::OpenAck if answers && frame.tx_id == 0 && !self.cleared => {
                Trigger::OpenAckBlind
            }
            Opcode::OpenAck if answers => Trigger::OpenAckPlain,
            Opcode::OpenNack if answers => Trigger::OpenNack,
            Opcode::Payload if ours => self.classify_payload(frame, room),
            Opcode::Payload if plain_opening => return None,
            Opcode::Payload => Trigger::Stray,
            Opcode::Close if plain_opening => Trigger::CloseDone,
            Opcode::Close if !ours => Trigger::CloseStray,
            Opcode::Close if !frame.marked && (frame.tx_id, frame.rx_id) == (0, 0) => {
                Trigger::CloseAbort
            }
            Opcode::Close => match ahead(frame.id(), life.last) {
                0 if life.queued == 0 => Trigger::CloseDone,
                0..=1024 => Trigger::CloseEarly,
                _ => return None,
            },
            Opcode::OpenNack => return None,
            Opcode::CloseAck | Opcode::NackNoLink if !ours => return None,
            _ if !ours => return frame.marked.then_some(Trigger::Stray),

            Opcode::OpenAck => return None,
            Opcode::CloseAck => Trigger::CloseAck,
            Opcode::CloseNack => Trigger::CloseNack,
            Opcode::Ack if frees => Trigger::Ack,
            Opcode::Ack => Trigger::AckRepeat,
            Opcode::Nack if !self.has_sent(frame.rx_id) => return None,
            Opcode::Nack if life.rewound && !frees && !life.throttled => Trigger::NackRepeat,
            Opcode::Nack => Trigger::Nack,
            Opcode::NackFull => Trigger::NackFull,
            Opcode::NackNoLink if !life.unconfirmed || self.state != State::Open => Trigger::NoLink,
            Opcode::NackNoLink if life.rewound => return None,
            Opcode::NackNoLink => Trigger::NoLinkEarly,
        })
    }

    /// Whether a NACK for `id` names an outstanding payload. A plain one may be one too low (D8).
    fn has_sent(&self, id: u32) -> bool {
        let life = &self.life;
        let named = life.extended.into()..=life.outstanding.into();
        life.outstanding > 0 && named.contains(&ahead(id, life.retired))
    }

    fn classify_open(&self, frame: &Frame, ours: bool) -> Trigger {
        let life = &self.life;
        let unsettled = matches!(self.state, State::Closed | State::OpenSent);
        let is_unused = matches!(self.state, State::OpenRecd | State::Open)
            && life.taken == 0
            && !(life.learned && life.outstanding > 0);
        if frame.marked && (unsettled || life.extended) {
            Trigger::OpenOffer
        } else if unsettled || ours && is_unused {
            Trigger::OpenPlain
        } else if ours && frame.tx_id == life.last && life.up {
            Trigger::OpenAgain
        } else if life.strikes == 2 {
            Trigger::OpenReboot
        } else {
            Trigger::OpenStale
        }
    }

    fn classify_payload(&self, frame: &Frame, room: bool) -> Trigger {
        let life = &self.life;
        let unanswered = self.state == State::CloseSent && !life.answered;
        // Only a sender that knows lazy ACKs sets `acks`, and one on a ticket has yet to learn of them.
        let may_wait = self.state == State::Open && (frame.acks || frame.ticket);
        match ahead(frame.tx_id, life.last) {
            1.. if self.is_complete() => Trigger::Stray,
            1.. if unanswered => Trigger::PayloadNoRoom,
            1 if room && may_wait && (frame.patient || self.may_send()) => Trigger::PayloadLazy,
            1 if room => Trigger::PayloadNext,
            1 => Trigger::PayloadNoRoom,
            2.. if life.refused => Trigger::PayloadNoRoom,
            2.. => Trigger::PayloadGap,
            back if back.unsigned_abs() < life.taken.into() => Trigger::PayloadOld,
            _ => Trigger::Stray,
        }
    }
}
