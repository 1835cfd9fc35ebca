//! A run without faults, in which every frame arrives and every timer gets its turn.

use ttpgen_spec::states::{Action, State, Trigger, cell};

use crate::scenario::Scenario;
use crate::steps::Step;
use crate::world::{Effect, End, Phase, World};

/// Timeouts in a row without a reply, after which an end gives up.
const PATIENCE: usize = 6;

#[derive(Default)]
pub struct FairRun {
    timer_turn: usize,
    unanswered: [usize; 2],
}

impl FairRun {
    /// Takes the next step, unless every core is closed and no end has a packet.
    pub fn step(&mut self, scenario: &Scenario, world: &mut World) -> bool {
        let first = |has: fn(&End) -> bool| world.ends.iter().position(has);
        let step = (first(|end| end.phase != Phase::Ready).map(Step::Age))
            .or_else(|| world.prompt_step())
            .or_else(|| world.wire.first().map(|_| Step::Arrive(0)))
            .or_else(|| first(|end| end.link.life.owed).map(Step::AckDue))
            .or_else(|| first(|end| end.link.mourning).map(Step::EndMourning));
        match step {
            Some(step) => self.take(scenario, world, step),
            None if first(|end| end.link.has_entry() || end.packets() > 0).is_none() => {
                return false;
            }
            None => self.run_out_a_timer(scenario, world),
        }
        true
    }

    fn take(&mut self, scenario: &Scenario, world: &mut World, step: Step) {
        let unanswered = &mut self.unanswered[world.actor(step)];
        world.take(scenario, step, &mut |effect| match effect {
            Effect::Cell(_, Trigger::Replay | Trigger::Timeout) => *unanswered += 1,
            Effect::Cell(state, trigger)
                if cell(state, trigger).is_some_and(|it| it.actions.contains(&Action::Heard)) =>
            {
                *unanswered = 0;
            }
            _ => {}
        });
    }

    fn run_out_a_timer(&mut self, scenario: &Scenario, world: &mut World) {
        let side = self.timer_turn;
        self.timer_turn ^= 1;
        let idle = world.ends.iter().all(|end| end.packets() == 0);
        let end = &mut world.ends[side];
        end.link.life.close_wanted |= idle && end.link.state == State::Open;
        if end.module.is_none_or(|module| module.timer_runs) {
            self.take(scenario, world, Step::Timeout(side));
        }
        // Only a plain end whose peer has lost the link may need to give up.
        let upsets = scenario.budget.aborts + scenario.budget.resets;
        if self.unanswered[side] == PATIENCE && !scenario.is_extended() && upsets > 0 {
            self.unanswered[side] = 0;
            world.fire(scenario, side, Trigger::GiveUp, None, &mut |_| {});
        }
    }
}
