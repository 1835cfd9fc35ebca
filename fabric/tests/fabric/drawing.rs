//! The SVG.

use ttpgen_fabric::{Channel, Fabric};

use crate::{fabric, text};

const TWO_PLANES: &str = "topology = 'ring'; switches = 3; nodes_per_switch = 1; planes = 2";

fn attribute<'a>(line: &'a str, name: &str) -> &'a str {
    let (_, rest) = line.split_once(&format!(" {name}=\"")).unwrap();
    rest.split('"').next().unwrap()
}

#[test]
fn each_channel_is_drawn_once_and_no_box_hides_another() {
    for (keys, cables) in [
        ("'full-mesh'; switches = 1; nodes_per_switch = 16", 16),
        (
            "'full-mesh'; switches = 2; nodes_per_switch = 8; cables = 8",
            16 + 8,
        ),
        ("'full-mesh'; switches = 8; nodes_per_switch = 9", 72 + 28),
        ("'ring'; switches = 3; nodes_per_switch = 14", 42 + 3),
        (
            "'mesh'; columns = 3; rows = 3; nodes_per_switch = 12",
            108 + 12,
        ),
        (
            "'torus'; columns = 5; rows = 3; nodes_per_switch = 3",
            45 + 30,
        ),
        (
            "'torus'; columns = 3; rows = 4; nodes_per_switch = 4",
            48 + 24,
        ),
        (
            "'leaf-spine'; leaves = 2; spines = 15; nodes_per_switch = 1",
            2 + 30,
        ),
        (
            "'leaf-spine'; pods = 2; leaves = 2; spines = 4; cores_per_spine = 4; nodes_per_switch = 1",
            4 + 16 + 32,
        ),
        (
            "'dragonfly'; groups = 2; switches_per_group = 1; nodes_per_switch = 1",
            2 + 1,
        ),
        (
            "'dragonfly'; groups = 9; switches_per_group = 4; nodes_per_switch = 2",
            72 + 54 + 36,
        ),
        // One cable stands for those of all nodes of a switch.
        (
            "'dragonfly'; groups = 17; switches_per_group = 4; nodes_per_switch = 4",
            68 + 102 + 136,
        ),
    ] {
        let svg = fabric(&format!("topology = {keys}")).draw(|_| 0.5, "");
        assert_eq!(svg.matches(": 50%</title>").count(), 2 * cables, "{keys}");
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{keys}");
        let corners = |line| {
            ["x", "y", "width", "height"].map(|name| attribute(line, name).parse::<f64>().unwrap())
        };
        let boxes = Vec::from_iter(
            svg.lines()
                .filter(|line| line.starts_with("<rect x="))
                .map(corners),
        );
        for (index, a) in boxes.iter().enumerate() {
            let meets = |b: &[f64; 4]| {
                (0..2).all(|i| a[i] + 0.2 < b[i] + b[i + 2] && b[i] + 0.2 < a[i] + a[i + 2])
            };
            assert!(!boxes[..index].iter().any(meets), "{keys}: {a:?}");
        }
    }
}

#[test]
fn a_load_has_the_legends_colour_on_its_own_plane_and_direction() {
    let load = |channel| match channel {
        Channel::Output {
            plane: 1,
            switch: 2,
            port: 1,
        } => 0.55,
        Channel::Uplink { plane: 0, node: 1 } => 1.0,
        Channel::Uplink { plane: 0, node: 2 } => f64::NAN,
        _ => 0.0,
    };
    let svg = fabric(TWO_PLANES).draw(load, "");
    let (first, second) = svg.split_once(">Plane 1<").unwrap();
    let colour = |part: &str, text| {
        attribute(
            part.lines().find(|line| line.contains(text)).unwrap(),
            "stroke",
        )
        .to_owned()
    };
    assert_eq!(
        colour(second, "s2 port 1 to s1: 55%"),
        colour(first, ">to 60%<")
    );
    assert_eq!(
        colour(first, "node 1 to s1: 100%"),
        colour(first, ">to 100%<")
    );
    assert_eq!(colour(first, "node 2 to s2: 0%"), colour(first, ">idle<"));
    assert_eq!(svg.matches(": 0%</title>").count(), 2 * 12 - 2);
    assert!(fabric(TWO_PLANES).draw(|_| 2.5, "").contains(">to 300%<"));
    assert!(
        fabric(TWO_PLANES)
            .draw(|_| 0.5, "")
            .contains(">Each of 2 planes<")
    );
}

#[test]
fn users_text_is_escaped() {
    let keys = text(&format!(
        "{TWO_PLANES}; [[partition]]; name = 'R&D <a>'; nodes = '0-2'"
    ));
    let svg = Fabric::parse(&keys, "<b>\u{1}.toml")
        .unwrap()
        .draw(|_| 0.0, "<c>");
    for shown in [
        "R&amp;D &lt;a&gt;: nodes 0-2",
        "&lt;b&gt; .toml",
        "&lt;c&gt;",
    ] {
        assert!(svg.contains(shown), "{shown}");
    }
}
