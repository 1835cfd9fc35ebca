//! Runs the real `ttpgen` in a scratch folder.

// Each test file uses its own share of this.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;
use ttpgen_tools::{Tool, run};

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

    /// A line of shell, with `ttpgen` and the tools that `make test` installs on its `PATH`.
    pub fn shell(&self, line: &str) -> Command {
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        let tools = env::var_os("TTPGEN_TOOLS").map_or(repository.join(".tools"), PathBuf::from);
        let [icarus, verilator] = [Tool::Icarus, Tool::Verilator].map(|it| it.find().unwrap());
        let programs = [
            env!("CARGO_BIN_EXE_ttpgen").as_ref(),
            icarus.path(),
            verilator.path(),
        ];
        let (path, homes) = (
            env::var_os("PATH").unwrap(),
            programs.map(|it| it.parent().unwrap().into()),
        );
        let folders = [tools.join("venv/bin")]
            .into_iter()
            .chain(homes)
            .chain(env::split_paths(&path));
        let mut command = Command::new("sh");
        (command.args(["-c", line]).current_dir(&self.0))
            .env(
                "PATH",
                env::join_paths(folders.chain([tools.join("bin")])).unwrap(),
            )
            .env_remove("MAKEFLAGS");
        command
    }

    /// All that such a line prints. It must succeed.
    pub fn run(&self, line: &str) -> String {
        run(&mut self.shell(line)).unwrap()
    }

    /// These fields of each frame of `wire.pcap` that passes `filter`, by the dissector in `core`.
    pub fn dissect(&self, filter: &str, fields: &str) -> Vec<Vec<String>> {
        let fields = fields.replace(' ', " -e ");
        let tshark = "tshark -n -X lua_script:core/ttpoe.lua -r wire.pcap -T fields";
        let line =
            format!("{tshark} -Y '_ws.lua.error || ({filter})' -e _ws.expert.message -e {fields}");
        let printed = String::from_utf8(finish(&mut self.shell(&line), 0).stdout).unwrap();
        assert!(!printed.contains("Lua Error"), "{printed}");
        let cells = |row: &str| row.split('\t').skip(1).map(str::to_owned).collect();
        printed.lines().map(cells).collect()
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
