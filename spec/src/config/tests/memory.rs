//! The keys of remote memory, and its tables.

use super::*;
use crate::memory::{Region, Window};

const REGION: &str = "base = 0, size = '64 KiB', rights = 'read write', key = 0x5eed";
const WINDOW: &str = "base = 0x8000_0000, size = '64 KiB', node = 0x2a, remote = 0, key = 0x5eed";

fn with_memory(settings: &[&str]) -> Result<Config, ConfigError> {
    Config::from_settings("10g", &[&["memory.enabled=true"], settings].concat())
}

/// A table of one entry, with one field written another way.
fn with_field(table: &str, field: &str) -> Result<Config, ConfigError> {
    let name = field.split(' ').next().unwrap();
    let usual = if table == "region" { REGION } else { WINDOW };
    let others = usual.split(", ").filter(|it| !it.starts_with(name));
    let fields: Vec<_> = others.chain([field]).collect();
    with_memory(&[&format!("memory.{table}=[{{ {} }}]", fields.join(", "))])
}

#[test]
fn the_manuals_example_means_what_it_says() {
    let manual = include_str!("../../../../docs/reference/memory.md");
    let (_, example) = manual.split_once("```toml").unwrap();
    let config = from_file(example.split_once("```").unwrap().0).unwrap();
    let (size, key) = (0x1_0000, 0x5eed);
    let (base, rights) = (0, 0b111);
    assert_eq!(
        config.memory_regions,
        [Region {
            base,
            size,
            rights,
            key
        }]
    );
    let (base, node, remote) = (0x8000_0000, 2, 0);
    assert_eq!(
        config.memory_windows,
        [Window {
            base,
            size,
            node,
            remote,
            key
        }]
    );
}

#[test]
fn fields_have_many_spellings() {
    for (table, spellings) in [
        (
            "region",
            &[
                "rights = 'write read'",
                "rights = ['Read', 'write']",
                "rights = 'read,write'",
                "rights = 'read | write'",
            ][..],
        ),
        (
            "region",
            &["size = 0x10000", "size = 65536", "size = '64kib'"],
        ),
        ("region", &["key = 24301", "key = '0x5EED'"]),
        (
            "window",
            &[
                "base = '2 GiB'",
                "base = '0x8000_0000'",
                "base = 2147483648",
            ],
        ),
        (
            "window",
            &[
                "node = 42",
                "node = '00:00:2a'",
                "node = '02:11:22:00:00:2A'",
            ],
        ),
    ] {
        let usual = if table == "region" { REGION } else { WINDOW };
        let due = with_memory(&[&format!("memory.{table}={{ {usual} }}")]).unwrap();
        for field in spellings {
            assert_eq!(with_field(table, field).as_ref(), Ok(&due), "{field}");
        }
    }
}

#[test]
fn fields_hold_at_their_edges() {
    for (table, allowed, refused, why) in [
        ("region", "size = 4096", "size = 0", "too small"),
        ("region", "size = 8192", "size = 8191", "multiple of 4 KiB"),
        (
            "region",
            "size = '256 TiB'",
            "size = '257 TiB'",
            "too large",
        ),
        ("region", "size = '1 GiB'", "size = '1 GB'", "ambiguous"),
        (
            "region",
            "base = 0x1000",
            "base = 0x800",
            "multiple of 4 KiB",
        ),
        (
            "region",
            "base = 0xffff_ffff_0000",
            "base = 0xffff_ffff_1000",
            "passes the end",
        ),
        (
            "region",
            "key = 0xffff_ffff",
            "key = 0x1_0000_0000",
            "too large",
        ),
        ("region", "key = 0", "key = '5eed'", "without its 0x"),
        ("region", "rights = ['message']", "rights = []", "no right"),
        (
            "window",
            "remote = 0xffff_ffff_0000",
            "remote = 0xffff_ffff_1000",
            "passes the end",
        ),
        (
            "window",
            "remote = 0",
            "remote = 0x1_0000_0000_0000",
            "too large",
        ),
        (
            "window",
            "node = 0xff_ffff",
            "node = 0x100_0000",
            "too large",
        ),
        ("window", "node = 10", "node = '000010'", "without its 0x"),
        ("window", "node = 2", "node = '10.0.0.2'", "IPv4 address"),
        ("window", "node = 0", "node = -1", "negative"),
    ] {
        assert!(with_field(table, allowed).is_ok(), "{allowed}");
        let error = with_field(table, refused).unwrap_err().to_string();
        for part in [&format!("memory.{table}[0]"), why, "at: --set", "limit: "] {
            assert!(error.contains(part), "{refused}: {error}");
        }
    }
}

#[test]
fn windows_may_touch_but_not_overlap() {
    for (base, is_allowed) in [
        (0x7fff_e000_u32, true),
        (0x7fff_f000, false),
        (0x8000_f000, false),
        (0x8001_0000, true),
    ] {
        let other = format!("base = {base}, size = 8192, node = 3, remote = 0, key = 0");
        let outcome = with_memory(&[&format!("memory.window=[{{{WINDOW}}}, {{{other}}}]")]);
        assert_eq!(outcome.is_ok(), is_allowed, "{base:#x}");
    }
}

#[test]
fn a_later_layer_replaces_the_whole_table() {
    let board = format!(
        "[core.memory]\nenabled = true\n[[core.memory.region]]\n{}",
        REGION.replace(", ", "\n")
    );
    let base = Sheet::parse("board", &board)
        .unwrap()
        .take_base("core", &[]);
    let keys = |settings: &[&str]| {
        let settings = settings.iter().map(|&it| it.to_owned()).collect();
        let config = base.resolve(&Sources {
            settings,
            ..Sources::default()
        });
        let regions = config.unwrap().memory_regions;
        regions.iter().map(|region| region.key).collect::<Vec<_>>()
    };
    assert_eq!(keys(&[]), [0x5eed]);
    assert_eq!(
        keys(&[&format!("memory.region=[{{{REGION}0}}]")]),
        [0x5_eed0]
    );
    assert_eq!(keys(&["memory.region=[]", "memory.enabled=false"]), [0; 0]);
}

#[test]
fn the_starter_files_examples_work_once_uncommented() {
    let settings = vec!["memory.enabled=true".to_owned()];
    let sources = Sources {
        settings,
        ..Sources::default()
    };
    let starter = sources.starter_file().unwrap();
    let uncomment = |line: &str| match line.contains(" = ") || line.contains("[[") {
        true => line.trim_start_matches("# ").to_owned() + "\n",
        false => String::new(),
    };
    let (keys, tables) = starter.split_at(starter.find("# [[").unwrap());
    let config = from_file(keys.to_owned() + &tables.lines().map(uncomment).collect::<String>());
    let config = config.unwrap();
    assert_eq!(
        (config.memory_regions.len(), config.memory_windows.len()),
        (1, 1)
    );
}

proptest! {
    #[test]
    fn tables_read_back_from_the_resolved_and_the_starter_file(
        entries in prop::collection::vec((0..1_u64 << 32, 1..1_u64 << 32, 1..16_u32, any::<u32>()), 0..=4),
    ) {
        let mut config = with_memory(&[]).unwrap();
        for (index, (page, pages, rights, key)) in (0..).zip(entries) {
            let (remote, size, node) = (page << 12, pages << 12, key >> 8);
            config.memory_regions.push(Region { base: remote, size, rights, key });
            config.memory_windows.push(Window { base: index << 46, size, node, remote, key });
        }
        let starter = with_file(config.to_toml(), |sources| sources.starter_file()).unwrap();
        prop_assert_eq!(from_file(config.to_toml()), Ok(config.clone()));
        prop_assert_eq!(from_file(starter), Ok(config));
    }
}
