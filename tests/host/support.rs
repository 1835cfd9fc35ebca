//! Commands in the background, and the files that they move.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ttpgen_sim::harness::Namespace;

pub use crate::common::Scratch;

/// A test machine may be very busy.
pub const PATIENT: &str = "--give-up 20s";

/// A command in the background. It is killed if the test ends first.
pub struct Running {
    child: Child,
    notes: BufReader<ChildStderr>,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let notes = BufReader::new(child.stderr.take().unwrap());
        Self { child, notes }
    }

    pub fn ready(command: Command) -> Self {
        let (mut running, mut notes) = (Self::start(command), String::new());
        while !notes.contains("Ready as ") {
            assert!(running.notes.read_line(&mut notes).unwrap() > 0, "{notes}");
        }
        running
    }

    /// A `send` of standard input that is part of the way through: it has read more than it can hold.
    pub fn sending(command: Command) -> Self {
        let mut running = Self::start(command);
        running
            .child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&vec![7; 1_300_000])
            .unwrap();
        running
    }

    pub fn signal(self, signal: Signal) -> Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// All that it printed. Its input ends first.
    pub fn end(mut self, status: i32) -> String {
        let mut text = String::new();
        self.child.stdin = None;
        self.child
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
        self.notes.read_to_string(&mut text).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{text}");
        text
    }

    /// The same, but it must end by itself while its input is open and idle.
    pub fn end_unprompted(mut self, status: i32) -> String {
        let _input = self.child.stdin.take();
        self.end(status)
    }

    pub fn stop(self) -> String {
        self.signal(Signal::TERM).end(0)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// A scratch folder with the random file `sent`.
pub fn scratch_with(bytes: usize) -> Scratch {
    let (scratch, mut file) = (Scratch::new(), vec![0; bytes]);
    fastrand::Rng::with_seed(1).fill(&mut file);
    scratch.write("sent", file);
    scratch
}

#[track_caller]
pub fn assert_arrived(scratch: &Scratch, name: &str) {
    let [sent, copy] = ["sent", name].map(|name| fs::read(scratch.path(name)).unwrap());
    assert!(sent == copy, "{name} differs");
    fs::remove_file(scratch.path(name)).unwrap();
}

pub fn names(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

pub fn serve(scratch: &Scratch, options: &str) -> Running {
    Running::ready(scratch.command(&format!("sim serve --socket wire {options}")))
}

pub fn on_wire(line: &str) -> String {
    format!("host {line} --socket wire {PATIENT}")
}

/// `ttpgen` in a private network.
pub fn inside(network: &Namespace, scratch: &Scratch, line: &str) -> Command {
    let mut command = network.command(env!("CARGO_BIN_EXE_ttpgen"));
    command.current_dir(scratch.path("")).args(line.split(' '));
    command
}

/// The same in a user namespace of its own, where it has no privilege over that network.
pub fn unprivileged(network: &Namespace, line: &str) -> Command {
    let mut command = network.command("unshare");
    command
        .args(["--user", env!("CARGO_BIN_EXE_ttpgen")])
        .args(line.split(' '));
    command
}
