//! An end like Tesla's Linux module, from its behaviour on the wire. The D rules of `docs/reference/plain-peers.md`
//! name its quirks.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::State;

use crate::frame::Frame;

const START_ID: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub state: State,
    /// Its packets that are not acknowledged. Only the first is ever sent.
    pub queued: u8,
    pub timer_runs: bool,
    retired: u32,
    last: u32,
}

/// What one step of the module has led to.
#[derive(Default)]
pub struct Deeds {
    pub frames: Vec<Frame>,
    pub delivers: bool,
    pub acknowledged: u8,
    pub dropped: u8,
}

impl Module {
    pub const NEW: Self = Self {
        state: State::Closed,
        queued: 0,
        timer_runs: false,
        retired: START_ID,
        last: START_ID,
    };

    pub fn write(&mut self, deeds: &mut Deeds) {
        self.queued += 1;
        if self.state == State::Closed {
            self.state = State::OpenSent;
        }
        if self.queued == 1 {
            self.transmit(deeds);
        }
    }

    /// Throws its queued data away (D13).
    pub fn close(&mut self, deeds: &mut Deeds) {
        (deeds.dropped, self.state) = (std::mem::take(&mut self.queued), State::CloseSent);
        self.transmit(deeds);
    }

    pub fn receive(&mut self, frame: &Frame, room: bool, deeds: &mut Deeds) {
        match (frame.opcode, self.state) {
            // D1, D4, D5.
            (Opcode::Open, _) => {
                (self.last, self.state) = (frame.tx_id, State::Open);
                deeds.send(Opcode::OpenAck, 0, frame.tx_id);
                self.transmit(deeds);
            }
            // D2.
            (Opcode::OpenAck, State::OpenSent) => {
                (self.state, self.retired) = (State::Open, frame.rx_id);
                self.transmit(deeds);
            }
            (Opcode::Payload, _) => self.take(frame, room, deeds),
            // D7.
            (Opcode::Ack | Opcode::Nack, State::Open) => {
                if frame.opcode == Opcode::Ack && frame.rx_id == self.retired + 1 && self.queued > 0
                {
                    (self.queued, self.retired) = (self.queued - 1, self.retired + 1);
                    deeds.acknowledged = 1;
                }
                self.transmit(deeds);
            }
            // D10, D15.
            (Opcode::Ack, _) => self.timer_runs = false,
            // D12.
            (Opcode::NackNoLink, State::Open) => {
                self.state = State::OpenSent;
                self.transmit(deeds);
            }
            // D14.
            (Opcode::Close, state) => {
                deeds.send(Opcode::CloseAck, 0, frame.rx_id);
                if state == State::Open {
                    deeds.send(Opcode::CloseAck, 0, self.last);
                    self.forget(deeds);
                }
            }
            (Opcode::CloseAck, State::CloseSent) => self.forget(deeds),
            _ => {}
        }
    }

    /// D6, D8, D9.
    fn take(&mut self, frame: &Frame, room: bool, deeds: &mut Deeds) {
        self.timer_runs = false;
        let answer = match self.state {
            State::Closed | State::OpenSent => Opcode::NackNoLink,
            _ if frame.tx_id <= self.last => Opcode::Ack,
            _ if frame.tx_id > self.last + 1 => Opcode::Nack,
            _ if !room => Opcode::NackFull,
            _ => {
                (self.last, deeds.delivers) = (frame.tx_id, true);
                Opcode::Ack
            }
        };
        deeds.send(answer, 0, self.last);
    }

    /// Sends whatever awaits an answer, and starts its timer.
    pub fn transmit(&mut self, deeds: &mut Deeds) {
        self.timer_runs = true;
        match self.state {
            State::OpenSent => deeds.send(Opcode::Open, self.retired, self.last),
            State::Open if self.queued > 0 => deeds.send(Opcode::Payload, self.retired + 1, 0),
            State::CloseSent => deeds.send(Opcode::Close, 0, 0),
            _ => self.timer_runs = false,
        }
    }

    fn forget(&mut self, deeds: &mut Deeds) {
        deeds.dropped = std::mem::replace(self, Self::NEW).queued;
    }
}

impl Deeds {
    fn send(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32) {
        self.frames.push(Frame::plain(opcode, tx_id, rx_id));
    }
}
