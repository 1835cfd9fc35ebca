use std::time::Duration;

use crate::config::{Config, Needs, Sizing, Sources};

fn size(settings: &[&str], needs: Needs) -> (Sizing, Config) {
    let sources = Sources {
        settings: settings.iter().map(|&it| it.to_owned()).collect(),
        ..Sources::default()
    };
    let sizing = sources.sized(&needs).unwrap();
    let config = sizing.sources.resolve().unwrap();
    (sizing, config)
}

fn needs(megabits: u64, microseconds: u64, peers: usize) -> Needs {
    Needs {
        line_rate_bps: Some(megabits * 1_000_000),
        round_trip: Some(Duration::from_micros(microseconds)),
        peers: Some(peers),
        payload_bytes: None,
    }
}

#[test]
fn what_is_chosen_is_enough_and_half_of_it_is_not() {
    for megabits in [10, 1_000, 2_500, 10_000, 25_000, 40_000, 100_000] {
        for (microseconds, peers) in [(0, 1), (30, 5), (300, 200)] {
            let needs = needs(megabits, microseconds, peers);
            let (sizing, config) = size(&[], needs.clone());
            assert_eq!(sizing.shortfalls, [""; 0], "{needs:?}");
            assert!(sizing.predicted_percent > Some(99.9) && config.peers_at_once() >= peers);

            let mut half = config.clone();
            (half.max_links, half.replay_buffer) = (config.max_links / 2, config.replay_buffer / 2);
            let goodput = half.goodput_bps(1024, needs.round_trip.unwrap());
            assert!(half.peers_at_once() < peers, "{needs:?}");
            assert!(half.replay_buffer < 8192 || goodput < half.wire_limit_bps(1024));
        }
    }
}

#[test]
fn the_line_rate_picks_a_preset_or_widens_the_one_given() {
    let preset = |megabits| size(&[], needs(megabits, 1, 1)).0.preset.unwrap();
    assert_eq!(
        [100, 2_500, 25_000, 25_001].map(preset),
        ["1g", "10g", "25g", "dojo"]
    );
    let (sizing, config) = size(&["preset=10g-ecp5"], needs(25_000, 1, 1));
    assert_eq!((sizing.preset, config.data_width), (None, 256));
}

#[test]
fn timers_outlast_a_long_round_trip_and_a_slow_line() {
    let (_, far) = size(&[], needs(1_000, 20_000, 1));
    assert!(far.first_timeout.as_millis() == 40 && far.max_frame_age.as_millis() == 20);
    let (_, slow) = size(&[], needs(10, 0, 1));
    assert!(slow.min_timeout.as_millis() == 7 && slow.first_timeout > slow.min_timeout);
}

#[test]
fn a_key_that_was_set_is_kept_and_what_it_costs_is_said() {
    let settings = ["replay_buffer=16KiB", "max_links=4", "max_frame_age=10us"];
    let (sizing, config) = size(&settings, needs(10_000, 100, 3));
    assert_eq!((config.replay_buffer, config.max_links), (16 * 1024, 4));
    assert!(sizing.predicted_percent < Some(11.0));
    let causes = sizing.shortfalls.iter().map(|it| it.split(' ').next());
    let keys = ["max_links", "replay_buffer", "max_frame_age"];
    assert_eq!(Vec::from_iter(causes.flatten()), keys);
}

#[test]
fn a_need_past_every_limit_gets_the_largest_core() {
    let (sizing, config) = size(&[], needs(100_000, 100_000, 1_000_000));
    assert_eq!((config.replay_buffer, config.max_links), (4 << 20, 1024));
    assert!(sizing.shortfalls[0].contains("is the largest there is"));
}

#[test]
fn the_preset_goes_with_the_keys_that_are_stated() {
    let (sizing, config) = size(&["ports=2"], needs(1_000, 2, 1));
    assert_eq!(sizing.preset, Some("10g"));
    assert_eq!((config.ports, config.line_rate_bps), (2, 1_000_000_000));
    let (_, config) = size(&["data_width=256"], needs(25_000, 2, 1));
    assert_eq!(
        (config.data_width, config.line_rate_bps),
        (256, 25_000_000_000)
    );
}

#[test]
fn a_stated_line_rate_is_kept_and_reported() {
    let (sizing, config) = size(&["line_rate=10G"], needs(25_000, 2, 1));
    assert_eq!(config.line_rate_bps, 10_000_000_000);
    assert_eq!(sizing.shortfalls, ["line_rate = 10 Gb/s is as you set it"]);
}
