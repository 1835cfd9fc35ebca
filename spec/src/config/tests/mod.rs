use std::time::Duration;

use proptest::prelude::*;

use super::keys::KEYS;
use super::*;

mod fabric;
mod link;
mod memory;
mod network;
mod sizing;

fn with_file<T>(bytes: impl AsRef<[u8]>, then: impl FnOnce(Sources) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    then(Sources {
        file: Some(file.path().to_owned()),
        ..Sources::default()
    })
}

fn from_file(bytes: impl AsRef<[u8]>) -> Result<Config, ConfigError> {
    with_file(bytes, |sources| sources.resolve())
}

fn set(key: &str, value: &str) -> Result<Config, ConfigError> {
    Config::from_settings("10g", &[&format!("{key}={value}")])
}

#[test]
fn every_preset_is_within_the_limits_and_reads_back() {
    for preset in PRESETS {
        let config = Config::preset(preset.name).unwrap();
        assert_eq!(from_file(config.to_toml()), Ok(config));
    }
    assert_eq!(Config::preset("10g"), Ok(Config::default()));
    let ecp5 = Config::preset("10g-ecp5").unwrap();
    assert_eq!((ecp5.data_width, ecp5.clock_hz), (128, 100_000_000));
}

#[test]
fn sizes_have_many_spellings() {
    for size in [
        "128KiB",
        "128 kib",
        " 128 KIB ",
        "131072",
        "131_072",
        "0x20000",
        "131072 bytes",
        "0.125 MiB",
        "'128 KiB'",
        "128\u{a0}KiB",
    ] {
        assert_eq!(
            set("replay_buffer", size).unwrap().replay_buffer,
            131_072,
            "{size}"
        );
    }
    for size in ["131072", "0x2_0000", "131072.0", "1.31072e5", "\"131072\""] {
        let config = from_file(format!("replay_buffer = {size}")).unwrap();
        assert_eq!(config.replay_buffer, 131_072, "{size}");
    }
}

#[test]
fn frequencies_rates_and_times_are_exact() {
    for clock in [
        "322.265625 MHz",
        "322265.625khz",
        "0.322265625 GHz",
        "322265625",
    ] {
        assert_eq!(
            set("clock", clock).unwrap().clock_hz,
            322_265_625,
            "{clock}"
        );
    }
    for rate in ["2.5 Gb/s", "2.5gbps", "2500 Mbit/s", "2.5G"] {
        assert_eq!(
            set("line_rate", rate).unwrap().line_rate_bps,
            2_500_000_000,
            "{rate}"
        );
    }
    for time in ["1.1 ms", "1100us", "1100 µs", "0.0011 s", "1100000 ns"] {
        assert_eq!(
            set("max_frame_age", time).unwrap().max_frame_age,
            Duration::from_micros(1100),
            "{time}"
        );
    }
    assert_eq!(set("idle_close", "0").unwrap().idle_close, Duration::ZERO);
    assert_eq!(
        set("idle_close", "1 min").unwrap().idle_close,
        Duration::from_secs(60)
    );
}

#[test]
fn what_could_be_misread_is_refused() {
    for (key, value, why) in [
        ("replay_buffer", "64 KB", "ambiguous"),
        ("replay_buffer", "64k", "ambiguous"),
        ("replay_buffer", "65,536", "comma"),
        ("replay_buffer", "65.536", "whole number of bytes"),
        ("replay_buffer", "18446744073709617152", "too large"),
        ("clock", "156,25 MHz", "comma"),
        ("clock", "156.25", "no unit"),
        ("clock", "200", "no unit"),
        ("line_rate", "1 GB/s", "bytes per second"),
        ("give_up", "2000000", "no unit"),
        ("min_timeout", "4.5 us", "whole number of microseconds"),
        ("idle_close", "-1 s", "negative"),
        ("extensions", "2", "not a flag"),
    ] {
        let error = set(key, value).unwrap_err().to_string();
        assert!(error.contains(why), "{key} = {value}: {error}");
    }
}

#[test]
fn limits_hold_at_their_edges() {
    let long = "n".repeat(33);
    let cases: [(&str, &[&str], &[&str]); 12] = [
        (
            "name",
            &["a", "Link_2", &long[1..]],
            &["2a", "a-b", "a__b", "a_", "_a", "../a", "é", "\"\"", &long],
        ),
        ("data_width", &["64", "512"], &["32", "96", "1024"]),
        (
            "clock",
            &["156.25 MHz", "1 GHz"],
            &["156249999", "1000000001"],
        ),
        ("max_links", &["4", "1024"], &["0", "2", "12", "2048"]),
        (
            "mac.width",
            &["8", "64", "512"],
            &["1", "16", "32", "128", "1024"],
        ),
        ("vcs", &["1", "3"], &["0", "4"]),
        ("max_payload", &["64", "80", "1 KiB"], &["48", "72", "1040"]),
        (
            "replay_buffer",
            &["8 KiB", "4 MiB"],
            &["4 KiB", "48 KiB", "8 MiB"],
        ),
        (
            "receive_buffer",
            &["4 KiB", "256 KiB"],
            &["2 KiB", "512 KiB"],
        ),
        ("give_up", &["1 s", "60 s"], &["999999 us", "61 s"]),
        ("min_timeout", &["4 us", "1 ms"], &["3 us", "1001 us"]),
        ("max_timeout", &["1 ms", "500 ms"], &["999 us", "501 ms"]),
    ];
    for (key, allowed, refused) in cases {
        for value in allowed {
            assert!(set(key, value).is_ok(), "{key} = {value}");
        }
        for value in refused {
            let error = set(key, value).unwrap_err().to_string();
            for part in [key, "at: --set", "limit: ", "remedy: "] {
                assert!(error.contains(part), "{key} = {value}: {error}");
            }
        }
    }
}

#[test]
fn files_may_come_from_any_editor() {
    let text = "# µ\nmax_links\u{a0}= 32\nclock = \"200 MHz\"\n";
    let expected = Config::from_settings("10g", &["max_links=32", "clock=200MHz"]);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let latin1 = text.chars().map(|c| c as u8).collect();
    let files: [Vec<u8>; 4] = [
        windows.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1,
    ];
    for bytes in files {
        assert_eq!(from_file(bytes), expected);
    }
}

#[test]
fn a_file_overrides_its_preset_and_settings_override_both() {
    let text = "clock = '200 MHz'\nvcs = 1\npreset = '10g-ecp5'\n";
    let resolve = |preset: Option<&str>| {
        let config = with_file(text, |mut sources| {
            sources.preset = preset.map(str::to_owned);
            sources.settings = vec!["vcs=3".to_owned(), "vcs = 2".to_owned()];
            sources.resolve().unwrap()
        });
        (config.data_width, config.clock_hz, config.vcs)
    };
    assert_eq!(resolve(None), (128, 200_000_000, 2));
    assert_eq!(resolve(Some("10g")), (64, 200_000_000, 2));
}

#[test]
fn the_starter_file_means_the_same_with_its_keys_uncommented() {
    let sources = Sources {
        preset: Some("10g-ecp5".to_owned()),
        settings: vec!["max_links=8".to_owned()],
        file: None,
    };
    let starter = sources.starter_file().unwrap();
    let uncomment = |text: String, key: &keys::Key| {
        text.replace(&format!("# {} = ", key.name), &format!("{} = ", key.name))
    };
    let uncommented = KEYS.iter().fold(starter.clone(), uncomment);
    assert_eq!(
        uncommented
            .lines()
            .filter(|line| line.starts_with(char::is_alphabetic))
            .count(),
        KEYS.iter().filter(|key| !key.is_table()).count() + 2
    );
    assert_eq!(from_file(starter), sources.resolve());
    assert_eq!(from_file(uncommented), sources.resolve());
}

proptest! {
    #[test]
    fn a_written_number_reads_back(value in prop_oneof![0..5000_u64, any::<u64>(), (0..4096_u64).prop_map(|n| n << 10)]) {
        for unit in [Unit::Count, Unit::Bytes, Unit::Frequency, Unit::BitRate, Unit::Time, Unit::Delay, Unit::Length] {
            prop_assert_eq!(unit.parse(&unit.format(value)).ok(), Some(value));
        }
    }

    #[test]
    fn any_line_is_refused_or_reads_back(
        key in 0..KEYS.len(),
        value in r#"["\[{]?[-+0-9._,ex]{0,45} ?(KiB|MHz|us|ns|Gb/s|\PC{0,3})["\]}]?"#,
    ) {
        let key = KEYS[key].name;
        for outcome in [set(key, &value), from_file(format!("{key} = {value}"))] {
            match outcome {
                Ok(config) => prop_assert_eq!(from_file(config.to_toml()), Ok(config)),
                Err(error) => prop_assert!(error.to_string().contains("at: ")),
            }
        }
    }
}
