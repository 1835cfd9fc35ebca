//! The switch alone, with scripted peers that have no link layer.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use fastrand::Rng;
use ttpgen_sim::frame::{Frame, Opcode};
use ttpgen_sim::harness::{Device, End, Layout, Rack, switch_for};
use ttpgen_sim::tagged::Tagged;
use ttpgen_spec::fabric::{DELAYED_BIT, NOTICE_OPCODE, STEERED_BIT, route_entry};
use ttpgen_spec::header::{self, STEERING};

use crate::support::{FULL, US, core, seed};

const PORTS: usize = 4;
const SWITCH: Device = Device::Switch(0);
const ALL: u16 = u16::MAX;

struct Bench(Rack);

impl Bench {
    fn new() -> Result<Self> {
        let mut rack = Rack::new(&Layout {
            switches: vec![switch_for(&core(), PORTS)?],
            scripted: (0..PORTS).map(port).collect(),
            seed: seed(),
            ..Layout::default()
        })?;
        while rack.read(SWITCH, "ports_up")? != 0xF {
            assert!(rack.cycle() < 200 * US, "the ports stay down");
        }
        Ok(Self(rack))
    }

    fn send(&mut self, at: usize, frame: Vec<u8>) -> Result<()> {
        self.0.inject(port(at), frame, false)
    }

    /// What has left a port since the last call, but for hellos.
    fn heard(&mut self, at: usize) -> Vec<Vec<u8>> {
        let frames = self.0.heard(port(at)).drain(..);
        frames.filter(|it| Tagged::new(it).is_none()).collect()
    }

    fn route(&mut self, node: u32, hops: u16, partitions: u16) -> Result<()> {
        self.0.write(SWITCH, "route_node", node)?;
        self.0
            .write(SWITCH, "route_entry", route_entry(hops, partitions))
    }

    fn count(&mut self, at: usize, counter: &str) -> Result<u32> {
        self.0.read_port(port(at), counter)
    }

    /// The port by which one frame leaves.
    fn exit_of(&mut self, at: usize, frame: Vec<u8>) -> Result<Option<usize>> {
        self.send(at, frame.clone())?;
        self.0.run(US)?;
        Ok((0..PORTS)
            .filter(|&it| self.heard(it).contains(&frame))
            .last())
    }
}

fn port(number: usize) -> End {
    SWITCH.port(number)
}

fn payload(from: u32, to: u32, vc: u8, data: Vec<u8>) -> Vec<u8> {
    Frame::new(Opcode::Payload, from, to, vc)
        .payload(data)
        .to_bytes()
}

fn ack(from: u32, to: u32, id: u32) -> Vec<u8> {
    Frame::new(Opcode::Ack, from, to, 0).rx(id).to_bytes()
}

/// A payload of a fabric's core.
fn steered(from: u32, to: u32, choice: u64, size: usize) -> Vec<u8> {
    let frame = Frame::new(Opcode::Payload, from, to, 1).lives(1, 2);
    let mut bytes = frame.payload(vec![7; size]).to_bytes();
    STEERING.write(&mut bytes, 1 << STEERED_BIT | choice << 2);
    bytes
}

#[test]
fn frames_of_every_size_cross_intact_and_in_order() -> Result<()> {
    let (mut bench, mut rng) = (Bench::new()?, Rng::with_seed(seed()));
    let queue_of = |bytes: &[u8]| {
        let frame = Frame::parse(bytes).unwrap();
        let vc = (frame.opcode == Opcode::Payload).then_some(frame.vc);
        (frame.source_node(), frame.destination_node(), vc)
    };
    let (mut sent, mut heard) = (BTreeMap::new(), BTreeMap::new());
    let mut sizes: Vec<_> = (1..=FULL).chain([1; 400]).chain([0; 800]).collect();
    rng.shuffle(&mut sizes);
    for burst in sizes.chunks(24) {
        for &size in burst {
            let from = rng.u32(..4);
            let to = (from + rng.u32(1..4)) % 4;
            let frame = match size {
                0 => ack(from, to, rng.u32(..)),
                _ => payload(
                    from,
                    to,
                    rng.u8(..3),
                    (0..size).map(|_| rng.u8(..)).collect(),
                ),
            };
            sent.entry(queue_of(&frame))
                .or_insert(vec![])
                .push(frame.clone());
            bench.send(from as usize, frame)?;
        }
        bench.0.run(3 * US)?;
    }
    bench.0.run(20 * US)?;
    for at in 0..PORTS {
        for frame in bench.heard(at) {
            assert_eq!(queue_of(&frame).1, at as u32);
            heard.entry(queue_of(&frame)).or_insert(vec![]).push(frame);
        }
    }
    assert!(sent == heard, "{:?}", bench.0.counters(SWITCH)?);
    assert_eq!(bench.0.total("switch_tx_frames")?, sizes.len() as u64);
    Ok(())
}

#[test]
fn each_refusal_has_its_counter_and_takes_no_room() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.route(2, 1 << 2, 0b10)?;
    bench.0.write_port(port(0), "port_partitions", 0b01)?;
    let full = |to, vc| payload(0, to, vc, vec![1; FULL]);
    let mut other_protocol = full(1, 0);
    header::ETHER_TYPE.write(&mut other_protocol, 0x0800);
    let refusals = [
        ("switch_rx_bad", full(1, 0)),
        ("switch_rx_foreign", other_protocol),
        ("switch_rx_foreign", full(1, 3)),
        ("switch_rx_foreign", full(1, 0)[..59].to_vec()),
        ("switch_rx_foreign", [full(1, 0), vec![0]].concat()),
        ("switch_rx_foreign", [full(1, 0), vec![0; 8000]].concat()),
        ("switch_rx_unroutable", full(0, 0)),
        ("switch_rx_unroutable", full(4, 0)),
        ("switch_rx_unroutable", full(1025, 0)),
        ("switch_rx_forbidden", full(2, 0)),
    ];
    // Together they are several times the buffer.
    for round in 0..12 {
        for (counter, frame) in &refusals {
            let before = bench.count(0, counter)?;
            bench
                .0
                .inject(port(0), frame.clone(), *counter == "switch_rx_bad")?;
            bench.send(0, ack(0, 1, round))?;
            bench.0.run(2 * US + frame.len() as u64 / 12)?;
            assert_eq!(bench.count(0, counter)?, before + 1, "{counter}");
            let heard: Vec<_> = (0..PORTS).flat_map(|at| bench.heard(at)).collect();
            assert_eq!(heard, [ack(0, 1, round)], "{counter}");
        }
    }
    assert_eq!(
        bench.exit_of(1, ack(1, 2, 0))?,
        Some(2),
        "other ports have all partitions"
    );
    Ok(())
}

#[test]
fn a_stalled_output_holds_up_no_other_and_a_full_vc_no_other_class() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.0.set_stalled(port(1), true);
    let numbered = |to, vc, number| payload(0, to, vc, vec![number; FULL]);
    for number in 0..10 {
        bench.send(0, numbered(1, 0, number))?;
    }
    let passing: Vec<_> = (0..30).map(|number| numbered(2, 0, number)).collect();
    passing
        .iter()
        .try_for_each(|it| bench.send(0, it.clone()))?;
    bench.0.run(38 * US)?;
    assert!(
        bench.heard(2) == passing,
        "the same VC of the same input keeps the line rate"
    );

    // A peer with no credits overflows its own VC.
    (10..20).try_for_each(|number| bench.send(0, numbered(1, 0, number)))?;
    bench.send(0, numbered(1, 1, 99))?;
    bench.send(0, ack(0, 1, 5))?;
    bench.0.run(14 * US)?;
    let overflowed = bench.count(0, "switch_rx_overflow")? as usize;
    assert!((1..10).contains(&overflowed), "{overflowed}");
    bench.0.set_stalled(port(1), false);
    bench.0.run(20 * US)?;
    let mut heard = bench.heard(1);
    assert_eq!(
        heard.remove(2),
        ack(0, 1, 5),
        "it passes all that the output had not taken"
    );
    assert!(heard.remove(2) == numbered(1, 1, 99), "the VCs take turns");
    let kept: Vec<_> = (0..20 - overflowed as u8)
        .map(|it| numbered(1, 0, it))
        .collect();
    assert!(heard == kept);
    Ok(())
}

#[test]
fn a_flood_of_control_frames_starves_no_payload() -> Result<()> {
    let mut bench = Bench::new()?;
    for id in 0..400 {
        (0..2).try_for_each(|from| bench.send(from, ack(from as u32, 3, id)))?;
    }
    bench.0.run(US)?;
    (0..10).try_for_each(|_| bench.send(2, payload(2, 3, 0, vec![0; FULL])))?;
    bench.0.run(22 * US)?;
    let heard = bench.heard(3);
    assert_eq!(heard.iter().filter(|it| it.len() > FULL).count(), 10);
    assert!(heard.len() > 100);
    Ok(())
}

#[test]
fn links_spread_over_the_next_hops_and_each_keeps_to_one() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.route(700, 0b1111, 0x8000)?;
    assert_eq!(bench.0.read(SWITCH, "route_entry")?, 0x8000_000F);
    bench.0.write(SWITCH, "route_node", 3)?;
    assert_eq!(
        bench.0.read(SWITCH, "route_entry")?,
        route_entry(1 << 3, ALL)
    );
    let mut taken = [0; PORTS];
    for source in 0..64 {
        let to = 900 + source;
        bench.route(to, 0b1111, ALL)?;
        let exit = bench.exit_of(0, steered(source, to, 0, 1))?.unwrap();
        assert_eq!(bench.exit_of(0, steered(source, to, 0, 90))?, Some(exit));
        taken[exit] += 1;
    }
    assert!(
        taken[0] == 0 && taken[1..].iter().all(|it| (20..=22).contains(it)),
        "{taken:?}"
    );

    let mut exits = |frame: &dyn Fn(u64) -> Vec<u8>| -> Result<BTreeSet<_>> {
        (0..4).map(|it| bench.exit_of(0, frame(it))).collect()
    };
    assert_eq!(exits(&|choice| steered(9, 700, choice, 1))?.len(), 3);
    let junk = |choice| {
        let mut frame = payload(9, 700, 0, vec![1]);
        STEERING.write(&mut frame, choice << 2);
        frame
    };
    assert_eq!(exits(&junk)?.len(), 1, "a plain frame has no path");
    Ok(())
}

/// What node 0 hears of a frame that it `steered` with choice 0.
fn notice_from(node: u32) -> Vec<u8> {
    let mut notice = Frame::new(Opcode::Open, node, 0, 1).lives(0, 0).to_bytes();
    header::OPCODE.write(&mut notice, NOTICE_OPCODE);
    STEERING.write(&mut notice, 1 << STEERED_BIT);
    notice
}

#[test]
fn the_source_of_an_inputs_last_frame_hears_at_once_that_its_output_is_down() -> Result<()> {
    let mut bench = Bench::new()?;
    assert_eq!(bench.exit_of(0, steered(0, 1, 0, 100))?, Some(1));
    assert_eq!(bench.exit_of(0, steered(0, 2, 0, 100))?, Some(2));
    assert_eq!(bench.exit_of(3, ack(3, 2, 1))?, Some(2));
    let mut heard_of = |down| -> Result<_> {
        bench.0.set_mac_down(port(down), true);
        bench.0.run(2 * US)?;
        Ok((bench.heard(0), bench.heard(3)))
    };
    assert_eq!(heard_of(1)?, (vec![], vec![]), "not the last frame's");
    assert_eq!(heard_of(2)?, (vec![notice_from(2)], vec![]));
    Ok(())
}

#[test]
fn a_dead_hop_draws_notices_and_is_then_avoided() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.route(8, 0b0110, ALL)?;
    let frames = [0, 1].map(|choice| steered(0, 8, choice, 100));
    let [lost, spared] = frames
        .clone()
        .map(|it| bench.exit_of(0, it).unwrap().unwrap());
    assert_ne!(lost, spared);
    bench.0.set_mac_down(port(lost), true);
    bench.0.run(4)?;
    (0..5).try_for_each(|_| bench.send(0, frames[0].clone()))?;
    bench.0.run(3 * US)?;
    let mut expected = notice_from(8);
    assert_eq!(bench.heard(0), vec![expected.clone(); 5]);

    // Nobody is told of a plain frame, or of a notice.
    bench.send(0, ack(0, lost as u32, 1))?;
    header::DESTINATION.write(&mut expected, ttpgen_sim::frame::mac(lost as u32));
    bench.send(0, expected)?;
    bench.0.run(15 * US)?;
    assert_eq!(bench.count(0, "switch_rx_stranded")?, 7);
    assert_eq!(bench.count(0, "switch_tx_notices")?, 5);
    for frame in frames {
        assert_eq!(bench.exit_of(0, frame)?, Some(spared));
    }
    Ok(())
}

#[test]
fn a_frame_that_waits_is_marked_and_then_dropped() -> Result<()> {
    let mut bench = Bench::new()?;
    bench.0.write(SWITCH, "drop_after", 30)?;
    // The first two go into the output's queue at once.
    let mut held_for = |microseconds: u64, frame: Vec<u8>| -> Result<Vec<bool>> {
        bench.0.set_stalled(port(1), true);
        (0..3).try_for_each(|_| bench.send(0, frame.clone()))?;
        bench.0.run((2 + microseconds) * US)?;
        bench.0.set_stalled(port(1), false);
        bench.0.run(5 * US)?;
        let is_marked = |it: &Vec<u8>| {
            let mut unmarked = it.clone();
            STEERING.write(&mut unmarked, STEERING.read(it) & !(1 << DELAYED_BIT));
            assert!(unmarked == frame);
            *it != frame
        };
        Ok(bench.heard(1).iter().map(is_marked).collect())
    };
    assert_eq!(held_for(6, steered(0, 1, 0, FULL))?, [false; 3]);
    assert_eq!(held_for(11, steered(0, 1, 0, FULL))?, [false, false, true]);
    assert_eq!(held_for(11, payload(0, 1, 0, vec![0; FULL]))?, [false; 3]);
    for _ in 0..4 {
        assert_eq!(held_for(33, steered(0, 1, 0, FULL))?, [false; 2]);
    }
    assert_eq!(bench.count(0, "switch_rx_marked")?, 1);
    assert_eq!(bench.count(0, "switch_rx_expired")?, 4);
    Ok(())
}
