//! Runs SymbiYosys on emitted blocks. `tests/proofs.rs` lists the proofs, and `proofs/` has their harnesses.
//!
//! A harness is the module `harness`, with the one input `clk`. `` `include "NAME.svh" `` gives it an
//! instance `NAME` of a block and a wire `NAME_PORT` for each port. An input that nothing drives is free
//! in every cycle, and every register and RAM starts in any state.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use ttpgen_gen::verilog::{Design, emit};
use ttpgen_hdl::prelude::Block;
use ttpgen_tools::Tool;

/// No task may take longer, in seconds.
const TIMEOUT: u32 = 1200;
/// The longest trace that is looked for, to a cover or to a planted fault's effect.
const TRACE_CYCLES: usize = 60;
const Z3: &str = "smtbmc --unroll z3 -- --noincr";
const BMC: &str = "abc bmc3";
/// A probe of a name that the block no longer has would be a free input.
const UNBOUND_PROBES: &str = "select -assert-none a:hierconn";

/// How the assertions are shown to hold.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// In every reachable state, by ABC's property-directed reachability.
    Pdr,
    /// In every reachable state, by induction over this many cycles with Z3.
    Induction(usize),
}

/// A fault in the emitted text: in this module, the first text becomes the second, wherever it is.
pub type Planted = (&'static str, &'static str, &'static str);
/// The name of an instance in the harness, and its block.
pub type Instance = (&'static str, fn() -> Box<dyn Block>);

/// Assertions about some blocks.
pub struct Proof {
    /// The file in `proofs/`, without `.sv`.
    pub harness: &'static str,
    /// Macros for the harness.
    pub defines: &'static [&'static str],
    /// What it includes.
    pub blocks: &'static [Instance],
    /// Modules whose outputs are left free, so that the proof holds whatever they compute.
    pub cut: &'static [&'static str],
    /// How it is proved.
    pub method: Method,
    /// Each must break an assertion.
    pub planted: &'static [Planted],
}

impl Proof {
    /// Proves the assertions, reaches every cover, and finds each planted fault. The logs and the traces
    /// stay in `folder`.
    pub fn check(&self, folder: &Path) -> Result<()> {
        let start = Instant::now();
        let (depth, engine, claim) = match self.method {
            Method::Pdr => (1, "abc pdr", "unbounded, by PDR".to_owned()),
            Method::Induction(k) => (k, Z3, format!("unbounded, by {k}-induction")),
        };
        let task = |name: &str, mode, depth, engine, planted| -> Result<Task> {
            let task = Task(folder.join(name));
            self.write(&task.0, mode, depth, engine, planted)?;
            Ok(task)
        };
        task("proof", "prove", depth, engine, None)?.expect("PASS")?;
        let covers = task("cover", "cover", TRACE_CYCLES, Z3, None)?.expect("PASS")?;
        let reached = Vec::from_iter(covers.lines().filter_map(|line| {
            let (_, rest) = line.split_once("Reached cover statement in step ")?;
            rest.split(' ').next()?.parse::<usize>().ok()
        }));
        let longest = reached.iter().max().context("the harness has no cover")?;
        ensure!(!self.planted.is_empty(), "a proof needs a planted fault");
        for (number, fault) in self.planted.iter().enumerate() {
            let name = format!("planted{number}");
            (task(&name, "bmc", TRACE_CYCLES, BMC, Some(fault))?.expect("FAIL"))
                .with_context(|| format!("with the planted fault {fault:?}"))?;
        }
        println!(
            "{}: {claim}; covers: {}, within {longest} cycles; planted faults found: {}; {} s",
            folder.file_name().unwrap_or_default().display(),
            reached.len(),
            self.planted.len(),
            start.elapsed().as_secs()
        );
        Ok(())
    }

    fn write(
        &self,
        folder: &Path,
        mode: &str,
        depth: usize,
        engine: &str,
        planted: Option<&Planted>,
    ) -> Result<()> {
        let mut files = Vec::new();
        for (name, block) in self.blocks {
            let design = emit(&*block(), name)?;
            files.push((format!("{name}.svh"), instance(name, &design)?));
            let modules = design.modules.into_iter();
            files.extend(modules.map(|module| (format!("{}.v", module.name), module.text)));
        }
        if let Some((module, right, wrong)) = planted {
            let file = files.iter_mut().find(|it| it.0 == format!("{module}.v"));
            let (_, text) = file.with_context(|| format!("there is no module {module}"))?;
            ensure!(text.contains(right), "{module} has no `{right}`");
            *text = text.replace(right, wrong);
        }
        let proofs = Path::new(env!("CARGO_MANIFEST_DIR")).join("proofs");
        for name in ["common", self.harness].map(|name| format!("{name}.sv")) {
            files.push((name.clone(), fs::read_to_string(proofs.join(name))?));
        }

        let names = Vec::from_iter(files.iter().map(|(name, _)| name.as_str()));
        let sources = Vec::from_iter(names.iter().copied().filter(|it| !it.ends_with(".svh")));
        let junk = (self.blocks.iter()).map(|it| it.0.to_uppercase() + "_RAM_COLLISION_JUNK");
        let defines = self.defines.iter().map(ToString::to_string).chain(junk);
        let defines = String::from_iter(defines.map(|name| format!(" -D{name}")));
        let cuts = String::from_iter(self.cut.iter().map(|it| format!("cutpoint t:{it}\n")));
        // ABC's counterexamples become waveforms by way of an SMT solver.
        let replayer = if engine == Z3 { "" } else { "aigsmt z3\n" };
        let script = format!(
            "[options]\nmode {mode}\ndepth {depth}\ntimeout {TIMEOUT}\n{replayer}\n\
             [engines]\n{engine}\n\n\
             [script]\nread_verilog -formal -noautowire -sv{defines} {}\nhierarchy -check -top harness\nproc\n\
             {cuts}memory_collect\nmemory_map\nflatten\n{UNBOUND_PROBES}\nsetundef -undriven -anyseq\nprep -top harness\ntechmap t:$shiftx\nsetundef -anyseq\nopt -fast -keepdc\n\n\
             [files]\n{}\n",
            sources.join(" "),
            names.join("\n")
        );
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        fs::write(folder.join("task.sby"), script)?;
        (files.iter()).try_for_each(|(name, text)| Ok(fs::write(folder.join(name), text)?))
    }
}

fn instance(name: &str, design: &Design) -> Result<String> {
    let (mut text, mut pins) = (String::new(), Vec::new());
    for port in &design.ports {
        let (top, port) = (port.width - 1, &port.name);
        let is_shared = port == "clk" || port == "rst";
        let wire = if is_shared {
            port.clone()
        } else {
            format!("{name}_{port}")
        };
        if !is_shared {
            writeln!(text, "wire [{top}:0] {wire};")?;
        }
        pins.push(format!(".{port}({wire})"));
    }
    Ok(format!(
        "{text}{} {name} ({});\n",
        design.top,
        pins.join(", ")
    ))
}

/// The folder of one run of SymbiYosys.
struct Task(PathBuf);

impl Task {
    /// Runs it, and returns its log if it ends with this status.
    fn expect(&self, status: &str) -> Result<String> {
        let yosys = Tool::Yosys.find()?;
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let tools = env::var_os("TTPGEN_TOOLS").map_or(repository.join(".tools"), PathBuf::from);
        let path = env::var_os("PATH").unwrap_or_default();
        // SymbiYosys and Z3 are in the first, and ABC is beside Yosys or else on the path.
        let folders = [tools.join("venv/bin"), yosys.path().with_file_name("")];
        let folders = folders.into_iter().chain(env::split_paths(&path));
        let mut command = Command::new("yowasp-sby");
        command.env("PATH", env::join_paths(folders)?);
        command.arg("--yosys").arg(yosys.path());
        for (flag, program) in [("--smtbmc", "smtbmc"), ("--witness", "witness")] {
            let mut path = yosys.path().as_os_str().to_owned();
            path.push(format!("-{program}"));
            command.arg(flag).arg(path);
        }
        command.args(["--abc", "yosys-abc", "task.sby"]);
        let output = (command.current_dir(&self.0).output())
            .context("cannot start SymbiYosys; `make formal` installs it")?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let lines = Vec::from_iter(log.lines());
        ensure!(
            log.contains(&format!("DONE ({status},")),
            "SymbiYosys did not end with {status} in {}:\n{}",
            self.0.display(),
            lines[lines.len().saturating_sub(12)..].join("\n")
        );
        Ok(log)
    }
}
