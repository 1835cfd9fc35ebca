//! Two whole endpoints on a cable.

use std::time::Duration;

use ttpgen_sim::harness::{Endpoints, MacTiming};
use ttpgen_spec::config::Config;

const DELAY: Duration = Duration::from_micros(1);

/// Long frames, behind which the shortest queue up and then reach the core back to back.
fn sizes(count: usize) -> Vec<usize> {
    let size = |at: usize| {
        if at % 16 < 3 {
            1024 - at % 50
        } else {
            1 + at % 5
        }
    };
    (0..count).map(size).collect()
}

#[test]
fn packets_cross_both_ways_with_no_loss_behind_a_gearbox() -> anyhow::Result<()> {
    let config = Config::preset("25g")?;
    let timing = MacTiming::steady(&config, DELAY).with_gearbox();
    let mut endpoints = Endpoints::new(&config, timing, 1)?;
    endpoints.stream(2, &sizes(400), |_, _| ())?;
    let losses = [
        "adapter_tx_dropped",
        "adapter_rx_overflow",
        "rx_overrun",
        "tx_replays",
    ];
    assert_eq!(endpoints.count(&losses)?, 0);

    endpoints.run(10 * DELAY)?;
    let sent = endpoints.read(0, "adapter_tx_frames")?;
    assert!(sent > 400);
    assert_eq!(endpoints.read(1, "adapter_rx_frames")?, sent);
    assert_eq!(endpoints.read(1, "rx_frames")?, sent);
    Ok(())
}

#[test]
fn the_core_and_the_adapter_share_the_register_port() -> anyhow::Result<()> {
    let config = Config::preset("25g")?;
    let mut endpoints = Endpoints::new(&config, MacTiming::steady(&config, DELAY), 2)?;
    for value in 1000..1020 {
        endpoints.nodes[0].post("give_up", value)?;
        endpoints.nodes[0].post("adapter_status", 0)?;
        assert_eq!(endpoints.read(0, "adapter_status")?, 0b011);
        assert_eq!(endpoints.read(0, "give_up")?, value);
    }
    endpoints.nodes[0].set_mac_down(true);
    endpoints.run(DELAY)?;
    assert_eq!(endpoints.read(0, "adapter_status")?, 0b110);
    assert_eq!(endpoints.read(0, "status")? & 0b10, 0b10);
    Ok(())
}

#[test]
fn the_link_layer_allows_for_the_adapters_delay() -> anyhow::Result<()> {
    let settings = [
        "vcs=1",
        "link.llr=true",
        "link.cbfc=true",
        "max_frame_age=4 ms",
    ];
    let mut config = Config::from_settings("1g", &settings)?;
    // The tightest timeout that is allowed, so that any delay left out of it causes a replay.
    let round_trip_us = config.link_estimate().unwrap().round_trip_us;
    config.link_replay_timeout_ns = Some((1e3 * round_trip_us) as u64);
    let mut endpoints = Endpoints::new(&config, MacTiming::steady(&config, DELAY), 3)?;
    endpoints.stream(1, &[1], |_, _| ())?;
    let stalls_at_start = endpoints.count(&["cbfc_stall"])?;
    endpoints.stream(2, &sizes(200), |_, _| ())?;
    endpoints.stream(2, &[1024; 40], |_, _| ())?;
    assert!(endpoints.count(&["llr_rx_ok"])? > 480);
    assert_eq!(endpoints.count(&["llr_tx_replay"])?, 0);
    assert_eq!(endpoints.count(&["cbfc_stall"])?, stalls_at_start);

    endpoints.corrupt(0.02);
    endpoints.stream(2, &sizes(200), |_, _| ())?;
    assert!(endpoints.count(&["adapter_rx_bad"])? > 5);
    assert!(endpoints.count(&["llr_tx_replay"])? > 5);
    assert_eq!(
        endpoints.count(&["llr_flushes", "cbfc_excess", "rx_overrun"])?,
        0
    );
    Ok(())
}
