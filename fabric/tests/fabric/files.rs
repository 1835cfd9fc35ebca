//! What a topology file may say, and how the rest is refused.

use crate::{fabric, refusal};

const RING: &str = "topology = 'ring'; switches = 6; nodes_per_switch = 1";
const LEAVES: &str = "topology = 'leaf-spine'; nodes_per_switch = 8";

/// Each case is some keys after `start`, and parts of the error.
fn refuses(start: &str, cases: &[(&str, &[&str])]) {
    for (keys, parts) in cases {
        let error = refusal(&format!("{start}; {keys}"));
        for part in parts.iter().chain(&["at: f.toml", "remedy: "]) {
            assert!(error.contains(part), "{keys}: no `{part}` in\n{error}");
        }
    }
}

#[test]
fn keys_are_checked() {
    refuses(
        "# nothing",
        &[
            ("", &["`topology` is missing"]),
            (
                "leaves = 2; spines = 2; nodes_per_switch = 2",
                &["`topology` is missing"],
            ),
            (
                "topolgy = 'ring'",
                &[
                    "unknown key `topolgy`",
                    "f.toml:2",
                    "did you mean `topology`?",
                ],
            ),
            (
                "topology = 'leafspine'",
                &["leaf-spine", "limit: one of full-mesh, ring,"],
            ),
            (
                "topology = ring",
                &["not valid TOML", "topology = \"ring\""],
            ),
            (
                "topology = 'torus'; columns = 4; nodes_per_switch = 1",
                &["`rows` is missing"],
            ),
            (
                "format = 2; topology = 'hypercube'",
                &["use a newer ttpgen"],
            ),
        ],
    );
    refuses(
        RING,
        &[
            ("plane = 2", &["f.toml:4", "did you mean `planes`?"]),
            ("planes = 5", &["too large", "limit: 1 to 4"]),
            ("spines = 2", &["is not for a ring", "a ring has switches"]),
            ("routing = 'shortets'", &["shortest"]),
            ("[partition]; name = 'a'", &["[[partition]]"]),
            ("route = 3", &["[[route]]"]),
        ],
    );
    refuses(
        LEAVES,
        &[
            (
                "leaves = 2; spines = 2; routing = 'dimension-order'",
                &["is not for a leaf-spine"],
            ),
            (
                "leaves = 2; spines = 2; pods = 2",
                &["`cores_per_spine` is missing"],
            ),
            (
                "leaves = 2; spines = 2; cores_per_spine = 2",
                &["set pods to 2 or more"],
            ),
        ],
    );
}

#[test]
fn sizes_have_limits() {
    refuses(
        LEAVES,
        &[
            (
                "leaves = 2; spines = 9",
                &[
                    "leaf0 needs 17 ports: 8 to nodes and 9 to switches",
                    "limit: 16 ports",
                    "nodes_per_switch, spines",
                ],
            ),
            (
                "leaves = 9; spines = 2; cables = 2",
                &["spine0 needs 18 ports", "cables, leaves"],
            ),
            (
                "leaves = 2; spines = 2; switch_ports = 8",
                &["limit: 8 ports", "set switch_ports to 10"],
            ),
            ("leaves = 0; spines = 2", &["too small"]),
        ],
    );
    refuses(
        "nodes_per_switch = 1",
        &[
            (
                "topology = 'mesh'; columns = 1024; rows = 1024",
                &["1048576", "limit: 2 to 1024"],
            ),
            (
                "topology = 'mesh'; columns = 25; rows = 41",
                &["1025", "lower one of"],
            ),
            ("topology = 'full-mesh'; switches = 1", &["raise one of"]),
            ("topology = 'torus'; columns = 2; rows = 3", &["too small"]),
        ],
    );
    let widest = fabric(
        "format = 1; topology = 'full-mesh'; switches = 1; nodes_per_switch = 16; planes = 4",
    );
    assert_eq!(
        (
            widest.switch_ports(),
            widest.planes(),
            widest.longest_route()
        ),
        (16, 4, 1)
    );
}

#[test]
fn partitions_are_checked() {
    refuses(
        &format!("{RING}; [[partition]]; name = 'a'"),
        &[
            ("", &["`nodes` is missing", "f.toml:4"]),
            ("node = '0-5'", &["did you mean `nodes`?"]),
            (
                "nodes = '0-6'",
                &["`0-6`", "f.toml:6", "limit: nodes 0 to 5"],
            ),
            ("nodes = '5-0'", &["neither a node nor a range"]),
            ("nodes = [-1]", &["neither a node nor a range"]),
            ("nodes = []", &["names no node"]),
            ("nodes = '0-4'", &["node 5 is in no partition"]),
            (
                "nodes = '0-5'; [[partition]]; name = 'a'; nodes = 1",
                &["is taken", "f.toml:8"],
            ),
            (
                "nodes = '0-5'; [[partition]]; name = \"a\\nb\"; nodes = 1",
                &["is not a name"],
            ),
        ],
    );
    let many = |count| {
        String::from_iter(
            (0..count).map(|n| format!("[[partition]]; name = 'p{n}'; nodes = {}; ", n % 6)),
        )
    };
    assert!(!fabric(&format!("{RING}; {}", many(16))).may_talk(0, 1));
    refuses(RING, &[(&many(17), &["17 partitions", "limit: 16"])]);
}

#[test]
fn routes_by_hand_are_checked() {
    refuses(
        &format!("{RING}; [[route]]; nodes = 3"),
        &[
            (
                "switch = 's6'; via = 1",
                &["is not a switch", "limit: s0 to s5"],
            ),
            (
                "switch = 's1'; via = 's4'",
                &["no way out of s1", "0 (node 1), 1 (s0), 2 (s2)"],
            ),
            ("switch = 's1'; via = 16", &["no way out of s1"]),
            ("switch = 's1'; via = []", &["unreachable"]),
            ("switch = 's1'; via = 0", &["frames for node 3 to node 1"]),
            (
                "switch = 's2'; via = 's1'",
                &["loop: s1 -> s2 -> s1", "f.toml:7"],
            ),
            (
                "switch = 's1'; via = 2; [[route]]; switch = 's1'; nodes = '2-3'; via = 2",
                &["second route to node 3", "f.toml:7", "f.toml:10"],
            ),
        ],
    );
    let through_s0 = "[[route]]; switch = 's5'; nodes = 1; via = 's0'";
    refuses(
        RING,
        &[(
            through_s0,
            &["can deadlock", "f.toml:7", "change or remove the [[route]]"],
        )],
    );
}

#[test]
fn the_wiring_list_has_each_cable_of_each_plane_once() {
    let files =
        fabric("topology = 'full-mesh'; switches = 2; nodes_per_switch = 1; planes = 2").files();
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["s0.hex", "s1.hex", "wiring.hex", "wiring.txt"]
    );
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let cables = Vec::from_iter(files["wiring.txt"].lines().skip(1).map(words));
    let plane = |p| {
        [
            format!("{p} s0 0 node0 {p}"),
            format!("{p} s0 1 s1 1"),
            format!("{p} s1 0 node1 {p}"),
        ]
    };
    assert_eq!(cables, [plane(0), plane(1)].concat());
}
