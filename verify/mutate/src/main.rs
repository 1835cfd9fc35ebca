//! Plants single faults in the emitted Verilog, and measures how many the tests catch and how many
//! lines they reach. `docs/reference/evidence.md` has the method.

mod coverage;
mod fault;
mod folder;
mod hunt;
mod notes;
mod report;
mod sample;
mod suite;
mod survey;
mod verilog;
mod wrapper;

use std::path::PathBuf;
use std::{env, fs, thread};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use ttpgen_tools::Tool;

use folder::Folder;

/// Plants single faults in the emitted Verilog, and measures what the tests notice.
#[derive(Parser)]
struct Arguments {
    /// What to do. `survey` and `hunt` go on from where they were stopped.
    #[arg(default_values = ["sample", "build", "survey", "hunt", "report"])]
    steps: Vec<Step>,
    /// The least number of faults. Every block gets one.
    #[arg(long, default_value_t = 320)]
    faults: usize,
    /// Picks the faults.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Seconds of tests after which a fault counts as having survived.
    #[arg(long, default_value_t = 20)]
    budget: u32,
    /// Hunt only for the fault of this name. It may be repeated.
    #[arg(long, value_name = "FAULT")]
    only: Vec<String>,
    /// Tests that run at once [default: one for each processor]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Where to keep the builds, the results and the report.
    #[arg(long, default_value = "build/mutate")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    /// Draw the faults, and forget all results.
    Sample,
    /// Build the tests.
    Build,
    /// Run each test once, with no fault.
    Survey,
    /// Switch each fault on, and run the tests that meet it.
    Hunt,
    /// Write report.md, and fail if a figure misses its goal.
    Report,
}

fn main() -> Result<()> {
    let words: Vec<_> = env::args().collect();
    if words[0].ends_with("/verilator") {
        return wrapper::main(&words[1..]);
    }
    let arguments = Arguments::parse();
    let folder = Folder::at(&arguments.output)?;
    let processors = thread::available_parallelism()?.get();
    let workers = arguments.jobs.map_or(processors, usize::from);
    for step in &arguments.steps {
        match step {
            Step::Sample => start_anew(&folder, &arguments)?,
            Step::Build => suite::build(&folder)?,
            Step::Survey => survey::run(&folder, workers)?,
            Step::Hunt => hunt::run(&folder, workers, arguments.budget.into(), &arguments.only)?,
            Step::Report => report::run(&folder)?,
        }
    }
    Ok(())
}

fn start_anew(folder: &Folder, arguments: &Arguments) -> Result<()> {
    let faults = sample::draw(arguments.faults, arguments.seed)?;
    println!("drew {} faults", faults.len());
    if folder.results().exists() {
        fs::remove_dir_all(folder.results())?;
    }
    folder.save(&folder.sample(), &faults)?;
    // The cache of builds goes by Verilator's version, so the faults become part of that.
    let sample = sample::hash(&serde_json::to_string(&faults)?) as u32;
    let version = Tool::Verilator.find()?.version().to_owned();
    Ok(fs::write(
        folder.banner(),
        format!("Verilator {version}.{sample}\n"),
    )?)
}
