//! The promises, and the search for a run that breaks one.

use std::collections::HashSet;
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use stateright::{Checker, HasDiscoveries, Model, Property};

use crate::fair::FairRun;
use crate::scenario::{Budget, Scenario};
use crate::steps::Step;
use crate::world::{Broken, Effect, World};

/// An end that is refused reopens for ever, so the search stops at this many lives.
const MAX_LIVES: u8 = 4;
/// A fair run that takes longer than this is going round in circles.
const MAX_FAIR_STEPS: usize = 400;

/// What must hold in every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// No packet is delivered twice.
    NeverTwice,
    /// None is delivered after a later one.
    InOrder,
    /// None is taken for acknowledged, or let go by a core without a report, unless it was delivered.
    NoSilentLoss,
    /// With no more faults, every packet is settled and every core can close.
    NeverStuck,
    /// No outcome is reported as unknown.
    NothingUnknown,
    /// Tesla's module throws none of its own packets away.
    NothingDropped,
}

/// The shortest run that breaks a promise.
pub struct Counterexample {
    /// Which promise.
    pub broken: &'static str,
    /// The run.
    pub steps: Vec<Step>,
}

struct Handshake {
    scenario: Scenario,
    promises: Vec<Promise>,
    /// Hashes of the states known to drain.
    draining: Mutex<HashSet<u64>>,
    hasher: RandomState,
}

impl Model for Handshake {
    type State = World;
    type Action = Step;

    fn init_states(&self) -> Vec<World> {
        vec![World::new(&self.scenario)]
    }

    fn actions(&self, world: &World, steps: &mut Vec<Step>) {
        world.steps(&self.scenario, steps);
    }

    fn next_state(&self, world: &World, step: Step) -> Option<World> {
        let mut world = world.clone();
        world.take(&self.scenario, step, &mut |_| {});
        world.broken.unknown &= self.promises.contains(&Promise::NothingUnknown);
        world.broken.dropped &= self.promises.contains(&Promise::NothingDropped);
        Some(world)
    }

    fn within_boundary(&self, world: &World) -> bool {
        let last_life = self.scenario.first_life + MAX_LIVES;
        world.ends.iter().all(|end| end.link.lives <= last_life)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let always = Property::<Self>::always;
        let property = |promise: &Promise| match promise {
            Promise::NeverTwice => always("never twice", |_, world| !world.broken.twice),
            Promise::InOrder => always("in order", |_, world| !world.broken.out_of_order),
            Promise::NoSilentLoss => always("no silent loss", |_, world| !world.broken.lost),
            Promise::NeverStuck => always("never stuck", Self::drains),
            Promise::NothingUnknown => always("nothing unknown", |_, world| !world.broken.unknown),
            Promise::NothingDropped => always("nothing dropped", |_, world| !world.broken.dropped),
        };
        self.promises.iter().map(property).collect()
    }
}

impl Handshake {
    fn drains(&self, world: &World) -> bool {
        let mut draining = self.draining.lock().unwrap();
        let mut world = world.clone();
        let mut run = FairRun::default();
        let mut visited = Vec::new();
        for _ in 0..MAX_FAIR_STEPS {
            (world.budget, world.broken) = (Budget::default(), Broken::default());
            let hash = self.hasher.hash_one(&world);
            if draining.contains(&hash) || !run.step(&self.scenario, &mut world) {
                draining.extend(visited);
                return true;
            }
            visited.push(hash);
        }
        false
    }
}

/// Visits every state, up to the first that breaks one of `promises`, and prints how many there were.
pub fn counterexample(scenario: Scenario, promises: &[Promise]) -> Option<Counterexample> {
    let model = Handshake {
        scenario,
        promises: promises.to_vec(),
        draining: Mutex::default(),
        hasher: RandomState::new(),
    };
    let checker = model.checker().finish_when(HasDiscoveries::Any);
    let checker = checker.spawn_bfs().join();
    let Scenario { ends, budget, .. } = scenario;
    println!(
        "{} states: {ends:?}, {budget:?}",
        checker.unique_state_count()
    );
    let (broken, path) = checker.discoveries().into_iter().next()?;
    let steps = path.into_actions();
    Some(Counterexample { broken, steps })
}

/// A line for each step: its triggers, and the ends' states and the wire after it.
pub fn narrate(scenario: &Scenario, steps: &[Step]) -> String {
    let mut world = World::new(scenario);
    let mut text = String::new();
    for &step in steps {
        let mut triggers = String::new();
        world.take(scenario, step, &mut |effect| {
            if let Effect::Cell(_, trigger) = effect {
                triggers += &format!("{trigger:?} ");
            }
        });
        let state = |end: crate::End| end.module.map_or(end.link.state, |it| it.state);
        let [a, b] = world.ends.map(|end| format!("{:?}", state(end)));
        write!(text, "{:16}{triggers:16}{a:10}{b:10}", format!("{step:?}")).unwrap();
        for flight in &world.wire {
            let late = if flight.late { "late " } else { "" };
            write!(text, " [{late}{} to {}]", flight.frame, flight.to).unwrap();
        }
        text.push('\n');
    }
    text
}
