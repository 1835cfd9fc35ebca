//! `ttpgen fabric`.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::Scratch;
use serde_json::{Value, json};
use ttpgen_fabric::Fabric;
use ttpgen_tools::{Tool, run};

const MANUAL: &str = include_str!("../docs/reference/topology.md");
const RING: &str = "topology = 'ring'\nswitches = 6\nnodes_per_switch = 1\n";

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/fabrics")
}

/// A scratch folder that holds `f.toml`.
fn with_file(text: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("f.toml", text);
    scratch
}

fn with_example(name: &str) -> Scratch {
    with_file(fs::read(examples().join(name)).unwrap())
}

fn names(folder: &Path) -> Vec<String> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(name).collect();
    names.sort();
    names
}

#[test]
fn every_example_has_the_figures_in_the_manual() {
    let names = names(&examples());
    assert!(names.len() >= 10);
    for name in names {
        let printed = with_example(&name).succeed("fabric f.toml --json");
        let report: Value = serde_json::from_str(&printed).unwrap();
        let row = format!(
            "| `{name}` | {} | {} of {} ports | {} | {} | {:.0}% |",
            report["nodes"],
            report["switches_per_plane"],
            report["switch_ports"],
            report["routing"].as_str().unwrap(),
            report["longest_route"],
            100.0 * report["busiest_link"]["load"].as_f64().unwrap()
        );
        assert!(MANUAL.contains(&row), "{row}");
    }
}

#[test]
fn the_manuals_report_refusal_and_entries_are_real() {
    let report = with_example("leaf-spine-32.toml").succeed("fabric f.toml");
    assert!(MANUAL.contains(&report), "{report}");
    let refusal = with_file(format!("{RING}routing = 'shortest'")).fail("fabric f.toml");
    assert!(
        MANUAL.contains(&refusal.replace("f.toml", "ring.toml")),
        "{refusal}"
    );

    let blocks = MANUAL
        .split("```")
        .filter_map(|block| block.strip_prefix("toml"));
    let printed = with_file(String::from_iter(blocks)).succeed("fabric f.toml --json");
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        report["partitions"][1],
        json!({"name": "blue", "nodes": "16-31"})
    );
    assert_eq!(report["routes_by_hand"], 4);
}

#[test]
fn readmemh_reads_the_writes_and_the_wiring() {
    let scratch = with_example("partitions.toml");
    scratch.succeed("fabric f.toml -o out");
    let writes = Fabric::read(&scratch.path("f.toml")).unwrap().switches()[1].writes();
    let bench = format!(
        r#"module bench;
            reg [47:0] writes [0:{0}];
            reg [19:0] wiring [0:4 * 6 - 1];
            integer i;
            initial begin
                $readmemh("out/tables/leaf1.hex", writes);
                $readmemh("out/tables/wiring.hex", wiring);
                for (i = 0; i <= {0}; i = i + 1) $display("%0d %0d", writes[i][47:32], writes[i][31:0]);
                $display("%h %h %h", wiring[1 * 6 + 3], wiring[1 * 6 + 5], wiring[3 * 6 + 2]);
            end
        endmodule"#,
        writes.len() - 1
    );
    scratch.write("bench.v", bench);
    let (icarus, here) = (Tool::Icarus.find().unwrap(), scratch.path(""));
    run(icarus
        .command()
        .current_dir(&here)
        .args(["-o", "bench", "bench.v"]))
    .unwrap();
    let mut simulator = std::process::Command::new(icarus.path().with_file_name("vvp"));
    let printed = run(simulator.current_dir(&here).arg("bench")).unwrap();
    let lines = writes
        .iter()
        .map(|(address, value)| format!("{address} {value}\n"));
    // Node 7, port 1 of the fourth switch, and nothing.
    assert_eq!(printed, String::from_iter(lines) + "10070 20031 00000\n");
}

#[test]
fn a_second_run_replaces_only_its_own_files() {
    let scratch = with_file(RING);
    scratch.succeed("init out.toml");
    scratch.succeed("generate out.toml -o out");
    let core = scratch.read("out/ttp_core.f");
    scratch.succeed("fabric f.toml -o out --svg out/drawn/f.svg");
    scratch.write("out/tables/notes.txt", "mine");
    scratch.write("f.toml", RING.replace('6', "3"));
    scratch.succeed("fabric f.toml -o out --svg out/drawn/f.svg");
    assert_eq!(
        names(&scratch.path("out/tables"))[1..],
        [
            "notes.txt",
            "s0.hex",
            "s1.hex",
            "s2.hex",
            "wiring.hex",
            "wiring.txt"
        ]
    );
    assert!(scratch.read("out/drawn/f.svg").contains("ring, 3 nodes"));
    assert_eq!(scratch.read("out/ttp_core.f"), core);
}

#[test]
fn a_refusal_writes_nothing_and_loses_nothing() {
    let scratch = with_file(RING);
    scratch.write("cycle.toml", format!("{RING}routing = 'shortest'"));
    scratch.write("mine.svg", "<svg/>");
    fs::create_dir_all(scratch.path("taken/tables")).unwrap();
    scratch.write("taken/tables/wiring.txt", RING);
    let before = names(&scratch.path(""));
    for (arguments, cause) in [
        ("cycle.toml -o out --svg f.svg", "can deadlock"),
        ("absent.toml -o out", "cannot read absent.toml"),
        ("f.toml -o out --svg f.toml", "ttpgen did not draw"),
        ("f.toml -o out --svg mine.svg", "ttpgen did not draw"),
        ("f.toml -o out --svg taken", "is a folder"),
        ("f.toml -o out --svg new/", "is a folder"),
        ("f.toml -o out --svg out", "is a folder"),
        (
            "f.toml -o out --svg out/tables/s0.hex",
            "outside out/tables",
        ),
        ("f.toml -o out --svg mine.svg/f.svg", "cannot write"),
        ("f.toml -o mine.svg --svg f.svg", "cannot write"),
        (
            "taken/tables/wiring.txt -o taken --svg f.svg",
            "wiring.txt is not from ttpgen",
        ),
    ] {
        let error = scratch.fail(&format!("fabric {arguments}"));
        assert!(error.contains(cause), "{arguments}: {error}");
        assert_eq!(names(&scratch.path("")), before, "{arguments}");
    }
    assert_eq!(names(&scratch.path("taken/tables")), ["wiring.txt"]);
    assert_eq!(
        ["f.toml", "taken/tables/wiring.txt", "mine.svg"].map(|path| scratch.read(path)),
        [RING, RING, "<svg/>"]
    );
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let text = format!("\u{feff}{}", RING.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let plain = with_file(RING).succeed("fabric f.toml");
    for bytes in [text.into_bytes(), utf16] {
        assert_eq!(with_file(bytes).succeed("fabric f.toml"), plain);
    }
}
