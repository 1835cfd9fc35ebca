//! `examples/as02mc04`, as far as open tools can take it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use ttpgen_gen::Bundle;
use ttpgen_spec::config::Config;
use ttpgen_tools::{Tool, run};

/// Stands in for Vivado: prints each command, and finds the slack that the environment gives.
const VIVADO: &str = "
    proc unknown {args} { puts [join $args] }
    proc get_property {name object} { return $::env(SLACK) }
    source build.tcl";

/// A folder with the example, and the bundle of the `25g` preset.
fn workshop(settings: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let config = Config::from_settings("25g", settings).unwrap();
    Bundle::new(&config).unwrap().write(&folder).unwrap();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/as02mc04");
    for name in ["as02mc04.v", "as02mc04.xdc", "build.tcl", "user_mac.v"] {
        fs::copy(example.join(name), folder.path().join(name)).unwrap();
    }
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn the_script_reads_every_file_and_stops_at_a_timing_miss() {
    let folder = workshop(&[]);
    fs::write(folder.path().join("vivado.tcl"), VIVADO).unwrap();
    let build = |slack: &str| {
        let mut tclsh = Command::new("tclsh");
        tclsh
            .args(["vivado.tcl", ".", "my mac.sv"])
            .env("SLACK", slack);
        run(tclsh.current_dir(&folder))
    };
    let commands = build("0.1").unwrap();
    let others = [
        "as02mc04.v",
        "as02mc04.xdc",
        "ttp_endpoint.xdc",
        "{my mac.sv}",
        "write_bitstream",
    ];
    for wanted in read(&folder, "ttp_endpoint.f").lines().chain(others) {
        assert!(commands.contains(wanted), "{wanted}");
    }
    assert!(format!("{:#}", build("-0.1").unwrap_err()).contains("timing is missed"));
}

#[test]
#[ignore = "slow: make test-slow"]
fn the_top_echoes_packets_at_both_clock_ratios() {
    let folder = workshop(&["max_frame_age=1 us"]);
    fs::write(
        folder.path().join("bench.v"),
        include_str!("example_bench.v"),
    )
    .unwrap();
    fs::write(
        folder.path().join("models.v"),
        include_str!("example_models.v"),
    )
    .unwrap();
    let icarus = Tool::Icarus.find().unwrap();
    for (mhz, rest_every) in [("390.625", 1 << 30), ("402.832", 33)] {
        let mut compile = icarus.command();
        compile.args([
            format!("-DMAC_MHZ={mhz}"),
            format!("-DREST_EVERY={rest_every}"),
        ]);
        compile.args("-o bench -s bench -c ttp_endpoint.f as02mc04.v models.v bench.v".split(' '));
        run(compile.current_dir(&folder)).unwrap();
        let mut vvp = Command::new(icarus.path().with_file_name("vvp"));
        let printed = run(vvp.args(["-n", "bench"]).current_dir(&folder)).unwrap();
        assert_eq!(printed, "200 MHz\nechoed 12 12 12, leds 011\n");
    }
}

#[test]
#[ignore = "slow: make test-slow"]
fn the_top_synthesizes_for_ultrascale_with_a_pin_for_each_port() {
    let folder = workshop(&[]);
    let script = format!(
        "read_verilog -lib user_mac.v; read_verilog as02mc04.v {}; \
         synth_xilinx -family xcup -flatten -noiopad -top as02mc04; check -assert; \
         tee -o area.json stat -json; splitnets -ports; tee -o ports select -list x:*",
        read(&folder, "ttp_endpoint.f").replace('\n', " ")
    );
    let mut yosys = Tool::Yosys.find().unwrap().command();
    run(yosys.current_dir(&folder).args(["-q", "-p", &script])).unwrap();

    let pins = read(&folder, "as02mc04.xdc").replace(['{', '}'], "");
    let pins: Vec<_> = pins
        .lines()
        .filter(|line| line.contains("PACKAGE_PIN"))
        .collect();
    let ports = read(&folder, "ports").replace("as02mc04/", "");
    assert_eq!(ports.lines().count(), pins.len());
    for port in ports.lines() {
        assert!(
            pins.iter().any(|line| line.ends_with(&format!(" {port}]"))),
            "{port}"
        );
    }

    let area: serde_json::Value = serde_json::from_str(&read(&folder, "area.json")).unwrap();
    let cells = area["design"]["num_cells_by_type"].as_object().unwrap();
    println!("{cells:#?}");
    let count = |start: &str| -> u64 {
        let kinds = cells.iter().filter(|(kind, _)| kind.starts_with(start));
        kinds.filter_map(|(_, count)| count.as_u64()).sum()
    };
    assert_eq!((count("user_mac"), count("MMCME4")), (1, 1));
    // More would mean that a buffer has become logic, and fewer that the core was optimised away.
    assert!((4_000..20_000).contains(&count("LUT")) && (4_000..20_000).contains(&count("FD")));
}
