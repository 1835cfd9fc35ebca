//! Everything that can happen next.

use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{State, Trigger};

use crate::scenario::Scenario;
use crate::world::{InFlight, Phase, World};

/// A step of the end with this number, or one for the frame at this place on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Arrive(usize),
    Work(usize),
    Age(usize),
    /// A timer runs out with no frame on its way but late ones.
    Timeout(usize),
    Send(usize),

    Lose(usize),
    Repeat(usize),
    /// The frame finds the receive buffer or the link table full.
    Refuse(usize),
    EarlyTimeout(usize),
    Delay(usize),
    /// The frame arrives, and a copy of it stays behind.
    DelayCopy(usize),

    Close(usize),
    Evict(usize),
    Abort(usize),
    GiveUp(usize),
    Reset(usize),
}

impl World {
    pub fn steps(&self, scenario: &Scenario, steps: &mut Vec<Step>) {
        let mut allow = |allowed: bool, step| steps.extend(allowed.then_some(step));
        let budget = self.budget;
        let faulty = budget.faults > 0;
        for (place, flight) in self.wire.iter().enumerate() {
            let first = place == 0 || self.wire[place - 1].to != flight.to;
            if !first && !flight.late {
                continue;
            }
            let link = &self.ends[usize::from(flight.to)].link;
            let no_entry = link.state == State::Closed && !link.lingers && link.waiting == 0;
            let opcode = flight.frame.opcode;
            let needs_room = opcode == Opcode::Payload || opcode == Opcode::Open && no_entry;
            allow(true, Step::Arrive(place));
            allow(faulty, Step::Repeat(place));
            allow(faulty && needs_room, Step::Refuse(place));
            if !flight.late {
                allow(faulty, Step::Lose(place));
                allow(budget.late > 0, Step::Delay(place));
                allow(budget.late > 0, Step::DelayCopy(place));
            }
        }
        let calm = self.is_calm();
        for (side, end) in self.ends.iter().enumerate() {
            let link = &end.link;
            allow(end.phase != Phase::Ready, Step::Age(side));
            allow(budget.resets > 0, Step::Reset(side));
            if end.is_silent(scenario) {
                continue;
            }
            allow(link.work().is_some(), Step::Work(side));
            allow(budget.packets[side] > 0, Step::Send(side));
            if link.timeout().is_some() {
                allow(calm, Step::Timeout(side));
                // Plain TTPoE relies on the pause after an abort to outlast a round trip.
                let may_be_early = scenario.is_extended() || !link.cooling;
                allow(!calm && faulty && may_be_early, Step::EarlyTimeout(side));
            }
            let open = link.state == State::Open;
            allow(
                budget.closes > 0 && open && !link.life.close_wanted,
                Step::Close(side),
            );
            let half_open = link.state == State::OpenRecd && link.waiting == 0;
            allow(budget.closes > 0 && half_open, Step::Evict(side));
            if budget.aborts > 0 && (link.state != State::Closed || link.waiting > 0) {
                allow(true, Step::Abort(side));
                allow(true, Step::GiveUp(side));
            }
        }
    }

    /// Nothing but a timer or a late frame can move things on.
    fn is_calm(&self) -> bool {
        self.wire.iter().all(|flight| flight.late)
            && self.ends.iter().all(|end| end.link.work().is_none())
    }

    /// Takes `step`, and tells which trigger came of it.
    pub fn take(&mut self, scenario: &Scenario, step: Step) -> Option<Trigger> {
        self.pay(step);
        let (side, trigger) = match step {
            Step::Arrive(place)
            | Step::Repeat(place)
            | Step::Refuse(place)
            | Step::DelayCopy(place) => {
                let flight = self.wire[place];
                match step {
                    Step::Repeat(_) => {}
                    Step::DelayCopy(_) => self.delay(place),
                    _ => _ = self.wire.remove(place),
                }
                return self.receive(scenario, flight, step != Step::Refuse(place));
            }
            Step::Work(side) => (side, self.ends[side].link.work()?),
            Step::Timeout(side) | Step::EarlyTimeout(side) => {
                (side, self.ends[side].link.timeout()?)
            }
            Step::Evict(side) => (side, Trigger::Evict),
            Step::Abort(side) => (side, Trigger::Abort),
            Step::GiveUp(side) => (side, Trigger::GiveUp),
            _ => {
                match step {
                    Step::Lose(place) => _ = self.wire.remove(place),
                    Step::Delay(place) => self.delay(place),
                    Step::Send(side) => self.ends[side].link.accept_packet(),
                    Step::Close(side) => self.ends[side].link.life.close_wanted = true,
                    Step::Age(side) => self.age(scenario, side),
                    Step::Reset(side) => self.reset(scenario, side),
                    _ => unreachable!(),
                }
                return None;
            }
        };
        self.fire(scenario, side, trigger, None);
        Some(trigger)
    }

    fn delay(&mut self, place: usize) {
        let flight = self.wire.remove(place);
        self.put(InFlight {
            late: true,
            ..flight
        });
    }

    fn pay(&mut self, step: Step) {
        let budget = &mut self.budget;
        match step {
            Step::Arrive(_) | Step::Work(_) | Step::Age(_) | Step::Timeout(_) => {}
            Step::Send(side) => budget.packets[side] -= 1,
            Step::Lose(_) | Step::Repeat(_) | Step::Refuse(_) | Step::EarlyTimeout(_) => {
                budget.faults -= 1
            }
            Step::Delay(_) | Step::DelayCopy(_) => budget.late -= 1,
            Step::Close(_) | Step::Evict(_) => budget.closes -= 1,
            Step::Abort(_) | Step::GiveUp(_) => budget.aborts -= 1,
            Step::Reset(_) => budget.resets -= 1,
        }
    }
}
