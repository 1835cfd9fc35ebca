//! The generated Verilog, as other people's tools read it.

mod common;

use std::fs;

use common::Scratch;
use ttpgen_spec::config::PRESETS;
use ttpgen_tools::{Tool, run};

/// Yosys's warnings become errors, and a latch, a loop or a second driver fails the check.
const YOSYS_CHECKS: &str = "proc; flatten; check -assert; select -assert-none t:$*latch*";

const BOTH: &str = "--set link.llr=true --set link.cbfc=true";

/// Runs a tool in the scratch folder, and wants it to succeed without a word.
fn accepts(tool: Tool, scratch: &Scratch, folder: &str, args: &[&str]) {
    let mut command = tool.find().unwrap().command();
    let printed = run(command.current_dir(scratch.path(folder)).args(args)).unwrap();
    // Newer Verilators sign off with a report whose lines start with a dash.
    let remarks: Vec<_> = printed
        .lines()
        .filter(|line| !line.starts_with("- "))
        .collect();
    assert!(remarks.is_empty(), "{tool}:\n{}", remarks.join("\n"));
}

fn is_clean(arguments: &str, top: &str) {
    let scratch = Scratch::new();
    scratch.succeed(&format!("generate {arguments} -o core"));
    let list = &format!("{top}.f");
    let files = scratch.read(&format!("core/{list}"));
    let accepts = |tool, args: &[&str]| accepts(tool, &scratch, "core", args);

    let is_inner = top == "ttp_core" && scratch.path("core/ttp_endpoint.f").exists();
    let modules = fs::read_dir(scratch.path("core/rtl")).unwrap().count();
    assert_eq!(files.lines().count() < modules, is_inner);
    for file in files.lines() {
        assert!(
            !scratch.read(&format!("core/{file}")).contains("lint_off"),
            "{file} has a waiver"
        );
    }
    accepts(Tool::Verilator, &["--lint-only", "-Wall", "-f", list]);
    accepts(
        Tool::Icarus,
        &["-g2005", "-Wall", "-t", "null", "-s", top, "-c", list],
    );
    let script = format!(
        "read_verilog {}; hierarchy -check -top {top}; {YOSYS_CHECKS}",
        files.replace('\n', " ")
    );
    accepts(Tool::Yosys, &["-q", "-e", ".", "-p", &script]);
}

#[test]
fn every_preset_is_clean() {
    for preset in PRESETS {
        is_clean(&format!("--preset {}", preset.name), "ttp_core");
    }
}

#[test]
fn the_endpoint_is_clean_at_every_pair_of_widths() {
    for arguments in [
        "--preset 25g",
        "--preset 1g --set vcs=2 --set link.cbfc=true",
        "--preset 1g --set vcs=1 --set data_width=128 --set clock=10MHz",
        "--preset 1g --set vcs=1 --set mac.width=64 --set mac.clock=16MHz --set clock=1GHz",
    ] {
        is_clean(arguments, "ttp_endpoint");
    }
}

#[test]
fn the_network_options_are_clean_alone_and_together() {
    let (udp, vlan, side) = (
        "--set network.encapsulation=udp",
        "--set network.vlan=0",
        "--set network.side_port=true",
    );
    let small = "--set vcs=1 --set max_links=4";
    is_clean(&format!("{small} {vlan}"), "ttp_core");
    is_clean(&format!("{small} --set data_width=256 {side}"), "ttp_core");
    is_clean(
        &format!("{small} --preset 25g {udp} {vlan} {side}"),
        "ttp_endpoint",
    );
}

#[test]
#[ignore = "slow: make test-slow"]
fn remote_memory_is_clean_at_its_extremes() {
    let small = "--set memory.enabled=true --set max_links=4 --set replay_buffer=8KiB";
    let most =
        "--set memory.max_regions=16 --set memory.max_windows=16 --set memory.outstanding=1024";
    let least = "--set memory.max_regions=1 --set memory.max_windows=1 --set memory.outstanding=16";
    is_clean(&format!("{small} {most}"), "ttp_core");
    is_clean(
        &format!("{small} {least} --set data_width=512 --set vcs=2 --set max_payload=512"),
        "ttp_core",
    );
    is_clean(
        &format!("{small} --preset 25g --set memory.request_vc=2 --set memory.response_vc=0"),
        "ttp_endpoint",
    );
}

#[test]
fn a_fabric_is_clean_at_its_smallest() {
    let small = "--set vcs=1 --set max_links=4 --set replay_buffer=8KiB";
    is_clean("--set top=switch --set ports=2 --set vcs=1", "ttp_switch");
    is_clean(
        &format!("{small} --set ports=2 --set line_rate=1G"),
        "ttp_core",
    );
}

mod long_run {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn a_fabric_is_clean_at_its_extremes() {
        let compact = "--set fabric.header=compact";
        let fast = "--set line_rate=25G --set clock=200MHz";
        is_clean(
            &format!("--set top=switch --set ports=16 --set data_width=128 {fast} {compact}"),
            "ttp_switch",
        );
        is_clean(
            "--set top=switch --set ports=3 --set vcs=2 --set link.cable=10km",
            "ttp_switch",
        );
        is_clean(
            &format!(
                "--preset dojo --set ports=4 {fast} {BOTH} {compact} --set memory.enabled=true --set memory.collectives=true"
            ),
            "ttp_core",
        );
        is_clean("--preset 25g --set fabric.enabled=true", "ttp_endpoint");
    }
}

#[test]
fn the_widest_tops_are_clean_at_their_smallest() {
    let least = "--set vcs=1 --set max_links=4 --set max_payload=64 --set replay_buffer=8KiB \
                 --set receive_buffer=4KiB";
    let both = "--set link.llr=true --set link.cbfc=true";
    for width in [256, 512] {
        let adapter = format!("--set mac.adapter=true --set mac.width={width}");
        is_clean(
            &format!("--set data_width={width} {least} {both} {adapter}"),
            "ttp_endpoint",
        );
        let alone = "--set top=link --set link.vcs=2 --set link.max_frame=64";
        is_clean(
            &format!("--set data_width={width} {both} {alone}"),
            "ttp_link",
        );
    }
}

#[test]
fn the_smallest_core_is_clean() {
    is_clean(
        "--set vcs=1 --set max_links=4 --set max_payload=64 --set replay_buffer=8KiB \
         --set receive_buffer=4KiB --set clock=10MHz --set line_rate=100Mb/s",
        "ttp_core",
    );
}

#[test]
fn the_largest_core_is_clean() {
    is_clean(
        "--set data_width=128 --set max_links=64 --set replay_buffer=1MiB \
         --set receive_buffer=256KiB --set clock=1GHz",
        "ttp_core",
    );
}

#[test]
fn a_wide_core_with_little_memory_is_clean() {
    is_clean(
        "--preset 10g-ecp5 --set max_links=4 --set replay_buffer=8KiB --set receive_buffer=4KiB",
        "ttp_core",
    );
}

#[test]
fn a_plain_core_with_another_name_is_clean() {
    is_clean(
        "--set name=Link_2 --set vcs=2 --set extensions=false --set max_payload=80",
        "Link_2_core",
    );
}

#[test]
fn the_shortest_and_longest_timers_are_clean() {
    is_clean(
        "--set min_timeout=4us --set first_timeout=4us --set max_timeout=4us --set give_up=16us \
         --set max_frame_age=1us --set idle_close=0",
        "ttp_core",
    );
    is_clean(
        "--set min_timeout=500ms --set first_timeout=500ms --set max_timeout=500ms \
         --set give_up=60s --set max_frame_age=1s --set idle_close=60s",
        "ttp_core",
    );
}

#[test]
fn a_core_with_either_engine_is_clean() {
    is_clean("--set link.llr=true --set vcs=1", "ttp_core");
    is_clean("--set link.cbfc=true --set data_width=128", "ttp_core");
}

#[test]
fn a_core_with_both_engines_is_clean_on_either_carrier() {
    is_clean(&format!("{BOTH} --preset 10g-ecp5"), "ttp_core");
    is_clean(&format!("{BOTH} --set link.carrier=ue"), "ttp_core");
}

#[test]
fn the_smallest_links_are_clean() {
    let small = "--set top=link --set link.vcs=2 --set link.max_frame=64 --set link.cable=1m";
    is_clean(&format!("{small} --set link.llr=true"), "ttp_link");
    is_clean(
        &format!("{small} --set link.cbfc=true --set link.carrier=ue"),
        "ttp_link",
    );
}

#[test]
fn the_largest_link_is_clean() {
    let large = "--set top=link --set link.vcs=32 --set link.max_frame=10KiB --set link.cable=10km \
                 --set link.phy_delay=100us --set data_width=128 --set clock=1GHz --set line_rate=100G";
    is_clean(&format!("{BOTH} {large}"), "ttp_link");
}

#[test]
fn two_cores_share_a_design_through_their_templates() {
    let scratch = Scratch::new();
    scratch.succeed("generate --set name=east -o east");
    scratch.succeed("generate --set name=west --preset 10g-ecp5 --set vcs=1 -o west");
    let templates =
        ["east", "west"].map(|name| scratch.read(&format!("{name}/{name}_core_instance.vh")));
    scratch.write(
        "both.v",
        format!(
            "`default_nettype none\nmodule both;\n{}endmodule\n",
            templates.concat()
        ),
    );

    // The templates leave it to the user to drive and read their wires.
    let lint = "--lint-only -Wall -Wno-UNDRIVEN -Wno-UNUSED -F east/east_core.f -F west/west_core.f both.v";
    accepts(
        Tool::Verilator,
        &scratch,
        ".",
        &lint.split(' ').collect::<Vec<_>>(),
    );
}
