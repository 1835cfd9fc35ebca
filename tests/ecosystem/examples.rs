//! The examples, each in a copy of its folder. `tests/host/served.rs` runs the one in Rust.

use std::fs;
use std::path::Path;

use crate::common::Scratch;

fn make(example: &str) -> String {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    for entry in fs::read_dir(folder.join(example)).unwrap().flatten() {
        if entry.path().is_file() {
            fs::copy(entry.path(), scratch.path(entry.file_name())).unwrap();
        }
    }
    scratch.run("make")
}

#[test]
fn two_cores_in_plain_verilog_add_up() {
    let printed = make("pair");
    assert!(printed.contains("PASS: the total is 210,"), "{printed}");
    assert!(!printed.contains("though 0 frames"), "{printed}");
}

#[test]
fn the_cocotb_test_passes() {
    assert!(make("cocotb").contains("TESTS=1 PASS=1"));
}

#[test]
fn the_litex_soc_echoes() {
    assert!(make("litex").contains("PASS: the SoC returned 24 packets"));
}
