//! Runs a cocotb bench in Icarus.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use ttpgen_tools::{Tool, run};

/// Runs the Python text `bench` in `folder`, which holds its Verilog, and wants it to pass.
pub fn run_bench(bench: &str, folder: &Path) {
    let script = "cocotb_bench.py";
    fs::write(folder.join(script), bench).unwrap();

    let python = run(Tool::Cocotb.find().unwrap().command().arg("--python-bin")).unwrap();
    let icarus = Tool::Icarus.find().unwrap();
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = icarus.path().parent().map(Into::into).into_iter();
    let path = env::join_paths(folders.chain(env::split_paths(&path))).unwrap();
    let mut command = Command::new(python.trim());
    let output = command
        .arg(script)
        .current_dir(folder)
        .env("PATH", path)
        .output()
        .unwrap();
    let log = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&log));
}
