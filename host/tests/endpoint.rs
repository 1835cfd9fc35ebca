//! The blocking calls, between two endpoints on a carrier of the test's own.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixDatagram;
use std::thread;
use std::time::Duration;

use ttpgen_host::carrier::{Batch, Carrier};
use ttpgen_host::tools::{bench, ping, send};
use ttpgen_host::{Endpoint, Error, EventKind, Incoming, Link, Settings};
use ttpgen_spec::node::mac;

const TO_ONE: Link = Link { node: 1, vc: 2 };
const TO_TWO: Link = Link { node: 2, vc: 2 };
const PATIENCE: Duration = Duration::from_secs(30);

struct Datagrams(UnixDatagram);

impl Carrier for Datagrams {
    fn receive(&mut self, frames: &mut Batch) -> Result<(), Error> {
        let mut frame = [0; 2048];
        while let Ok(bytes) = self.0.recv(&mut frame) {
            frames.push(&frame[..bytes]);
        }
        Ok(())
    }

    fn send(&mut self, frames: &Batch) -> Result<(), Error> {
        frames.iter().for_each(|frame| drop(self.0.send(frame)));
        Ok(())
    }

    fn handle(&self) -> Option<BorrowedFd<'_>> {
        Some(self.0.as_fd())
    }
}

/// Nodes 1 and 2, with small buffers.
fn pair() -> (Endpoint, Endpoint) {
    let mut settings = Settings::default();
    (settings.send_pieces, settings.receive_pieces) = (32, 8);
    let start = |socket: UnixDatagram, node| {
        socket.set_nonblocking(true).unwrap();
        Endpoint::start(Datagrams(socket), mac(node), settings.clone()).unwrap()
    };
    let (one, two) = UnixDatagram::pair().unwrap();
    (start(one, 1), start(two, 2))
}

fn next(endpoint: &Endpoint) -> Incoming {
    endpoint.receive(TO_ONE.vc, PATIENCE).unwrap().unwrap()
}

fn next_event(endpoint: &Endpoint) -> (EventKind, usize) {
    match next(endpoint) {
        Incoming::Event(event) => (event.kind, event.unknown),
        piece => panic!("{piece:?}"),
    }
}

#[test]
fn a_program_that_makes_no_call_for_a_long_time_loses_nothing() {
    let (one, two) = pair();
    let sender = thread::spawn(move || {
        (0..100).for_each(|number| one.send(TO_TWO, &[number; 1500]).unwrap());
        one.flush(TO_TWO).unwrap();
    });
    thread::sleep(Settings::default().give_up * 5 / 4);
    assert!(!sender.is_finished() && two.counters().rx_no_room > 0);
    assert_eq!(next_event(&two), (EventKind::Up, 0));
    for (number, bytes) in (0..100).flat_map(|number| [(number, 1024), (number, 476)]) {
        let Incoming::Piece(piece) = next(&two) else {
            panic!("an event among the data");
        };
        assert_eq!((piece.link, piece.more), (TO_ONE, bytes == 1024));
        assert_eq!(piece.data, vec![number; bytes]);
    }
    sender.join().unwrap();
    assert_eq!(next_event(&two), (EventKind::Closed, 0));
}

#[test]
fn flush_tells_once_of_packets_that_may_not_have_arrived() {
    let (one, two) = pair();
    one.send(TO_TWO, &[0; 8 * 1024]).unwrap();
    one.flush(TO_TWO).unwrap();
    (0..3).for_each(|_| one.send(TO_TWO, b"no room").unwrap());
    two.abort(TO_ONE);
    assert!(matches!(one.flush(TO_TWO), Err(Error::Lost(event)) if event.unknown == 3));
    one.flush(TO_TWO).unwrap();
    assert_eq!(
        [next_event(&one), next_event(&one)],
        [(EventKind::Up, 0), (EventKind::Reset, 3)]
    );
}

/// The error of `command`, against an echo that treats long payloads in its own way.
fn against_a_faulty_echo(
    fault: fn(&mut Vec<u8>),
    command: impl FnOnce(&Endpoint) -> anyhow::Result<()>,
) -> String {
    let (one, two) = pair();
    let echo = thread::spawn(move || {
        assert_eq!(next_event(&two).0, EventKind::Up);
        while let Incoming::Piece(mut piece) = next(&two) {
            if piece.data.len() > 100 {
                fault(&mut piece.data);
            }
            if !piece.data.is_empty() && two.send(TO_ONE, &piece.data).is_err() {
                break;
            }
        }
    });
    let error = command(&one).unwrap_err();
    drop(one);
    echo.join().unwrap();
    format!("{error:#}")
}

#[test]
fn the_commands_notice_an_echo_that_changes_or_keeps_data() {
    let folder = tempfile::tempdir().unwrap();
    let (sent, copy) = (folder.path().join("sent"), folder.path().join("copy"));
    std::fs::write(&sent, [0; 3000]).unwrap();
    let (change, patience) = (|data: &mut Vec<u8>| data[99] ^= 1, Duration::from_secs(2));
    let send = |one: &Endpoint| {
        send::run(one, TO_TWO, &sent, send::Mode::Collect(&copy), patience).map(drop)
    };
    assert!(against_a_faulty_echo(change, send).contains("does not match its checksum"));
    let bench = |one: &Endpoint| bench::run(one, TO_TWO, 200, Duration::ZERO, patience).map(drop);
    assert!(against_a_faulty_echo(change, bench).contains("wrong data after 0 bytes"));
    assert!(against_a_faulty_echo(Vec::clear, bench).contains("has stopped returning it"));
    let plan = ping::Plan {
        count: 1,
        bytes: 200,
        interval: Duration::ZERO,
        patience,
    };
    let ping = |one: &Endpoint| ping::run(one, TO_TWO, plan, |_| Ok(true))?.require_all();
    assert!(against_a_faulty_echo(change, ping).contains("other bytes"));
    assert!(!copy.exists());
}
