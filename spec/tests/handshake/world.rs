//! Two ends, the wire between them, and a ledger of what became of each packet.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{Action, State, Trigger, cell};

use crate::link::{Frame, Life, Link};
use crate::scenario::{Budget, Flaw, Scenario};

/// How far an end is from its last reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// It neither sends nor receives.
    Silent,
    /// It ignores marked OPENs and OPEN_ACKs.
    Deaf,
    Ready,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct End {
    pub link: Link,
    pub phase: Phase,
    /// The number of its oldest packet that is neither acknowledged nor reported.
    pub oldest: u8,
    /// A bit for each of its packets that reached the other end's user.
    pub delivered: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InFlight {
    pub to: u8,
    /// Later frames may overtake it.
    pub late: bool,
    pub frame: Frame,
    /// For each end: the frame was already in flight when that end's phase began.
    pub old: [bool; 2],
}

/// Promises broken on the way to a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Broken {
    pub twice: bool,
    pub out_of_order: bool,
    pub lost: bool,
    pub unknown: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    pub ends: [End; 2],
    pub wire: Vec<InFlight>,
    pub budget: Budget,
    pub broken: Broken,
}

impl End {
    /// Plain TTPoE needs a round trip to fit in the silence, which then spans both phases.
    pub fn is_silent(&self, scenario: &Scenario) -> bool {
        match self.phase {
            Phase::Silent => true,
            Phase::Deaf => !scenario.is_extended() && scenario.flaw != Flaw::SlowAnswers,
            Phase::Ready => false,
        }
    }
}

impl World {
    pub fn new(budget: Budget) -> Self {
        let end = End {
            link: Link::after_reset(),
            phase: Phase::Ready,
            oldest: 0,
            delivered: 0,
        };
        Self {
            ends: [end; 2],
            wire: Vec::new(),
            budget,
            broken: Broken::default(),
        }
    }

    /// Hands `frame` to an end, and tells which trigger it was.
    pub fn receive(
        &mut self,
        scenario: &Scenario,
        flight: InFlight,
        room: bool,
    ) -> Option<Trigger> {
        let (side, mut frame) = (usize::from(flight.to), flight.frame);
        if !scenario.extensions[side] {
            (frame.marked, frame.sender_life, frame.receiver_life) = (false, 0, 0);
        }
        let end = &mut self.ends[side];
        let handshake = frame.marked && matches!(frame.opcode, Opcode::Open | Opcode::OpenAck);
        if end.is_silent(scenario) || end.phase == Phase::Deaf && handshake {
            return None;
        }
        let trigger = end.link.classify(&frame, room, scenario.flaw);
        self.fire(scenario, side, trigger?, Some(&frame));
        trigger
    }

    /// Carries out the table's cell for `trigger`.
    pub fn fire(
        &mut self,
        scenario: &Scenario,
        side: usize,
        trigger: Trigger,
        frame: Option<&Frame>,
    ) {
        let state = self.ends[side].link.state;
        let Some(cell) = cell(state, trigger) else {
            return;
        };
        if scenario.flaw == Flaw::NoOpenAckRepeat
            && (state, cell.send) == (State::OpenRecd, Some(Opcode::OpenAck))
        {
            return;
        }
        for &action in cell.actions {
            let link = &mut self.ends[side].link;
            let before = link.packets();
            link.apply(action, cell.actions, frame, scenario.extensions[side]);
            let gone = before - link.packets();
            let reported = cell.report.is_some() && scenario.flaw != Flaw::NoReport;
            self.settle(side, gone, action != Action::Retire && reported);
            if action == Action::Deliver {
                self.deliver(1 - side, frame.expect("only a frame delivers").packet);
            }
        }

        let End { link, oldest, .. } = &mut self.ends[side];
        let mute = cell.actions.contains(&Action::Nudge) && link.life.extended;
        if let Some(opcode) = cell.send.filter(|_| !mute) {
            let mut frame = link.frame(
                opcode,
                frame.filter(|_| cell.actions.contains(&Action::Echo)),
            );
            if opcode == Opcode::Payload {
                frame.packet = *oldest + link.life.cursor - 1;
            }
            self.put(InFlight {
                to: 1 - side as u8,
                late: false,
                frame,
                old: [false; 2],
            });
        }
        let link = &mut self.ends[side].link;
        link.state = cell.next.unwrap_or(state);
        if link.state == State::Closed {
            link.cooling |= link.life.unconfirmed;
            link.life = Life::default();
        }
    }

    /// Adds a frame, keeping equal wires equal: by direction, and late frames in a fixed order.
    pub fn put(&mut self, flight: InFlight) {
        self.wire.push(flight);
        self.wire
            .sort_by_key(|flight| (flight.to, flight.late.then_some(flight.frame)));
    }

    pub fn reset(&mut self, scenario: &Scenario, side: usize) {
        let end = &mut self.ends[side];
        end.oldest += end.link.packets();
        end.link = Link::after_reset();
        if scenario.flaw != Flaw::NoSilence {
            self.enter(side, Phase::Silent);
        }
    }

    /// One `max_frame_age` has passed since the end's phase began.
    pub fn age(&mut self, scenario: &Scenario, side: usize) {
        self.wire.retain(|flight| !flight.old[side]);
        let deaf = self.ends[side].phase == Phase::Silent && scenario.flaw != Flaw::NoSecondPeriod;
        self.enter(side, if deaf { Phase::Deaf } else { Phase::Ready });
    }

    fn enter(&mut self, side: usize, phase: Phase) {
        self.ends[side].phase = phase;
        for flight in &mut self.wire {
            flight.old[side] = phase != Phase::Ready;
        }
    }

    /// An end lets go of its `count` oldest packets.
    fn settle(&mut self, side: usize, count: u8, reported: bool) {
        let end = &mut self.ends[side];
        for packet in end.oldest..end.oldest + count {
            self.broken.unknown |= reported;
            self.broken.lost |= !reported && end.delivered >> packet & 1 == 0;
        }
        end.oldest += count;
    }

    fn deliver(&mut self, sender: usize, packet: u8) {
        let end = &mut self.ends[sender];
        self.broken.twice |= end.delivered >> packet & 1 == 1;
        self.broken.out_of_order |= end.delivered >> packet > 1;
        end.delivered |= 1 << packet;
    }
}
