//! `RemoteMemory` against a target that keeps the rules, breaks them or fails.

use std::io::{self, Read};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ttpgen_host::carrier::UnixSocket;
use ttpgen_host::memory::{Atomic, Change, MemoryError, RemoteMemory};
use ttpgen_host::{Endpoint, Engine, Settings};
use ttpgen_spec::memory::codec::{self, Record};
use ttpgen_spec::memory::{Kind, Status};
use ttpgen_spec::node::mac;

use super::target::*;
use crate::support::*;

const BASE: u64 = REGION.start;
const PATIENCE: Duration = Duration::from_secs(20);
const SOON: Duration = Duration::from_secs(1);

type Twist = fn(&mut Vec<Record>, &mut Engine);

struct Bed {
    endpoint: Endpoint,
    target: Target,
    _scratch: Scratch,
}

impl Bed {
    fn new(give_up: Duration) -> Self {
        let (scratch, mut settings) = (Scratch::new(), Settings::default());
        (settings.give_up, settings.keep_alive) = (give_up, true);
        let (target, address) = (Target::start(&scratch), mac(REQUESTS.node));
        let socket = UnixSocket::connect(&scratch.path("wire"), address).unwrap();
        Self {
            endpoint: Endpoint::start(socket, address, settings).unwrap(),
            target,
            _scratch: scratch,
        }
    }

    fn memory(&self) -> RemoteMemory<'_> {
        RemoteMemory::new(&self.endpoint, 1).with_key(KEY)
    }

    /// Random bytes go there and back.
    #[track_caller]
    fn assert_works(&self, address: u64, bytes: usize) {
        let (mut sent, mut copy) = (vec![0; bytes], vec![0; bytes]);
        fastrand::fill(&mut sent);
        self.memory().write(address, &sent).unwrap();
        let start = (address - BASE) as usize;
        assert!(self.target.state().memory[start..start + bytes] == sent);
        self.memory().read(address, &mut copy).unwrap();
        assert!(copy == sent, "{bytes} bytes at {address:#x}");
    }
}

macro_rules! assert_fails {
    ($outcome:expr, $error:pat) => {
        let outcome = $outcome;
        assert!(matches!(outcome, Err($error)), "{outcome:?}");
    };
}

#[test]
fn transfers_of_any_size_and_alignment_are_exact() {
    let bed = Bed::new(PATIENCE);
    for bytes in [0, 1, 2, 8, 9, 999, 1000, 1001, 4097, 16_384, 16_385] {
        (0xFFF7..0x10001).for_each(|offset| bed.assert_works(BASE + offset, bytes));
    }
    bed.target.state().loss = 0.02;
    bed.assert_works(BASE, (REGION.end - BASE) as usize);
    thread::scope(|scope| {
        for (bed, offset) in [(&bed, 3), (&bed, 500_000)] {
            scope.spawn(move || bed.assert_works(BASE + offset, 300_000));
        }
    });
}

#[test]
fn a_transfer_that_leaves_its_region_by_a_byte_touches_nothing() {
    let bed = Bed::new(PATIENCE);
    let (memory, mut data) = (bed.memory(), vec![7; 300_000]);
    for address in [BASE - 1, REGION.end + 1 - data.len() as u64] {
        assert_fails!(memory.write(address, &data), MemoryError::Refused { .. });
        assert_fails!(memory.read(address, &mut data), MemoryError::Refused { .. });
    }
    let swap = Change::new(Atomic::Swap, 1);
    assert_fails!(
        memory.with_key(0).atomic(BASE, swap),
        MemoryError::Refused { .. }
    );
    assert!(bed.target.state().memory.iter().all(|&byte| byte == 0));
    assert!(data.iter().all(|&byte| byte == 7));

    // A region that closes or opens on the way is no clean refusal.
    for number in [0, 200] {
        (bed.target).twist_one(number, |it, _| fail(&mut it[0], Status::Refused));
        assert_fails!(memory.write(BASE, &data), MemoryError::CutShort { .. });
    }
}

#[test]
fn a_call_that_breaks_a_rule_sends_nothing() {
    let bed = Bed::new(PATIENCE);
    let (memory, add) = (bed.memory(), Change::new(Atomic::Add, 1));
    for outcome in [
        memory.write_from(BASE, (1 << 31) + 1, io::repeat(0)),
        memory.write((1 << 48) - 1, &[0; 2]),
        memory.read(u64::MAX, &mut [0]),
        memory.atomic(BASE + 4, add).map(drop),
        memory.atomic(BASE, Change { bytes: 0, ..add }).map(drop),
        memory.on_vcs(1, 1).write(BASE, &[0]),
    ] {
        assert_fails!(outcome, MemoryError::Invalid(_));
    }
    assert_fails!(
        memory.on_vcs(0, 3).write(BASE, &[0]),
        MemoryError::Endpoint(_)
    );
    assert!(bed.target.state().engine.links().is_empty());
}

#[test]
fn a_read_with_a_wrong_piece_fails_before_that_piece_is_given_out() {
    let bed = Bed::new(PATIENCE);
    let twists: [Twist; 8] = [
        |pieces, _| drop(pieces.remove(3)),
        |pieces, _| pieces.swap(3, 4),
        |pieces, _| pieces.insert(3, pieces[2].clone()),
        |pieces, _| pieces.truncate(3),
        |pieces, _| pieces[3].more = false,
        |pieces, _| pieces[3].detail = 1,
        |pieces, _| fail(&mut pieces[3], Status::Done),
        |pieces, _| fail(&mut pieces[3], Status::Malformed),
    ];
    let read = |twist| {
        let mut sink = Vec::new();
        bed.target.twist_one(0, twist);
        let outcome = bed.memory().read_to(BASE, 20_000, &mut sink);
        assert_eq!(sink.len(), 3000);
        bed.assert_works(BASE, 10);
        outcome
    };
    for twist in twists {
        assert_fails!(read(twist), MemoryError::Malformed { .. });
    }
    assert_fails!(
        read(|pieces, _| fail(&mut pieces[3], Status::RemoteFault)),
        MemoryError::Fault { .. }
    );
}

#[test]
fn only_a_response_with_the_tag_and_the_incarnation_is_heeded() {
    let bed = Bed::new(PATIENCE);
    bed.target.twist(|responses, _| {
        let mut decoys = [(); 3].map(|()| responses[0].clone());
        decoys.iter_mut().for_each(|decoy| decoy.operand = 666);
        decoys[0].tag ^= 1 << 29;
        decoys[1].key = (decoys[1].key as u16).wrapping_sub(1).into();
        decoys[2].kind = Kind::Atomic;
        responses.splice(..0, decoys);
    });
    let swap = |new| bed.memory().atomic(BASE, Change::new(Atomic::Swap, new));
    assert_eq!([5, 6, 7].map(|new| swap(new).unwrap()), [0, 5, 6]);
}

#[test]
fn a_target_that_still_answers_an_earlier_run_is_not_silent() {
    let (bed, (sender, withheld)) = (Bed::new(SOON), mpsc::channel());
    (bed.target).twist(move |responses, _| sender.send(responses.remove(0)).unwrap());
    thread::scope(|scope| {
        let call = scope.spawn(|| bed.memory().write(BASE, &[1]));
        let answer: Record = withheld.recv_timeout(PATIENCE).unwrap();
        for lives_ago in [1, 1, 1, 1, 1, 0] {
            thread::sleep(SOON / 4);
            let key = (answer.key as u16).wrapping_sub(lives_ago).into();
            let packet = codec::pack(&[Record {
                key,
                ..answer.clone()
            }]);
            bed.target.state().engine.send(RESPONSES, &packet).unwrap();
        }
        call.join().unwrap().unwrap();
    });
}

#[test]
fn a_peer_that_fails_after_its_ack_leaves_the_outcome_unknown_and_nothing_is_retried() {
    let failures: [(Twist, _, _); 4] = [
        (|_, engine| engine.abort(REQUESTS), PATIENCE, "was reset"),
        (|_, engine| engine.abort(RESPONSES), PATIENCE, "was reset"),
        (
            |_, it| *it = engine(Settings::default()),
            PATIENCE,
            "was reset",
        ),
        (|_, _| (), SOON, "has not responded for 1s"),
    ];
    for (failure, give_up, words) in failures {
        let bed = Bed::new(give_up);
        bed.target.twist(|responses, _| responses.clear());
        let error = thread::scope(|scope| {
            let call = scope.spawn(|| bed.memory().atomic(BASE, Change::new(Atomic::Add, 1)));
            while bed.target.state().requests.is_empty() && !call.is_finished() {
                thread::sleep(Duration::from_millis(5));
            }
            failure(&mut Vec::new(), &mut bed.target.state().engine);
            call.join().unwrap().unwrap_err()
        });
        assert!(matches!(error, MemoryError::Unknown { .. }), "{error:?}");
        assert_says(&error.to_string(), words);
        assert_eq!(bed.target.state().requests.len(), 1);
        bed.target.twist(|_, _| ());
        bed.assert_works(BASE, 10);
        assert_eq!(bed.target.state().requests.len(), 2);
    }
}

#[test]
fn an_echo_is_no_response_and_gets_only_a_window() {
    let bed = Bed::new(SOON);
    bed.target.twist(|responses, engine| {
        engine.send(REQUESTS, &codec::pack(responses)).unwrap();
        responses[0].kind = Kind::Read;
    });
    let mut source = io::repeat(0).take(1 << 31);
    let outcome = bed.memory().write_from(BASE, 1 << 31, &mut source);
    assert_fails!(outcome, MemoryError::Unknown { .. });
    assert!((1 << 31) - source.limit() < 200_000);
}

#[test]
fn a_close_in_order_and_a_slow_sink_harm_no_transfer() {
    struct Slow(Duration);
    impl io::Write for Slow {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            thread::sleep(std::mem::take(&mut self.0));
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let bed = Bed::new(SOON);
    let closes: [Twist; 2] = [|_, it| it.close(REQUESTS), |_, it| it.close(RESPONSES)];
    for close in closes {
        bed.target.twist_one(20, close);
        bed.assert_works(BASE, 400_000);
    }
    (bed.memory().read_to(BASE, 400_000, Slow(SOON * 5 / 4))).unwrap();
}

#[test]
fn a_peer_that_is_absent_or_plain_is_sent_nothing() {
    let (bed, mut plain) = (Bed::new(SOON), Settings::default());
    plain.extensions = false;
    bed.target.state().engine = engine(plain);
    for (node, words) in [(1, "speaks only plain TTPoE"), (2, "does not answer in 1s")] {
        let error = RemoteMemory::new(&bed.endpoint, node)
            .write(BASE, &[1])
            .unwrap_err();
        assert!(
            matches!(error, MemoryError::Unreachable { .. }),
            "{error:?}"
        );
        assert_says(&error.to_string(), words);
    }
    assert_eq!(bed.endpoint.counters().tx_payloads, 0);
}
