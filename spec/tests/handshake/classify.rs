//! Which trigger a frame, the timer or the link's own work amounts to.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{State, Trigger};

use crate::link::{Frame, Id, Link, ahead};
use crate::scenario::Flaw;

impl Link {
    /// What the link does by itself, with no timer.
    pub fn work(&self) -> Option<Trigger> {
        let life = &self.life;
        let may_send = life.cursor < life.queued && !(life.throttled && life.cursor > 0);
        match self.state {
            State::Closed if self.waiting > 0 && !self.lingers => Some(Trigger::Open),
            State::OpenRecd if !life.extended => Some(Trigger::Granted),
            State::Open | State::CloseRecd if may_send => Some(Trigger::Data),
            State::Open if life.queued == 0 && life.close_wanted => Some(Trigger::Close),
            State::CloseRecd if life.queued == 0 && self.is_complete() => Some(Trigger::Drained),
            State::Open | State::CloseRecd if life.refused => Some(Trigger::Room),
            State::CloseSent if life.refused && life.answered => Some(Trigger::Room),
            _ => None,
        }
    }

    /// What it means when the timer runs out.
    pub fn timeout(&self) -> Option<Trigger> {
        let life = &self.life;
        match self.state {
            State::Closed if !self.lingers => None,
            State::Closed if self.waiting > 0 => Some(Trigger::Open),
            State::Closed => Some(Trigger::Quiet),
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

    /// All that the peer's CLOSE announced is in.
    fn is_complete(&self) -> bool {
        self.state == State::CloseRecd && self.life.last == self.life.peer_final
    }

    /// Whether `frame` belongs to the present life.
    fn owns(&self, frame: &Frame, flaw: Flaw) -> bool {
        let life = &self.life;
        let echoed = frame.receiver_life == life.own || flaw == Flaw::NoEchoCheck;
        match self.state {
            State::Closed => false,
            State::OpenSent => {
                matches!(frame.opcode, Opcode::OpenAck | Opcode::OpenNack)
                    && frame.rx_id == life.retired
                    && (echoed || !frame.marked)
            }
            _ if life.extended => frame.marked && echoed && frame.sender_life == life.peer,
            _ => !frame.marked,
        }
    }

    pub fn classify(&self, frame: &Frame, room: bool, flaw: Flaw) -> Option<Trigger> {
        let life = &self.life;
        let ours = self.owns(frame, flaw);
        let frees = self.acknowledged_by(frame) > 0;
        Some(match frame.opcode {
            Opcode::Open if !room => Trigger::OpenRefused,
            Opcode::Open if self.cooling && !frame.marked && flaw != Flaw::NoPause => return None,
            Opcode::Open => self.classify_open(frame),
            Opcode::Payload if ours => self.classify_payload(frame, room),
            Opcode::Payload if self.state == State::OpenSent && !frame.marked => return None,
            Opcode::Payload => Trigger::Stray,
            Opcode::Close if ours => match ahead(frame.tx_id, life.last) {
                1 if life.queued == 0 => Trigger::CloseDone,
                1.. => Trigger::CloseEarly,
                _ => return None,
            },
            Opcode::Close if self.state == State::OpenSent && !frame.marked => Trigger::CloseDone,
            Opcode::Close => Trigger::CloseStray,
            Opcode::OpenNack | Opcode::CloseAck | Opcode::NackNoLink if !ours => return None,
            _ if !ours => return frame.marked.then_some(Trigger::Stray),

            Opcode::OpenAck if frame.marked => Trigger::OpenAckOffer,
            Opcode::OpenAck => Trigger::OpenAckPlain,
            Opcode::OpenNack => Trigger::OpenNack,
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
    fn has_sent(&self, id: Id) -> bool {
        let life = &self.life;
        let lowest = life.extended.into();
        life.outstanding > 0 && (lowest..=life.outstanding as i8).contains(&ahead(id, life.retired))
    }

    fn classify_open(&self, frame: &Frame) -> Trigger {
        let life = &self.life;
        let unsettled = matches!(self.state, State::Closed | State::OpenSent);
        let closing = matches!(self.state, State::CloseSent | State::CloseRecd);
        if frame.marked && (unsettled || life.extended) {
            Trigger::OpenOffer
        } else if !frame.marked
            && (unsettled || !life.extended && life.taken == 0 && life.outstanding == 0 && !closing)
        {
            Trigger::OpenPlain
        } else if !frame.marked
            && !life.extended
            && frame.tx_id == life.last
            && self.state != State::OpenRecd
        {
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
        match ahead(frame.tx_id, life.last) {
            1.. if self.is_complete() => Trigger::Stray,
            1.. if unanswered => Trigger::PayloadNoRoom,
            1 if room => Trigger::PayloadNext,
            1 => Trigger::PayloadNoRoom,
            2.. if life.refused => Trigger::PayloadNoRoom,
            2.. => Trigger::PayloadGap,
            back if back.unsigned_abs() < life.taken => Trigger::PayloadOld,
            _ => Trigger::Stray,
        }
    }
}
