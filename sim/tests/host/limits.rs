//! What the engine refuses, from the wire and from its user.

use std::time::Duration;

use fastrand::Rng;
use ttpgen_host::{Engine, Error, EventKind, Link, MAX_PACKET_BYTES, Settings};
use ttpgen_spec::header;

use crate::support::*;

const PEER: Peer = Peer { node: 2, vc: 0 };
const PEER_LIFE: u16 = 7;

/// An extended link that expects ID 11, and the engine's incarnation.
fn opened() -> (Alone, u16) {
    let mut host = Alone::new(HOST, Settings::default());
    let answers = host.answers(
        &PEER
            .frame(Opcode::Open)
            .tx(10)
            .lives(PEER_LIFE, 0)
            .to_bytes(),
    );
    let life = answers[0].extension.unwrap().sender_life;
    host.answers(&PEER.frame(Opcode::Ack).lives(PEER_LIFE, life).to_bytes());
    assert_eq!(host.read(0).1[0].kind, EventKind::Up);
    (host, life)
}

#[test]
fn features_flags_and_stamps_that_it_did_not_offer_mean_nothing() {
    let hear = |is_adorned: bool| {
        let mut host = Alone::new(HOST, Settings::default());
        let mut said = Vec::new();
        let mut tell = |host: &mut Alone, frame: Frame| {
            let mut bytes = frame.to_bytes();
            if is_adorned {
                header::FEATURES.write(&mut bytes, 0xff);
                header::STAMP.write(&mut bytes, 0xbeef);
                header::FLAGS.write(&mut bytes, !(1 << header::MORE_BIT));
            }
            host.engine.accept(host.now, &bytes);
            (host.engine).transmit(host.now, |bytes| said.push(bytes.to_vec()));
            Frame::parse(said.last().unwrap()).unwrap()
        };
        let granted = tell(
            &mut host,
            PEER.frame(Opcode::Open).tx(10).lives(PEER_LIFE, 0),
        );
        let life = granted.extension.unwrap().sender_life;
        let frame = |opcode| PEER.frame(opcode).lives(PEER_LIFE, life);
        host.engine.send(PEER.link(), b"out").unwrap();
        tell(&mut host, frame(Opcode::Ack));
        // This would be a riding ACK, to an end that had offered to take one.
        tell(
            &mut host,
            frame(Opcode::Payload)
                .tx(11)
                .rx(granted.tx_id)
                .payload(*b"in"),
        );
        let held = host.engine.held(PEER.link());
        tell(&mut host, frame(Opcode::Ack).rx(granted.tx_id));
        assert_eq!((held, host.engine.held(PEER.link())), (1, 0));
        let (pieces, events) = host.read(0);
        assert_eq!((&*pieces[0].data, pieces[0].more), (&b"in"[..], false));
        (said, pieces, events)
    };
    assert_eq!(hear(true), hear(false));
}

#[test]
fn a_bad_frame_changes_nothing_but_a_counter() {
    let (mut host, life) = opened();
    let good = PEER
        .frame(Opcode::Payload)
        .tx(11)
        .payload([1; 1024])
        .lives(PEER_LIFE, life)
        .to_bytes();
    let changed = |at: usize, bytes: &[u8]| {
        let mut frame = good.clone();
        frame.resize(1200, 0);
        frame[at..][..bytes.len()].copy_from_slice(bytes);
        frame
    };
    let foreign = [
        changed(5, &[9]),
        changed(6, &[2]),
        changed(11, &[1]),
        changed(12, &[8]),
        changed(15, &[0x80]),
    ];
    let lengths = [25_u16, 26, 26 + 1025].map(|length| changed(40, &length.to_be_bytes()));
    let cut = [0, 59, good.len() - 1].map(|bytes| good[..bytes].to_vec());
    let others = [
        changed(42, &[11]),
        changed(43, &[3]),
        [&good[..], &[0; 453]].concat(),
    ];
    for frame in foreign.iter().chain(&lengths).chain(&cut).chain(&others) {
        assert_eq!(host.answers(frame), []);
    }
    let counters = host.engine.counters();
    assert_eq!(
        (
            counters.rx_foreign,
            counters.rx_malformed,
            counters.rx_payloads
        ),
        (5, 9, 0)
    );
    assert_eq!(host.answers(&good)[0].rx_id, 11);
}

#[test]
fn a_frame_of_another_life_neither_delivers_nor_acknowledges() {
    let (mut host, life) = opened();
    host.engine.send(PEER.link(), b"ours").unwrap();
    let id = host.after(Duration::ZERO)[0].tx_id;
    for (theirs, ours) in [(PEER_LIFE + 1, life), (PEER_LIFE, life ^ 1)] {
        for frame in [
            PEER.frame(Opcode::Payload).tx(11).payload([1]),
            PEER.frame(Opcode::Ack).rx(id),
        ] {
            let denial = Frame::new(Opcode::NackNoLink, HOST, PEER.node, 0).rx(frame.tx_id);
            assert_eq!(
                host.answers(&frame.lives(theirs, ours).to_bytes()),
                [denial.lives(ours, theirs)]
            );
        }
    }
    assert_eq!(
        (host.read(0), host.engine.held(PEER.link())),
        ((vec![], vec![]), 1)
    );
}

#[test]
fn a_refused_peer_is_called_back_when_half_the_room_is_free() {
    let (mut host, life) = opened();
    let room = Settings::default().receive_pieces as u32;
    let mut gist = |id| {
        let payload = PEER.frame(Opcode::Payload).tx(id).payload([1]);
        let answers = host.answers(&payload.lives(PEER_LIFE, life).to_bytes());
        (answers[0].opcode, answers[0].rx_id)
    };
    (11..11 + room).for_each(|id| assert_eq!(gist(id), (Opcode::Ack, id)));
    assert_eq!(gist(11 + room), (Opcode::NackFull, 10 + room));
    for _ in 0..room / 2 {
        assert_eq!(host.after(Duration::ZERO), []);
        host.engine.receive(PEER.vc).unwrap();
    }
    assert!(
        host.engine
            .next_timer()
            .is_some_and(|timer| timer <= host.now)
    );
    let call = &host.after(Duration::ZERO)[0];
    assert_eq!((call.opcode, call.rx_id), (Opcode::Nack, 11 + room));
}

#[test]
fn any_frames_in_any_order_keep_within_the_limits() {
    let mut settings = Settings::default();
    (
        settings.max_links,
        settings.receive_pieces,
        settings.send_pieces,
    ) = (3, 8, 16);
    let (mut host, mut rng) = (Alone::new(HOST, settings), Rng::with_seed(seed()));
    let mut last = PEER.frame(Opcode::Open);
    for _ in 0..100_000 {
        let peer = Peer {
            node: if rng.u8(..8) == 0 {
                rng.u32(2..8)
            } else {
                last.destination_node().max(2)
            },
            vc: 0,
        };
        let mut near =
            || [last.tx_id, last.rx_id, 0][rng.usize(..3)].wrapping_add_signed(rng.i32(-1..=2));
        let (tx_id, rx_id) = (near(), near());
        let mut frame = peer
            .frame(*rng.choice(Opcode::ALL).unwrap())
            .tx(tx_id)
            .rx(rx_id)
            .payload([1]);
        if let Some(lives) = last.extension.filter(|_| rng.u8(..8) > 0) {
            frame = frame.lives(lives.receiver_life, lives.sender_life);
        }
        host.engine.accept(host.now, &frame.to_bytes());
        match rng.u8(..60) {
            0 => host.engine.close(peer.link()),
            1 => host.engine.abort(peer.link()),
            2 => assert!(host.read(0).0.len() <= 8),
            3..30 => drop(host.engine.send(peer.link(), b"data")),
            _ => {}
        }
        last = host
            .after(Duration::from_millis(rng.u64(..20)))
            .pop()
            .unwrap_or(last);
        assert!(host.engine.links().len() <= 3 && host.engine.held(peer.link()) <= 4);
    }
    let counters = host.engine.counters();
    assert!(
        counters.rx_no_room > 0 && counters.rx_table_full > 0 && counters.tx_replays > 0,
        "{counters:?}"
    );
}

#[test]
fn a_loss_is_told_once_before_the_next_packet_is_taken() {
    let (mut host, _) = opened();
    let link = PEER.link();
    let taken = (0..)
        .take_while(|_| host.engine.send(link, &[0; 2048]).is_ok())
        .count();
    assert_eq!(taken, 512);
    host.engine
        .send(Link { node: 3, vc: 0 }, b"to another")
        .unwrap();
    host.engine.abort(link);
    assert!(
        matches!(host.engine.send(link, b"x"), Err(Error::Lost(event)) if event.unknown == taken)
    );
    host.engine.send(link, b"x").unwrap();
}

#[test]
fn impossible_packets_and_settings_are_refused() {
    let (mut host, _) = opened();
    let mut send = |node, vc, bytes| host.engine.send(Link { node, vc }, &vec![0; bytes]);
    assert!(matches!(send(2, 0, 0), Err(Error::Size(0))));
    assert!(matches!(
        send(2, 0, MAX_PACKET_BYTES + 1),
        Err(Error::Size(_))
    ));
    assert!(matches!(send(2, 3, 1), Err(Error::Channel(3))));
    assert!(matches!(send(HOST, 0, 1), Err(Error::Peer(_))));
    assert!(matches!(send(1 << 24, 0, 1), Err(Error::Peer(_))));
    send(2, 0, MAX_PACKET_BYTES).unwrap();
    let mut settings = Settings::default();
    settings.min_timeout = Duration::MAX;
    assert!(matches!(
        Engine::new(1, settings, 1),
        Err(Error::Setting(_))
    ));
}
