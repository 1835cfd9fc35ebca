//! `ttpgen sim fabric`, as a user runs it.

mod common;

use common::{Scratch, finish};
use serde_json::Value;

/// Four nodes on switches of four ports.
const LEAVES: &str = "topology = 'leaf-spine'\nleaves = 2\nspines = 2\nnodes_per_switch = 2\n";
const SIMULATE: &str = "sim fabric net.toml --preset 10g-ecp5";

fn with_topology(text: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("net.toml", text);
    scratch
}

fn report(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.succeed(&format!("{SIMULATE} --json {arguments}"))).unwrap()
}

fn load(report: &Value, from: &str) -> f64 {
    let mut links = report["links"].as_array().unwrap().iter();
    let link = links.find(|link| link["from"] == from).unwrap();
    link["load"].as_f64().unwrap()
}

#[test]
fn an_all_to_all_is_reported_drawn_and_repeated() {
    let scratch = with_topology(LEAVES);
    let arguments = "--amount 16KiB --loss 1% --svg load.svg";
    let first = report(&scratch, arguments);
    assert_eq!(first, report(&scratch, arguments));
    assert!(
        first["flows"] == 12 && first["payloads"] == 12 * 16,
        "{first}"
    );
    assert!(first["llr_replays"].as_u64() > Some(0), "{first}");
    assert_eq!(first["drops"], serde_json::json!({}));
    assert_eq!(first["links"].as_array().unwrap().len(), 16);
    assert!(scratch.read("load.svg").contains("all-to-all, simulated"));
}

#[test]
fn an_incast_fills_its_receivers_cable_and_stays_in_its_partition() {
    let tenants =
        "[[partition]]\nname = 'a'\nnodes = [0, 2, 3]\n[[partition]]\nname = 'b'\nnodes = [1]";
    let scratch = with_topology(&format!("{LEAVES}{tenants}"));
    let report = report(&scratch, "--pattern incast --amount 128KiB");
    assert_eq!(report["flows"], 2);
    assert!(report["links"][0]["load"].as_f64() >= Some(load(&report, "leaf0:0")));
    assert!((0.85..=1.0).contains(&load(&report, "leaf0:0")), "{report}");
    assert!(load(&report, "node1:0") < 0.02, "{report}");
}

#[test]
fn traffic_goes_round_a_pulled_cable() {
    let scratch = with_topology(LEAVES);
    let pulls = "--pull spine0:1@25us --pull spine1:1@1s";
    let printed = scratch.succeed(&format!(
        "{SIMULATE} --pattern shift --amount 64KiB {pulls}"
    ));
    for line in [
        "256 payloads",
        "moved_by_notice",
        "pulled    spine0:1",
        "left in   spine1:1",
    ] {
        assert!(printed.contains(line), "{printed}");
    }
}

#[test]
fn wrong_arguments_are_explained_and_lose_nothing() {
    let scratch = with_topology(LEAVES);
    scratch.write("old.svg", "kept");
    for (arguments, status, reason) in [
        ("--amount 0", 1, "change --amount"),
        ("--amount 2GiB", 1, "change --amount"),
        ("--size 2000", 1, "from 1 to max_payload"),
        ("--lanes 5", 1, "from 1 to 4"),
        ("--loss 50%", 1, "from 0 to 0.1"),
        ("--loss NaN", 1, "from 0 to 0.1"),
        ("--pattern ring", 2, "all-to-all, incast"),
        ("--pull spine0:1", 2, "such as spine0:1@50us"),
        ("--pull spine0:1@1h", 1, "at most 1s"),
        ("--pull spine0:3@1us", 1, "such as node0:0 or spine1:1"),
        ("--pull leaf1:0@1us", 1, "node 2 would have no cable left"),
        ("--set max_links=4", 1, "raise max_links"),
        ("--set link.llr=false", 1, "do not --set these keys"),
        ("--preset dojo", 1, "no switch suits this core"),
    ] {
        let mut command =
            scratch.command(&format!("sim fabric net.toml --svg old.svg {arguments}"));
        let complaint = String::from_utf8(finish(&mut command, status).stderr).unwrap();
        assert!(complaint.contains(reason), "{arguments}: {complaint}");
        assert_eq!(scratch.read("old.svg"), "kept");
    }
    scratch.fail("sim fabric net.toml --svg net.toml");
    assert_eq!(scratch.read("net.toml"), LEAVES);
}

#[test]
fn the_switches_take_their_keys() {
    let scratch = with_topology(LEAVES);
    let marks = |time| {
        let arguments = format!("--pattern incast --set switch.mark_after={time}");
        report(&scratch, &arguments)["marks"].as_u64().unwrap()
    };
    assert!(marks("2us") > 0 && marks("0") == 0);
}

#[test]
fn what_cannot_serve_a_fabric_says_so() {
    let scratch = with_topology(LEAVES);
    let build = "build --board ecpix5 --sources-only";
    for (command, reason) in [
        ("sim serve --socket wire", "does not speak the compact"),
        ("sim replay net.toml", "replayed as plain TTPoE"),
        (&format!("{build} --node 400"), "more than the 10 bits"),
        (&format!("{build} --peer 400"), "more than the 10 bits"),
    ] {
        let complaint = scratch.fail(&format!("{command} --set fabric.header=compact"));
        assert!(complaint.contains(reason), "{complaint}");
    }
}

#[test]
fn a_topology_that_does_not_suit_is_refused() {
    let large = "topology = 'mesh'\ncolumns = 9\nrows = 8\nnodes_per_switch = 4";
    for (topology, reason) in [
        (&*format!("{LEAVES}planes = 2"), "raise data_width"),
        (large, "288 nodes and 72 switches, but at most 256"),
    ] {
        let complaint = with_topology(topology).fail(SIMULATE);
        assert!(complaint.contains(reason), "{complaint}");
    }
}
