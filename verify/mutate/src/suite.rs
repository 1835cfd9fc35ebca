//! The tests of `sim/tests`, and the model's replay: finds them, and runs them with the probe.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use ttpgen_tools::run;

use crate::folder::{FOLDER_VARIABLE, Folder};

/// `host` is left out: some of its tests run in real time, and so never twice alike.
const EXECUTABLES: [&str; 7] = ["core", "board", "xaui", "adapter", "alone", "mac", "replay"];

/// What one test did.
#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    /// Its executable, `::`, and its path there.
    pub test: String,
    pub passed: bool,
    /// Evaluations times the size of the design, which is roughly in proportion to time.
    pub work: u64,
    /// A hash of all outputs in all cycles.
    pub outputs: u64,
    /// For each design, a `0` or `1` for each coverage counter.
    pub coverage: BTreeMap<String, String>,
    /// For each fault, how often its expression would have had another value.
    pub infections: BTreeMap<usize, u64>,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Builds the tests, and keeps copies, so that work on the sources cannot disturb a run.
pub fn build(folder: &Folder) -> Result<()> {
    let mut cargo = Command::new(env::var("CARGO").unwrap_or("cargo".to_owned()));
    cargo.args(["test", "--locked", "--workspace", "--no-run"]);
    cargo.args(EXECUTABLES.iter().flat_map(|name| ["--test", name]));
    let messages = run(cargo.arg("--message-format=json").current_dir(repository()))?;
    fs::create_dir_all(folder.programs())?;
    let keep = |from: &Path, name: &str| {
        let (draft, to) = (
            folder.programs().join("draft"),
            folder.programs().join(name),
        );
        fs::copy(from, &draft).and_then(|_| fs::rename(draft, to))
    };
    for line in messages.lines() {
        let message: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        let names = (message["executable"].as_str()).zip(message["target"]["name"].as_str());
        if let Some((path, name)) = names.filter(|(_, name)| EXECUTABLES.contains(name)) {
            keep(Path::new(path), name)?;
        }
    }
    Ok(keep(&env::current_exe()?, "verilator")?)
}

/// Every test that `make test` runs.
pub fn list(folder: &Folder) -> Result<Vec<String>> {
    let mut tests = Vec::new();
    for name in EXECUTABLES {
        let listing = |flags: &[&str]| run(Command::new(folder.programs().join(name)).args(flags));
        let (all, slow) = (listing(&["--list"])?, listing(&["--list", "--ignored"])?);
        let quick = (all.lines()).filter(|line| !slow.lines().any(|other| other == *line));
        let paths = quick.filter_map(|line| line.strip_suffix(": test"));
        tests.extend(paths.map(|path| format!("{name}::{path}")));
    }
    Ok(tests)
}

pub fn executable(test: &str) -> &str {
    test.split("::").next().unwrap_or(test)
}

/// Runs tests of one executable in turn, for as long as `finished` says so. A test that crashes, or is
/// silent for longer than `patience`, has failed and is the last.
pub fn execute(
    folder: &Folder,
    tests: &[&str],
    fault: Option<usize>,
    patience: Duration,
    mut finished: impl FnMut(Run) -> Result<bool>,
) -> Result<()> {
    let name = executable(tests[0]);
    let path = env::var_os("PATH").unwrap_or_default();
    let path = [folder.programs()]
        .into_iter()
        .chain(env::split_paths(&path));
    let mut child = Command::new(folder.programs().join(name))
        .args(["--test-threads=1", "--color=never", "--exact"])
        .args(tests.iter().map(|test| &test[name.len() + 2..]))
        .current_dir(repository().join("sim"))
        .env("PATH", env::join_paths(path)?)
        .env("TTPGEN_CACHE", folder.0.join("cache"))
        .env(FOLDER_VARIABLE, &folder.0)
        .envs(fault.map(|number| ("TTPGEN_FAULT", number.to_string())))
        .env("RUST_BACKTRACE", "0")
        .env_remove("TTPGEN_SEED")
        .env_remove("TTPGEN_TRACE")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (sender, lines) = mpsc::channel();
    let output = BufReader::new(child.stdout.take().context("no output")?);
    thread::spawn(move || {
        (output.lines().map_while(Result::ok)).try_for_each(|it| sender.send(it))
    });

    // They run in this order, and a test's name may show only once it has ended.
    let mut tests = tests.to_vec();
    tests.sort_unstable();
    let follow = || {
        for test in tests {
            let mut run = Run {
                test: test.to_owned(),
                ..Run::default()
            };
            let mut ended = false;
            while !ended && let Ok(line) = lines.recv_timeout(patience) {
                if let Some(report) = line.strip_prefix("@probe ") {
                    run.note(report).context("the probe's line is garbled")?;
                } else if let Some((start, _)) = line.split_once(" ... ") {
                    ensure!(
                        start.contains(&test[name.len() + 2..]),
                        "{start} ran for {test}"
                    );
                }
                let word = line.rsplit(" ... ").next();
                (run.passed, ended) = (word == Some("ok"), matches!(word, Some("ok" | "FAILED")));
            }
            if !finished(run)? || !ended {
                break;
            }
        }
        Ok(())
    };
    let outcome = { follow }();
    child.kill()?;
    child.wait()?;
    outcome
}

impl Run {
    fn note(&mut self, report: &str) -> Option<()> {
        let mut words = report.split(' ');
        let (design, evaluations) = (words.next()?, words.next()?.parse::<u64>().ok()?);
        self.outputs = self.outputs.wrapping_add(words.next()?.parse().ok()?);
        let hits = words.next()?;
        self.work += evaluations * hits.len() as u64;
        let known = self.coverage.get(design).map_or(hits, String::as_str);
        let either = known.chars().zip(hits.chars()).map(|(a, b)| a.max(b));
        self.coverage.insert(design.to_owned(), either.collect());
        for (fault, count) in words.filter_map(|word| word.split_once(':')) {
            *self.infections.entry(fault.parse().ok()?).or_default() +=
                count.parse::<u64>().ok()?;
        }
        Some(())
    }
}

/// Does the jobs on `workers` threads, in order, up to the first error.
pub fn share<T: Send>(
    jobs: Vec<T>,
    workers: usize,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let jobs = Mutex::new(jobs.into_iter());
    let next = || jobs.lock().ok()?.next();
    thread::scope(|scope| {
        let worker = |_| scope.spawn(|| std::iter::from_fn(next).try_for_each(&work));
        let threads: Vec<_> = (0..workers).map(worker).collect();
        (threads.into_iter()).try_for_each(|thread| thread.join().expect("a worker panicked"))
    })
}
