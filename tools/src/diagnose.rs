//! Tells whether a tool is there and works.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::{Found, Tool, run};

const MODEL: &str = "\
module probe (input wire [7:0] a, output wire [7:0] y);
    assign y = a + 8'd1;
endmodule
";

const BENCH: &str = r#"#include <cstdio>
#include "Vprobe.h"
int main() {
    Vprobe model;
    model.a = 41;
    model.eval();
    std::printf("%d", model.y);
}
"#;

/// The state of one tool on this machine.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The tool's usual program name.
    pub tool: &'static str,
    /// What ttpgen needs it for.
    pub needed_for: &'static str,
    /// Its version, if it was found.
    pub version: Option<String>,
    /// Its executable, if it was found.
    pub path: Option<String>,
    /// Whether it built a model that gave the right answer.
    pub ran_a_model: bool,
    /// Why it cannot be used, if so.
    pub problem: Option<String>,
}

impl Tool {
    /// Looks for the tool. With `thorough`, Verilator must also build a model, which takes some
    /// seconds: it needs `make` and a C++ compiler, and its version number vouches for neither.
    pub fn diagnose(self, thorough: bool) -> Diagnosis {
        let found = self.find();
        let version = found.as_ref().ok().map(|found| found.version().to_owned());
        let path = found
            .as_ref()
            .ok()
            .map(|found| found.path().display().to_string());
        let needs_trial = thorough && self == Self::Verilator;
        let outcome = match found {
            Ok(verilator) if needs_trial => run_model(&verilator)
                .context("it cannot build a model, which takes make and a C++ compiler"),
            other => other.map(drop),
        };
        Diagnosis {
            tool: self.program(),
            needed_for: self.purpose(),
            version,
            path,
            ran_a_model: needs_trial && outcome.is_ok(),
            problem: outcome.err().map(|error| format!("{error:#}")),
        }
    }
}

fn run_model(verilator: &Found) -> Result<()> {
    let dir = tempfile::tempdir()?;
    fs::write(dir.path().join("probe.v"), MODEL)?;
    fs::write(dir.path().join("bench.cpp"), BENCH)?;
    run(verilator
        .command()
        .current_dir(&dir)
        .args([
            "--cc",
            "--exe",
            "--build",
            "-j",
            "2",
            "probe.v",
            "bench.cpp",
        ])
        .args(["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"]))?;
    let answer = run(&mut Command::new(dir.path().join("obj_dir/Vprobe")))?;
    ensure!(answer == "42", "the model computed 41 + 1 = {answer}");
    Ok(())
}
