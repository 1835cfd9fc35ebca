//! Frames through the MAC, each way.

use std::collections::HashSet;

use crate::bench::{Bench, Frame};
use crate::xgmii::*;

const ANY_SET: Word = Word([SET, 1, 2, 3, 0x46, 5, 6, 7], 1);

fn lengths() -> impl Iterator<Item = usize> {
    (1..=1522).chain(9000..9008)
}

fn receive(words: Vec<Word>) -> Vec<Frame> {
    let mut bench = Bench::mac(1);
    bench.script = words.into();
    bench.drain();
    bench.received
}

fn verdicts(script: &Script) -> Vec<(bool, bool)> {
    let frames = receive(script.words());
    frames
        .iter()
        .map(|frame| (frame.bad, frame.poisoned))
        .collect()
}

#[test]
fn every_length_is_sent_from_both_lanes() {
    let mut bench = Bench::mac(1);
    let mut expected = Vec::new();
    for length in lengths() {
        // After a pause, the first of these starts in lane 0 and the frame after it in lane 4.
        for batch in [&[length][..], &[60, length]] {
            for &length in batch {
                bench.send(&Frame::of(length));
                expected.push(on_wire(PREAMBLE, &padded(&pattern(length)), 0));
            }
            bench.beats.extend(std::iter::repeat_n(None, 12));
        }
    }
    bench.drain();
    let seen = Seen::of(&bench.sent);
    assert_eq!(seen.frames.len(), expected.len());
    for (index, (frame, wire)) in seen.frames.iter().zip(expected).enumerate() {
        assert_eq!(frame.wire, wire);
        assert_eq!(
            (frame.start % 8, frame.has_error),
            ([0, 0, 4][index % 3], false)
        );
    }
}

#[test]
fn every_length_is_received_in_both_lanes_after_the_shortest_gap() {
    let (mut script, mut expected) = (Script::default(), Vec::new());
    for length in lengths().filter(|&length| length >= 60) {
        for lane in [0, 0, 4, 4] {
            script.frame(lane, &on_wire(PREAMBLE, &pattern(length), 0));
            expected.push(Frame::of(length));
        }
    }
    assert!(receive(script.words()) == expected);
}

#[test]
fn the_gap_averages_exactly_12_bytes() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut bench = Bench::mac(2);
    let steady = (60..68).flat_map(|length| [length; 16]);
    for length in steady.chain((0..3000).map(|_| random.usize(1..100))) {
        bench.send(&Frame::of(length));
    }
    bench.drain();
    let gaps = Seen::of(&bench.sent).gaps();
    assert_eq!(gaps.len(), 128 + 3000 - 1);
    for run in gaps[..128].chunks(16) {
        assert_eq!(run.iter().sum::<usize>(), 16 * 12);
    }
    let mut deficit = 0;
    for &gap in &gaps {
        deficit += 12 - gap as i64;
        assert!((0..=3).contains(&deficit), "the deficit is {deficit}");
    }
    assert_eq!(HashSet::<_>::from_iter(gaps), (9..=15).collect());
}

#[test]
fn no_pause_between_frames_makes_a_gap_short() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut bench = Bench::mac(3);
    for _ in 0..3000 {
        bench.send(&Frame::of(random.usize(60..76)));
        bench
            .beats
            .extend(std::iter::repeat_n(None, random.usize(..5)));
    }
    bench.drain();
    let mut deficit = 0;
    for gap in Seen::of(&bench.sent).gaps() {
        deficit = (deficit + 12_usize).saturating_sub(gap);
        assert!(deficit <= 3, "the deficit is {deficit}");
    }
}

#[test]
fn an_underrun_or_an_abort_spoils_only_its_own_frame() {
    for (before, length) in [(60, 30), (64, 30), (60, 100), (64, 100)] {
        let beats = usize::div_ceil(length, 8);
        for pause_at in 1..=beats {
            let mut bench = Bench::mac(4);
            bench.looped = true;
            bench.send(&Frame::of(before));
            let start = bench.beats.len();
            bench.send(&Frame {
                bad: pause_at == beats,
                ..Frame::of(length)
            });
            if pause_at < beats {
                bench.beats.insert(start + pause_at, None);
            }
            bench.send(&Frame::of(61));
            bench.drain();

            let seen = Seen::of(&bench.sent);
            let errors: Vec<_> = seen.frames.iter().map(|frame| frame.has_error).collect();
            assert_eq!(errors, [false, true, false]);
            assert!(seen.gaps()[1] >= 12);
            bench.received.retain(|frame| !frame.bad);
            assert_eq!(bench.received, [Frame::of(before), Frame::of(61)]);
        }
    }
}

#[test]
fn a_poisoned_fcs_is_sent_and_told_from_a_wrong_one() {
    let (mut bench, mut script) = (Bench::mac(5), Script::default());
    for length in 56..72 {
        bench.send(&Frame {
            poisoned: true,
            ..Frame::of(length)
        });
        for flip in [POISON, 0, !POISON, POISON ^ 1] {
            script.frame(
                length / 64 * 4,
                &on_wire(PREAMBLE, &pattern(length + 4), flip),
            );
        }
    }
    bench.drain();
    let sent = Seen::of(&bench.sent)
        .frames
        .into_iter()
        .map(|frame| frame.wire);
    assert!(sent.eq((56..72).map(|length| on_wire(PREAMBLE, &padded(&pattern(length)), POISON))));
    let each = [(true, true), (false, false), (true, false), (true, false)];
    assert_eq!(verdicts(&script), each.repeat(16));
}

#[test]
fn any_wrong_bit_after_the_start_character_makes_a_frame_bad() {
    let (mut script, mut count) = (Script::default(), 0);
    for length in 60..68 {
        let right = on_wire(PREAMBLE, &pattern(length), 0);
        // Bit 9 turns the preamble into one that holds a sequence number, and nothing can tell.
        for bit in (8..right.len() * 8).filter(|&bit| bit != 9) {
            let mut wrong = right.clone();
            wrong[bit / 8] ^= 1 << (bit % 8);
            script.frame(bit % 2 * 4, &wrong);
            script.frame(bit / 2 % 2 * 4, &right);
            count += 1;
        }
    }
    assert!(verdicts(&script) == [(true, false), (false, false)].repeat(count));
}

#[test]
fn a_runt_is_bad_and_leaves_its_neighbours_alone() {
    let mut script = Script::default();
    let good = on_wire(PREAMBLE, &pattern(65), 0);
    for length in 0..60 {
        for (lane, flip) in [(0, 0), (4, 0), (0, POISON)] {
            script.frame(0, &good);
            script.frame(lane, &on_wire(PREAMBLE, &pattern(length), flip));
        }
    }
    let (bad, good): (Vec<_>, Vec<_>) = receive(script.words())
        .into_iter()
        .partition(|frame| frame.bad);
    assert_eq!(good, vec![Frame::of(65); 180]);
    // A frame of nothing but an FCS has no beat to deliver.
    assert_eq!(bad.len(), 177);
    assert!(bad.iter().all(|frame| !frame.poisoned));
}

#[test]
fn only_a_terminate_character_ends_a_frame_well() {
    let mut script = Script::default();
    for (length, lane) in (60..68).flat_map(|length| [(length, 0), (length, 4)]) {
        for character in [ERROR, IDLE, TERMINATE] {
            script.frame(lane, &on_wire(PREAMBLE, &pattern(length), 0));
            *script.0.last_mut().unwrap() = (character, true);
        }
    }
    let each = [(true, false), (true, false), (false, false)];
    assert_eq!(verdicts(&script), each.repeat(16));
}

#[test]
fn an_ordered_set_is_taken_out_wherever_it_falls() {
    for (length, lane) in (60..68).flat_map(|length| [(length, 0), (length, 4)]) {
        let mut script = Script::default();
        script.frame(lane, &on_wire(PREAMBLE, &pattern(length), 0));
        script.frame(4 - lane, &on_wire(PREAMBLE, &pattern(70), 0));
        for at in 0..script.words().len() {
            let mut bench = Bench::mac(6);
            bench.script = script.words().into();
            bench.script.insert(at, ANY_SET);
            let mut sets = Vec::new();
            bench.drain_with(|mac| {
                sets.extend(mac.is_high("ue_rx_set_valid").then(|| mac.get("ue_rx_set")))
            });
            assert_eq!(bench.received, [Frame::of(length), Frame::of(70)]);
            assert_eq!(sets, [u64::from_le_bytes(ANY_SET.0) >> 8]);
        }
    }
}

#[test]
fn ordered_sets_keep_the_rules_and_change_neither_frames_nor_gaps() {
    let mut random = fastrand::Rng::with_seed(7);
    let frames: Vec<_> = (0..1500)
        .map(|index| Frame {
            seq: random.bool().then(|| random.u32(..1 << 20)),
            ..Frame::of(random.usize(60..[100, 300, 600, 6000][index % 4]))
        })
        .collect();
    let [plain, mixed] = [false, true].map(|with_sets| {
        let mut bench = Bench::mac(7);
        bench.looped = true;
        bench
            .part
            .set("ue_tx_set", u64::from_le_bytes(ANY_SET.0) >> 8);
        frames.iter().for_each(|frame| bench.send(frame));
        bench.run(1);
        bench.part.set("ue_tx_set_valid", with_sets);
        bench.drain();
        assert!(bench.received == frames);
        Seen::of(&bench.sent)
    });
    assert!(plain.sets.is_empty() && plain.frames == mixed.frames);
    assert!(mixed.sets.iter().all(|set| set.bytes == ANY_SET.0));

    // `Seen` holds each set to the limits. Here, each limit is also reached.
    let pairs = || mixed.sets.iter().zip(&mixed.sets[1..]);
    assert_eq!(pairs().map(|(a, b)| a.bytes_until(b)).min(), Some(400));
    let offsets = mixed.sets.iter().filter_map(|set| set.inside);
    assert_eq!(offsets.map(|(_, bytes)| bytes - 8).min(), Some(260));
    let inside = pairs().filter_map(|(a, b)| a.inside.zip(b.inside));
    let in_one_frame = inside.filter(|(a, b)| a.0 == b.0).map(|(a, b)| b.1 - a.1);
    assert_eq!(in_one_frame.collect::<HashSet<_>>(), [2048].into());
}
