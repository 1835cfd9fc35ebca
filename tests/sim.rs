//! `ttpgen sim` and `ttpgen bench`, as a user runs them.

mod common;

use common::{Scratch, finish};
use serde_json::Value;

fn json(scratch: &Scratch, line: &str) -> Value {
    serde_json::from_str(&scratch.succeed(&format!("{line} --json"))).unwrap()
}

#[test]
fn a_lossy_transfer_arrives_intact_and_its_capture_replays() {
    let scratch = Scratch::new();
    let text = "Some text to send.\n".repeat(5_000);
    scratch.write("in", &text);
    let report = json(
        &scratch,
        "sim transfer in -o out --loss 10% --delay 500ns --pcap wire.pcap",
    );
    assert!(scratch.read("out") == text && report["intact"] == true);
    assert!(report["replays"].as_u64() > Some(0) && report["frames"]["lost"].as_u64() > Some(0));

    let printed = scratch.succeed("sim replay wire.pcap --node 98:ed:5c:00:00:02 -o again");
    assert!(
        printed.contains("delivered  95000 bytes in 93 packets"),
        "{printed}"
    );
    assert!(scratch.read("again") == text);
}

#[test]
fn llr_mends_a_noisy_transfer_on_either_carrier() {
    let scratch = Scratch::new();
    let text = "Some text to send.\n".repeat(20_000);
    scratch.write("in", &text);
    for carrier in ["framed", "ue"] {
        let layer =
            format!("--set link.llr=true --set link.cbfc=true --set link.carrier={carrier}");
        let report = json(
            &scratch,
            &format!("sim transfer in -o {carrier} --bit-errors 3e-6 {layer}"),
        );
        assert!(
            scratch.read(carrier) == text && report["replays"] == 0,
            "{report}"
        );
        assert!(report["link"]["llr_replays"].as_u64() > Some(0), "{report}");
    }
}

#[test]
fn wrong_arguments_are_explained() {
    let scratch = Scratch::new();
    scratch.write("in", "text");
    for (line, status, reason) in [
        ("sim transfer absent -o out", 1, "cannot read absent"),
        ("sim transfer . -o out", 1, "is a folder"),
        ("sim transfer in -o out --loss 5", 1, "as 0.01 or 1%"),
        ("sim transfer in -o out --loss some", 2, "0.01 or 1%"),
        ("sim transfer in -o out --delay 5", 2, "unit"),
        ("sim transfer in -o out --burst 4", 2, "--loss"),
        ("sim replay in --node nobody", 2, "write a MAC address"),
        (
            "sim transfer in -o out --bit-errors 1%",
            1,
            "from 0 to 0.001",
        ),
        (
            "sim transfer in -o out --loss 1% --set link.llr=true --set link.carrier=ue",
            1,
            "use --bit-errors",
        ),
        ("bench loss --plot out", 1, "only the link suite"),
        ("bench link --plot absent/out", 1, "cannot write"),
        ("bench speed", 2, "goodput"),
    ] {
        let complaint =
            String::from_utf8(finish(&mut scratch.command(line), status).stderr).unwrap();
        assert!(complaint.contains(reason), "{line}: {complaint}");
    }
    assert!(!scratch.path("out").exists());
}

#[test]
fn no_output_replaces_the_configuration() {
    let (scratch, text) = (Scratch::new(), "# Mine.\n");
    scratch.write("core.toml", text);
    scratch.write("in", "text");
    for line in [
        "sim transfer in -o",
        "sim transfer in -o out --pcap",
        "sim transfer in -o out --wave",
        "sim replay in -o",
        "sim replay in --pcap",
        "sim replay in --wave",
        "sim incast --pcap",
        "sim all-to-all --pcap",
        "sim serve --socket wire --pcap",
        "bench link --plot",
        "bench congestion --plot",
    ] {
        let complaint = scratch.fail(&format!("{line} ./core.toml --config core.toml"));
        assert!(
            complaint.contains("is both the configuration and"),
            "{line}: {complaint}"
        );
        assert_eq!(scratch.read("core.toml"), text, "{line}");
    }
}

#[test]
fn bench_gives_a_row_for_each_preset() {
    let rows = json(&Scratch::new(), "bench latency");
    assert_eq!(
        [&rows[0]["name"], &rows[1]["name"]],
        ["10g/latency", "10g-ecp5/latency"]
    );
    assert!(rows[0]["unit"] == "cycles" && rows[0]["goal"] == 40.0 && rows[0]["holds"] == true);
    assert!(rows[0]["value"] == 32.0 && rows[1]["value"] == 25.0);
}

#[test]
fn the_core_does_what_check_predicts() {
    let rows = json(&Scratch::new(), "bench sizing --preset 10g");
    assert!(rows[0]["name"] == "10g/prediction-error" && rows[0]["value"].as_f64() < Some(5.0));
    assert!(rows[1]["name"] == "10g/evictions" && rows[1]["value"] == 0.0);
}
