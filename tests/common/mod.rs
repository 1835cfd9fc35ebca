//! Runs the real `ttpgen` in a scratch folder.

// Each test file uses its own share of this.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// `ttpgen` with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ttpgen"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    /// The standard output of a run that must succeed.
    pub fn succeed(&self, line: &str) -> String {
        String::from_utf8(finish(&mut self.command(line), 0).stdout).unwrap()
    }

    /// The standard error of a run that must fail, and not by a panic.
    pub fn fail(&self, line: &str) -> String {
        String::from_utf8(finish(&mut self.command(line), 1).stderr).unwrap()
    }
}

pub fn finish(command: &mut Command, status: i32) -> Output {
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        output.status.code(),
        Some(status),
        "{command:?}\n{complaint}"
    );
    output
}
