//! Replays the model's runs on the emitted Verilog. After each step a core must have sent the same
//! frames, delivered the same packets, reported the same events, and hold the same entry as its model.
//!
//! `TTPGEN_SEED=N` changes the random runs.

mod puppet;

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_model::*;
use ttpgen_spec::header::Opcode;
use ttpgen_spec::states::{State, Trigger, cell};

use puppet::{FIRST_LIFE, Puppet, entry_of};

const ALL_ENDS: [Ends; 6] = [
    Ends::Plain,
    Ends::Mixed,
    Ends::Module,
    Ends::Extended,
    Ends::Lazy,
    Ends::Ticketed,
];
const RUN_STEPS: usize = 60;
/// These need credits, pieces, or 255 payloads, which the model has not.
const BEYOND_THE_MODEL: [Trigger; 4] = [
    Trigger::Probe,
    Trigger::ProbeAnswer,
    Trigger::Starved,
    Trigger::PayloadAncient,
];

/// Cells of the state table, by the codes of their trigger and state.
type Cells = BTreeSet<(usize, usize)>;

fn scenario(ends: Ends, budget: Budget) -> Scenario {
    Scenario {
        acquainted: false,
        replayable: true,
        first_life: FIRST_LIFE,
        ..Scenario::new(ends, budget)
    }
}

/// Returns the packets that each core delivered.
fn replay(scenario: &Scenario, steps: &[Step], seed: u64) -> Result<[Vec<u8>; 2]> {
    let cores = if scenario.ends == Ends::Module { 1 } else { 2 };
    let puppets = (0..cores).map(|side| Puppet::new(scenario, side, seed));
    let mut puppets = puppets.collect::<Result<Vec<_>>>()?;
    let (mut world, mut delivered) = (World::new(scenario), [Vec::new(), Vec::new()]);
    for (number, &step) in steps.iter().enumerate() {
        if !matches!(step, Step::Work(_) | Step::Room(_)) {
            let side = world.actor(step);
            let effects = compare(scenario, &mut world, &mut puppets, step).with_context(|| {
                format!(
                    "in the last step of {scenario:?}\n{}",
                    narrate(scenario, &steps[..=number])
                )
            })?;
            delivered[side].extend(effects.iter().filter_map(|effect| match effect {
                Effect::Delivered(packet) => Some(*packet),
                _ => None,
            }));
        }
    }
    Ok(delivered)
}

/// Takes a step, and all that follows from it by itself, in the model and on the cores.
fn compare(
    scenario: &Scenario,
    world: &mut World,
    puppets: &mut [Puppet],
    step: Step,
) -> Result<Vec<Effect>> {
    let (side, mut expected) = (world.actor(step), Vec::new());
    if let Some(puppet) = puppets.get_mut(side) {
        let frame = match step {
            Step::Arrive(at) | Step::Repeat(at) | Step::DelayCopy(at) | Step::Refuse(at) => {
                Some(world.wire[at].frame)
            }
            _ => None,
        };
        puppet.take(scenario, step, &world.ends[side], frame)?;
    }
    let mut next = Some(step);
    while let Some(step) = next {
        world.take(scenario, step, &mut |effect| match effect {
            Effect::Cell(..) => {}
            Effect::Sent(frame, copies) => expected.extend(vec![Effect::Sent(frame, 1); copies]),
            other => expected.push(other),
        });
        next = world.prompt_step();
    }
    for (core, puppet) in puppets.iter_mut().enumerate() {
        puppet.follow_clock(&world.ends[core])?;
        let (entry, wanted_entry) = (puppet.entry()?, entry_of(&world.ends[core]));
        let found = by_port(puppet.effects()?);
        let wanted = by_port(if core == side {
            expected.clone()
        } else {
            Vec::new()
        });
        ensure!(
            found == wanted,
            "core {core} did\n  {found:x?}\nbut its model\n  {wanted:x?}"
        );
        ensure!(
            entry == wanted_entry,
            "core {core} has the entry {entry:x?}, but its model {wanted_entry:x?}"
        );
    }
    Ok(expected)
}

/// Order counts only within a port, and control frames overtake payloads.
fn by_port(mut effects: Vec<Effect>) -> Vec<Effect> {
    effects.sort_by_key(|effect| match effect {
        Effect::Sent(frame, _) => u8::from(frame.opcode == Opcode::Payload),
        Effect::Delivered(_) => 2,
        _ => 3,
    });
    effects
}

/// A random run, and the cells that it visits.
fn walk(rng: &mut Rng) -> (Scenario, Vec<Step>, Cells) {
    let mut some = |most| rng.u8(..=most);
    let budget = Budget::packets(some(6), some(6))
        .faults(some(8))
        .late(some(4))
        .closes(some(4));
    let budget = budget.evictions(some(2)).aborts(some(2)).resets(some(1));
    let scenario = scenario(ALL_ENDS[rng.usize(..ALL_ENDS.len())], budget);
    let (mut world, mut steps, mut cells) = (World::new(&scenario), Vec::new(), Cells::new());
    while steps.len() < RUN_STEPS || world.prompt_step().is_some() {
        let mut choices = Vec::new();
        world.steps(&scenario, &mut choices);
        // A run that spends its faults at once gets nowhere.
        let weight = |step: &Step| match step {
            Step::Arrive(at) if !world.wire[*at].late => 16,
            Step::Timeout(_) | Step::Age(_) | Step::Close(_) | Step::Evict(_) => 4,
            Step::Abort(_) | Step::GiveUp(_) | Step::Reset(_) => 1,
            _ => 2,
        };
        let lots = Vec::from_iter(choices.iter().flat_map(|step| vec![*step; weight(step)]));
        let Some(step) = rng.choice(lots) else { break };
        world.take(&scenario, step, &mut |effect| {
            if let Effect::Cell(state, trigger) = effect {
                cells.insert((trigger as usize, state as usize));
            }
        });
        steps.push(step);
    }
    (scenario, steps, cells)
}

/// Replays the first `runs` random runs, and of the next `searched` those that reach a new cell.
fn replay_walks(runs: usize, searched: usize) -> Result<()> {
    let seed = std::env::var("TTPGEN_SEED").map_or(Ok(1), |seed| seed.parse())?;
    let (mut rng, mut reached) = (Rng::with_seed(seed), Cells::new());
    let (mut replayed, mut total_steps) = (0, 0);
    for number in 0..runs + searched {
        let (scenario, steps, cells) = walk(&mut rng);
        if number < runs || !cells.is_subset(&reached) {
            replay(&scenario, &steps, seed + number as u64)?;
            (replayed, total_steps) = (replayed + 1, total_steps + steps.len());
            reached.extend(cells);
        }
    }
    let pairs = Trigger::ALL
        .iter()
        .flat_map(|&trigger| State::ALL.iter().map(move |&state| (trigger, state)));
    let cells = Vec::from_iter(pairs.filter(|&(trigger, state)| cell(state, trigger).is_some()));
    let missed = cells
        .iter()
        .filter(|&&(trigger, state)| !reached.contains(&(trigger as usize, state as usize)));
    println!(
        "{replayed} runs of {total_steps} steps reached {} of {} cells.",
        reached.len(),
        cells.len()
    );
    println!("The others: {:?}", Vec::from_iter(missed));
    for trigger in Trigger::ALL
        .iter()
        .filter(|it| !BEYOND_THE_MODEL.contains(it))
    {
        ensure!(
            reached.iter().any(|it| it.0 == *trigger as usize),
            "no run had {trigger:?}"
        );
    }
    Ok(())
}

#[test]
fn random_runs_agree() -> Result<()> {
    replay_walks(40, 100_000)
}

#[test]
#[ignore = "make model"]
fn larger_budgets_of_random_runs_agree() -> Result<()> {
    replay_walks(400, 100_000)
}

#[test]
fn what_plain_ttpoe_cannot_promise_happens_on_the_verilog_too() -> Result<()> {
    for (ends, budget) in [
        (Ends::Plain, Budget::packets(1, 0).late(2).closes(1)),
        (Ends::Plain, Budget::packets(1, 1).faults(1).resets(1)),
        (Ends::Module, Budget::packets(0, 1).faults(1).resets(1)),
    ] {
        let scenario = scenario(ends, budget);
        let run =
            counterexample(scenario, &[Promise::NeverTwice]).context("the check found nothing")?;
        let delivered = replay(&scenario, &run.steps, 1)?;
        assert!(
            delivered.contains(&vec![0, 0]),
            "{scenario:?}: {delivered:?}"
        );
    }
    Ok(())
}

#[test]
fn a_model_with_a_flaw_does_not_agree() {
    for (flaw, ends, budget, promise) in [
        (
            Flaw::NoEchoCheck,
            Ends::Extended,
            Budget::packets(1, 0).late(2).closes(1),
            Promise::NeverTwice,
        ),
        (
            Flaw::NoReport,
            Ends::Extended,
            Budget::packets(1, 0).aborts(1),
            Promise::NoSilentLoss,
        ),
        (
            Flaw::HastyAck,
            Ends::Lazy,
            Budget::packets(1, 0).faults(1),
            Promise::NoSilentLoss,
        ),
        (
            Flaw::NoMourning,
            Ends::Ticketed,
            Budget::packets(2, 0).faults(1).late(1).closes(1).aborts(1),
            Promise::NeverTwice,
        ),
    ] {
        let scenario = Scenario {
            flaw,
            ..scenario(ends, budget)
        };
        let run = counterexample(scenario, &[promise]).expect("the check found nothing");
        let error = format!("{:#}", replay(&scenario, &run.steps, 1).unwrap_err());
        assert!(error.contains("but its model"), "{flaw:?}: {error}");
    }
}
