//! The README and the manual, taken at their word.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use common::{Scratch, finish};
use ttpgen_gen::Bundle;
use ttpgen_gen::verilog::Direction;
use ttpgen_spec::config::Config;
use ttpgen_tools::{Tool, run};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// The files below `folder` with this extension.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let below = |path: PathBuf| match path.is_dir() {
        true => files(&path, extension),
        false => Vec::from_iter(
            path.extension()
                .is_some_and(|it| it == extension)
                .then_some(path),
        ),
    };
    paths.flat_map(below).collect()
}

/// The README, the manual, the reference, and the examples' READMEs.
fn pages() -> Vec<PathBuf> {
    let examples = repository().join("examples");
    // An example that has been run may hold a generated folder, whose pages are not ours to check.
    let folders = fs::read_dir(&examples)
        .unwrap()
        .map(|it| it.unwrap().path());
    let readmes =
        (folders.chain([examples, repository().to_owned()])).map(|it| it.join("README.md"));
    let mut pages = files(&repository().join("docs"), "md");
    pages.extend(readmes.filter(|it| it.exists()));
    pages
}

/// A page without its fenced blocks.
fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language))
        .collect()
}

/// The shell commands of a page, without their comments.
fn commands(page: &str) -> Vec<String> {
    let text = blocks(page, "sh").concat().replace("\\\n", "");
    let command = |line: &str| line.split(" #").next().unwrap().trim().to_owned();
    text.lines().map(command).collect()
}

#[test]
fn every_command_in_the_manual_is_one_that_exists() {
    let (makefile, scratch, mut tried) = (read("Makefile"), Scratch::new(), 0);
    for line in pages().iter().flat_map(|page| commands(&read(page))) {
        let mut words = line.split_whitespace();
        if line.starts_with("make ") {
            let target = format!("\n{}:", words.nth(1).unwrap());
            assert!(makefile.contains(&target), "{line}");
        } else if let Some((_, rest)) = line
            .split_once("ttpgen ")
            .filter(|_| !line.starts_with("cargo "))
        {
            // The arguments before --help are parsed, and nothing is done.
            let arguments = rest.split(['&', '|', '>', '<']).next().unwrap();
            let script = format!("exec \"$0\" {arguments} --help");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_ttpgen")]);
            finish(shell.current_dir(scratch.path("")), 0);
            tried += 1;
        }
    }
    assert!(tried > 40, "{tried}");
}

/// The arguments of each `ttpgen build` in a script, without quotes.
fn builds(script: &str) -> Vec<String> {
    let script = script.replace('"', "");
    let arguments = |line: &str| Some(line.split_once("ttpgen build ")?.1.trim().to_owned());
    script.lines().filter_map(arguments).collect()
}

#[test]
fn ci_routes_the_image_that_the_readme_builds() {
    let readme = commands(&read("README.md"));
    let command = readme.iter().find(|it| it.starts_with("make bitstream"));
    let mut make = Command::new("make");
    // Variables of the caller's, or of an outer make, would override the Makefile's.
    make.env_clear().env("PATH", env::var_os("PATH").unwrap());
    make.current_dir(repository()).arg("--dry-run");
    let recipe = run(make.args(command.unwrap().split_whitespace().skip(1))).unwrap();
    // Node 1 is the default of `ttpgen build`.
    assert_eq!(builds(&recipe), ["--board ecpix5 --node 1"]);

    let routed = builds(&read("scripts/check-install"));
    assert!(
        routed.contains(&"--board ecpix5 -o image".to_owned()),
        "{routed:?}"
    );
    let ci = read(".ci/run");
    let mut makes = ci.lines().filter_map(|line| line.strip_prefix("make "));
    assert!(makes.any(|targets| targets.split_whitespace().any(|it| it == "package")));
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let kept = |it: &char| it.is_alphanumeric() || "-_ ".contains(*it);
        String::from_iter(words.chars().filter(kept)).replace(' ', "-")
    };
    let text = prose(page);
    let headings = text.lines().filter(|line| line.starts_with('#'));
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let (mut broken, mut tried) = (Vec::new(), 0);
    for page in pages() {
        for rest in prose(&read(&page)).split("](").skip(1) {
            let (link, _) = rest.split_once(')').unwrap();
            if link.contains("://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.parent().unwrap().join(file),
            };
            let has_anchor = || anchors(&read(&target)).iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
            tried += 1;
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(tried > 200, "{tried}");
}

/// Only the silence after reset is cut short.
#[test]
fn the_readmes_verilog_moves_bytes() {
    const SHORT_SILENCE: &str = "max_frame_age=1us";
    let (scratch, readme) = (Scratch::new(), read("README.md"));
    scratch.succeed(&format!("generate --set {SHORT_SILENCE} -o ."));
    let bundle = Bundle::new(&Config::from_settings("10g", &[SHORT_SILENCE]).unwrap()).unwrap();
    let example = blocks(&readme, "verilog")[0];

    // What its last comment leaves to the reader.
    let mut rest = String::new();
    for port in
        (bundle.design().ports.iter()).filter(|it| !example.contains(&format!(".{}(", it.name)))
    {
        let wire = match (port.name.as_str(), port.direction) {
            ("m_axis_mac_tready", _) => "1'b1".to_owned(),
            (name, _) if name.contains("_axis_mac_") && !name.ends_with("tuser") => name.to_owned(),
            (_, Direction::Input) => format!("{}'d0", port.width),
            (_, Direction::Output) => String::new(),
        };
        rest += &format!(", .{}({wire})", port.name);
    }
    let first = example.replace("\n);", &format!("\n{rest});"));
    let second = (first.replace("_000001", "_000002")).replace("'h000002", "'h000001");
    let bench = include_str!("readme_bench.v").replace("// FIRST", &first);
    scratch.write("bench.v", bench.replace("// SECOND", &second));

    let icarus = Tool::Icarus.find().unwrap();
    let arguments = [
        "-g2005",
        "-s",
        "bench",
        "-o",
        "bench",
        "-c",
        "ttp_core.f",
        "bench.v",
    ];
    run(icarus
        .command()
        .current_dir(scratch.path(""))
        .args(arguments))
    .unwrap();
    let mut simulator = Command::new(icarus.path().with_file_name("vvp"));
    let printed = run(simulator.arg(scratch.path("bench"))).unwrap();
    assert!(
        printed.starts_with("node 2 got 0123456789abcdef from 000001\n"),
        "{printed}"
    );
}

#[test]
fn every_test_that_the_manual_names_exists() {
    let folders = ["tests", "sim/tests", "fpga", "gen/tests", "verify"];
    let sources = folders
        .iter()
        .flat_map(|it| files(&repository().join(it), "rs"));
    let sources = String::from_iter(sources.map(read));
    let page = read("docs/reference/evidence.md");
    let quoted = page.split('`').skip(1).step_by(2);
    let paths = Vec::from_iter(quoted.filter(|it| it.contains("::") && !it.contains(' ')));
    for path in &paths {
        let name = path.trim_end_matches("::*").rsplit("::").next().unwrap();
        let forms = [
            format!("fn {name}("),
            format!("mod {name};"),
            format!(" {name} {{"),
        ];
        assert!(forms.iter().any(|form| sources.contains(form)), "{path}");
    }
    assert!(paths.len() > 60, "{}", paths.len());
}
