//! A run without faults, in which every frame arrives and every timer gets its turn.

use ttpgen_spec::states::{Action, State, Trigger, cell};

use crate::scenario::Scenario;
use crate::steps::Step;
use crate::world::{Phase, World};

/// Timeouts in a row without a reply, after which an end gives up.
const PATIENCE: usize = 6;

#[derive(Default)]
pub struct FairRun {
    timer_turn: usize,
    unanswered: [usize; 2],
}

impl FairRun {
    /// Takes the next step, unless both ends are closed with nothing to do.
    pub fn step(&mut self, scenario: &Scenario, world: &mut World) -> bool {
        let ends = world.ends;
        if let Some(side) = ends.iter().position(|end| end.phase != Phase::Ready) {
            world.take(scenario, Step::Age(side));
        } else if let Some(side) = ends.iter().position(|end| end.link.work().is_some()) {
            world.take(scenario, Step::Work(side));
        } else if let Some(flight) = world.wire.first() {
            let side = usize::from(flight.to);
            let trigger = world.take(scenario, Step::Arrive(0));
            let cell = trigger.and_then(|trigger| cell(ends[side].link.state, trigger));
            if cell.is_some_and(|cell| cell.actions.contains(&Action::Heard)) {
                self.unanswered[side] = 0;
            }
        } else if ends
            .iter()
            .any(|end| end.link.state != State::Closed || end.link.lingers)
        {
            self.run_out_a_timer(scenario, world);
        } else {
            return false;
        }
        true
    }

    fn run_out_a_timer(&mut self, scenario: &Scenario, world: &mut World) {
        let side = self.timer_turn;
        self.timer_turn ^= 1;
        let idle = world.ends.iter().all(|end| end.link.packets() == 0);
        let link = &mut world.ends[side].link;
        link.life.close_wanted |= idle && link.state == State::Open;
        if let Some(Trigger::Replay | Trigger::Timeout) = world.take(scenario, Step::Timeout(side))
        {
            self.unanswered[side] += 1;
        }
        // Only a plain end whose peer has lost the link may need to give up.
        let upsets = scenario.budget.aborts + scenario.budget.resets;
        if self.unanswered[side] == PATIENCE && !scenario.is_extended() && upsets > 0 {
            self.unanswered[side] = 0;
            world.fire(scenario, side, Trigger::GiveUp, None);
        }
    }
}
