//! The bundle's testbench and its FuseSoC core.

use crate::common::{Scratch, finish};

const LAYER: &str = "--set link.llr=true --set link.cbfc=true";
const SMALL: &str = "--set vcs=1 --set max_links=4 --set replay_buffer=8KiB";

/// Runs the command that the bundle's README gives.
fn simulate(scratch: &Scratch, status: i32) -> String {
    let readme = scratch.read("README.md");
    let command = readme.split('`').find(|it| it.starts_with("iverilog "));
    let output = finish(&mut scratch.shell(command.unwrap()), status);
    String::from_utf8(output.stdout).unwrap()
}

fn passes(arguments: &str) {
    let scratch = Scratch::new();
    scratch.succeed(&format!("generate {arguments} -o ."));
    let printed = simulate(&scratch, 0);
    assert!(printed.starts_with("PASS"), "{arguments}: {printed}");
}

#[test]
fn it_passes_on_every_top() {
    for top in ["core", "mac", "pcs", "mac_pcs"] {
        passes(&format!("--set top={top}"));
    }
    passes(&format!("--set top=link --set link.vcs=2 {LAYER}"));
    passes("--set top=switch --set ports=2 --set vcs=1 --set clock=20MHz --set line_rate=1G");
}

#[test]
fn it_passes_behind_the_adapter_on_udp_and_with_memory() {
    let udp = "--set network.encapsulation=udp --set network.next_hop=02:00:00:00:00:01";
    passes(&format!("--preset 1g {SMALL} {udp} --set network.vlan=5"));
    passes(&format!("{SMALL} --set vcs=2 --set memory.enabled=true"));
}

#[test]
#[ignore = "slow: make test-slow"]
fn it_passes_with_every_other_kind_of_option() {
    let window = "memory.window={base=0,size=8192,node=9,remote=0,key=1}";
    for arguments in [
        "--preset 25g --set name=other".to_owned(),
        format!(
            "--set top=link {LAYER} --set link.vcs=2 --set link.cable=10km --set clock=390.625MHz --set line_rate=25G"
        ),
        "--preset dojo --set max_links=128 --set vcs=1".to_owned(),
        format!("{SMALL} --set extensions=false --set max_payload=64"),
        format!("{SMALL} {LAYER} --set link.carrier=ue"),
        format!("{SMALL} {LAYER} --set ports=2 --set data_width=128 --set fabric.header=compact"),
        format!("--preset 10g-ecp5 --set memory.enabled=true --set {window}"),
        "--set top=link --set link.cbfc=true --set link.vcs=2 --set link.carrier=ue".to_owned(),
        "--preset 10g-ecp5 --set top=switch --set ports=3 --set fabric.header=compact".to_owned(),
    ] {
        passes(&arguments);
    }
}

#[test]
fn it_fails_on_a_core_that_is_broken() {
    for (file, sound, broken, complaint) in [
        (
            "rtl/ttp_block_ram.v",
            "<= write_data",
            "<= write_data + (WIDTH == 64 && write_address % 128 == 70)",
            "FAIL: ttp_core_tb.node[0].vc0.traffic got",
        ),
        (
            "rtl/ttp_core.v",
            "(s_axis_mac_tuser)",
            "(1'b1)",
            "FAIL: out of time",
        ),
        (
            "ttp_core_tb.v",
            "32'h54545047",
            "32'h54545048",
            "FAIL: register 0000",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.succeed(&format!("generate {SMALL} -o ."));
        let limit = scratch
            .read("ttp_core_tb.v")
            .replace("MOST_CYCLES = ", "MOST_CYCLES = 3000; // ");
        scratch.write("ttp_core_tb.v", limit);
        let text = scratch.read(file);
        assert!(text.contains(sound), "{sound}");
        scratch.write(file, text.replace(sound, broken));
        let printed = simulate(&scratch, 1);
        assert!(printed.contains(complaint), "{printed}");
    }
}

#[test]
#[ignore = "slow: make test-slow"]
fn it_passes_in_verilator_too() {
    let scratch = Scratch::new();
    scratch.succeed(&format!("generate {SMALL} -o ."));
    let build =
        "verilator --binary -j 2 -MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0' --top-module ttp_core_tb";
    scratch.run(&format!("{build} -f ttp_core.f ttp_core_tb.v"));
    assert!(scratch.run("obj_dir/Vttp_core_tb").starts_with("PASS"));
}

#[test]
fn fusesoc_hands_a_vendors_tool_its_constraints() {
    let scratch = Scratch::new();
    scratch.succeed("generate --set top=mac -o core");
    for (tool, ours, other) in [("vivado", "xdc", "sdc"), ("quartus", "sdc", "xdc")] {
        let part = match tool {
            "vivado" => "--part any",
            _ => "--family any --device any",
        };
        scratch.run(&format!(
            "fusesoc --cores-root core run --setup --tool {tool} --work-root {tool} ttp_mac {part}"
        ));
        let listed = scratch.run(&format!("find {tool}"));
        assert!(listed.contains(&format!("ttp_mac.{ours}")), "{listed}");
        assert!(!listed.contains(&format!("ttp_mac.{other}")), "{listed}");
    }
}

#[test]
fn fusesoc_lints_and_simulates() {
    for (arguments, top) in [
        (SMALL, "ttp_core"),
        ("--set top=mac --set name=eth", "eth_mac"),
    ] {
        let scratch = Scratch::new();
        scratch.succeed(&format!("generate {arguments} -o core"));
        let fusesoc = |target| format!("fusesoc --cores-root core run --target {target} {top}");
        scratch.run(&fusesoc("lint"));
        assert!(scratch.run(&fusesoc("sim")).contains("PASS"));

        let file = format!("core/rtl/{top}.v");
        scratch.write(
            &file,
            scratch
                .read(&file)
                .replace("endmodule", "wire stray;\nendmodule"),
        );
        finish(&mut scratch.shell(&fusesoc("lint --clean")), 1);
    }
}
