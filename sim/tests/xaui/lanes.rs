//! The receiver's lanes: commas, sync, deskew, and damage.

use ttpgen_sim::board::xaui::*;

use crate::bench::{Bench, RESETS};
use crate::frames;

const SKEWED: [u32; 4] = [13, 41, 0, 29];
/// The most skew that the PCS promises to take out, in bit times.
const MOST_SKEW: u32 = 100;

#[test]
fn every_bit_offset_of_every_lane_locks() {
    for offset in 0..20 {
        let delays = [0, 7, 10, 19].map(|more| (offset + more) % 20);
        Bench::aligned(delays, 0.0, offset.into()).carries(&frames(60..68));
    }
}

#[test]
fn any_skew_up_to_the_limit_is_taken_out() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut slowest = 0;
    for seed in 0..320 {
        let span = [41, MOST_SKEW][seed as usize % 2];
        let base = random.u32(..=LONGEST_DELAY - span);
        let mut delays =
            [0, span, random.u32(..=span), random.u32(..=span)].map(|skew| base + skew);
        random.shuffle(&mut delays);
        let mut bench = Bench::new(delays, 200.0, seed);
        slowest = slowest.max(bench.align());
        bench.carries(&frames(60..64));
    }
    assert!(slowest < 1000, "{slowest} cycles");
}

#[test]
fn lanes_line_up_in_the_midst_of_frames_at_line_rate() {
    for length in [60, 61, 64, 100, 1514] {
        let mut bench = Bench::new(SKEWED, 0.0, length as u64);
        bench
            .far
            .framer
            .frames
            .extend(frames(vec![length; 40_000 / length]));
        bench.align();
        let seen = bench.send(&[]);
        assert!(seen.deframer.frames.len() > 10 && !seen.has_fault());
        assert_eq!((seen.deframer.aborted, seen.deframer.corrupt), (0, 0));
    }
}

#[test]
fn fault_reports_and_errors_reach_xgmii() {
    let mut bench = Bench::aligned(SKEWED, 0.0, 1);
    let columns = [
        REMOTE_FAULT,
        [START, 1, 2, 3],
        [4, ERROR, 5, 6],
        [CONTROL | 0x5C, 7, 8, 9],
    ];
    bench.far.framer.columns.extend(columns);
    let mut seen = bench.send(&[]);
    seen.columns.retain(|&column| column != [IDLE; 4]);
    assert_eq!((seen.columns, seen.code_errors), (columns.to_vec(), [0; 4]));
}

#[test]
fn a_pulled_lane_gives_local_fault_until_it_is_back_at_another_delay() {
    for lane in 0..4 {
        let mut bench = Bench::aligned(SKEWED, 100.0, lane as u64);
        bench.far.framer.frames.extend(frames([1500]));
        bench.run(60);
        bench.cable.lanes[lane].pulled = true;
        bench.run(60);
        let seen = bench.take();
        assert_eq!((seen.deframer.aborted, seen.deframer.frames.len()), (1, 0));

        let seen = bench.send(&frames([100; 200]));
        assert!(seen.columns.iter().all(|&column| column == LOCAL_FAULT));
        assert_eq!(bench.in_sync(), [0, 1, 2, 3].map(|other| other != lane));
        bench.cable.lanes[lane].pulled = false;
        bench.cable.lanes[lane].delay += 23;
        bench.align();
        bench.carries(&frames(60..68));
    }
}

#[test]
fn a_lane_that_slips_by_whole_groups_or_stops_is_lined_up_again() {
    let upsets: [fn(&mut Lane); 3] = [
        |lane| lane.delay += 10,
        |lane| lane.delay += 21,
        |lane| lane.frozen = true,
    ];
    for (lane, upset) in (0..4).flat_map(|lane| upsets.map(|upset| (lane, upset))) {
        let mut bench = Bench::aligned(SKEWED, 0.0, 1);
        upset(&mut bench.cable.lanes[lane]);
        bench.run(150);
        assert!(bench.take().has_fault(), "lane {lane}");
        bench.cable.lanes[lane].frozen = false;
        bench.run(150);
        bench.align();
        bench.carries(&frames(60..68));
    }
}

/// Spoils lane 2's first group in each of these words of a run of D21.5. The group that results is
/// invalid, and leaves the disparity as it was, so it is exactly one strike.
fn survives_strikes(words: &[usize]) -> bool {
    let [first, second] = [0, 1].map(|half| survives_strikes_in(half, words));
    assert_eq!(first, second, "{words:?}");
    first
}

fn survives_strikes_in(half: usize, words: &[usize]) -> bool {
    let mut bench = Bench::aligned([0; 4], 0.0, 1);
    bench.far.framer.columns.extend([[0xB5; 4]; 200]);
    bench.run(10);
    let Disparity { positive } = bench.far.coder.lanes[2];
    for word in 0..60 {
        if words.contains(&word) {
            bench.cable.lanes[2].flip = (if positive { 0x2AA } else { 0x155 }) << (10 * half);
        }
        bench.run(1);
    }
    bench.in_sync()[2]
}

#[test]
fn the_fourth_strike_ends_sync_and_four_valid_groups_take_one_back() {
    assert!(survives_strikes(&[0, 1, 2]));
    assert!(!survives_strikes(&[0, 1, 2, 3]));
    // With three valid groups between, and then with five.
    assert!(!survives_strikes(&[0, 2, 4, 6]));
    assert!(survives_strikes(&[0, 3, 6, 9, 12, 15, 18]));
    assert!(survives_strikes(&[0, 1, 2, 5]));
    assert!(!survives_strikes(&[0, 1, 2, 5, 6]));
}

#[test]
fn the_fourth_broken_a_ends_alignment_and_a_whole_one_takes_one_back() {
    for (pattern, survives) in [
        ("bbb", true),
        ("bbbb", false),
        ("bbbwb", true),
        ("bbbwbb", false),
    ] {
        let mut bench = Bench::aligned(SKEWED, 0.0, 1);
        for kind in pattern.chars() {
            let last = if kind == 'w' { ALIGN } else { SKIP };
            bench
                .far
                .framer
                .columns
                .push_back([ALIGN, ALIGN, ALIGN, last]);
            bench.far.framer.columns.extend([[SYNC; 4]; 16]);
        }
        assert_eq!(!bench.send(&[]).has_fault(), survives, "{pattern}");
    }
}

#[test]
fn the_code_alone_catches_every_single_wrong_bit_in_a_frame() {
    let mut bench = Bench::aligned(SKEWED, 0.0, 1);
    let (mut aborted, mut errors) = (0, [0; 4]);
    for frame in frames(60..68) {
        for (word, bit) in (0..10).flat_map(|word| (0..80).map(move |bit| (word, bit))) {
            bench.far.framer.frames.push_back(frame.clone());
            bench.run(word);
            bench.cable.lanes[bit / 20].flip = 1 << (bit % 20);
            bench.run(50 - word);
            let seen = bench.take();
            assert_eq!(seen.deframer.corrupt, 0, "bit {bit} of word {word}");
            assert!(!seen.has_fault());
            aborted += seen.deframer.aborted;
            errors[bit / 20] += usize::from(seen.code_errors[bit / 20] > 0);
        }
    }
    assert!(aborted > 5000, "{aborted}");
    assert_eq!(errors, [8 * 10 * 20; 4]);
}

#[test]
fn each_domain_may_be_reset_alone_at_any_time() {
    let sent = frames([90; 60]);
    for (reset, cycles) in RESETS
        .into_iter()
        .flat_map(|reset| (60..92).map(move |at| (reset, at)))
    {
        let mut bench = Bench::aligned(SKEWED, -200.0, cycles as u64);
        bench.far.framer.frames.extend(sent.clone());
        bench.run(cycles);
        bench.reset(&[reset]);
        let seen = bench.send(&[]);
        assert_eq!(seen.slips, 0, "{reset} at {cycles}");
        let mut rest = sent.iter();
        let in_order = seen
            .deframer
            .frames
            .iter()
            .all(|frame| rest.any(|sent| sent == frame));
        assert!(
            in_order && rest.len() == 0 && seen.has_fault(),
            "{reset} at {cycles}"
        );
    }
}

#[test]
fn a_lane_in_reset_reports_no_error() {
    let mut bench = Bench::aligned([0; 4], 0.0, 1);
    for cycles in 0..16 {
        bench.cable.lanes[2].flip = 1;
        bench.run(cycles);
        bench.take();
        bench.reset(&["lane2_rst"]);
        assert_eq!(
            bench.take().code_errors,
            [0; 4],
            "{cycles} cycles after a wrong bit"
        );
        bench.align();
    }
}
