//! Switches each fault on, and runs the tests that meet it, the most promising first, until one fails.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::fault::Fault;
use crate::folder::Folder;
use crate::notes::Notes;
use crate::suite::{self, Run};
use crate::survey;

/// Budgets are in seconds of a machine that does this much, so that every machine runs the same tests.
const WORK_PER_SECOND: f64 = 1.2e9;
/// What a test costs before its first cycle.
const START_SECONDS: f64 = 0.05;
/// A fault whose note explains why it is not caught gets this much less time.
const BRIEFER: f64 = 5.0;
/// Words are alike if this many letters are.
const STEM: usize = 5;

/// How far the hunt for one fault has come.
#[derive(Default, Serialize, Deserialize)]
pub struct Trail {
    pub caught_by: Option<String>,
    /// A test that passed, though some output was not what it is without the fault.
    pub seen_by: Option<String>,
    pub passed: BTreeSet<String>,
}

pub fn trail(folder: &Folder, number: usize) -> Trail {
    let path = folder.result("faults", &number.to_string());
    folder.load(&path).unwrap_or_default()
}

fn seconds(run: &Run) -> f64 {
    START_SECONDS + run.work as f64 / WORK_PER_SECOND
}

pub fn run(folder: &Folder, workers: usize, budget: f64, only: &[String]) -> Result<()> {
    let (faults, runs, notes) = (folder.faults()?, survey::results(folder)?, Notes::read()?);
    let coverage = Coverage::new(folder, &runs)?;
    let is_wanted = |fault: &Fault| only.is_empty() || only.contains(&fault.name);
    let jobs = faults.iter().enumerate().filter(|it| is_wanted(it.1));
    suite::share(jobs.collect(), workers, |(number, fault)| {
        let mut trail = trail(folder, number);
        if trail.caught_by.is_some() {
            return Ok(());
        }
        let suspect = notes.try_first.get(&fault.name);
        let is_known =
            notes.harmless.contains_key(&fault.name) || notes.survivors.contains_key(&fault.name);
        let budget = if is_known { budget / BRIEFER } else { budget };
        let mut plan = plan(number, fault, &runs, &coverage, budget, suspect);
        plan.retain(|run| !trail.passed.contains(&run.test));
        // Each process generates its designs anew, so they get more tests as hope fades.
        let (mut rest, mut portion) = (&plan[..], 0.5);
        while !rest.is_empty() && trail.caught_by.is_none() {
            let batch;
            (batch, rest) = rest.split_at(fitting(rest, portion).max(1));
            try_batch(folder, number, batch, &mut trail)?;
            folder.save(&folder.result("faults", &number.to_string()), &trail)?;
            portion *= 4.0;
        }
        match &trail.caught_by {
            Some(test) => println!("{}: caught by {test}", fault.name),
            None => println!("{}: survives {} tests", fault.name, trail.passed.len()),
        }
        Ok(())
    })
}

/// How many of the first runs fit in this time.
fn fitting(runs: &[&Run], mut time: f64) -> usize {
    let fits = |run: &&&Run| {
        time -= seconds(run);
        time >= 0.0
    };
    runs.iter().take_while(fits).count()
}

fn try_batch(folder: &Folder, number: usize, batch: &[&Run], trail: &mut Trail) -> Result<()> {
    let mut by_executable: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for run in batch {
        (by_executable
            .entry(suite::executable(&run.test))
            .or_default())
        .push(&*run.test);
    }
    let longest = batch.iter().map(|run| seconds(run)).fold(0.0, f64::max);
    let patience = Duration::from_secs_f64(90.0 + 20.0 * longest);
    for tests in by_executable.values() {
        if trail.caught_by.is_some() {
            break;
        }
        suite::execute(folder, tests, Some(number), patience, |run| {
            if !run.passed {
                trail.caught_by = Some(run.test);
                return Ok(false);
            }
            let is_same = |sound: &&Run| (&sound.test, sound.outputs) == (&run.test, run.outputs);
            if !batch.iter().any(is_same) {
                trail.seen_by.get_or_insert(run.test.clone());
            }
            trail.passed.insert(run.test);
            Ok(true)
        })?;
    }
    Ok(())
}

/// The tests to try, in order. One in which the fault never changes its expression cannot fail by it.
fn plan<'a>(
    number: usize,
    fault: &Fault,
    runs: &'a [Run],
    coverage: &Coverage,
    mut budget: f64,
    suspect: Option<&String>,
) -> Vec<&'a Run> {
    let affinities = coverage.affinities(&fault.block, runs.len());
    let usual = affinities.iter().sum::<f64>() / runs.len() as f64 + f64::EPSILON;
    let topic = stems(&format!("{} {}", fault.module, fault.before));
    // A constant is worked out only at power-up, before the probe counts.
    let is_ever_met = runs.iter().any(|run| run.infections.contains_key(&number));
    let scored = |(run, affinity): (&'a Run, f64)| {
        let has_block = |design| coverage.designs[design].contains(&fault.block);
        let infections = match is_ever_met {
            true => *run.infections.get(&number)? as f64,
            false => run.coverage.keys().any(has_block).then_some(1.0)?,
        };
        let likeness = stems(&run.test).intersection(&topic).count() as f64;
        let promise = (1.0 + affinity / usual) * (1.0 + 3.0 * likeness) * infections.powf(0.15);
        Some((promise / (0.3 + seconds(run)).sqrt(), run))
    };
    let mut left: Vec<_> = runs.iter().zip(affinities).filter_map(scored).collect();
    let mut plan = Vec::from_iter(runs.iter().find(|run| Some(&run.test) == suspect));
    left.retain(|(_, run)| Some(&run.test) != suspect);
    while let Some(best) = (0..left.len()).max_by(|&a, &b| left[a].0.total_cmp(&left[b].0)) {
        let (_, run) = left.swap_remove(best);
        if seconds(run) <= budget {
            budget -= seconds(run);
            plan.push(run);
            // What one test has missed, its kin will probably miss too.
            for (score, other) in &mut left {
                let steps = run.test.split("::").zip(other.test.split("::"));
                *score /=
                    [1.0, 1.0, 1.05, 1.5, 3.0][steps.take_while(|(a, b)| a == b).count().min(4)];
            }
        }
    }
    plan
}

fn stems(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    let stem = |word: &str| word[..word.len().min(STEM)].to_lowercase();
    words.filter(|word| word.len() > 2).map(stem).collect()
}
