//! The generated constraints cover every crossing of every instance, and each finds something.

use std::fs;
use std::process::Command;

use ttpgen_gen::Bundle;
use ttpgen_gen::verilog::{Design, Direction, Module};
use ttpgen_spec::config::Config;
use ttpgen_tools::run;

use crate::crossings::{endpoint_clock, mac_clock};
use crate::netlist::{Kind, Netlist};

const INSTANCES: [&str; 2] = ["Z9", r"\odd$name[3] "];

/// A module with two instances of `design`, which share their inputs.
fn twice(design: &Design) -> Module {
    let inputs = || (design.ports.iter()).filter(|port| port.direction == Direction::Input);
    let ports = inputs().map(|port| format!("input [{}:0] {}", port.width - 1, port.name));
    let pins = inputs().map(|port| format!(".{0}({0})", port.name));
    let [ports, pins] = [ports.collect::<Vec<_>>(), pins.collect()].map(|list| list.join(", "));
    let instances = INSTANCES.map(|name| format!("{} {name} ({pins});\n", design.top));
    Module {
        name: "twice".to_owned(),
        text: format!("module twice ({ports});\n{}endmodule\n", instances.concat()),
    }
}

fn assert_covered(
    config: &Config,
    clock_of: fn(&str) -> Option<&str>,
    crossings: usize,
    limit: &str,
) {
    let (bundle, folder) = (Bundle::new(config).unwrap(), tempfile::tempdir().unwrap());
    bundle.write(&folder).unwrap();
    let design = bundle.endpoint().unwrap_or(bundle.design());
    let netlist = Netlist::new(
        &[&design.modules[..], &[twice(design)]].concat(),
        "twice",
        clock_of,
    );
    let registers = netlist
        .points
        .iter()
        .filter(|point| point.kind == Kind::Register);
    let registers: Vec<_> = registers.map(|point| &*point.name).collect();
    fs::write(folder.path().join("registers"), registers.join("\n")).unwrap();
    fs::write(
        folder.path().join("tool.tcl"),
        include_str!("timing_tool.tcl"),
    )
    .unwrap();
    let mut paths = netlist.paths();
    paths.retain(|path| path.changes_clock() && path.from.kind != Kind::TwoClockMemory);
    assert_eq!(paths.len(), INSTANCES.len() * crossings);

    for file in ["xdc", "sdc"].map(|kind| format!("{}.{kind}", design.top)) {
        let mut tclsh = Command::new("tclsh");
        let printed = run(tclsh
            .current_dir(&folder)
            .args(["tool.tcl", "registers", &file]))
        .unwrap();
        let limits: Vec<_> = printed.lines().collect();
        let ways =
            |from: &str, to: &str| [format!("{from}\t*\t{limit}"), format!("*\t{to}\t{limit}")];
        let wanted: Vec<_> = paths
            .iter()
            .map(|path| ways(&path.from.name, &path.to.name))
            .collect();
        for either in &wanted {
            assert!(
                either.iter().any(|way| limits.contains(&&**way)),
                "{file} lacks {either:?}"
            );
        }
        for given in limits {
            assert!(
                wanted.iter().flatten().any(|way| way == given),
                "{file} has a needless {given}"
            );
        }
    }
}

#[test]
fn every_crossing_of_the_endpoint_is_constrained() {
    assert_covered(&Config::preset("25g").unwrap(), endpoint_clock, 18, "2.560");
}

#[test]
fn the_crossing_of_the_mac_is_constrained() {
    let config = Config::from_settings("10g", &["top=mac"]).unwrap();
    assert_covered(&config, mac_clock, 1, "6.400");
}
