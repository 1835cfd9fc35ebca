//! A model of one link of Tesla's Linux module, with the quirks that rules D1 to D19 answer.
//!
//! It was written from the module's behaviour on the wire. A tick stands for a millisecond.

use std::collections::VecDeque;

use ttpgen_spec::states::State;

use crate::support::{Frame, Opcode, Peer};

const START_ID: u32 = 1;
const OPEN_REPEAT: u64 = 250;
const PAYLOAD_REPEAT: u64 = 375;
const CLOSE_REPEAT: u64 = 500;
const RECEIVE_SPACE: usize = 4000;

pub struct LinuxModule {
    pub state: State,
    /// Frames for the wire.
    pub outbox: Vec<Frame>,
    /// Bytes that its user has not read. Packet boundaries are not kept.
    pub unread: Vec<u8>,
    /// Payloads not acknowledged. Only the first is ever sent.
    pub queue: VecDeque<Vec<u8>>,
    peer: Peer,
    retired: u32,
    last: u32,
    timer: Option<u64>,
}

impl LinuxModule {
    pub fn new(peer: Peer) -> Self {
        Self {
            state: State::Closed,
            outbox: Vec::new(),
            unread: Vec::new(),
            queue: VecDeque::new(),
            peer,
            retired: START_ID,
            last: START_ID,
            timer: None,
        }
    }

    /// Sends one OPEN, and never repeats it (D3).
    pub fn choose_target(&mut self) {
        self.emit(Opcode::Open, self.retired, self.last);
        if self.state == State::Closed {
            self.state = State::OpenSent;
        }
    }

    pub fn write(&mut self, payload: Vec<u8>) {
        self.queue.push_back(payload);
        if self.state == State::Closed {
            self.state = State::OpenSent;
        }
        if self.queue.len() == 1 {
            self.transmit();
        }
    }

    /// Throws its queued data away (D13).
    pub fn close(&mut self) {
        self.queue.clear();
        self.state = State::CloseSent;
        self.transmit();
    }

    pub fn tick(&mut self) {
        match &mut self.timer {
            Some(0) => self.transmit(),
            Some(left) => *left -= 1,
            None => {}
        }
    }

    pub fn receive(&mut self, frame: &Frame) {
        match (frame.opcode, self.state) {
            // Any OPEN moves its receive position, and crossing OPENs are a shortcut (D1, D4, D5).
            (Opcode::Open, _) => {
                self.last = frame.tx_id;
                self.emit(Opcode::OpenAck, 0, frame.tx_id);
                self.state = State::Open;
                self.transmit();
            }
            // It ignores the TxID, and does not check the RxID (D2, D5).
            (Opcode::OpenAck, State::OpenSent) => {
                (self.state, self.retired) = (State::Open, frame.rx_id);
                self.transmit();
            }
            (Opcode::Payload, _) => self.take(frame),
            (Opcode::Ack | Opcode::Nack, State::Open) => {
                let exact = frame.opcode == Opcode::Ack && frame.rx_id == self.retired + 1;
                if exact && self.queue.pop_front().is_some() {
                    self.retired += 1;
                }
                self.transmit();
            }
            // This stops the repeats of an OPEN or a CLOSE (D10, D15).
            (Opcode::Ack, _) => self.timer = None,
            (Opcode::NackNoLink, State::Open) => {
                self.state = State::OpenSent;
                self.transmit();
            }
            (Opcode::Close, state) => {
                self.emit(Opcode::CloseAck, 0, frame.rx_id);
                if state == State::Open {
                    self.emit(Opcode::CloseAck, 0, self.last);
                    self.forget();
                }
            }
            (Opcode::CloseAck, State::CloseSent) => self.forget(),
            _ => {}
        }
    }

    fn take(&mut self, frame: &Frame) {
        // Whatever the timer was for (D9).
        self.timer = None;
        let answer = if matches!(self.state, State::Closed | State::OpenSent) {
            Opcode::NackNoLink
        } else if frame.tx_id <= self.last {
            Opcode::Ack
        } else if frame.tx_id > self.last + 1 {
            Opcode::Nack
        } else if self.unread.len() + frame.payload.len() > RECEIVE_SPACE {
            Opcode::NackFull
        } else {
            self.unread.extend(&frame.payload);
            self.last += 1;
            Opcode::Ack
        };
        // So its ACKs are cumulative, and its NACKs one too low (D6, D8).
        self.emit(answer, 0, self.last);
    }

    /// Sends whatever awaits an answer, and starts its timer.
    fn transmit(&mut self) {
        self.timer = match (self.state, self.queue.front()) {
            (State::OpenSent, _) => {
                self.emit(Opcode::Open, self.retired, self.last);
                Some(OPEN_REPEAT)
            }
            (State::Open, Some(payload)) => {
                let frame = self.peer.frame(Opcode::Payload).tx(self.retired + 1);
                self.outbox.push(frame.payload(payload.clone()));
                Some(PAYLOAD_REPEAT)
            }
            (State::CloseSent, _) => {
                self.emit(Opcode::Close, 0, 0);
                Some(CLOSE_REPEAT)
            }
            _ => None,
        };
    }

    fn forget(&mut self) {
        (self.state, self.timer) = (State::Closed, None);
        (self.retired, self.last) = (START_ID, START_ID);
        self.queue.clear();
    }

    fn emit(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32) {
        self.outbox
            .push(self.peer.frame(opcode).tx(tx_id).rx(rx_id));
    }
}
