//! `ttpgen sim incast` and `sim all-to-all`, as a user runs them.

mod common;

use common::{Scratch, finish};
use serde_json::Value;

const BRIEF: &str = "--nodes 3 --settle 20us --duration 100us";

#[test]
fn a_run_is_reported_recorded_and_repeated() {
    let scratch = Scratch::new();
    let line = format!("sim incast {BRIEF} --buffer 8KiB --size 500 --json --pcap wire.pcap");
    let printed = scratch.succeed(&line);
    assert_eq!(printed, scratch.succeed(&line));
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(report["flows_gbps"].as_array().unwrap().len(), 2);
    assert_eq!(report["timeline"].as_array().unwrap().len(), 100);
    assert!(report["dropped"].as_u64() > Some(0) && report["peak_queue"] == 14 * 560);
    let recorded = scratch.path("wire.pcap").metadata().unwrap().len();
    assert!(recorded > 560 * report["frames"].as_u64().unwrap());

    let printed = scratch.succeed(&format!("sim all-to-all {BRIEF}"));
    assert!(printed.contains(" 0 dropped (0.00%)"), "{printed}");
}

#[test]
fn a_run_that_measures_no_payload_fails() {
    for pattern in ["incast", "all-to-all"] {
        let line = format!("sim {pattern} --nodes 2 --settle 0s --duration 10us --delay 1ms");
        let complaint = Scratch::new().fail(&line);
        assert!(complaint.contains("raise --settle"), "{complaint}");
    }
}

#[test]
fn wrong_arguments_are_explained() {
    let scratch = Scratch::new();
    let adaptive = "--set congestion.window=adaptive";
    for (arguments, status, reason) in [
        ("--nodes 1", 1, "from 2 to 64"),
        ("--nodes 17", 1, "raise max_links"),
        ("--buffer 1000", 1, "one frame"),
        ("--buffer lots", 2, "not a number"),
        ("--delay 2ms", 1, "at most 1ms"),
        ("--size 0", 1, "from 1 to max_payload"),
        ("--duration 0s", 1, "from 10"),
        ("--settle 1h", 1, "at most 1s"),
        ("--late 5ms", 1, "never start"),
        ("--ecn 4KiB", 1, "network.encapsulation=udp"),
        (
            "--ecn 8KiB..4KiB --set network.encapsulation=udp",
            1,
            "must rise",
        ),
        ("--window 4", 1, adaptive),
        (&format!("--window 65 {adaptive}"), 1, "holds 64 payloads"),
        (&format!("--target 10ns {adaptive}"), 1, "target is 10ns"),
        ("--set link.llr=true", 1, "link.llr=false"),
    ] {
        let mut command = scratch.command(&format!("sim incast --pcap out {arguments}"));
        let complaint = String::from_utf8(finish(&mut command, status).stderr).unwrap();
        assert!(complaint.contains(reason), "{arguments}: {complaint}");
    }
    for plot in ["", "--plot out"] {
        let complaint = scratch.fail(&format!("bench congestion --preset 10g {plot}"));
        assert!(complaint.contains("--preset dojo"), "{complaint}");
    }
    assert!(!scratch.path("out").exists());
}
