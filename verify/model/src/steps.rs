//! Everything that can happen next.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{State, Trigger};

use crate::module::Module;
use crate::scenario::{Flaw, Scenario};
use crate::world::{Effect, InFlight, Phase, World};

/// A step of the end with this number, or one for the frame at this place on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The frame reaches its end.
    Arrive(usize),
    /// The end does what it can by itself.
    Work(usize),
    /// Its receive buffer has room again.
    Room(usize),
    /// An ACK has been put off for long enough.
    AckDue(usize),
    /// `max_frame_age` has passed, after a reset.
    Age(usize),
    /// Twice that has passed since it took a ticket.
    EndMourning(usize),
    /// A timer runs out with no frame on its way but late ones.
    Timeout(usize),
    /// Its user sends a packet.
    Send(usize),

    /// The frame is lost.
    Lose(usize),
    /// It arrives, and will again.
    Repeat(usize),
    /// It finds the receive buffer or the link table full.
    Refuse(usize),
    /// A timer runs out though an answer may be on its way.
    EarlyTimeout(usize),
    /// So does the time in which a ticket may be refused.
    Overdue(usize),
    /// Another link's ticket takes the place of the end's.
    Displace(usize),
    /// Later frames may overtake the frame.
    Delay(usize),
    /// It arrives, and a copy of it stays behind.
    DelayCopy(usize),

    /// The end's user closes the link.
    Close(usize),
    /// Its entry is wanted for another link.
    Evict(usize),
    /// Its user aborts the link.
    Abort(usize),
    /// It has heard nothing for `give_up`.
    GiveUp(usize),
    /// It is reset.
    Reset(usize),
}

impl World {
    /// What an end would do next without being made to.
    pub fn prompt_step(&self) -> Option<Step> {
        let links = self.ends.each_ref().map(|end| &end.link);
        let work = links.iter().position(|link| link.work().is_some());
        let room = || links.iter().position(|link| link.awaits_room());
        work.map(Step::Work).or_else(|| room().map(Step::Room))
    }

    /// Adds the steps that the scenario allows.
    pub fn steps(&self, scenario: &Scenario, steps: &mut Vec<Step>) {
        if let Some(step) = self.prompt_step().filter(|_| scenario.replayable) {
            return steps.push(step);
        }
        let mut allow = |allowed: bool, step| steps.extend(allowed.then_some(step));
        let (budget, faulty) = (self.budget, self.budget.faults > 0);
        for (place, flight) in self.wire.iter().enumerate() {
            let first = place == 0 || self.wire[place - 1].to != flight.to;
            if !first && !flight.late {
                continue;
            }
            let (end, opcode) = (&self.ends[usize::from(flight.to)], flight.frame.opcode);
            let needs_entry =
                opcode == Opcode::Open && end.module.is_none() && !end.link.has_entry();
            let needs_room = !end.is_silent(scenario) && (opcode == Opcode::Payload || needs_entry);
            allow(true, Step::Arrive(place));
            allow(faulty, Step::Repeat(place));
            allow(faulty && needs_room, Step::Refuse(place));
            if !flight.late {
                allow(faulty, Step::Lose(place));
                allow(budget.late > 0, Step::Delay(place));
                allow(budget.late > 0, Step::DelayCopy(place));
            }
        }
        (0..2).for_each(|side| self.steps_of_end(scenario, side, &mut allow));
    }

    fn steps_of_end(&self, scenario: &Scenario, side: usize, allow: &mut impl FnMut(bool, Step)) {
        let (budget, faulty, calm) = (self.budget, self.budget.faults > 0, self.is_calm());
        let (end, link) = (&self.ends[side], &self.ends[side].link);
        allow(end.phase != Phase::Ready, Step::Age(side));
        allow(budget.resets > 0 && end.module.is_none(), Step::Reset(side));
        if end.is_silent(scenario) {
            return;
        }
        allow(budget.packets[side] > 0, Step::Send(side));
        if end
            .module
            .map_or(link.timeout().is_some(), |it| it.timer_runs)
        {
            allow(calm, Step::Timeout(side));
            // Plain TTPoE relies on the pause after an abort to outlast a round trip.
            let may_be_early = scenario.is_extended() || !link.cooling;
            allow(!calm && faulty && may_be_early, Step::EarlyTimeout(side));
        }
        let is_open = end.module.map_or(link.state, |it| it.state) == State::Open;
        allow(
            budget.closes > 0 && is_open && !link.life.close_wanted,
            Step::Close(side),
        );
        allow(link.work().is_some(), Step::Work(side));
        allow(link.awaits_room(), Step::Room(side));
        allow(link.life.owed, Step::AckDue(side));
        allow(link.mourning, Step::EndMourning(side));
        allow(
            faulty && link.life.early && !link.life.overdue,
            Step::Overdue(side),
        );
        let is_filed = link.ticket.is_some() && !link.has_entry();
        allow(
            faulty && is_filed && !scenario.replayable,
            Step::Displace(side),
        );
        let may_go = link.eviction().is_some() || (is_open && scenario.flaw == Flaw::RudeEviction);
        allow(budget.evictions > 0 && may_go, Step::Evict(side));
        if budget.aborts > 0 && (link.state != State::Closed || link.waiting > 0) {
            allow(true, Step::Abort(side));
            // An open link with nothing to send gives up only in the middle of the peer's packet.
            let is_waiting = !is_open || link.life.queued > 0;
            allow(
                !scenario.replayable || is_waiting && end.phase == Phase::Ready,
                Step::GiveUp(side),
            );
        }
    }

    /// Nothing but a timer or a late frame can move things on. An ACK is put off for less than a timeout.
    fn is_calm(&self) -> bool {
        self.wire.iter().all(|flight| flight.late)
            && (self.ends.iter()).all(|end| end.link.work().is_none() && !end.link.life.owed)
    }

    /// The end that acts in `step`.
    pub fn actor(&self, step: Step) -> usize {
        use Step::*;
        match step {
            Arrive(at) | Lose(at) | Repeat(at) | Refuse(at) | Delay(at) | DelayCopy(at) => {
                self.wire[at].to.into()
            }
            Work(side) | Room(side) | AckDue(side) | Age(side) | EndMourning(side)
            | Timeout(side) | Send(side) | EarlyTimeout(side) | Overdue(side) | Displace(side)
            | Close(side) | Evict(side) | Abort(side) | GiveUp(side) | Reset(side) => side,
        }
    }

    /// Takes `step`, and shows `see` what a core does in it.
    pub fn take(&mut self, scenario: &Scenario, step: Step, see: &mut dyn FnMut(Effect)) {
        self.pay(step);
        let side = self.actor(step);
        let (is_module, link) = (self.ends[side].module.is_some(), &mut self.ends[side].link);
        let mut trigger = None;
        match step {
            Step::Arrive(place) | Step::Refuse(place) => {
                let flight = self.wire.remove(place);
                self.receive(scenario, flight, step == Step::Arrive(place), see);
            }
            Step::Repeat(place) => self.receive(scenario, self.wire[place], true, see),
            Step::DelayCopy(place) => {
                let flight = self.delay(place);
                self.receive(scenario, flight, true, see);
            }
            Step::Delay(place) => _ = self.delay(place),
            Step::Lose(place) => _ = self.wire.remove(place),
            Step::Send(_) if is_module => self.run_module(0, Module::write),
            Step::Close(_) if is_module => self.run_module(0, Module::close),
            Step::Timeout(_) | Step::EarlyTimeout(_) if is_module => {
                self.run_module(0, Module::transmit)
            }
            Step::Send(_) => link.accept_packet(),
            Step::Close(_) => link.life.close_wanted = true,
            Step::Overdue(_) => (link.life.overdue, link.life.outwaited) = (true, false),
            Step::Displace(_) => link.ticket = None,
            Step::EndMourning(_) => {
                link.mourning = false;
                self.stop_waiting(side);
            }
            Step::Age(_) => self.age(scenario, side, see),
            Step::Reset(_) => self.reset(scenario, side),
            Step::Work(_) => trigger = link.work(),
            Step::Timeout(_) | Step::EarlyTimeout(_) => trigger = link.timeout(),
            Step::Evict(_) => trigger = link.eviction().or(Some(Trigger::Evict)),
            Step::Room(_) => trigger = Some(Trigger::Room),
            Step::AckDue(_) => trigger = Some(Trigger::AckDue),
            Step::Abort(_) => trigger = Some(Trigger::Abort),
            Step::GiveUp(_) => trigger = Some(Trigger::GiveUp),
        }
        if let Some(trigger) = trigger {
            self.fire(scenario, side, trigger, None, see);
        }
    }

    fn delay(&mut self, place: usize) -> InFlight {
        let flight = self.wire.remove(place);
        self.put(InFlight {
            late: true,
            ..flight
        });
        flight
    }

    fn pay(&mut self, step: Step) {
        use Step::*;
        let budget = &mut self.budget;
        *match step {
            Arrive(_) | Work(_) | Room(_) | AckDue(_) | Age(_) | EndMourning(_) | Timeout(_) => {
                return;
            }
            Send(side) => &mut budget.packets[side],
            Lose(_) | Repeat(_) | Refuse(_) | EarlyTimeout(_) | Overdue(_) | Displace(_) => {
                &mut budget.faults
            }
            Delay(_) | DelayCopy(_) => &mut budget.late,
            Close(_) => &mut budget.closes,
            Evict(_) => &mut budget.evictions,
            Abort(_) | GiveUp(_) => &mut budget.aborts,
            Reset(_) => &mut budget.resets,
        } -= 1;
    }
}
