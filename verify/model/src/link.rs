//! One entry of the link table, and what the actions do to it.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{Action, State};

use crate::frame::Frame;
use crate::scenario::Scenario;

/// A sender asks for the ACK of every so many payloads.
const ACK_EVERY: u32 = 4;

/// What lasts for one life of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Life {
    /// Both ends use the extensions.
    pub extended: bool,
    /// Our last ID that was acknowledged.
    pub retired: u32,
    /// The peer's last ID that was taken.
    pub last: u32,
    /// This life's unacknowledged payloads.
    pub queued: u8,
    /// How many of them have ever been sent.
    pub outstanding: u8,
    /// We have told the peer that there is no room.
    pub refused: bool,
    /// The peer has told us so.
    pub throttled: bool,
    /// We have reopened on a ticket, so long ago that a refusal proves nothing.
    pub overdue: bool,
    pub(crate) own: u8,
    pub(crate) peer: u8,
    /// It has been reported as up.
    pub(crate) up: bool,
    /// How many payloads were taken.
    pub(crate) taken: u8,
    /// How many payloads have been sent since the last rewind.
    pub(crate) cursor: u8,
    pub(crate) sent_data: bool,
    /// The peer has told us its ID.
    pub(crate) learned: bool,
    /// We answered an OPEN, and have heard nothing else.
    pub(crate) unconfirmed: bool,
    pub(crate) strikes: u8,
    pub(crate) peer_final: u32,
    pub(crate) answered: bool,
    pub(crate) rewound: bool,
    pub(crate) close_wanted: bool,
    /// An ACK has been put off.
    pub(crate) owed: bool,
    /// We send on a ticket, in OPEN_SENT.
    pub(crate) early: bool,
    /// That began before the peer's present wait did, so it is overdue when the wait ends.
    pub(crate) outwaited: bool,
    /// The peer began this life on a ticket.
    pub(crate) resumed: bool,
}

/// An end's memory of the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// Where it is in its life.
    pub state: State,
    /// That life. It is blank while the link is closed.
    pub life: Life,
    /// Packets that belong to no life yet.
    pub waiting: u8,
    /// The peer may not know that its ticket was good.
    pub exposed: bool,
    /// The link was lost while `exposed`, and takes part in no other life for now.
    pub mourning: bool,
    /// A closed entry pauses for a timeout before it reopens or is released.
    pub(crate) lingers: bool,
    /// ACKs may still come for the link before that pause (H8).
    pub(crate) cooling: bool,
    /// An extended life was closed in order, so an eviction need not wait for the pause.
    pub(crate) parted: bool,
    /// A CLOSE has gone out to clear an old link at the peer (H3).
    pub(crate) cleared: bool,
    /// Our last incarnation and the peer's.
    pub(crate) ticket: Option<(u8, u8)>,
    /// The next incarnation.
    pub(crate) lives: u8,
}

impl Link {
    pub(crate) fn after_reset(scenario: &Scenario) -> Self {
        Self {
            state: State::Closed,
            life: Life::default(),
            waiting: 0,
            exposed: false,
            mourning: false,
            lingers: false,
            cooling: false,
            parted: false,
            cleared: false,
            ticket: None,
            lives: scenario.first_life,
        }
    }

    /// Its packets that are neither acknowledged nor reported.
    pub fn packets(&self) -> u8 {
        self.life.queued + self.waiting
    }

    /// Whether it takes a place in the table.
    pub fn has_entry(&self) -> bool {
        self.state != State::Closed || self.lingers || self.waiting > 0
    }

    pub(crate) fn accept_packet(&mut self) {
        // The silence that ends the mourning counts from a first packet.
        self.mourning |= self.exposed && self.state == State::Closed && self.waiting == 0;
        let is_admitting = self.state == State::Open || self.life.early;
        if is_admitting && self.waiting == 0 && !self.life.close_wanted {
            self.life.queued += 1;
        } else {
            self.waiting += 1;
        }
    }

    /// How many payloads `frame` would free.
    pub(crate) fn acknowledged_by(&self, frame: &Frame) -> u8 {
        let count = u8::try_from(frame.acknowledged().wrapping_sub(self.life.retired));
        (count.ok().filter(|&it| it <= self.life.outstanding)).unwrap_or(0)
    }

    /// Does one of `actions`.
    pub(crate) fn apply(&mut self, action: Action, actions: &[Action], frame: Option<&Frame>) {
        let frame = || frame.expect("this action needs a frame");
        let life = &mut self.life;
        match action {
            Action::Start => self.begin(u32::from(self.lives) << 12 | 1, actions),
            Action::Follow => self.begin(frame().rx_id, actions),
            Action::Learn => {
                let frame = frame();
                (life.last, life.peer, life.extended) =
                    (frame.id(), frame.sender_life, frame.marked);
                life.learned = frame.opcode == Opcode::Open || frame.tx_id != 0;
            }
            Action::Venture => {
                (life.early, life.extended) = (true, true);
                life.queued = std::mem::take(&mut self.waiting);
            }
            Action::Honour => (life.resumed, self.exposed) = (true, true),
            Action::Establish => {
                life.queued += std::mem::take(&mut self.waiting);
                (life.up, self.cleared) = (true, false);
            }
            Action::Clear => self.cleared = true,
            Action::Strike => life.strikes += 1,
            Action::NoteFinal => life.peer_final = frame().id(),
            Action::Answered => life.answered = true,
            Action::End => {
                if actions.contains(&Action::Retract) {
                    self.waiting += life.queued;
                } else if life.queued > 0 {
                    self.waiting = 0;
                }
                (life.queued, self.lingers) = (0, true);
                self.cleared &= !life.up;
            }
            Action::Abandon => {
                (self.waiting, self.cleared) = (0, false);
                life.unconfirmed |= life.up;
            }
            Action::Release => self.release(),
            Action::Deliver => {
                (life.last, life.taken) = (frame().id(), life.taken + 1);
                (life.refused, life.owed) = (false, false);
            }
            Action::Defer => life.owed = true,
            Action::Pay => life.owed = false,
            Action::Refuse => life.refused = true,
            Action::Invite => life.refused = false,
            Action::Transmit => {
                life.cursor += 1;
                life.outstanding = life.outstanding.max(life.cursor);
                (life.sent_data, life.owed) = (true, false);
            }
            Action::Retire => self.retire(self.acknowledged_by(frame())),
            Action::Rewind => {
                let timed_out = actions.contains(&Action::Retry);
                (life.cursor, life.rewound) = (0, !timed_out);
                life.throttled &= timed_out;
            }
            Action::Throttle => life.throttled = life.outstanding > 0,
            Action::Heard | Action::Confirm => {
                // The OPEN that begins a life does not confirm it.
                life.unconfirmed &= actions.contains(&Action::Follow);
                life.strikes = 0;
                self.cooling = false;
            }
            // These concern the clock, the frame sent, or another action.
            Action::Wait | Action::Retry | Action::Measure | Action::Doze => {}
            Action::Echo | Action::Nudge | Action::Retract => {}
        }
    }

    fn begin(&mut self, retired: u32, actions: &[Action]) {
        let ticket = self.ticket.take();
        self.life = Life {
            own: self.lives,
            peer: (ticket.filter(|_| actions.contains(&Action::Venture))).map_or(0, |it| it.1),
            retired,
            unconfirmed: actions.contains(&Action::Follow) && !actions.contains(&Action::Honour),
            ..Life::default()
        };
        self.lives += 1;
        let cleared = self.cleared;
        self.release();
        self.cleared = cleared;
    }

    fn release(&mut self) {
        (self.lingers, self.cooling, self.parted) = (false, false, false);
        (self.exposed, self.mourning, self.cleared) = (false, false, false);
    }

    /// Goes to the state that a cell names. `in_order` says that it reports an orderly close.
    pub(crate) fn enter(&mut self, state: State, in_order: bool, has_tickets: bool) {
        let life = &mut self.life;
        if state != State::OpenSent {
            (life.early, life.overdue, life.outwaited) = (false, false, false);
        }
        if state == State::Closed && self.state != State::Closed {
            self.parted = in_order && life.up && life.extended;
            self.ticket =
                (self.parted && has_tickets && !self.exposed).then_some((life.own, life.peer));
            (self.cooling, self.mourning) = (life.unconfirmed, self.exposed);
            *life = Life::default();
        }
        self.state = state;
    }

    fn retire(&mut self, count: u8) {
        let life = &mut self.life;
        life.retired = life.retired.wrapping_add(count.into());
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

    /// The frame that the link sends, once the actions are done, with all that an extended link adds.
    pub(crate) fn frame(&self, opcode: Opcode, echoed: Option<&Frame>, is_lazy: bool) -> Frame {
        let life = &self.life;
        let ours = |offset: u8| life.retired.wrapping_add(offset.into());
        let last = echoed.map_or(life.last, Frame::id);
        let acks = opcode == Opcode::Payload && is_lazy && life.extended && !life.early;
        let (tx_id, rx_id) = match opcode {
            Opcode::Open => (life.retired, life.retired),
            Opcode::OpenAck | Opcode::Close => (ours(1), last),
            Opcode::CloseNack => (ours(life.queued), last.wrapping_add(1)),
            Opcode::Payload => (ours(life.cursor), if acks { last } else { 0 }),
            Opcode::Ack | Opcode::NackFull | Opcode::NackNoLink | Opcode::OpenNack => (0, last),
            Opcode::Nack | Opcode::CloseAck => (0, last.wrapping_add(1)),
        };
        let (marked, sender_life, receiver_life) = match (echoed, opcode) {
            // What is sent on a ticket names our last incarnation, not this one.
            (Some(to), Opcode::Ack | Opcode::OpenAck) if to.ticket => {
                (true, life.own, to.sender_life)
            }
            (Some(to), _) => (to.marked, to.receiver_life, to.sender_life),
            (None, Opcode::Open) => (true, life.own, if life.early { life.peer } else { 0 }),
            (None, _) => (life.extended, life.own, life.peer),
        };
        let frame = Frame {
            marked,
            sender_life,
            receiver_life,
            acks,
            patient: acks && tx_id % ACK_EVERY != 0 && !life.throttled && life.cursor < life.queued,
            ticket: match opcode {
                Opcode::Open | Opcode::Payload => life.early,
                _ => opcode == Opcode::OpenAck && life.resumed,
            },
            ..Frame::plain(opcode, tx_id, rx_id)
        };
        if marked { frame } else { frame.unmarked() }
    }
}
