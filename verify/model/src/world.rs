//! Two ends, the wire between them, and a ledger of what became of each packet.

use ttpgen_spec::event::EventKind;
use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{Action, Cell, State, Trigger, cell};

use crate::frame::Frame;
use crate::link::Link;
use crate::module::{Deeds, Module};
use crate::scenario::{Budget, Ends, Flaw, Scenario};

/// How far an end is from its last reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// It neither sends nor receives.
    Silent,
    /// It ignores marked OPENs and OPEN_ACKs.
    Deaf,
    /// It does everything.
    Ready,
}

/// One end of the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct End {
    /// Unused if the end is Tesla's module.
    pub link: Link,
    /// How far it is from its last reset.
    pub phase: Phase,
    pub(crate) module: Option<Module>,
    /// The number of its oldest packet that is neither acknowledged nor reported.
    pub(crate) oldest: u8,
    /// A bit for each of its packets that reached the other end's user.
    delivered: u16,
}

/// A frame on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InFlight {
    /// The end that it goes to.
    pub to: u8,
    /// Later frames may overtake it.
    pub late: bool,
    /// What it says.
    pub frame: Frame,
    /// For each end: the frame was already in flight when that end's phase began.
    pub(crate) old: [bool; 2],
}

/// Promises broken on the way to a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Broken {
    pub twice: bool,
    pub out_of_order: bool,
    pub lost: bool,
    pub unknown: bool,
    pub dropped: bool,
}

/// What the end that takes a step does, as far as it can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It carries out this cell of the state table.
    Cell(State, Trigger),
    /// It sends a frame. The wire has one copy, however many a core sends.
    Sent(Frame, usize),
    /// It gives its user the peer's packet of this number.
    Delivered(u8),
    /// It reports an event, with so many packets of unknown outcome.
    Reported(EventKind, u8),
}

pub(crate) type Witness<'a> = &'a mut dyn FnMut(Effect);

/// One state of the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// The two ends.
    pub ends: [End; 2],
    /// By direction, and within each the frames that keep their order before the late ones.
    pub wire: Vec<InFlight>,
    pub(crate) budget: Budget,
    pub(crate) broken: Broken,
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

    /// The number that its user's next packet gets.
    pub fn next_packet(&self) -> u8 {
        self.oldest + self.packets()
    }

    pub(crate) fn packets(&self) -> u8 {
        self.module.map_or(self.link.packets(), |it| it.queued)
    }
}

impl World {
    /// Two idle ends.
    pub fn new(scenario: &Scenario) -> Self {
        let mut link = Link::after_reset(scenario);
        if scenario.acquainted {
            (link.ticket, link.lives) = (Some((link.lives, link.lives)), link.lives + 1);
        }
        let end = |module| End {
            link,
            phase: Phase::Ready,
            module,
            oldest: 0,
            delivered: 0,
        };
        Self {
            ends: [
                end(None),
                end((scenario.ends == Ends::Module).then_some(Module::NEW)),
            ],
            wire: Vec::new(),
            budget: scenario.budget,
            broken: Broken::default(),
        }
    }

    pub(crate) fn receive(
        &mut self,
        scenario: &Scenario,
        flight: InFlight,
        room: bool,
        see: Witness,
    ) {
        let side = usize::from(flight.to);
        let frame = match scenario.has_extensions(side) {
            true => flight.frame,
            false => flight.frame.unmarked(),
        };
        let end = &mut self.ends[side];
        let handshake = frame.marked && matches!(frame.opcode, Opcode::Open | Opcode::OpenAck);
        if end.module.is_some() {
            return self.run_module(frame.packet, |module, deeds| {
                module.receive(&frame, room, deeds)
            });
        } else if end.is_silent(scenario) || end.phase == Phase::Deaf && handshake {
            return;
        }
        let triggers = end.link.classify(&frame, room, scenario);
        end.link.exposed &= frame.ticket || !end.link.owns(&frame, scenario.flaw);
        for trigger in triggers.into_iter().flatten() {
            self.fire(scenario, side, trigger, Some(&frame), see);
        }
    }

    /// Carries out the table's cell for `trigger`.
    pub(crate) fn fire(
        &mut self,
        scenario: &Scenario,
        side: usize,
        trigger: Trigger,
        frame: Option<&Frame>,
        see: Witness,
    ) {
        let Link { state, life, .. } = self.ends[side].link;
        let Some(cell) =
            cell(state, trigger).map(|cell| flawed(cell, state, trigger, scenario.flaw))
        else {
            return;
        };
        see(Effect::Cell(state, trigger));
        let mut unknown = 0;
        for &action in cell.actions {
            let link = &mut self.ends[side].link;
            let before = link.packets();
            link.apply(action, cell.actions, frame);
            let gone = before - link.packets();
            let is_reported = action != Action::Retire && cell.report.is_some();
            unknown += gone * u8::from(is_reported);
            self.settle(side, gone, is_reported);
            if let (Action::Deliver, Some(frame)) = (action, frame) {
                self.deliver(1 - side, frame.packet);
                see(Effect::Delivered(frame.packet));
            } else if action == Action::Honour {
                self.start_waiting(side);
            }
        }
        if let Some(kind) = cell
            .report
            .filter(|&it| it == EventKind::Up || life.up || unknown > 0)
        {
            see(Effect::Reported(kind, unknown));
        }
        self.send(scenario, side, cell, frame, see);

        let link = &mut self.ends[side].link;
        let in_order = cell.report == Some(EventKind::Closed);
        link.enter(
            cell.next.unwrap_or(state),
            in_order,
            scenario.ends == Ends::Ticketed,
        );
        if trigger == Trigger::OpenRefused {
            link.ticket = None;
        }
    }

    fn send(
        &mut self,
        scenario: &Scenario,
        side: usize,
        cell: Cell,
        cause: Option<&Frame>,
        see: Witness,
    ) {
        let End { link, oldest, .. } = &self.ends[side];
        let nudges = cell.actions.contains(&Action::Nudge);
        if let Some(opcode) = cell.send.filter(|_| !(nudges && link.life.extended)) {
            let echoed = cause.filter(|_| cell.actions.contains(&Action::Echo));
            let mut frame = link.frame(opcode, echoed, scenario.is_lazy());
            if !scenario.has_extensions(side) {
                frame = frame.unmarked();
            }
            if opcode == Opcode::Payload {
                frame.packet = oldest + link.life.cursor - 1;
            }
            see(Effect::Sent(frame, if nudges { 3 } else { 1 }));
            self.emit(side, frame);
        }
    }

    /// Has the second end, which is Tesla's module, do something. It may deliver `packet`.
    pub(crate) fn run_module(&mut self, packet: u8, act: impl FnOnce(&mut Module, &mut Deeds)) {
        let mut deeds = Deeds::default();
        act(
            self.ends[1].module.as_mut().expect("that end is a core"),
            &mut deeds,
        );
        if deeds.delivers {
            self.deliver(0, packet);
        }
        self.settle(1, deeds.acknowledged, false);
        self.ends[1].oldest += deeds.dropped;
        self.broken.dropped |= deeds.dropped > 0;
        for frame in deeds.frames {
            let packet = self.ends[1].oldest * u8::from(frame.opcode == Opcode::Payload);
            self.emit(1, Frame { packet, ..frame });
        }
    }

    fn emit(&mut self, side: usize, frame: Frame) {
        self.put(InFlight {
            to: 1 - side as u8,
            late: false,
            frame,
            old: [false; 2],
        });
    }

    /// Adds a frame, keeping equal wires equal: by direction, and late frames in a fixed order.
    pub(crate) fn put(&mut self, flight: InFlight) {
        self.wire.push(flight);
        (self.wire).sort_by_key(|flight| (flight.to, flight.late.then_some(flight.frame)));
    }

    pub(crate) fn reset(&mut self, scenario: &Scenario, side: usize) {
        let end = &mut self.ends[side];
        end.oldest += end.link.packets();
        end.link = Link::after_reset(scenario);
        if scenario.flaw != Flaw::NoSilence {
            self.enter(side, Phase::Silent);
            self.start_waiting(side);
        }
    }

    /// One `max_frame_age` has passed since the end's phase began.
    pub(crate) fn age(&mut self, scenario: &Scenario, side: usize, see: Witness) {
        self.wire.retain(|flight| !flight.old[side]);
        self.stop_waiting(side);
        let deaf = self.ends[side].phase == Phase::Silent && scenario.flaw != Flaw::NoSecondPeriod;
        self.enter(side, if deaf { Phase::Deaf } else { Phase::Ready });
        // An OPEN that could not be answered so far goes again.
        if self.ends[side].link.state == State::OpenSent && scenario.has_extensions(side) {
            self.fire(scenario, side, Trigger::Timeout, None, see);
        }
    }

    /// An end starts a wait of `max_frame_age` or more, which the other's attempt cannot outlast.
    fn start_waiting(&mut self, side: usize) {
        let other = &mut self.ends[1 - side].link.life;
        other.outwaited = other.early && !other.overdue;
    }

    pub(crate) fn stop_waiting(&mut self, side: usize) {
        let other = &mut self.ends[1 - side].link.life;
        other.overdue |= std::mem::take(&mut other.outwaited);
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

fn flawed(cell: Cell, state: State, trigger: Trigger, flaw: Flaw) -> Cell {
    match (flaw, state, trigger) {
        (Flaw::NoOpenAckRepeat, State::OpenRecd, _) if cell.send == Some(Opcode::OpenAck) => {
            Cell { send: None, ..cell }
        }
        (Flaw::NoReport, ..) => Cell {
            report: None,
            ..cell
        },
        (Flaw::RudeEviction, _, Trigger::Evict) => Cell {
            next: Some(State::Closed),
            actions: &[Action::End],
            ..cell
        },
        (Flaw::HastyAck, State::Open, Trigger::PayloadNoRoom) => Cell {
            send: Some(Opcode::Ack),
            actions: &[Action::Echo],
            ..cell
        },
        _ => cell,
    }
}
