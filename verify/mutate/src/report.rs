//! The figures, the faults that no test caught, and the lines that none reached.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};

use crate::coverage::Coverage;
use crate::fault::Fault;
use crate::folder::Folder;
use crate::hunt::{self, Trail};
use crate::notes::Notes;
use crate::survey;

const FAULTS_GOAL: usize = 300;
const CAUGHT_GOAL: f64 = 95.0;
const COVERAGE_GOAL: f64 = 98.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Caught,
    Harmless,
    Survived,
}

/// A fault counts against the tests unless it has an argument that no run contradicts.
fn fate(fault: &Fault, trail: &Trail, notes: &Notes) -> Fate {
    match trail {
        Trail {
            caught_by: Some(_), ..
        } => Fate::Caught,
        Trail {
            seen_by: None,
            passed,
            ..
        } if !passed.is_empty() && notes.harmless.contains_key(&fault.name) => Fate::Harmless,
        _ => Fate::Survived,
    }
}

pub fn run(folder: &Folder) -> Result<()> {
    let (faults, runs, notes) = (folder.faults()?, survey::results(folder)?, Notes::read()?);
    let trails = Vec::from_iter((0..faults.len()).map(|number| hunt::trail(folder, number)));
    let numbers = |wanted| {
        let has_it = |&at: &usize| fate(&faults[at], &trails[at], &notes) == wanted;
        Vec::from_iter((0..faults.len()).filter(has_it))
    };
    let [caught, harmless, survivors] = [Fate::Caught, Fate::Harmless, Fate::Survived].map(numbers);
    let Coverage { lines, designs } = Coverage::new(folder, &runs)?;
    let designs = designs.len();
    let missed = Vec::from_iter(lines.iter().filter(|line| !line.is_covered));
    let share = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    let caught_share = share(caught.len(), caught.len() + survivors.len());
    let coverage = share(lines.len() - missed.len(), lines.len());

    let mut text = format!(
        "# Mutation\n\n\
         {} faults in {} blocks: {} caught, {} harmless, {} survivors.\n\
         Caught: {caught_share:.1}% of those that are not harmless (goal {CAUGHT_GOAL}%), and {:.1}% of all.\n\
         Line coverage: {coverage:.1}% of {} lines (goal {COVERAGE_GOAL}%), by {} tests on {designs} designs.\n",
        faults.len(),
        BTreeSet::from_iter(faults.iter().map(|fault| &fault.block)).len(),
        caught.len(),
        harmless.len(),
        survivors.len(),
        share(caught.len(), faults.len()),
        lines.len(),
        runs.len(),
    );
    for (title, numbers) in [("Survivors", &survivors), ("Harmless", &harmless)] {
        writeln!(text, "\n## {title}\n")?;
        for &number in numbers {
            let met = runs.iter().filter(|it| it.infections.contains_key(&number));
            describe(
                &mut text,
                &faults[number],
                &trails[number],
                met.count(),
                &notes,
            )?;
        }
    }
    print!("{}", text.split("\n## Harmless").next().unwrap_or_default());
    writeln!(text, "\n## Lines that no test reaches\n")?;
    for line in missed {
        writeln!(text, "- `{}`: `{}`", line.module, line.text)?;
    }
    writeln!(text, "\n## Caught\n")?;
    for number in caught {
        let (Fault { name, after, .. }, test) = (&faults[number], &trails[number].caught_by);
        writeln!(
            text,
            "- `{name}`: `{after}`, by {}",
            test.as_deref().unwrap_or_default()
        )?;
    }
    let path = folder.0.join("report.md");
    fs::write(&path, text)?;
    println!("\nThe whole report is in {}.", path.display());
    ensure!(
        faults.len() >= FAULTS_GOAL && caught_share >= CAUGHT_GOAL && coverage >= COVERAGE_GOAL,
        "a figure misses its goal"
    );
    Ok(())
}

fn describe(
    text: &mut String,
    fault: &Fault,
    trail: &Trail,
    met: usize,
    notes: &Notes,
) -> Result<()> {
    let Fault {
        name,
        before,
        after,
        ..
    } = fault;
    let ports = match &trail.seen_by {
        Some(test) => format!("An output differed in {test}."),
        None => "No output differed.".to_owned(),
    };
    let note = notes.survivors.get(name).or(notes.harmless.get(name));
    let (note, ran) = (note.map_or("It has no note.", |it| it), trail.passed.len());
    writeln!(text, "- `{name}`: `{before}`\n  becomes `{after}`.")?;
    Ok(writeln!(
        text,
        "  {ran} tests ran with it; it changes its expression in {met}. {ports}\n  {note}"
    )?)
}
