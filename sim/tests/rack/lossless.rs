//! Cores behind switches, with no cable pulled.

use anyhow::Result;
use ttpgen_sim::harness::{Device, End, Flow, Pace, Rack, Traffic};
use ttpgen_spec::config::Config;

use crate::support::*;

/// The share of the wire's limit that some flows got together, in the second half of a run.
fn share(rack: &mut Rack, traffic: &mut Traffic, flows: &[usize], size: usize) -> Result<f64> {
    const CYCLES: u64 = 15_000;
    traffic.run(rack, CYCLES)?;
    let count = |traffic: &Traffic| {
        flows
            .iter()
            .map(|&it| traffic.arrivals(it).len())
            .sum::<usize>()
    };
    let before = count(traffic);
    traffic.run(rack, CYCLES)?;
    let on_wire = rack.config(Device::Core(0)).header_bytes() + size + 40;
    Ok((8 * on_wire * (count(traffic) - before)) as f64 / rack.microseconds(CYCLES) / 1e4)
}

fn assert_lossless(rack: &mut Rack, mut traffic: Traffic) -> Result<()> {
    traffic.stop();
    traffic.finish(rack, PATIENCE)?;
    assert_eq!((drops(rack)?, rack.total("tx_replays")?), (0, 0));
    Ok(())
}

#[test]
fn an_incast_fills_its_bottleneck_fairly_and_loses_nothing() -> Result<()> {
    for size in [FULL, 64] {
        let (mut rack, mut traffic) = (star(&core(), 4)?, Traffic::new(seed()));
        let flows = [1, 2, 3].map(|from| traffic.add(Flow::new(from, 0, size, ENDLESS)));
        let share = share(&mut rack, &mut traffic, &flows, size)?;
        assert!(share > 0.98, "{share} at {size} bytes");
        let counts = flows.map(|it| traffic.arrivals(it).len());
        assert!(
            counts.iter().all(|it| it.abs_diff(counts[0]) < 8),
            "{counts:?}"
        );
        assert_lossless(&mut rack, traffic)?;
        assert!(size < FULL || rack.total("cbfc_stall")? > 0);
    }
    Ok(())
}

#[test]
fn every_hop_mends_its_own_errors() -> Result<()> {
    for config in [core(), two_ports()] {
        let (mut rack, mut traffic) = (star(&config, 4)?, Traffic::new(seed()));
        // A run of bad luck on one cable may outlast the shortest timeout.
        rack.write_all(&rack.cores(), "min_timeout", 250)?;
        rack.change_faults(|faults| (faults.loss, faults.corrupt) = (0.01, 0.01));
        for (from, step) in (0..4).flat_map(|from| (1..4).map(move |step| (from, step))) {
            let flow = Flow::new(from, (from + step) % 4, [FULL, 300, 1][step - 1], ENDLESS);
            traffic.add(Flow {
                vc: (from + step) % 3,
                ..flow
            });
        }
        traffic.run(&mut rack, 300 * US)?;
        assert_lossless(&mut rack, traffic)?;
        assert!(rack.total_of(&rack.switches(), "llr_tx_replay")? > 20);
    }
    Ok(())
}

#[test]
fn lanes_fill_every_port_and_stay_on_it() -> Result<()> {
    let fills = |config: Config, size, least| {
        let (mut rack, mut traffic) = (star(&config, 2)?, Traffic::new(seed()));
        // Short payloads would otherwise run out of cells in a round trip.
        rack.change_faults(|faults| faults.delay = 0);
        let lanes = 0..config.ports as u32;
        // They are apart on the VCs too, so that no input changes its lane.
        let flow = |lane| Flow {
            vc: lane as usize,
            ..on_lane(lane, Flow::new(0, 1, size, ENDLESS))
        };
        let flows: Vec<_> = lanes.map(|lane| traffic.add(flow(lane))).collect();
        let share = share(&mut rack, &mut traffic, &flows, size)? / config.ports as f64;
        assert!(
            share > least,
            "{share} of {} ports at {size} bytes",
            config.ports
        );
        assert_eq!(rack.total("rx_out_of_order")?, 0);
        assert_lossless(&mut rack, traffic)
    };
    fills(two_ports(), FULL, 0.98)?;
    fills(two_ports(), 64, 0.9)?;
    fills(three_ports(), FULL, 0.98)
}

#[test]
fn links_on_one_port_take_turns() -> Result<()> {
    for vcs in [[0, 0, 0], [0, 1, 2], [0, 0, 1]] {
        let (mut rack, mut traffic) = (star(&two_ports(), 2)?, Traffic::new(seed()));
        rack.pull(End::core(0, 1));
        // Each has its payloads in the replay buffer from the start, so only the port decides.
        for (lane, vc) in (0..).zip(vcs) {
            traffic.add(Flow {
                vc,
                ..on_lane(lane, Flow::new(0, 1, FULL, 14))
            });
        }
        traffic.finish(&mut rack, PATIENCE)?;
        let ends = [0, 1, 2].map(|flow| traffic.arrivals(flow)[13]);
        let spread = rack.microseconds(ends.iter().max().unwrap() - ends.iter().min().unwrap());
        let longest = (0..3)
            .flat_map(|it| traffic.arrivals(it).windows(2).map(|two| two[1] - two[0]))
            .max();
        assert!(
            spread < 12.0 && longest < Some(5 * US),
            "{vcs:?}: {spread} us, {longest:?}"
        );
    }
    Ok(())
}

#[test]
fn a_stopped_reader_holds_no_room_in_the_fabric() -> Result<()> {
    for config in [core(), two_ports()] {
        let (mut rack, mut traffic) = (star(&config, 3)?, Traffic::new(seed()));
        rack.nodes[1].readers[0].pace = Pace::Never;
        traffic.add(Flow::new(0, 1, FULL, 45));
        traffic.run(&mut rack, 60 * US)?;
        let credits = rack.read_port(End::switch(0, 0), "cbfc_held")?;
        let other = traffic.add(Flow::new(0, 2, FULL, 50));
        traffic.run(&mut rack, 100 * US)?;
        assert!(
            credits <= 17,
            "{credits} are more than the one payload that asks for room"
        );
        assert_eq!(traffic.arrivals(other).len(), 50);
        rack.nodes[1].readers[0].pace = Pace::Always;
        traffic.finish(&mut rack, PATIENCE)?;
        assert_eq!(drops(&mut rack)?, 0);
    }
    Ok(())
}

#[test]
fn a_vc_that_never_gets_credit_is_cleared_and_blocks_no_other() -> Result<()> {
    let (mut rack, mut traffic) = (star(&core(), 3)?, Traffic::new(seed()));
    rack.write(Device::Switch(0), "drop_after", 40)?;
    // Node 1 is down to the credits that a sender keeps in hand, and reports none as free.
    rack.write(Device::Core(1), "cbfc_cf_min_timer", 0xFFFF)?;
    rack.set_tap(End::core(1, 0), |_, frame| {
        ttpgen_spec::link::framed::HAS_FREED.write(frame, 0);
        ttpgen_sim::harness::Verdict::Pass
    });
    let stuck = traffic.add(Flow::new(0, 1, FULL, 30));
    let free = traffic.add(Flow {
        vc: 1,
        ..Flow::new(0, 2, FULL, 200)
    });
    traffic.run(&mut rack, 270 * US)?;
    assert!(traffic.arrivals(stuck).len() < 15);
    assert_eq!(traffic.arrivals(free).len(), 200);
    assert!(rack.total("switch_rx_expired")? > 5);
    rack.clear_tap(End::core(1, 0));
    traffic.finish(&mut rack, PATIENCE)
}

#[test]
fn marks_keep_the_queues_of_an_incast_short() -> Result<()> {
    let held_with = |mark_after| -> Result<u32> {
        let (mut rack, mut traffic) = (star(&three_ports(), 4)?, Traffic::new(seed()));
        (1..3).for_each(|plane| rack.pull(End::core(0, plane)));
        rack.write(Device::Switch(0), "mark_after", mark_after)?;
        let flows = [1, 2, 3].map(|from| traffic.add(Flow::new(from, 0, FULL, ENDLESS)));
        let share = share(&mut rack, &mut traffic, &flows, FULL)?;
        assert!(share > 0.95, "{share}");
        let inputs = [1, 2, 3].map(|port| End::switch(0, port));
        Ok(rack.read_ports(&inputs, "cbfc_held")?.iter().sum())
    };
    let (marked, unmarked) = (held_with(3)?, held_with(0)?);
    assert!(3 * marked < unmarked, "{marked} credits against {unmarked}");
    Ok(())
}
