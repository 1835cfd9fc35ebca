//! `ttpgen load`, against a stand-in for openFPGALoader: the real one would program whatever board is attached.

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use common::{Scratch, finish};
use ttpgen_tools::Tool;

fn with_a_bitstream() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("build/ecpix5")).unwrap();
    for path in ["build/ecpix5/image.bit", "-it's.bin"] {
        scratch.write(
            path,
            b"\xff\0Part: LFE5UM5G-85F-8CABGA554\0\x5e\0\0\0\xff\xff\xff\xff",
        );
    }
    scratch
}

/// What `load` prints, with only the scratch folder to find tools in.
fn load(scratch: &Scratch, arguments: &str, status: i32) -> String {
    let mut command = scratch.command(&format!("load --board ecpix5 {arguments}"));
    command
        .env("PATH", scratch.path(""))
        .env("TTPGEN_TOOLS", scratch.path(""));
    let output = finish(&mut command, status);
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

fn install_loader(scratch: &Scratch, body: &str) {
    let version = "[ \"$1\" = -V ] && echo openFPGALoader v0.10.0 && exit";
    scratch.write("openFPGALoader", format!("#!/bin/sh\n{version}\n{body}\n"));
    fs::set_permissions(
        scratch.path("openFPGALoader"),
        Permissions::from_mode(0o755),
    )
    .unwrap();
}

#[test]
fn a_dry_run_needs_no_tool_and_shows_the_real_arguments() {
    let scratch = with_a_bitstream();
    let shown = [
        "",
        "--flash -- --unprotect-flash",
        "--cable ft4232 ./-it's.bin",
    ]
    .map(|arguments| load(&scratch, &format!("--dry-run {arguments}"), 0));
    insta::assert_snapshot!(shown.concat());

    install_loader(&scratch, "echo \"$*\" > called");
    load(&scratch, "--dry-run", 0);
    let report = load(&scratch, "--dry-run --json", 0);
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert!(report["command"] == shown[0].trim_end() && report["loaded"] == false);
    assert!(!scratch.path("called").exists());
    load(&scratch, "--flash -- --unprotect-flash", 0);
    assert_eq!(
        format!("openFPGALoader {}", scratch.read("called")),
        shown[1]
    );
}

#[test]
fn what_is_missing_is_explained() {
    let scratch = with_a_bitstream();
    scratch.write("notes.bit", "text");
    scratch.write("cut.bit", "Part: LFE5UM5G-85F-8CABGA554\0");
    assert!(load(&scratch, "cut.bit", 1).contains("has been cut short"));
    let mut transcript = ["", "absent", "notes.bit"]
        .map(|file| load(&scratch, file, 1))
        .concat();
    transcript += &scratch.fail("load --board ecp5-evn build/ecpix5");
    for complaint in [
        "unable to open ftdi device: -3 (device not found)",
        "JTAG init failed with: No device found",
        "unable to open ftdi device: -4 (usb_open() failed)",
        "Couldn't open device. Check permissions for /dev/hidraw0",
        "something new",
    ] {
        install_loader(&scratch, &format!("echo \"{complaint}\" >&2; exit 1"));
        transcript += &load(&scratch, "", 1);
    }
    insta::assert_snapshot!(transcript);
}

#[test]
#[ignore = "slow: make test-slow, which installs openFPGALoader"]
fn the_real_loader_knows_our_boards_and_options() {
    let loader = Tool::Loader.find().unwrap();
    let ask = |flag| ttpgen_tools::run(loader.command().arg(flag)).unwrap();
    let (boards, help) = (ask("--list-boards"), ask("--help"));
    let scratch = Scratch::new();
    for board in ttpgen_fpga::Board::built_in().unwrap() {
        scratch.write(
            "a.bin",
            [
                b"Part: ",
                board.chip.to_string().as_bytes(),
                b"\0\x5e\0\0\0\xff\xff\xff\xff",
            ]
            .concat(),
        );
        for flash in ["", "--flash"] {
            let line = scratch.succeed(&format!(
                "load --board {} a.bin --dry-run {flash}",
                board.name
            ));
            for option in line.split(' ').filter(|word| word.starts_with("--")) {
                let (flag, value) = option.split_once('=').unwrap_or((option, ""));
                assert!(help.contains(&format!("{flag} ")), "{option}");
                assert!(
                    flag != "--board" || boards.split_whitespace().any(|name| name == value),
                    "{option}"
                );
            }
        }
    }
}
