//! Payloads and their answers, in both directions.

use ttpgen_spec::header::Opcode;

use super::{Message, Phase, Session, Shared};
use crate::{EventKind, Piece};

/// A plain link is closed when its IDs pass this, before they can wrap (D17).
const PLAIN_LAST_ID: u32 = 0xF000_0000;

impl Session {
    /// Returns whether the packet may have to be acted on now.
    pub fn push(&mut self, packet: &[u8], shared: &Shared) -> bool {
        self.outbound.push(packet);
        self.is_closed() || self.outbound.may_send(shared.settings.window)
    }

    pub fn send_data(&mut self, shared: &mut Shared, mut put: impl FnMut(Message)) {
        let (link, lives) = (self.link, self.lives());
        while matches!(self.phase, Phase::Open | Phase::Finishing { .. })
            && self.outbound.may_send(shared.settings.window)
        {
            let (piece, id, is_replay) = self.outbound.next(shared.now);
            put(Message {
                more: piece.more,
                payload: &piece.data,
                ..Message::control(link, lives, Opcode::Payload, (id, 0))
            });
            match is_replay {
                true => shared.counters.tx_replays += 1,
                false => shared.counters.tx_payloads += 1,
            }
            self.life.last_traffic = shared.now;
            self.await_reply(shared);
            if lives.is_none() && !is_replay {
                let pause = shared.settings.first_timeout;
                self.life.reminder = Some((shared.now + pause, pause));
                if id == PLAIN_LAST_ID {
                    self.outbound.seal();
                }
            }
        }
    }

    /// Frees the payloads before `id`, unless it is not one of this flight (D6).
    pub(super) fn acknowledge_below(&mut self, id: u32, shared: &mut Shared) {
        let Some(pieces @ 1..) = self.outbound.before(id) else {
            return;
        };
        if self.outbound.is_throttled() {
            self.timeout.recover();
        }
        if let Some(sent_at) = self.outbound.free(pieces, shared.settings.window) {
            self.timeout.measure(shared.now.saturating_sub(sent_at));
        }
        self.life.last_traffic = shared.now;
        self.life.retry = None;
        if self.outbound.in_flight() > 0 || self.phase != Phase::Open {
            self.await_reply(shared);
        }
    }

    pub(super) fn hear_nack(&mut self, missing_id: u32, shared: &mut Shared) {
        self.acknowledge_below(missing_id, shared);
        let too_low = self.outbound.oldest_id().wrapping_sub(missing_id);
        let is_current = too_low == 0 || (too_low == 1 && !self.is_extended()); // D8
        if is_current && self.outbound.in_flight() > 0 {
            if self.outbound.is_throttled() {
                self.timeout.recover();
                self.life.retry = None;
            }
            self.outbound.nacked();
            self.replied(shared);
        }
    }

    /// Only an extended peer can be trusted to name the last ID that it took.
    pub(super) fn hear_nack_full(&mut self, taken_id: u32, shared: &mut Shared) {
        shared.counters.tx_throttled += 1;
        if self.is_extended() {
            let refused_id = taken_id.wrapping_add(1);
            self.acknowledge_below(refused_id, shared);
            if refused_id != self.outbound.oldest_id() {
                return;
            }
        }
        if self.outbound.in_flight() > 0 {
            self.outbound.throttle();
            self.replied(shared);
        }
    }

    pub(super) fn hear_no_link(&mut self, shared: &mut Shared) {
        match self.phase {
            Phase::Closing { .. } => self.end(EventKind::Closed, shared),
            // D10: the timeout repeats our OPEN_ACK with the data.
            _ if self.life.unconfirmed => {}
            _ => self.end(EventKind::Reset, shared),
        }
    }

    pub(super) fn hear_payload(&mut self, payload: &Message, shared: &mut Shared) {
        let id = payload.tx_id;
        let ahead = id.wrapping_sub(self.life.expected_id) as i32;
        let is_past_the_end = matches!(self.phase, Phase::Finishing { end_id } if id.wrapping_sub(end_id) as i32 >= 0);
        self.life.last_traffic = shared.now;
        if is_past_the_end || -i64::from(ahead) > self.life.taken as i64 {
            shared.disown(payload); // H9, D7
        } else if ahead < 0 {
            shared.counters.rx_duplicates += 1;
            self.answer_payload(Opcode::Ack, id, shared);
        } else if !self.takes_data(shared) || (ahead > 0 && self.life.refused) {
            shared.counters.rx_no_room += 1;
            self.life.refused = true;
            self.answer_payload(Opcode::NackFull, self.last_taken_id(), shared);
        } else if ahead > 0 {
            shared.counters.rx_out_of_order += 1;
            self.answer_payload(Opcode::Nack, self.life.expected_id, shared);
        } else {
            let life = &mut self.life;
            shared.deliver(Piece {
                link: self.link,
                data: payload.payload.to_vec(),
                more: payload.more,
                first_of_life: life.taken == 0,
            });
            (life.expected_id, life.taken) = (id.wrapping_add(1), life.taken + 1);
            (life.mid_packet, life.refused, life.complaint_owed) = (payload.more, false, None);
            self.answer_payload(Opcode::Ack, id, shared);
        }
    }

    fn takes_data(&self, shared: &Shared) -> bool {
        shared.has_room(self.link.vc) && self.phase != Phase::Closing { answered: false } // H9
    }

    /// A plain peer needs an answer to each payload (D7). An extended one gets one for each batch.
    fn answer_payload(&mut self, opcode: Opcode, rx_id: u32, shared: &mut Shared) {
        match opcode {
            _ if !self.is_extended() => self.say(opcode, 0, rx_id, shared),
            Opcode::Ack => self.life.ack_owed = true,
            _ => self.life.complaint_owed = Some(opcode),
        }
    }

    /// Sends the answers that are owed, and calls a refused peer back if there is room.
    pub(super) fn settle_replies(&mut self, shared: &mut Shared) {
        if self.life.refused && self.takes_data(shared) && shared.is_half_empty(self.link.vc) {
            (self.life.refused, self.life.complaint_owed) = (false, Some(Opcode::Nack));
        }
        if std::mem::take(&mut self.life.ack_owed) {
            self.say(Opcode::Ack, 0, self.last_taken_id(), shared);
        }
        match self.life.complaint_owed.take() {
            Some(Opcode::Nack) => self.say(Opcode::Nack, 0, self.life.expected_id, shared),
            Some(opcode) => self.say(opcode, 0, self.last_taken_id(), shared),
            None => {}
        }
    }
}
