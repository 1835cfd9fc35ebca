//! Runs the benches that hold the MACs to cocotbext-eth's models in Icarus.

use std::process::Command;
use std::{env, fs};

use ttpgen_gen::verilog::Module;
use ttpgen_tools::{Tool, run};

use crate::design;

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
    let script = "cocotb_bench.py";
    fs::write(folder.path().join(script), bench).unwrap();

    let python = run(Tool::Cocotb.find().unwrap().command().arg("--python-bin")).unwrap();
    let icarus = Tool::Icarus.find().unwrap();
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = icarus.path().parent().map(Into::into).into_iter();
    let path = env::join_paths(folders.chain(env::split_paths(&path))).unwrap();
    let mut command = Command::new(python.trim());
    let output = command
        .arg(script)
        .current_dir(&folder)
        .env("PATH", path)
        .output()
        .unwrap();
    let log = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&log));
}
