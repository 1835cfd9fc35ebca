//! Runs the benches that hold the MACs to cocotbext-eth's models in Icarus.

use std::fs;

use ttpgen_gen::verilog::Module;

use crate::{cocotb_runner, design};

#[test]
fn the_mac_agrees_with_cocotbext_eth() {
    let modules = design(&*ttpgen_hdl::mac_pcs()).modules;
    run_bench(include_str!("cocotb_bench.py"), modules);
}

#[test]
fn the_gigabit_mac_agrees_with_cocotbext_eth() {
    let halves = ttpgen_hdl::image::gigabit_mac();
    let pins = Module {
        name: "gigabit_pins".to_owned(),
        text: include_str!("gigabit_pins.v").to_owned(),
    };
    let modules = halves.iter().flat_map(|half| design(&**half).modules);
    run_bench(include_str!("cocotb_gigabit.py"), modules.chain([pins]));
}

fn run_bench(bench: &str, modules: impl IntoIterator<Item = Module>) {
    let folder = tempfile::tempdir().unwrap();
    for module in modules {
        fs::write(folder.path().join(module.name + ".v"), module.text).unwrap();
    }
    cocotb_runner::run_bench(bench, folder.path());
}
