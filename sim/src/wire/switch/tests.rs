use ttpgen_spec::config::Config;

use super::*;
use crate::frame::{Frame, Opcode, mac};
use crate::node::Beat;
use crate::wire::Faults;

/// With its framing, a frame takes exactly 20 cycles.
const FRAME_BYTES: usize = 136;
const FRAME_CYCLES: u64 = 20;
const DELAY: u64 = 50;

/// Sends each core's frames back to back. Returns what core 0 gets, with the cycle of its first beat.
fn exchange(wire: &mut Wire, frames: &[Vec<Vec<u8>>]) -> Vec<(u64, Vec<u8>)> {
    let beats = |bytes: &Vec<u8>| -> Vec<_> {
        let beat = |at: usize| Beat::new(&bytes[at..][..8], at + 8 == bytes.len(), 0);
        (0..bytes.len()).step_by(8).map(beat).collect()
    };
    let beats = |frames: &Vec<_>| frames.iter().flat_map(beats).collect();
    let mut waiting: Vec<VecDeque<_>> = frames.iter().map(beats).collect();
    let (mut got, mut starts, mut cycle) = (Vec::new(), true, 0);
    while !(waiting.iter().all(VecDeque::is_empty) && wire.is_idle()) {
        for (core, beats) in waiting.iter_mut().enumerate() {
            let (ready, arriving) = wire.offer(core, cycle);
            if let (0, Some((beat, _))) = (core, arriving) {
                got.extend(starts.then(|| (cycle, Vec::new())));
                beat.append_to(&mut got.last_mut().unwrap().1);
                starts = beat.last;
            }
            if let Some(beat) = beats.pop_front_if(|_| ready) {
                wire.take(core, beat, cycle);
            }
        }
        cycle += 1;
    }
    got
}

fn wire(cores: u32) -> Wire {
    let addresses: Vec<_> = (1..=cores).map(mac).collect();
    let config = Config::preset("10g").unwrap();
    let mut wire = Wire::new(&config, &addresses, &mut Rng::with_seed(7));
    wire.set_faults(Faults {
        delay: DELAY,
        ..Faults::default()
    });
    wire
}

/// Nodes 2 and 3 each send `count` frames to node 1.
fn two_to_one(
    switch: Switch,
    count: u32,
    shape: impl Fn(Frame) -> Frame,
) -> (Vec<(u64, Vec<u8>)>, PortCounts) {
    let frame = |from, id| {
        let frame = shape(Frame::new(Opcode::Payload, from, 1, 0).tx(id));
        let room = FRAME_BYTES - 60 - frame.tag.map_or(0, |_| vlan::TAG_BYTES);
        frame.payload(vec![0x33; room]).to_bytes()
    };
    let from = |from| (0..count).map(|id| frame(from, id)).collect();
    let mut wire = wire(3);
    wire.set_switch(switch);
    let got = exchange(&mut wire, &[Vec::new(), from(2), from(3)]);
    assert_eq!(wire.counts().overflowed, wire.port(0).dropped);
    (got, wire.port(0))
}

#[test]
fn a_full_port_stores_forwards_and_drops_at_the_tail() {
    let switch = Switch {
        buffer: 10 * FRAME_BYTES,
        ecn: None,
    };
    let (got, port) = two_to_one(switch, 100, |frame| frame);
    // One leaves for each pair that comes, and nine are left behind the last of those.
    assert_eq!(
        (got.len(), port.offered, port.dropped, port.queued),
        (109, 200, 91, 0)
    );
    let first = FRAME_BYTES as u64 / 8 + DELAY;
    for (number, (cycle, _)) in (0..).zip(&got) {
        assert_eq!(*cycle, first + number * FRAME_CYCLES);
    }
    let ids: Vec<_> = got
        .iter()
        .map(|(_, bytes)| Frame::parse(bytes).unwrap().tx_id)
        .collect();
    assert!(ids.is_sorted() && ids[17] == 8, "{ids:?}");
}

#[test]
fn ecn_marks_follow_the_queue_and_keep_the_checksum() {
    let switch = Switch {
        buffer: 1 << 20,
        ecn: Some((100 * FRAME_BYTES, 300 * FRAME_BYTES)),
    };
    for vlan in ["network.vlan=none", "network.vlan=5"] {
        let config = Config::from_settings("10g", &["network.encapsulation=udp", vlan]).unwrap();
        let with_ecn = |ecn: u64| {
            let config = &config;
            move |frame: Frame| {
                let mut frame = frame.on_network(config);
                frame.datagram.as_mut().unwrap().ecn = ecn as u8;
                frame
            }
        };
        let (got, port) = two_to_one(switch, 400, with_ecn(udp::ECN_CAPABLE));
        let is_marked = |(_, bytes): &(u64, Vec<u8>)| {
            let frame = Frame::parse(bytes).unwrap();
            assert_eq!(&frame.to_bytes(), bytes, "the checksum is wrong");
            u64::from(frame.datagram.unwrap().ecn) == udp::ECN_CONGESTED
        };
        let marks = |frames: &[_]| frames.iter().filter(|frame| is_marked(frame)).count();
        // Frame n of the first 400 leaves n + 1 behind it.
        let by_hundreds: Vec<_> = got.chunks(100).map(marks).collect();
        assert!(
            matches!(by_hundreds[..], [0, 10..40, 60..90, 100, .., 0]),
            "{by_hundreds:?}"
        );
        assert_eq!(port.marked, marks(&got) as u64);
        assert_eq!(two_to_one(switch, 400, with_ecn(0)).1.marked, 0);
    }
    assert_eq!(two_to_one(switch, 400, |frame| frame).1.marked, 0);
}

#[test]
fn a_mirror_turns_the_destination_into_the_source() {
    let shapes: [fn(Frame) -> Frame; 2] = [|frame| frame, |frame| frame.lives(3, 4)];
    for shape in shapes {
        let frame = |from, to| shape(Frame::new(Opcode::Ack, from, to, 1).rx(9)).to_bytes();
        let mut wire = wire(2);
        wire.set_mirror();
        let got = exchange(&mut wire, &[Vec::new(), vec![frame(2, 0x12_3456)]]);
        assert_eq!(got, [(8 + DELAY, frame(0x12_3456, 1))]);
    }
}
