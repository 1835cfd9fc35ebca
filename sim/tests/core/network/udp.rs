//! IPv4/UDP, against Tesla's module and against datagrams that are wrong.

use std::cell::Cell;
use std::fs;
use std::rc::Rc;

use ttpgen_sim::frame::Datagram;
use ttpgen_sim::harness::read_capture;
use ttpgen_sim::{replay, transfer};
use ttpgen_spec::header::{self, Field};
use ttpgen_spec::network::udp::*;

use super::*;
use crate::captures::{Notes, data};

over_udp!(
    either_end_of_the_capture_is_matched_byte_for_byte,
    a_replay_delivers_the_payloads_of_the_capture,
    each_wrong_datagram_is_dropped_and_counted_once,
    only_marked_payloads_are_ecn_capable,
    only_a_mark_of_congestion_is_echoed,
);
with_everything!(
    the_checksum_is_right_for_any_addresses,
    tdest_is_cut_to_the_host_bits,
    a_transfer_needs_no_router,
);

const CAPTURE: &str = "16-ipv4-udp.pcap";

fn either_end_of_the_capture_is_matched_byte_for_byte(trial: &mut Trial) -> Result<()> {
    let mut frames = Vec::new();
    read_capture(&data(CAPTURE), |captured| {
        let frame = Frame::parse(captured.bytes).context("not TTPoE")?;
        assert_eq!(frame.to_bytes(), captured.bytes, "the harness's own layout");
        frames.push(frame);
        Ok(())
    })?;
    let before_close = frames.iter().position(|it| it.opcode == Opcode::Close);
    frames.truncate(before_close.context("no CLOSE")?);
    // The module leaves the OPEN_ACK's TxID 0, where the protocol and the core name the first ID.
    frames[1].tx_id = 2;
    for own in &frames[..2] {
        let mut setup = trial.setup(1);
        setup.cores[0].1 = own.source;
        let mut script = Script::of(trial, &setup)?;
        for (register, value) in [
            ("extensions", 0),
            ("first_timeout", 256),
            ("min_timeout", 256),
            ("ip_address", own.datagram.context("not UDP")?.source),
            ("next_hop_high", (own.destination >> 32) as u32),
            ("next_hop_low", own.destination as u32),
        ] {
            script.lab.write(0, register, value)?;
        }
        let (expected, heard): (Vec<_>, Vec<_>) =
            (frames.iter()).partition(|frame| frame.source == own.source);
        for frame in expected.iter().filter(|frame| !frame.payload.is_empty()) {
            script.lab.nodes[0].senders[0].send(frame.destination_node(), frame.payload.clone());
        }
        let mut sent = exchange(&mut script, [])?;
        for frame in heard {
            sent.extend(exchange(&mut script, [frame.to_bytes()])?);
        }
        let expected: Vec<_> = expected.iter().map(|frame| frame.to_bytes()).collect();
        assert_eq!((sent.len(), sent), (6, expected));
    }
    Ok(())
}

fn a_replay_delivers_the_payloads_of_the_capture(trial: &mut Trial) -> Result<()> {
    let notes: Notes = serde_json::from_slice(&fs::read(data(CAPTURE).with_extension("json"))?)?;
    let mut delivered = Vec::new();
    replay::run(&trial.config, &data(CAPTURE), &Default::default(), |step| {
        if let replay::Step::Delivered(_, packet) = step {
            delivered.push((packet.peer, packet.data));
        }
        Ok(())
    })?;
    let sent = notes.delivered.a_to_b.iter();
    let sent: Vec<_> = sent.map(|payload| (0x01_0203, payload.bytes())).collect();
    assert_eq!((delivered.len(), delivered), (5, sent));
    Ok(())
}

fn each_wrong_datagram_is_dropped_and_counted_once(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let good = probe(&trial.config, 2).to_bytes();
    let with = |field: Field, value| {
        let mut bytes = good.clone();
        field.write(&mut bytes, value);
        seal(&mut bytes);
        bytes
    };
    let flipped = |bit: usize| {
        let mut bytes = good.clone();
        bytes[IP_CHECKSUM.offset + bit / 8] ^= 1 << (bit % 8);
        ("rx_ip_checksum", bytes)
    };
    let plain = Frame::new(Opcode::Open, 2, Script::CORE, 0);
    let tagged = Frame {
        tag: Some(0),
        ..probe(&trial.config, 2)
    };
    let wrong = [
        ("rx_not_ours", plain.to_bytes()),
        ("rx_not_ours", tagged.to_bytes()),
        ("rx_not_ours", good[..41].to_vec()),
        ("rx_not_ours", with(header::DESTINATION, mac(3))),
        ("rx_not_ours", with(header::DESTINATION, layout::BROADCAST)),
        ("rx_not_ours", with(header::ETHER_TYPE, 0x86dd)),
        ("rx_not_ours", with(IP_FORMAT, 0x65)),
        ("rx_not_ours", with(PROTOCOL, 1)),
        ("rx_not_ours", with(DESTINATION_IP, 0x0a00_0003)),
        ("rx_not_ours", with(DESTINATION_IP, 0x0b00_0001)),
        ("rx_not_ours", with(DESTINATION_PORT, 421)),
        ("rx_ip_unsupported", with(IP_FORMAT, 0x46)),
        ("rx_ip_unsupported", with(FRAGMENT, 0x2000)),
        ("rx_ip_unsupported", with(FRAGMENT, 0x0001)),
        ("rx_ip_length", with(IP_LENGTH, 75)),
        ("rx_ip_length", with(IP_LENGTH, 0)),
        ("rx_ip_source", with(SOURCE_PORT, 421)),
        ("rx_ip_source", with(SOURCE_IP, 0x0b00_0002)),
        ("rx_malformed", with(UDP_LENGTH, 25)),
        ("rx_malformed", good[..good.len() - 1].to_vec()),
        ("rx_malformed", good[..42].to_vec()),
    ];
    for (counter, bytes) in wrong.into_iter().chain((0..16).map(flipped)) {
        script.restart()?;
        assert_eq!(exchange(&mut script, [bytes.clone()])?.len(), 0);
        assert_eq!(script.lab.counters(0)?, [(counter, 1)], "{bytes:02x?}");
    }
    script.restart()?;
    script.lab.inject(0, with(PROTOCOL, 1), true)?;
    script.lab.inject(0, good.clone(), true)?;
    assert_eq!(exchange(&mut script, [])?.len(), 0);
    assert_eq!(script.lab.counters(0)?, [("rx_bad_fcs", 2)]);

    // What a router or a socket changes does no harm.
    let (identification, udp_checksum) = (header::MARK, header::LENGTH);
    for bytes in [
        with(header::SOURCE, STRANGER),
        with(TIME_TO_LIVE, 1),
        with(TRAFFIC_CLASS, 0xb8),
        with(identification, 0x1234_0000),
        with(udp_checksum, 0xbeef),
    ] {
        assert_eq!(exchange(&mut script, [bytes])?.len(), 1);
    }
    Ok(())
}

fn only_marked_payloads_are_ecn_capable(trial: &mut Trial) -> Result<()> {
    for extended in [true, false] {
        let mut rig = Rig::of(trial, &[true, extended])?;
        let frames = overhear(&mut rig);
        rig.exchange(trial, 0, 1, 10);
        rig.finish_unbroken()?;
        let frames = Vec::from_iter(frames.try_iter());
        assert!(frames.len() > 60);
        for bytes in frames {
            let frame = Frame::parse(&bytes).context("not TTPoE")?;
            let is_capable = extended && frame.opcode == Opcode::Payload;
            assert_eq!(TRAFFIC_CLASS.read(&bytes), 2 * u64::from(is_capable));
            assert!(!extended || frame.extension.is_some());
            let mut sealed = bytes.clone();
            seal(&mut sealed);
            assert_eq!(bytes, sealed, "the checksum");
        }
    }
    Ok(())
}

fn only_a_mark_of_congestion_is_echoed(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    for ecn in 0..=ECN_MASK {
        let echoes = Rc::new(Cell::new(0));
        let seen = echoes.clone();
        rig.lab.wire.set_tap(move |_, bytes| {
            seen.update(|sum| sum + (header::FLAGS.read(bytes) >> header::CONGESTED_BIT & 1));
            if header::OPCODE.read(bytes) == Opcode::Payload as u64 {
                TRAFFIC_CLASS.write(bytes, ecn);
                seal(bytes);
            }
            Verdict::Pass
        });
        (0..10).for_each(|_| rig.send(0, 1, 0, 500));
        rig.finish_unbroken()?;
        assert_eq!(echoes.get(), 10 * u64::from(ecn == ECN_CONGESTED));
    }
    Ok(())
}

/// Sums near a carry matter most.
fn the_checksum_is_right_for_any_addresses(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let template = probe(&trial.config, 2);
    let host_mask = trial.config.network_prefix.host_mask();
    // Each step moves the sum by 1024, and the peers fill the gap: some checksum is 0.
    let sweep = (0..64).map(|step| (0xc0a8_0001 | step << 10, 0..1024));
    let random: Vec<_> = (0..200).map(|_| trial.rng.u32(1..)).collect();
    let others = (random.into_iter().chain([1, u32::MAX])).map(|own| (own, 1020..1024));
    let mut zeros = 0;
    for (own, peers) in sweep.chain(others) {
        script.lab.write(0, "ip_address", own)?;
        let between = |source, destination| {
            (template.datagram).map(|ip| Datagram {
                source,
                destination,
                ..ip
            })
        };
        let answer = |peer| Frame {
            source: core_mac(),
            destination: STRANGER,
            tag: template.tag,
            datagram: between(own, peer),
            ..Frame::new(Opcode::NackNoLink, 0, 0, 0).rx(9)
        };
        let checksum = |peer| IP_CHECKSUM.read(&answer(peer).to_bytes()[tag::TAG_BYTES..]);
        let peers = peers.map(|peer| own & !host_mask | peer);
        let is_telling = |&peer: &u32| peer & 0xff == 0xff || (checksum(peer) + 4) & 0xffff < 8;
        for peer in peers.filter(is_telling) {
            let question = Frame {
                datagram: between(peer, own),
                ..template.clone()
            };
            let sent = exchange(&mut script, [question.to_bytes()])?;
            assert_eq!(sent, [answer(peer).to_bytes()], "{own:x} to {peer:x}");
            zeros += usize::from(checksum(peer) == 0);
        }
    }
    assert!(zeros > 0);
    Ok(())
}

fn a_transfer_needs_no_router(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(3);
    let mut narrow = setup.clone();
    (narrow.cores.iter_mut()).for_each(|(_, address)| *address += 1022);
    let refusal = Lab::untouched(trial, &narrow).err().context("accepted")?;
    assert!(refusal.to_string().contains("no room for node 400"));

    let folder = tempfile::tempdir()?;
    let [input, output] = ["in", "out"].map(|name| folder.path().join(name));
    fs::write(&input, trial.bytes(200_000))?;
    let report = transfer::run(&trial.config, &input, &output, &Default::default())?;
    assert!(fs::read(input)? == fs::read(output)?);
    assert!(report.percent_of_wire_limit > 95.0);
    Ok(())
}

fn tdest_is_cut_to_the_host_bits(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(2);
    let mut lab = Lab::hurried(trial, &setup)?;
    lab.wake()?;
    lab.nodes[0].senders[0].send(0xa8_fc02, *b"by address");
    lab.nodes[0].senders[0].send(2, *b"by node");
    lab.run(3000)?;
    let packets = lab.nodes[1].readers[0].packets.iter();
    let packets: Vec<_> = packets.map(|it| (it.peer, &it.data[..])).collect();
    assert_eq!(packets, [(1, &b"by address"[..]), (1, b"by node")]);
    assert!(lab.nodes[0].has_sent_all());
    Ok(())
}
