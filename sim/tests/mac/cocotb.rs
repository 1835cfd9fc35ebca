//! Runs `cocotb_bench.py`, which holds the MAC to cocotbext-eth's models in Icarus.

use std::process::Command;
use std::{env, fs};

use ttpgen_tools::{Tool, run};

use crate::design;

#[test]
fn the_mac_agrees_with_cocotbext_eth() {
    let folder = tempfile::tempdir().unwrap();
    for module in design(&*ttpgen_hdl::mac_pcs()).modules {
        fs::write(folder.path().join(module.name + ".v"), module.text).unwrap();
    }
    let script = "cocotb_bench.py";
    fs::write(folder.path().join(script), include_str!("cocotb_bench.py")).unwrap();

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
