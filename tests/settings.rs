//! One key at a time: each changes the modules that it is about, and no others.

use std::collections::{BTreeMap, BTreeSet};

use ttpgen_gen::Bundle;
use ttpgen_spec::config::Config;

/// A core with these settings, and the changes that are made to it in turn.
const CHANGES: [(&str, &str); 5] = [
    (
        "",
        "replay_buffer=128KiB receive_buffer=16KiB max_links=32 max_payload=512 extensions=false \
         clock=200MHz max_frame_age=2ms give_up=3s idle_close=9s min_timeout=64us first_timeout=2ms \
         max_timeout=100ms ack_delay=8us scheduler.policy=priority scheduler.weight1=3",
    ),
    (
        "link.llr=true link.cbfc=true",
        "link.replay_buffer=32KiB link.replay_timeout=20us link.credits=400 link.lossless=0 link.shared_credits=true",
    ),
    (
        "network.encapsulation=udp network.vlan=5",
        "network.port=500 network.prefix=11.0.0.0/8 network.vlan=6 network.priority1=3",
    ),
    (
        "memory.enabled=true",
        "memory.max_regions=2 memory.max_windows=2 memory.outstanding=64",
    ),
    (
        "top=switch ports=2",
        "switch.mark_after=4us switch.drop_after=1ms",
    ),
];

fn modules(settings: &str) -> BTreeMap<String, String> {
    let config =
        Config::from_settings("10g", &Vec::from_iter(settings.split_whitespace())).unwrap();
    let bundle = Bundle::new(&config).unwrap();
    let modules = bundle.design().modules.iter();
    modules
        .map(|it| (it.name["ttp_".len()..].to_owned(), it.text.clone()))
        .collect()
}

#[test]
fn each_key_changes_only_the_modules_that_it_is_about() {
    let mut table = String::new();
    for (base, changes) in CHANGES {
        let before = modules(base);
        for change in changes.split_whitespace() {
            let after = modules(&format!("{base} {change}"));
            let mut names =
                BTreeSet::from_iter(before.keys().chain(after.keys()).map(String::as_str));
            names.retain(|&name| before.get(name) != after.get(name));
            assert!(!names.is_empty(), "{change} has no effect");
            table += &format!("{change}: {}\n", Vec::from_iter(names).join(" "));
        }
    }
    insta::assert_snapshot!(table);
}
