//! The promises, and the search for a run that breaks one.

use std::collections::HashSet;
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use stateright::{Checker, HasDiscoveries, Model, Property};

use crate::fair::FairRun;
use crate::link::Frame;
use crate::scenario::{Budget, Scenario};
use crate::steps::Step;
use crate::world::{Broken, World};

/// An end that is refused reopens for ever, so the search stops at this many lives.
const MAX_LIVES: u8 = 4;
/// A fair run that takes longer than this is going round in circles.
const MAX_FAIR_STEPS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    NeverTwice,
    InOrder,
    /// A packet is let go only once it is delivered, or with a report.
    NoSilentLoss,
    /// With no more faults, every packet is settled and both ends can close.
    NeverStuck,
    NothingUnknown,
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
        vec![World::new(self.scenario.budget)]
    }

    fn actions(&self, world: &World, steps: &mut Vec<Step>) {
        world.steps(&self.scenario, steps);
    }

    fn next_state(&self, world: &World, step: Step) -> Option<World> {
        let mut world = world.clone();
        world.take(&self.scenario, step);
        world.broken.unknown &= self.promises.contains(&Promise::NothingUnknown);
        Some(world)
    }

    fn within_boundary(&self, world: &World) -> bool {
        world.ends.iter().all(|end| end.link.lives <= MAX_LIVES)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let property = |promise: &Promise| match promise {
            Promise::NeverTwice => {
                Property::<Self>::always("never twice", |_, world| !world.broken.twice)
            }
            Promise::InOrder => {
                Property::<Self>::always("in order", |_, world| !world.broken.out_of_order)
            }
            Promise::NoSilentLoss => {
                Property::<Self>::always("no silent loss", |_, world| !world.broken.lost)
            }
            Promise::NeverStuck => Property::always("never stuck", Self::drains),
            Promise::NothingUnknown => {
                Property::<Self>::always("nothing unknown", |_, world| !world.broken.unknown)
            }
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

/// The shortest run that breaks one of `promises`, as text.
pub fn counterexample(scenario: Scenario, promises: &[Promise]) -> Option<String> {
    let model = Handshake {
        scenario,
        promises: promises.to_vec(),
        draining: Mutex::default(),
        hasher: RandomState::new(),
    };
    let checker = model
        .checker()
        .finish_when(HasDiscoveries::Any)
        .spawn_bfs()
        .join();
    println!("{} states: {scenario:?}", checker.unique_state_count());
    let (name, path) = checker.discoveries().into_iter().next()?;
    Some(format!(
        "\"{name}\" is broken by:\n{}",
        narrate(&scenario, path.into_actions())
    ))
}

fn narrate(scenario: &Scenario, steps: Vec<Step>) -> String {
    let mut world = World::new(scenario.budget);
    let mut text = String::new();
    for step in steps {
        let trigger = world
            .take(scenario, step)
            .map(|trigger| format!("{trigger:?}"));
        let [a, b] = world.ends.map(|end| format!("{:?}", end.link.state));
        write!(
            text,
            "{:16}{:14}{a:10}{b:10}",
            format!("{step:?}"),
            trigger.unwrap_or_default()
        )
        .unwrap();
        for flight in &world.wire {
            let Frame {
                opcode,
                tx_id,
                rx_id,
                sender_life,
                receiver_life,
                ..
            } = flight.frame;
            let late = if flight.late { "late " } else { "" };
            write!(
                text,
                " [{late}{opcode:?}({tx_id}, {rx_id}) {sender_life}/{receiver_life} to {}]",
                flight.to
            )
            .unwrap();
        }
        text.push('\n');
    }
    text
}
