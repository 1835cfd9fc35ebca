//! Limits that tie IPv4/UDP, the VLAN tag and the side port to other keys.

use super::combinations::Rule;
use super::keys::Key;
use super::{Config, Top};

pub(super) fn rules(config: &Config) -> Vec<Rule> {
    let is_set = |name: &str| {
        Key::find(name).is_some_and(|key| (key.get)(config) != (key.get)(&Config::default()))
    };
    let needs = |keys: &'static [&str], remedy: &str| Rule {
        holds: !is_set(keys[0]) || is_set(keys[1]),
        keys,
        limit: format!("{} has no effect without {}", keys[0], keys[1]),
        remedy: format!("{remedy}, or leave {} out", keys[0]),
    };
    let for_udp = [
        &["network.prefix", "network.encapsulation"],
        &["network.port", "network.encapsulation"],
        &["network.next_hop", "network.encapsulation"],
    ];
    let for_tags = [
        &["network.priority0", "network.vlan"],
        &["network.priority1", "network.vlan"],
        &["network.priority2", "network.vlan"],
    ];
    let for_core = [
        &["network.encapsulation", "top"],
        &["network.vlan", "top"],
        &["network.side_port", "top"],
    ];
    let without_layer = [
        &["network.encapsulation", "link.llr", "link.cbfc"],
        &["network.vlan", "link.llr", "link.cbfc"],
        &["network.side_port", "link.llr", "link.cbfc"],
    ];
    let for_udp = for_udp.map(|keys| needs(keys, "set network.encapsulation to \"udp\""));
    let for_tags =
        for_tags.map(|keys| needs(keys, "set network.vlan, to 0 for a tag with no VLAN"));
    let for_core = for_core.map(|keys| Rule {
        holds: !is_set(keys[0]) || config.top == Top::Core,
        keys,
        limit: "the network keys are for top = \"core\"".to_owned(),
        remedy: format!("leave {} out, or set top to \"core\"", keys[0]),
    });
    let without_layer = without_layer.map(|keys| Rule {
        holds: !is_set(keys[0]) || !config.has_link_layer(),
        keys,
        limit: "a core's link layer carries only TTPoE on plain Ethernet".to_owned(),
        remedy: format!(
            "leave {} out, or set link.llr and link.cbfc to false",
            keys[0]
        ),
    });
    let all = [for_udp, for_tags, for_core, without_layer];
    all.into_iter().flatten().collect()
}
