//! Stands in for Verilator while the tests run, and builds each of their designs with the faults,
//! line coverage and the probe.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use ttpgen_tools::{Tool, run};

use crate::fault::{Fault, plant};
use crate::folder::{FOLDER_VARIABLE, Folder};
use crate::sample::hash;
use crate::verilog::Module;

const INSERTION: &str = "vlSelf->__vlCoverInsert(";
const COUNTER: &str = "++(vlSelf->__Vcoverage[";

/// A design that some test builds.
#[derive(Serialize, Deserialize)]
pub struct Built {
    pub modules: Vec<Module>,
    pub points: Vec<Point>,
}

/// One of Verilator's counters: a block of statements, or an arm of an `if` or a `case`.
#[derive(Serialize, Deserialize)]
pub struct Point {
    pub counter: usize,
    pub module: usize,
    /// Tells it from the module's other points. Each instance has a counter of its own.
    pub place: String,
    pub lines: Vec<usize>,
}

pub fn main(arguments: &[String]) -> Result<()> {
    let folder = Folder::at(env::var(FOLDER_VARIABLE)?)?;
    if arguments == ["--version"] {
        print!("{}", fs::read_to_string(folder.banner())?);
        return Ok(());
    }
    let folders = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|it| *it != folder.programs())
        .collect::<Vec<_>>();
    // SAFETY: this process has one thread.
    unsafe { env::set_var("PATH", env::join_paths(folders)?) };
    let verilator = Tool::Verilator.find()?;
    if !arguments.iter().any(|argument| argument == "shim.cpp") {
        let status = verilator.command().args(arguments).status()?;
        std::process::exit(status.code().unwrap_or(1));
    }

    let after = |flag| arguments.iter().skip_while(|it| *it != flag).nth(1);
    let top = after("--top-module").context("the harness names no top module")?;
    let prefix = (arguments.iter())
        .find_map(|it| it.strip_prefix("-D")?.strip_suffix("_RAM_COLLISION_JUNK"))
        .context("the harness names no prefix")?
        .to_lowercase();
    let (mut modules, mut all_text) = (Vec::new(), arguments.join(" "));
    for name in arguments.iter().filter_map(|it| it.strip_suffix(".v")) {
        let text = fs::read_to_string(format!("{name}.v"))?;
        modules.extend(Module::new(name, &prefix, &text));
        all_text += &text;
    }
    let (faults, design) = (folder.faults()?, format!("{:016x}", hash(&all_text)));
    add_probe(&design, top, faults.len())?;
    let homes: Vec<_> = faults.iter().map(|fault| fault.home(&modules)).collect();
    for (at, module) in modules.iter().enumerate() {
        let numbered = faults.iter().enumerate();
        let here: Vec<(_, &Fault)> = numbered.filter(|it| homes[it.0] == Some(at)).collect();
        fs::write(format!("{prefix}_{}.v", module.name), plant(module, &here))?;
    }

    let translation = arguments.iter().filter(|it| *it != "--build");
    run(verilator
        .command()
        .args(translation.map(|it| it.replace("shim.cpp", "probe.cpp")))
        .args(["--coverage-line", "--flatten", "--compiler-include"])
        .arg(env::current_dir()?.join("probe.h")))?;
    let points = take_points(Path::new("obj"), &modules, &prefix)?;
    folder.save(&folder.design(&design), &Built { modules, points })?;
    let settings = after("-MAKEFLAGS").map_or("", |it| it).split_whitespace();
    let mut make = std::process::Command::new("make");
    // The compiler may live beside Verilator.
    make.envs((verilator.command().get_envs()).filter_map(|(name, value)| Some((name, value?))));
    run(make.args(["-C", "obj", "-f", "Vcore.mk"]).args(settings)).map(drop)
}

fn add_probe(design: &str, top: &str, faults: usize) -> Result<()> {
    let text = fs::read_to_string(format!("{top}.v"))?;
    let outputs: Vec<_> = (text.lines().map(str::trim))
        .filter(|line| line.starts_with("output "))
        .filter_map(|line| line.trim_end_matches(',').rsplit(' ').next())
        .collect();
    // What a stream shows while it is not valid means nothing.
    let entry = |name: &&str| {
        let is_handshake = name.ends_with("valid") || name.ends_with("ready");
        let guards = |valid: &&&str| {
            let stream = valid.strip_suffix("valid");
            stream.is_some_and(|stream| !is_handshake && name.starts_with(stream))
        };
        match outputs.iter().filter(guards).max_by_key(|it| it.len()) {
            Some(valid) => format!("OUTPUT({name}, core->{valid})\n"),
            None => format!("OUTPUT({name}, true)\n"),
        }
    };
    fs::write("outputs.inc", String::from_iter(outputs.iter().map(entry)))?;
    let constants = format!("#pragma once\n#define DESIGN \"{design}\"\n#define FAULTS {faults}\n");
    fs::write("probe.h", constants + include_str!("probe.h"))?;
    Ok(fs::write("probe.cpp", include_str!("probe.cpp"))?)
}

/// Takes the table of counters out of Verilator's C++. It would double the time to compile a design,
/// and to power it up. The counters of single expressions go too, since they belong to no line.
fn take_points(objects: &Path, modules: &[Module], prefix: &str) -> Result<Vec<Point>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(objects)? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "cpp") {
            sources.push((fs::read_to_string(&path)?, path));
        }
    }
    let lines = sources.iter().flat_map(|(text, _)| text.lines());
    let calls: Vec<_> = (lines.filter_map(|line| line.trim().strip_prefix(INSERTION))).collect();
    let points = Vec::from_iter(calls.iter().filter_map(|it| point(it, modules, prefix)));
    ensure!(
        calls.iter().any(|call| call.starts_with("vlSelf->")),
        "this Verilator writes its coverage in a form that is not understood\n  \
         remedy: use the version that `make tools` installs from conda-forge"
    );
    let kept: BTreeSet<_> = points.iter().map(|point| point.counter).collect();
    let is_needed = |line: &&str| match line.trim().strip_prefix(COUNTER) {
        Some(rest) => (rest.trim_end_matches([']', ')', ';']).parse().ok())
            .is_none_or(|counter| kept.contains(&counter)),
        None => !line.trim().starts_with(INSERTION),
    };
    for (text, path) in sources {
        let text = Vec::from_iter(text.lines().filter(is_needed)).join("\n");
        fs::write(path, text + "\n")?;
    }
    Ok(points)
}

fn point(call: &str, modules: &[Module], prefix: &str) -> Option<Point> {
    let words = call.strip_prefix("vlSelf->__Vcoverage + ")?.split(", ");
    let words = Vec::from_iter(words.map(|word| word.trim_matches('"')));
    let [counter, _, _, file, line, _, _, _, kind, spans, ..] = words[..] else {
        return None;
    };
    let name = file.strip_prefix(prefix)?[1..].strip_suffix(".v")?;
    let mut lines = Vec::new();
    for span in spans.split(',').filter(|_| !kind.starts_with("cond_")) {
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        lines.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    (!lines.is_empty()).then_some(Point {
        counter: counter.parse().ok()?,
        module: modules.iter().position(|module| module.name == name)?,
        place: format!("{line} {kind}"),
        lines,
    })
}
