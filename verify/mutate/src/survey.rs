//! Runs every test once with all faults off, to learn what it covers and which faults it would meet.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::folder::Folder;
use crate::suite::{self, Run};

/// Enough to compile the largest design.
const PATIENCE: Duration = Duration::from_secs(1800);

/// Runs the tests that have not passed yet.
pub fn run(folder: &Folder, workers: usize) -> Result<()> {
    let has_passed = |test: &str| {
        let run = folder.load::<Run>(&folder.result("tests", test));
        run.is_ok_and(|run| run.passed)
    };
    let mut tests = suite::list(folder)?;
    tests.retain(|test| !has_passed(test));
    // Neighbours share their designs, which each process has to generate.
    let family = |test: &'_ String| Vec::from_iter(test.split("::").take(2)).concat();
    let families: Vec<_> = tests.chunk_by(|a, b| family(a) == family(b)).collect();
    suite::share(families, workers, |family| {
        let names = Vec::from_iter(family.iter().map(String::as_str));
        suite::execute(folder, &names, None, PATIENCE, |run| {
            println!("{} {}", if run.passed { "ran" } else { "FAILED" }, run.test);
            folder.save(&folder.result("tests", &run.test), &run)?;
            Ok(true)
        })
    })?;
    tests.retain(|test| !has_passed(test));
    ensure!(
        tests.is_empty(),
        "these tests fail with no fault: {tests:#?}"
    );
    Ok(())
}

/// What the tests that passed did.
pub fn results(folder: &Folder) -> Result<Vec<Run>> {
    let load = |test: &String| folder.load::<Run>(&folder.result("tests", test)).ok();
    let tests = suite::list(folder)?;
    Ok(tests
        .iter()
        .filter_map(load)
        .filter(|run| run.passed)
        .collect())
}
