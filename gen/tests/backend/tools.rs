//! The programs that read the Verilog.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use ttpgen_gen::verilog::Design;
use ttpgen_tools::{Tool, run};

pub fn text(design: &Design) -> String {
    design.modules.iter().map(|module| &*module.text).collect()
}

/// Writes a file for each module, and returns their names.
fn write(design: &Design, folder: &Path) -> Vec<String> {
    let files = design.modules.iter().map(|module| {
        let file = format!("{}.v", module.name);
        std::fs::write(folder.join(&file), &module.text).unwrap();
        file
    });
    files.collect()
}

/// Fails unless `tool` takes the design with these arguments, and returns what it said.
fn read_with(tool: Tool, arguments: &[&str], design: &Design, folder: &TempDir) -> String {
    let mut command = tool.find().unwrap().command();
    command.args(arguments).args(write(design, folder.path()));
    run(command.current_dir(folder)).unwrap_or_else(|why| panic!("{}\n{why}", text(design)))
}

/// Fails if Verilator or Yosys has any warning, or finds a latch or a loop.
pub fn lint(design: &Design) {
    let (folder, top) = (TempDir::new().unwrap(), &design.top);
    let arguments = ["--lint-only", "-Wall", "--top-module", top];
    read_with(Tool::Verilator, &arguments, design, &folder);
    let script = format!(
        "hierarchy -check -top {top}; proc; flatten; check -assert; select -assert-none t:$dlatch"
    );
    read_with(Tool::Yosys, &["-q", "-e.", "-p", &script], design, &folder);
}

/// Runs `bench` with the design in Icarus, which must have no warning, and returns what it shows.
pub fn icarus(design: &Design, bench: &str) -> String {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("bench.v"), bench).unwrap();
    let arguments = ["-g2005", "-Wall", "-o", "bench", "bench.v"];
    assert_eq!(read_with(Tool::Icarus, &arguments, design, &folder), "");
    let vvp = Tool::Icarus.find().unwrap().path().with_file_name("vvp");
    run(Command::new(vvp).args(["-n", "bench"]).current_dir(&folder)).unwrap()
}
