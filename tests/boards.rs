//! `ttpgen boards`, and `ttpgen build` as far as its sources.

mod common;

use std::fs;
use std::path::Path;

use common::Scratch;
use ttpgen_fpga::Board;
use ttpgen_spec::config::Sources;
use ttpgen_spec::memory::{RIGHT_ATOMIC, RIGHT_READ, RIGHT_WRITE, Region};

const BOARDS: [&str; 3] = ["ecpix5", "colorlight-i9", "ecp5-evn"];

fn sources(scratch: &Scratch, dir: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(scratch.path(dir).join("sources")).unwrap();
    let mut files: Vec<_> = entries
        .map(|entry| entry.unwrap())
        .map(|entry| {
            (
                entry.file_name().into_string().unwrap(),
                fs::read_to_string(entry.path()).unwrap(),
            )
        })
        .collect();
    files.sort();
    files
}

#[test]
fn the_boards_are_listed_with_their_constraints() {
    let scratch = Scratch::new();
    insta::assert_snapshot!("list", scratch.succeed("boards"));
    for board in BOARDS {
        scratch.succeed(&format!("build --board {board} --sources-only"));
        insta::assert_snapshot!(
            board,
            scratch.read(&format!("build/{board}/sources/ttp_board.lpf"))
        );
    }
}

#[test]
fn a_copy_of_a_board_file_gives_the_same_image_however_it_is_saved() {
    let scratch = Scratch::new();
    let text = scratch
        .succeed("boards ecpix5")
        .replace("\"D8 C8 B8 A8\"", "[\n'd8', 'c8', # two\n'B8', 'A8']");
    scratch.write(
        "mine.toml",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    assert!(scratch.succeed("boards mine.toml").starts_with("mine "));
    scratch.succeed("build --board ecpix5 --sources-only");
    scratch.succeed("build --board mine.toml --sources-only");
    assert!(sources(&scratch, "build/mine") == sources(&scratch, "build/ecpix5"));

    scratch.succeed("build --board mine.toml --sources-only --node 2a");
    let has_address = |(_, text): &(String, String)| text.to_lowercase().contains("98ed5c00002a");
    assert!(sources(&scratch, "build/mine").iter().any(has_address));
}

#[test]
fn a_wrong_board_file_is_refused_with_its_place() {
    let scratch = Scratch::new();
    let good = scratch.succeed("boards ecpix5");
    let mut transcript = String::new();
    for (old, new) in [
        ("format = 1", "format = 2"),
        ("txc =", "tx_clk ="),
        ("[rgmii]", "[rgmi]"),
        ("frequency = \"100 MHz\"", ""),
        ("\"100 MHz\"", "\"13.37 MHz\""),
        ("speed = 8", "speed = 6"),
        ("\"CABGA554\"", "\"--help\""),
        ("\"K23\"", "'K23\"; BLOCK'"),
        ("\"K23\"", "'K2\"'"),
        ("\"R24\"", "\"K23\""),
        ("D8 C8 B8 A8", "D8 C8 B8"),
        ("tx_delay = 80", "tx_delay = 200"),
        ("board = \"ecpix5\"", "board = \"--bulk-erase\""),
        ("[leds]", "baud = 9000000\n[leds]"),
        ("[loader]", "[xaui]\nreference = \"pll\"\n[loader]"),
        ("[loader]", "[core]\nmax_link = 4\n[loader]"),
        ("[loader]", "[ram]\nsize = \"6 KiB\"\n[loader]"),
        ("[loader]", "[ram]\nsize = \"1 MiB\"\n[loader]"),
    ] {
        assert!(good.contains(old), "{old}");
        scratch.write("bad.toml", good.replace(old, new));
        let error = scratch.fail("build --board bad.toml --sources-only");
        assert_eq!(scratch.fail("boards bad.toml"), error);
        transcript += &error;
    }
    for arguments in [
        "--board ecpix",
        "--board none.toml",
        "--board ecpix5 --preset 10g-ecp5 --set mac.width=64",
        "--board ecpix5 --peer 02:00:00:00:00:02",
        "--board ecpix5 --set memory.enabled=true --set vcs=2",
        "--board colorlight-i9 --set memory.enabled=true --set memory.region=[{base=0,size=65536,rights='read',key=1}]",
    ] {
        transcript += &scratch.fail(&format!("build --sources-only {arguments}"));
    }
    insta::assert_snapshot!(transcript);
    assert!(!scratch.path("build").exists());
}

#[test]
fn a_board_lends_all_its_ram_unless_regions_are_listed() {
    let scratch = Scratch::new();
    let file = scratch.succeed("boards ecpix5") + "[ram]\nsize = \"12 KiB\"\n";
    scratch.write("small.toml", file);
    let regions = |board: &Path, settings: &[&str]| {
        let settings = [&["memory.enabled=true"], settings].concat();
        let sources = Sources {
            settings: settings.into_iter().map(String::from).collect(),
            ..Sources::default()
        };
        let config = Board::find(board).unwrap().config(&sources).unwrap();
        let fields = |it: &Region| (it.base, it.size, it.rights, it.key);
        Vec::from_iter(config.memory_regions.iter().map(fields))
    };
    let (small, all) = (
        scratch.path("small.toml"),
        RIGHT_READ | RIGHT_WRITE | RIGHT_ATOMIC,
    );
    assert_eq!(regions("ecpix5".as_ref(), &[]), [(0, 64 << 10, all, 0)]);
    assert_eq!(regions(&small, &[]), [(0, 12 << 10, all, 0)]);
    assert_eq!(regions(&small, &["memory.region=[]"]), []);
    let own = "memory.region=[{base=4096,size=4096,rights='read',key=7}]";
    assert_eq!(regions(&small, &[own]), [(4096, 4096, RIGHT_READ, 7)]);

    scratch.succeed("build --board ecp5-evn --set memory.enabled=true --sources-only -o out");
    let written = scratch.read("out/sources/ttp_board.toml");
    assert!(
        written.contains("size = \"64 KiB\", rights = \"read write atomic\""),
        "{written}"
    );
}

#[test]
fn a_service_takes_the_place_of_the_echo() {
    let scratch = Scratch::new();
    scratch.succeed("build --board ecpix5 --sources-only -o out");
    let echo = scratch.read("out/sources/ttp_echo.v");
    scratch.write("mine.v", echo.replace("ttp_echo", "mine"));
    scratch.write("sizes.vh", "");
    scratch.write("out/image.bit", "stale");
    scratch
        .succeed("build --board ecpix5 --sources-only -o out --service sizes.vh --service mine.v");
    assert!(
        scratch
            .read("out/sources/ttp_board.v")
            .contains("mine u_service (")
    );
    assert!(
        scratch
            .read("out/sources/ttp_board.ys")
            .contains("read_verilog sources/service/mine.v\n")
    );
    assert!(scratch.path("out/sources/service/sizes.vh").exists());
    assert!(!scratch.path("out/sources/ttp_echo.v").exists());
    assert!(!scratch.path("out/image.bit").exists());

    scratch.write("a;b.v", "");
    scratch.write("other.v", &echo);
    let transcript = [
        "a;b.v",
        "other.v",
        "absent.v",
        "sizes.vh",
        "mine.v --service-top a;b",
        "out/sources/service/mine.v -o out",
    ]
    .map(|service| scratch.fail(&format!("build --board ecpix5 --service {service}")));
    insta::assert_snapshot!(transcript.concat());
}

#[test]
fn a_service_with_a_wrong_port_fails_the_build() {
    let scratch = Scratch::new();
    scratch.succeed("build --board ecpix5 --sources-only -o out");
    let echo = scratch.read("out/sources/ttp_echo.v");
    scratch.write("ttp_echo.v", echo.replace("[23:0]", "[15:0]"));
    let error = scratch.fail("build --board ecpix5 -o out --service ttp_echo.v");
    assert!(error.contains("from 24 bits to 16 bits"), "{error}");
}
