//! One entry of the link table, and what the actions do to it.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{Action, State};

/// The model's IDs are a byte wide, and compared by signed difference as the real ones are.
pub type Id = u8;

/// How far `id` is past `base`.
pub fn ahead(id: Id, base: Id) -> i8 {
    id.wrapping_sub(base) as i8
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    pub opcode: Opcode,
    pub tx_id: Id,
    pub rx_id: Id,
    pub marked: bool,
    pub sender_life: u8,
    pub receiver_life: u8,
    /// Which of the sender's packets a payload carries.
    pub packet: u8,
}

/// What lasts for one life of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Life {
    pub own: u8,
    pub peer: u8,
    pub extended: bool,
    /// Our last ID that was acknowledged.
    pub retired: Id,
    /// The peer's last ID that was taken.
    pub last: Id,
    /// How many payloads were taken.
    pub taken: u8,
    /// This life's unacknowledged payloads.
    pub queued: u8,
    /// How many of them have ever been sent.
    pub outstanding: u8,
    /// How many of them have been sent since the last rewind.
    pub cursor: u8,
    pub sent_data: bool,
    /// We answered an OPEN, and have heard nothing else.
    pub unconfirmed: bool,
    pub strikes: u8,
    pub peer_final: Id,
    pub answered: bool,
    pub refused: bool,
    pub rewound: bool,
    pub throttled: bool,
    pub close_wanted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub state: State,
    pub life: Life,
    /// A closed entry pauses for a timeout before it reopens or is released.
    pub lingers: bool,
    /// ACKs may still come for the link before that pause (H8).
    pub cooling: bool,
    /// Packets that belong to no life yet.
    pub waiting: u8,
    /// How many lives have begun since reset.
    pub lives: u8,
}

impl Link {
    pub fn after_reset() -> Self {
        Self {
            state: State::Closed,
            life: Life::default(),
            lingers: false,
            cooling: false,
            waiting: 0,
            lives: 0,
        }
    }

    pub fn packets(&self) -> u8 {
        self.life.queued + self.waiting
    }

    pub fn accept_packet(&mut self) {
        if self.state == State::Open && !self.life.close_wanted {
            self.life.queued += 1;
        } else {
            self.waiting += 1;
        }
    }

    /// How many payloads `frame` would free.
    pub fn acknowledged_by(&self, frame: &Frame) -> u8 {
        let newest = frame
            .rx_id
            .wrapping_sub((frame.opcode == Opcode::Nack).into());
        let count = newest.wrapping_sub(self.life.retired);
        if count <= self.life.outstanding {
            count
        } else {
            0
        }
    }

    /// Does one of `actions`.
    pub fn apply(
        &mut self,
        action: Action,
        actions: &[Action],
        frame: Option<&Frame>,
        extensions: bool,
    ) {
        let frame = || frame.expect("this action needs a frame");
        match action {
            Action::Start => {
                self.begin(self.lives.wrapping_mul(16) + 1);
                self.life.extended = extensions;
            }
            Action::Follow => {
                self.begin(frame().rx_id);
                self.life.unconfirmed = true;
            }
            Action::Learn => {
                let frame = frame();
                let life = &mut self.life;
                life.last = frame
                    .tx_id
                    .wrapping_sub((frame.opcode == Opcode::OpenAck).into());
                life.extended = frame.marked;
                life.peer = frame.sender_life;
            }
            Action::Establish => self.life.queued += std::mem::take(&mut self.waiting),
            Action::Strike => self.life.strikes += 1,
            Action::NoteFinal => self.life.peer_final = frame().tx_id.wrapping_sub(1),
            Action::Answered => self.life.answered = true,
            Action::End => {
                if self.life.queued > 0 {
                    self.waiting = 0;
                }
                self.life.queued = 0;
                self.lingers = true;
            }
            Action::Abandon => {
                self.waiting = 0;
                self.life.unconfirmed |= matches!(
                    self.state,
                    State::Open | State::CloseSent | State::CloseRecd
                );
            }
            Action::Release => (self.lingers, self.cooling) = (false, false),
            Action::Deliver => {
                self.life.last = self.life.last.wrapping_add(1);
                self.life.taken += 1;
                self.life.refused = false;
            }
            Action::Refuse => self.life.refused = true,
            Action::Invite => self.life.refused = false,
            Action::Transmit => {
                let life = &mut self.life;
                life.cursor += 1;
                life.outstanding = life.outstanding.max(life.cursor);
                life.sent_data = true;
            }
            Action::Retire => self.retire(self.acknowledged_by(frame())),
            Action::Rewind => {
                self.life.cursor = 0;
                let timed_out = actions.contains(&Action::Retry);
                self.life.rewound = !timed_out;
                self.life.throttled &= timed_out;
            }
            Action::Throttle => self.life.throttled = self.life.outstanding > 0,
            Action::Heard | Action::Confirm => {
                // The OPEN that begins a life does not confirm it.
                self.life.unconfirmed &= actions.contains(&Action::Follow);
                self.life.strikes = 0;
            }
            // The model has no clock: any timer may run out at any moment.
            Action::Wait | Action::Retry | Action::Measure | Action::Doze => {}
            // These shape the frame sent.
            Action::Echo | Action::Nudge => {}
            Action::Venture | Action::Retract | Action::Honour | Action::Defer | Action::Pay => {
                unreachable!("the model's ends have no tickets and put no ACK off")
            }
            Action::Clear => unreachable!("our ends never send OPEN_ACK with TxID 0"),
        }
    }

    fn begin(&mut self, retired: Id) {
        self.life = Life {
            own: self.lives,
            retired,
            ..Life::default()
        };
        self.lives += 1;
        self.lingers = false;
        self.cooling = false;
    }

    fn retire(&mut self, count: u8) {
        let life = &mut self.life;
        life.retired = life.retired.wrapping_add(count);
        life.queued -= count;
        life.outstanding -= count;
        life.cursor = life.cursor.saturating_sub(count);
        if count > 0 {
            if life.throttled {
                life.cursor = 0;
            }
            (life.rewound, life.throttled) = (false, false);
        }
    }

    /// The frame that the link sends, once the actions are done.
    pub fn frame(&self, opcode: Opcode, echoed: Option<&Frame>) -> Frame {
        let Life {
            retired,
            last,
            queued,
            cursor,
            ..
        } = self.life;
        let ours = |offset| retired.wrapping_add(offset);
        let (tx_id, rx_id) = match opcode {
            Opcode::Open => (retired, retired),
            Opcode::OpenAck => (ours(1), last),
            Opcode::Close => (ours(queued + 1), last),
            Opcode::CloseNack => (ours(queued), last),
            Opcode::Payload => (ours(cursor), 0),
            Opcode::Ack | Opcode::NackFull | Opcode::NackNoLink | Opcode::OpenNack => (0, last),
            Opcode::Nack | Opcode::CloseAck => (0, last.wrapping_add(1)),
        };
        let (rx_id, marked, sender_life, receiver_life) = match echoed {
            Some(to) => (to.tx_id, to.marked, to.receiver_life, to.sender_life),
            None if self.life.extended => (rx_id, true, self.life.own, self.life.peer),
            None => (rx_id, false, 0, 0),
        };
        Frame {
            opcode,
            tx_id,
            rx_id,
            marked,
            sender_life,
            receiver_life,
            packet: 0,
        }
    }
}
