//! Whole cores on the lossy switch, at 10 Gb/s.

use std::time::Duration;

use ttpgen_sim::cluster::{Options, Pattern, Report, run};
use ttpgen_sim::harness::{Network, Setup};
use ttpgen_spec::config::Config;

use crate::support::{Faults, Result};

const KIB: usize = 1024;

fn config() -> Config {
    let settings = ["network.encapsulation=udp", "congestion.window=adaptive"];
    Config::from_settings("10g", &settings).unwrap()
}

/// Four senders of short payloads, so that a short run has many round trips.
fn cluster(pattern: Pattern, change: impl FnOnce(&mut Options)) -> Report {
    let mut options = Options::new(pattern, &config());
    (options.nodes, options.size, options.buffer) = (5, 128, 12 * KIB);
    (options.settle, options.duration) = (Duration::from_micros(200), Duration::from_micros(400));
    change(&mut options);
    run(&config(), &options).unwrap()
}

#[test]
fn an_incast_that_overflows_a_fixed_window_is_fair_and_lossless() {
    // The windows rise and fall out of step, so the shares take a while to even out.
    let adaptive = cluster(Pattern::Incast, |options| options.duration *= 3);
    assert!(adaptive.settled.percent_of_limit > 98.0, "{adaptive}");
    assert!(
        adaptive.fairness > 0.98 && adaptive.settled.dropped == 0,
        "{adaptive}"
    );
    let fixed = cluster(Pattern::Incast, |options| options.window = Some(0));
    assert!(fixed.settled.percent_dropped() > 10.0, "{fixed}");
}

#[test]
fn a_late_starter_gets_its_share_and_no_more() {
    let report = cluster(Pattern::Incast, |options| {
        options.late = options.settle;
        options.settle *= 2;
    });
    assert!(
        report.fairness > 0.98 && report.settled.dropped == 0,
        "{report}"
    );
}

#[test]
fn ecn_alone_keeps_the_queue_short() {
    let with_ecn = |ecn| {
        cluster(Pattern::Incast, |options| {
            (options.buffer, options.ecn) = (1024 * KIB, ecn);
            options.target = Some(Duration::from_millis(1));
        })
    };
    let (marked, unmarked) = (with_ecn(Some((2 * KIB, 8 * KIB))), with_ecn(None));
    assert!(
        marked.settled.marked > 0 && marked.settled.peak_queue < 8 * KIB,
        "{marked}"
    );
    assert!(marked.settled.percent_of_limit > 95.0, "{marked}");
    assert!(unmarked.settled.peak_queue > 16 * KIB, "{unmarked}");
}

#[test]
fn a_fixed_window_bounds_the_payloads_under_way() {
    // With 100 us of round trip, each of two flows carries its window four times.
    let report = cluster(Pattern::AllToAll, |options| {
        (options.nodes, options.window) = (2, Some(5));
        options.delay = Duration::from_micros(25);
        options.settle = Duration::from_micros(250);
    });
    let payloads = |gbps: &f64| (gbps * 400e3 / 8.0 / 128.0).round() as u32;
    assert_eq!(
        report.flows_gbps.iter().map(payloads).collect::<Vec<_>>(),
        [20, 20]
    );
}

#[test]
fn all_to_all_fills_every_port() {
    let report = cluster(Pattern::AllToAll, |options| {
        (options.nodes, options.size, options.buffer) = (4, 1024, 128 * KIB)
    });
    assert!(report.settled.percent_of_limit > 90.0, "{report}");
    assert!(
        report.flows_gbps.len() == 12 && report.fairness > 0.98,
        "{report}"
    );
}

/// Returns the packets that arrive in 2 ms with 1% loss each way, and the sender's window then.
fn lossy_stream(adaptive: bool) -> Result<(usize, u32)> {
    let mut network = Network::new(&Setup::new([&config(), &config()], 1))?;
    network.wait_out_silence()?;
    network.write(0, "adaptive_window", adaptive.into())?;
    network.wire.set_faults(Faults {
        loss: 0.01,
        delay: network.cycles_in(Duration::from_micros(1)),
        ..Faults::default()
    });
    (0..2_500).for_each(|_| network.nodes[0].senders[0].send(2, [0x5a; KIB]));
    network.run(network.cycles_in(Duration::from_millis(2)))?;
    let mut window = 0;
    for slot in 0..config().max_links as u32 {
        network.write(0, "link_select", slot)?;
        window += network.read(0, "link_window")?;
    }
    Ok((network.nodes[1].readers[0].packets.len(), window))
}

#[test]
fn random_loss_costs_no_more_than_with_a_fixed_window() -> Result<()> {
    let ((adaptive, window), (fixed, _)) = (lossy_stream(true)?, lossy_stream(false)?);
    assert!(
        fixed > 2_000 && adaptive > fixed * 98 / 100,
        "{adaptive} against {fixed}"
    );
    assert!((8..32).contains(&window), "the window is {window}");
    Ok(())
}

/// A payload has a stamp of its own, which is no echo.
#[test]
fn traffic_both_ways_does_not_shorten_the_round_trip() -> Result<()> {
    const DELAY_TICKS: u32 = 5;
    let mut network = Network::new(&Setup::new([&config(); 2], 1))?;
    network.wait_out_silence()?;
    let delay = network.cycles_in(Duration::from_micros(DELAY_TICKS.into()));
    network.wire.set_faults(Faults {
        delay,
        ..Faults::default()
    });
    for (core, node) in network.nodes.iter_mut().enumerate() {
        (0..200).for_each(|_| node.senders[0].send(2 - core as u32, [0; 200]));
    }
    network.run(8 * delay)?;
    for _ in 0..40 {
        network.write(0, "link_select", 0)?;
        let half_ticks = network.read(0, "link_round_trip")?;
        assert!(half_ticks >= 4 * DELAY_TICKS, "{half_ticks}");
        network.run(100)?;
    }
    Ok(())
}
