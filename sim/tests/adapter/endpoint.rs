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

/// The adapter hands the core its frames with no gap, those of the link layer too.
#[test]
#[ignore = "slow: make test-slow"]
fn a_100g_mac_is_kept_busy_both_ways() -> anyhow::Result<()> {
    for (width, clock) in [(256, "450 MHz"), (512, "322.265625 MHz")] {
        let settings = format!(
            "data_width={width},mac.width={width},clock={clock},mac.clock={clock},vcs=1,\
             line_rate=100 Gb/s,mac.adapter=true,link.llr=true,link.cbfc=true"
        );
        let config = Config::from_settings("10g", &settings.split(',').collect::<Vec<_>>())?;
        let timing = MacTiming::steady(&config, Duration::from_nanos(300));
        let mut endpoints = Endpoints::new(&config, timing, 4)?;
        endpoints.stream(2, &sizes(2_000), |_, _| ())?;
        let mut marks = Vec::new();
        endpoints.stream(2, &[1024; 400], |ends, _| {
            marks.push((ends.now_ps() as f64, ends.wire_bytes(0) as f64));
        })?;
        let (start, end) = (marks[100], marks[300]);
        let gigabits = 8e3 * (end.1 - start.1) / (end.0 - start.0);
        assert!(
            (99.0..101.0).contains(&gigabits),
            "{width} bits: {gigabits} Gb/s"
        );
        let losses = [
            "adapter_rx_overflow",
            "rx_overrun",
            "tx_replays",
            "llr_tx_replay",
        ];
        assert_eq!(endpoints.count(&losses)?, 0, "{width} bits");

        endpoints.corrupt(0.01);
        endpoints.stream(2, &sizes(2_000), |_, _| ())?;
        assert!(endpoints.count(&["llr_tx_replay"])? > 5);
        let faults = ["llr_flushes", "cbfc_excess", "cbfc_leaks", "rx_no_room"];
        assert_eq!(endpoints.count(&faults)?, 0, "{width} bits");
    }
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
