//! The ways in which a life ends.

use ttpgen_spec::header::Opcode;

use super::{Life, Message, Phase, Session, Shared};
use crate::EventKind;

/// They free a plain peer that has stopped repeating a CLOSE of its own (D15).
const PARTING_CLOSE_ACKS: usize = 3;

impl Session {
    /// Returns whether there was anything to close.
    pub fn close(&mut self) -> bool {
        let is_live = self.live_link().is_some();
        if is_live {
            self.close_again |= self.outbound.owed() < self.held();
            self.outbound.seal();
        }
        is_live
    }

    /// Returns whether there was anything to abort. An extended peer is told at once.
    pub fn abort(&mut self, shared: &mut Shared) -> bool {
        let is_live = self.live_link().is_some();
        self.wanted = false;
        if self.is_extended() {
            self.settle_replies(shared);
            self.say(Opcode::NackNoLink, 0, 0, shared);
        }
        if is_live {
            let unknown = self.outbound.end_life(true);
            self.report(EventKind::Reset, unknown, shared);
            self.close_again = false;
            self.pause(true, shared);
        }
        is_live
    }

    pub(super) fn say_close(&self, shared: &mut Shared) {
        let end_id = self.outbound.end_id();
        self.say(Opcode::Close, end_id, self.last_taken_id(), shared);
    }

    pub(super) fn say_close_nack(&self, close_id: u32, shared: &mut Shared) {
        let last_id = self.outbound.end_id().wrapping_sub(1);
        self.say(Opcode::CloseNack, last_id, close_id, shared);
    }

    pub(super) fn hear_close(&mut self, close: &Message, shared: &mut Shared) {
        let end_id = close.tx_id;
        if !self.is_extended() && (end_id, close.rx_id) == (0, 0) {
            return self.grant_close(end_id, shared); // D13
        }
        self.acknowledge_below(close.rx_id.wrapping_add(1), shared);
        self.outbound.seal();
        self.phase = Phase::Finishing { end_id };
        self.advance_close(shared);
        if !self.is_closed() {
            self.say_close_nack(end_id, shared); // H1
            self.await_reply(shared);
        }
    }

    pub(super) fn hear_close_answer(&mut self, answer: &Message, shared: &mut Shared) {
        if !matches!(self.phase, Phase::Closing { .. }) {
            return;
        }
        if answer.opcode == Opcode::CloseNack {
            self.phase = Phase::Closing { answered: true };
            return;
        }
        if !self.is_extended() {
            (0..PARTING_CLOSE_ACKS).for_each(|_| self.say(Opcode::CloseAck, 0, 0, shared));
        }
        self.end(EventKind::Closed, shared);
    }

    /// Takes a close, ours or the peer's, a step on if no data is left.
    pub(super) fn advance_close(&mut self, shared: &mut Shared) {
        if !self.outbound.is_sealed() || self.outbound.owed() > 0 {
            return;
        }
        match self.phase {
            Phase::Open => self.enter(Phase::Closing { answered: false }, shared), // D14
            Phase::Finishing { end_id }
                if end_id.wrapping_sub(self.life.expected_id) as i32 <= 0 =>
            {
                self.grant_close(end_id, shared);
            }
            _ => {}
        }
    }

    fn grant_close(&mut self, close_id: u32, shared: &mut Shared) {
        self.say(Opcode::CloseAck, 0, close_id, shared);
        self.end(EventKind::Closed, shared);
    }

    /// Reports the end, with the packets that it costs (H4).
    pub(super) fn end(&mut self, kind: EventKind, shared: &mut Shared) {
        let unknown = self.outbound.end_life(false);
        if unknown > 0 || self.phase != Phase::Answered {
            self.report(kind, unknown, shared);
        }
        if std::mem::take(&mut self.close_again) && self.held() > 0 {
            self.outbound.seal();
        }
        self.pause(kind == EventKind::GivenUp, shared);
    }

    pub(super) fn pause(&mut self, wary: bool, shared: &Shared) {
        let until = shared.now + self.timeout.base(&shared.settings);
        (self.phase, self.life) = (Phase::Closed { until, wary }, Life::default());
        self.timeout.recover();
    }
}
