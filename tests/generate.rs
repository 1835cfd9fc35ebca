//! The folder that `ttpgen generate` writes.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use common::Scratch;
use insta::assert_snapshot;

fn files_in(dir: &Path) -> BTreeMap<PathBuf, String> {
    let entries = [dir, &dir.join("rtl")].map(|dir| fs::read_dir(dir).unwrap());
    (entries.into_iter().flatten())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .map(|path| {
            (
                path.strip_prefix(dir).unwrap().to_owned(),
                fs::read_to_string(&path).unwrap(),
            )
        })
        .collect()
}

fn assert_same(scratch: &Scratch, a: &str, b: &str) {
    let [a, b] = [a, b].map(|dir| files_in(&scratch.path(dir)));
    assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
    for (path, text) in &a {
        assert!(*text == b[path], "{} differs", path.display());
    }
}

#[test]
fn the_resolved_configuration_gives_the_same_bytes() {
    let scratch = Scratch::new();
    scratch.succeed("generate --preset 10g-ecp5 --set max_links=8 -o first");
    scratch.succeed("generate first/ttp_core.toml -o other/place");
    assert_same(&scratch, "first", "other/place");
}

#[test]
fn nothing_is_left_of_an_earlier_core() {
    let scratch = Scratch::new();
    scratch.succeed("generate --set name=earlier -o reused");
    scratch.succeed("generate --set vcs=1 -o reused");
    scratch.succeed("generate --set vcs=1 -o fresh");
    assert_same(&scratch, "reused", "fresh");
}

#[test]
fn an_edit_is_lost_only_by_force() {
    let scratch = Scratch::new();
    scratch.succeed("generate -o core");
    let generated = scratch.read("core/rtl/ttp_core.v");
    scratch.write("core/rtl/ttp_core.v", "mine");

    assert_snapshot!(scratch.fail("generate -o core"));
    assert_eq!(scratch.read("core/rtl/ttp_core.v"), "mine");
    scratch.succeed("generate -o core --force");
    assert_eq!(scratch.read("core/rtl/ttp_core.v"), generated);
}

/// The ports that a folder's README lists. It must name every file too.
fn ports(settings: &str) -> String {
    let scratch = Scratch::new();
    scratch.succeed(&format!("generate {settings} -o core"));
    let readme = scratch.read("core/README.md");
    for entry in fs::read_dir(scratch.path("core")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("`{name}")),
            "{name}"
        );
    }
    let (_, table) = readme.split_once("| Port |").unwrap();
    let port = |row: &str| {
        row.split('|')
            .skip(1)
            .take(3)
            .map(|cell| cell.trim_matches([' ', '`']))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let rows: Vec<_> = table.lines().skip(2).map(port).collect();
    rows.join("\n")
}

#[test]
fn the_readme_names_every_file_and_the_ports_stay_as_they_are() {
    let plain = ports("");
    assert_snapshot!("ports", plain);
    assert_eq!(ports("--set link.llr=true --set link.cbfc=true"), plain);

    let on_xgmii = ports("--set link.llr=true --set link.carrier=ue");
    let common = |ports: &str| {
        let is_common = |port: &&str| !port.contains("xgmii") && !port.contains("mac_");
        ports
            .lines()
            .filter(is_common)
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(common(&on_xgmii), common(&plain));
}

#[test]
fn the_endpoint_adds_only_the_clocks_and_resets_of_its_mac() {
    let (core, endpoint) = (ports(""), ports("--set mac.adapter=true"));
    let (kept, added): (Vec<_>, Vec<_>) =
        (endpoint.lines()).partition(|port| core.lines().any(|old| old == *port));
    assert_eq!(kept.join("\n"), core);
    let domains = ["mac_tx_clk", "mac_tx_rst", "mac_rx_clk", "mac_rx_rst"];
    assert_eq!(added, domains.map(|port| format!("{port} in 1")));
    assert!(ports("--preset 1g").contains("m_axis_mac_tdata out 8"));
}

#[test]
fn remote_memory_takes_the_place_of_two_vcs() {
    let plain = ports("");
    let memory = ports("--set memory.enabled=true --set memory.request_vc=2");
    let (kept, added): (Vec<_>, Vec<_>) =
        (memory.lines()).partition(|port| plain.lines().any(|old| old == *port));
    let stays = |port: &&str| !port.contains("_vc1_") && !port.contains("_vc2_");
    assert_eq!(kept, plain.lines().filter(stays).collect::<Vec<_>>());
    assert_snapshot!("memory_ports", added.join("\n"));
}

#[test]
fn the_readme_says_how_to_start_with_remote_memory() {
    let scratch = Scratch::new();
    let region = "memory.region={base=0,size=4096,rights='read',key=7}";
    scratch.succeed(&format!(
        "generate --set memory.enabled=true --set {region} -o core"
    ));
    let readme = scratch.read("core/README.md");
    assert_snapshot!(&readme[readme.find("3. ").unwrap()..readme.find("| File").unwrap()]);
    scratch.succeed("generate core/ttp_core.toml -o again");
    assert_same(&scratch, "core", "again");
}

#[test]
fn the_other_tops_have_their_own_ports() {
    let link = "--set top=link --set link.vcs=2 --set link.llr=true";
    assert_snapshot!("link_ports", ports(link));
    assert!(ports(&format!("{link} --set link.carrier=ue")).contains("xgmii_rxc in 8"));
    for (top, has_frames, has_serdes) in [
        ("mac", true, false),
        ("pcs", false, true),
        ("mac_pcs", true, true),
    ] {
        let ports = ports(&format!("--set top={top}"));
        assert_eq!(
            (ports.contains("tdata"), ports.contains("serdes")),
            (has_frames, has_serdes)
        );
    }
}
