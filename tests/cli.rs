//! What the commands print: help, explanations and errors.

mod common;

use common::{Scratch, finish};
use insta::assert_snapshot;
use ttpgen_spec::config::{PRESETS, reference_table};

#[test]
fn help() {
    let scratch = Scratch::new();
    let page = |command| {
        format!(
            "$ ttpgen {command}--help\n{}",
            scratch.succeed(&format!("{command}--help"))
        )
    };
    let commands = [
        "",
        "generate ",
        "init ",
        "check ",
        "synth ",
        "sim transfer ",
        "sim replay ",
        "bench ",
        "doctor ",
    ];
    assert_snapshot!(commands.map(page).join("\n"));
}

#[test]
fn check_explains_the_default_core() {
    assert_snapshot!(Scratch::new().succeed("check"));
}

#[test]
fn check_explains_the_link_layer() {
    let scratch = Scratch::new();
    let transcript = [
        "",
        "--set top=link",
        "--set top=link --set link.carrier=ue --set link.cable=2km --set link.shared_credits=true --set link.lossless=1-3",
    ]
    .map(|settings| {
        let line = format!("check --set link.llr=true --set link.cbfc=true {settings}");
        let report = scratch.succeed(&line);
        let figures = report.splitn(3, "\n\n").last().unwrap();
        format!("$ ttpgen {}\n{figures}", line.trim_end())
    });
    assert_snapshot!(transcript.join("\n"));
}

#[test]
fn an_impossible_link_layer_is_explained() {
    let scratch = Scratch::new();
    let transcript = [
        "top = 'lnk'",
        "top = 'link'",
        "link.carrier = 'ue'",
        "data_width = 128\n[link]\nllr = true\ncarrier = 'ue'",
        "clock = '200 MHz'\n[link]\nllr = true\ncarrier = 'ue'",
        "link.cable = 10",
        "link.lossless = 255",
        "[link]\ncbfc = true\nlossless = [0, 3]",
        "[link]\ncbfc = true\ncredits = 100",
        "[link]\ncbfc = true\ncredits = 16000\ncredit_size = 512",
        "[link]\nllr = true\ncable = '1 km'\nreplay_timeout = '10 us'",
        "top = 'link'\n[link]\nllr = true\nmax_frame = 9000\nreplay_buffer = '16 KiB'",
    ]
    .map(|text| {
        scratch.write("ttp.toml", text);
        format!("{text}\n{}", scratch.fail("check ttp.toml"))
    });
    assert_snapshot!(transcript.join("\n"));
}

#[test]
fn an_impossible_adapter_is_explained() {
    let scratch = Scratch::new();
    let transcript = [
        "check --set mac.adapter=true --set mac.width=32",
        "check --set mac.adapter=true --set mac.width=8",
        "check --preset 25g --set mac.clock=322MHz",
        "check --preset 1g --set top=mac",
        "check --set mac.adapter=true --set link.llr=true --set link.carrier=ue",
    ]
    .map(|line| format!("$ ttpgen {line}\n{}", scratch.fail(line)));
    assert_snapshot!(transcript.join("\n"));
    assert!(
        scratch
            .succeed("check --preset 1g")
            .contains("Adapter  6 KiB")
    );
}

#[test]
fn check_sizes_a_core_and_init_writes_it() {
    let scratch = Scratch::new();
    let needs = "--line-rate 25G --round-trip 80us --peers 100";
    let explained = |line: &str| {
        let printed = scratch.succeed(line);
        format!(
            "$ ttpgen {line}\n{}",
            &printed[printed.find("Goodput").unwrap()..]
        )
    };
    let transcript = [
        explained(&format!("check {needs}")),
        explained("check --set replay_buffer=16KiB --round-trip 5us --payload 64"),
        scratch.fail("check --set top=switch --peers 4"),
        scratch.fail("check --set data_width=64 --preset 10g --line-rate 25G"),
    ];
    assert_snapshot!(transcript.join("\n"));

    scratch.succeed(&format!("init {needs}"));
    let report = scratch.succeed("check ttp.toml --round-trip 80us --peers 100 --json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["sizing"]["settings"], serde_json::json!([]));
    assert_eq!(report["sizing"]["predicted_percent"], 100.0);
    for wrong in [
        "--round-trip 80",
        "--peers 0",
        "--line-rate 400G",
        "--payload 64",
    ] {
        finish(&mut scratch.command(&format!("check {wrong}")), 2);
    }
}

const REGION: &str = "[[memory.region]]\nbase = 0\nsize = '64 KiB'\nrights = 'read'\nkey = 7\n";
const WINDOW: &str =
    "[[memory.window]]\nbase = 0x8000_0000\nsize = '1 GiB'\nnode = 0x102\nremote = 0\nkey = 7\n";

#[test]
fn check_explains_remote_memory() {
    let scratch = Scratch::new();
    scratch.write(
        "ttp.toml",
        format!("memory.enabled = true\n{REGION}{WINDOW}"),
    );
    let transcript = [
        "check ttp.toml",
        "check --set memory.enabled=true --set vcs=2",
    ]
    .map(|line| {
        let report = scratch.succeed(line);
        let tail = &report[report.find("  memory.region =").unwrap()..];
        format!("$ ttpgen {line}\n{tail}")
    });
    assert_snapshot!(transcript.join("\n"));
}

#[test]
fn impossible_remote_memory_is_explained() {
    let scratch = Scratch::new();
    let transcript = [
        "top = 'mac'",
        "vcs = 1",
        "vcs = 2\nmemory.request_vc = 2",
        "vcs = 2\nmemory.response_vc = 2",
        "memory.request_vc = 1",
        "extensions = false",
        "max_payload = 496",
        "link.cbfc = true\nlink.shared_credits = true",
        "memory.region = 3",
        "[memory.region]\nbase = 0",
        "[[memory.regions]]\nbase = 0",
        &REGION.replace("key = 7\n", ""),
        &REGION.replace("rights", "right"),
        &REGION.replace("read", "read wirte"),
        &format!("{REGION}{}", REGION.replace("64", "6")),
        &format!("{REGION}vcs = 2"),
        &format!("memory.max_regions = 1\n{REGION}{REGION}"),
        &WINDOW.replace("remote = 0", "remote = 0xffff_ffff_0000"),
        &format!("{WINDOW}{}", WINDOW.replace("0x8", "0x7")),
        &format!("[network]\nencapsulation = 'udp'\nprefix = '10.0.0.0/24'\n{WINDOW}"),
    ]
    .map(|text| {
        scratch.write("ttp.toml", text);
        let complaint = scratch.fail("check ttp.toml --set memory.enabled=true");
        format!("{}\n{complaint}", text.trim_end())
    });
    let without_engine = scratch.fail("check ttp.toml");
    assert_snapshot!(format!("{}\n{without_engine}", transcript.join("\n")));
}

#[test]
fn sim_and_bench_need_the_transport() {
    let scratch = Scratch::new();
    for command in ["sim transfer in -o out", "sim replay in.pcap", "bench"] {
        let complaint = scratch.fail(&format!("{command} --set top=mac"));
        assert!(complaint.contains("top = \"mac\" does not"), "{complaint}");
    }
}

#[test]
fn check_follows_the_configuration() {
    let settings = "--set line_rate=1G --set max_payload=256 --set replay_buffer=8KiB --set vcs=2";
    let json = Scratch::new().succeed(&format!("check --json {settings}"));
    let estimate: serde_json::Value = serde_json::from_str(&json).unwrap();
    // 32 payloads fit, less 4 for the other channel, and each takes 340 bytes on the wire.
    for (field, expected) in [
        ("goodput_gbps", 256.0 / 340.0),
        ("round_trip_us", 28.0 * 340.0 * 8.0 / 1000.0),
        ("buffer_bytes", 24576.0),
    ] {
        assert!(
            (estimate[field].as_f64().unwrap() - expected).abs() < 1e-9,
            "{field} in {json}"
        );
    }
}

#[test]
fn init_writes_a_file_that_reads_back_and_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.succeed("init --preset 10g-ecp5 --set vcs=2");
    assert_eq!(
        scratch.succeed("check ttp.toml"),
        scratch.succeed("check --preset 10g-ecp5 --set vcs=2")
    );
    assert!(scratch.fail("init").contains("ttp.toml exists already"));
    assert_snapshot!(scratch.read("ttp.toml"));
}

#[test]
fn a_wrong_file_is_explained_and_writes_nothing() {
    let scratch = Scratch::new();
    let transcript = [
        "max_link = 8",
        "colour = 'red'",
        "[core]\nvcs = 1",
        "vcs = 1\nreplay_buffer = \"48 KiB\"",
        "replay_buffer = \"64 KB\"",
        "replay_buffer = 64 KiB",
        "max_links = 2048",
        "data_width = 32",
        "vcs = [1, 2]",
        "vcs = 1\nvcs = 2",
        "clock = 100",
        "clock = “100 MHz”",
        "clock = \"100 MHz\"",
        "give_up = \"100 ms\"",
        "name = \"my core\"",
        "preset = \"10g-ecp\"",
        "format = 2",
        "```toml\nvcs = 1\n```",
    ]
    .map(|text| {
        scratch.write("ttp.toml", text);
        format!("{text}\n{}", scratch.fail("generate ttp.toml -o core"))
    });
    assert!(!scratch.path("core").exists());
    assert_snapshot!(transcript.join("\n"));
}

#[test]
fn a_wrong_argument_is_explained() {
    let scratch = Scratch::new();
    let transcript = [
        "check missing.toml",
        "check --preset 40g",
        "check --set vcs",
        "check --set vcs=4",
        "check --preset 10g-ecp5 --set data_width=64",
    ]
    .map(|line| format!("$ ttpgen {line}\n{}", scratch.fail(line)));
    assert_snapshot!(transcript.join("\n"));
}

#[test]
fn doctor_says_what_missing_tools_are_for() {
    let scratch = Scratch::new();
    let without_tools = |line, status| {
        let mut command = scratch.command(line);
        finish(
            command
                .env("PATH", "")
                .env("TTPGEN_TOOLS", scratch.path("none")),
            status,
        )
    };
    without_tools("doctor --require yosys", 1);
    assert_snapshot!(String::from_utf8(without_tools("doctor", 0).stdout).unwrap());
}

#[test]
fn the_manual_lists_every_key_and_preset() {
    let manual = include_str!("../docs/configuration.md");
    let presets = PRESETS
        .iter()
        .map(|preset| format!("| `{}` | {} |\n", preset.name, preset.purpose));
    for table in [reference_table(), presets.collect()] {
        assert!(
            manual.contains(&format!("{table}\n")),
            "docs/configuration.md should have:\n{table}"
        );
    }
}
