//! How links choose a path, and leave one.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use ttpgen_sim::harness::{Device, End, Flow, Rack, Traffic, Verdict};
use ttpgen_sim::tagged::Tagged;
use ttpgen_spec::fabric::NOTICE_OPCODE;
use ttpgen_spec::header;

use crate::support::*;

/// The port on which a core sends most while the traffic runs a little further.
fn busiest(rack: &mut Rack, traffic: &mut Traffic, core: usize) -> Result<usize> {
    let ports = 0..rack.config(Device::Core(core)).ports;
    let sent = |rack: &Rack, port| rack.bytes_sent(End::core(core, port));
    let before: Vec<_> = ports.clone().map(|port| sent(rack, port)).collect();
    traffic.run(rack, 10 * US)?;
    Ok(ports
        .max_by_key(|&port| sent(rack, port) - before[port])
        .unwrap())
}

/// One flow from node 0 to node 1 at full rate, and its plane.
fn streaming() -> Result<(Rack, Traffic, usize)> {
    let (mut rack, mut traffic) = (star(&two_ports(), 2)?, Traffic::new(seed()));
    traffic.add(Flow::new(0, 1, FULL, ENDLESS));
    traffic.run(&mut rack, 40 * US)?;
    let plane = busiest(&mut rack, &mut traffic, 0)?;
    Ok((rack, traffic, plane))
}

/// Runs on and finishes. Returns the longest time between deliveries, in microseconds.
fn longest_pause(rack: &mut Rack, mut traffic: Traffic, time: u64) -> Result<f64> {
    traffic.run(rack, time)?;
    traffic.stop();
    traffic.finish(rack, PATIENCE)?;
    let pauses = traffic.arrivals(0).windows(2).map(|it| it[1] - it[0]);
    Ok(rack.microseconds(pauses.max().unwrap()))
}

fn moves(rack: &mut Rack, core: usize) -> Result<[u32; 3]> {
    let mut read = |cause| rack.read(Device::Core(core), &format!("moved_by_{cause}"));
    Ok([read("port")?, read("notice")?, read("timeout")?])
}

#[test]
fn a_link_leaves_a_port_that_goes_down() -> Result<()> {
    let (mut rack, traffic, plane) = streaming()?;
    rack.pull(End::core(0, plane));
    let pause = longest_pause(&mut rack, traffic, 30 * US)?;
    assert!(pause < 7.0, "{pause}");
    assert_eq!(moves(&mut rack, 0)?, [1, 0, 0]);
    assert_eq!(
        rack.total("rx_out_of_order")?,
        0,
        "none that was lost is left out"
    );
    Ok(())
}

#[test]
fn a_notice_moves_a_link_once_however_many_follow() -> Result<()> {
    let (mut rack, traffic, plane) = streaming()?;
    rack.pull(End::core(1, plane));
    let pause = longest_pause(&mut rack, traffic, 30 * US)?;
    assert!(pause < 10.0, "{pause}");
    assert_eq!(moves(&mut rack, 0)?, [0, 1, 0]);
    assert!(rack.read(Device::Core(0), "path_notices")? > 1);
    Ok(())
}

#[test]
fn the_timeout_covers_lost_notices_and_a_cut_that_no_mac_sees() -> Result<()> {
    for is_seen in [true, false] {
        let (mut rack, traffic, plane) = streaming()?;
        rack.set_tap(End::switch(plane, 0), |_, bytes| {
            let inner = Tagged::new(bytes)
                .map(Tagged::inner)
                .filter(|it| it.len() >= 60);
            if inner.is_some_and(|it| header::OPCODE.read(&it) == NOTICE_OPCODE) {
                bytes[1] ^= u8::MAX;
            }
            Verdict::Pass
        });
        match is_seen {
            true => rack.pull(End::core(1, plane)),
            false => rack.cut(End::core(1, plane)),
        }
        let pause = longest_pause(&mut rack, traffic, 80 * US)?;
        assert!((30.0..60.0).contains(&pause), "{pause}");
        assert_eq!(moves(&mut rack, 0)?, [0, 0, 1]);
    }
    Ok(())
}

#[test]
fn a_link_moves_for_load_only_when_it_is_idle() -> Result<()> {
    let (mut rack, mut traffic) = (star(&two_ports(), 2)?, Traffic::new(seed()));
    rack.pull(End::core(0, 1));
    let flow = |vc, size| Flow {
        vc,
        ..Flow::new(0, 1, size, ENDLESS)
    };
    traffic.add(flow(0, FULL));
    traffic.add(flow(1, FULL));
    traffic.add(Flow {
        interval: 20.0 * US as f64,
        ..flow(2, 500)
    });
    traffic.run(&mut rack, 50 * US)?;
    assert_eq!(rack.read(Device::Core(0), "moved_by_load")?, 0);
    let sizes = Rc::new(RefCell::new(BTreeSet::new()));
    let seen = sizes.clone();
    rack.set_tap(End::core(0, 1), move |_, frame| {
        seen.borrow_mut().insert(frame.len() / 100);
        Verdict::Pass
    });
    rack.restore(End::core(0, 1));
    traffic.run(&mut rack, 250 * US)?;
    assert_eq!(
        *sizes.borrow(),
        [0, 5].into(),
        "only the sparse flow has moved"
    );
    assert_eq!(rack.read(Device::Core(0), "moved_by_load")?, 1);
    assert_eq!(rack.total("tx_replays")?, 0);
    Ok(())
}

#[test]
fn a_first_contact_finds_the_one_plane_that_works_without_a_timeout() -> Result<()> {
    for whole in 0..3 {
        let (mut rack, mut traffic) = (star(&three_ports(), 2)?, Traffic::new(seed()));
        rack.pull(End::core(0, (whole + 1) % 3));
        rack.pull(End::core(1, (whole + 2) % 3));
        rack.run(10)?;
        for lane in 0..4 {
            traffic.add(on_lane(lane, Flow::new(0, 1, 100, 20)));
        }
        traffic.finish(&mut rack, PATIENCE)?;
        assert_eq!(rack.total("moved_by_timeout")?, 0);
    }
    Ok(())
}

#[test]
fn a_link_with_no_path_left_rests_and_recovers() -> Result<()> {
    let (mut rack, mut traffic, _) = streaming()?;
    (0..2).for_each(|plane| rack.pull(End::core(1, plane)));
    traffic.run(&mut rack, 300 * US)?;
    assert_eq!(moves(&mut rack, 0)?[1], 7);
    rack.restore(End::core(1, 0));
    traffic.stop();
    traffic.finish(&mut rack, PATIENCE)
}
