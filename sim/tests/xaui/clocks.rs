//! Clock compensation.

use ttpgen_sim::board::xaui::*;

use crate::bench::Bench;
use crate::frames;

const SKEWED: [u32; 4] = [41, 5, 22, 0];

/// From each terminate character to the next start.
fn shortest_gap(columns: &[Column]) -> usize {
    let after_ends = columns.as_flattened().split(|&symbol| symbol == TERMINATE);
    let gaps = after_ends
        .skip(1)
        .filter_map(|rest| rest.iter().position(|&symbol| symbol == START));
    1 + gaps.min().unwrap()
}

#[test]
fn frames_at_the_shortest_gap_pass_whole_at_200_ppm_either_way() {
    let mixes = [
        vec![60; 10_000],
        (0..10_000).map(|index| 60 + index % 8).collect(),
        vec![1514; 600],
        vec![9000; 100],
    ];
    for (seed, lengths) in mixes.into_iter().enumerate() {
        let sent = frames(lengths);
        for ppm in [200.0, -200.0] {
            let seen = Bench::aligned(SKEWED, ppm, seed as u64).carries(&sent);
            assert!(shortest_gap(&seen.columns) >= 5);
            let (needed, unneeded) = match ppm > 0.0 {
                true => (seen.deleted, seen.inserted),
                false => (seen.inserted, seen.deleted),
            };
            // The buffer itself takes up the first few columns.
            let surplus = seen.columns.len() / 5000;
            assert!(
                (surplus - 10..=surplus).contains(&needed),
                "{needed} of {surplus}"
            );
            assert_eq!(unneeded, 0);
        }
    }
}

#[test]
fn every_place_of_a_gap_takes_a_deletion_and_an_insertion() {
    let mut random = fastrand::Rng::with_seed(1);
    let sent = frames((0..4000).map(|_| random.usize(60..76)));
    for ppm in [10_000.0, -10_000.0] {
        let seen = Bench::aligned(SKEWED, ppm, 1).carries(&sent);
        assert!(seen.deleted + seen.inserted > 800);
        assert_eq!(shortest_gap(&seen.columns), if ppm > 0.0 { 5 } else { 9 });
    }
}

#[test]
fn a_gap_that_is_already_the_shortest_is_left_alone() {
    let mut bench = Bench::aligned(SKEWED, 2000.0, 1);
    for index in 0..400 {
        let body = vec![[1, 2, 3, 4]; 17 + index % 2];
        let columns = [
            vec![[START, 0, 0, 0]],
            body,
            vec![[5, 6, 7, TERMINATE], [IDLE; 4]],
        ];
        bench.far.framer.columns.extend(columns.concat());
    }
    let seen = bench.send(&[]);
    assert!(seen.deleted > 0 && !seen.has_fault());
    assert_eq!(shortest_gap(&seen.columns), 5);
}

#[test]
fn a_buffer_that_runs_full_or_empty_aborts_the_frame_and_recovers() {
    let sent = frames((0..300).map(|index| 60 + index * 37 % 3000));
    for ppm in [30_000.0, -30_000.0, 200_000.0, -400_000.0] {
        let mut bench = Bench::aligned(SKEWED, 0.0, 1);
        bench.far.ppm = ppm;
        let seen = bench.send(&sent);
        assert!(seen.slips > 10 && seen.deframer.aborted > 10, "{ppm}");
        // Not even the FCS is needed to tell a damaged frame.
        assert_eq!(seen.deframer.corrupt, 0, "{ppm}");
        let mut rest = sent.iter();
        assert!(
            seen.deframer
                .frames
                .iter()
                .all(|frame| rest.any(|sent| sent == frame))
        );

        bench.far.ppm = 200.0;
        bench.run(100);
        bench.align();
        bench.carries(&sent[..20]);
    }
}

#[test]
fn nothing_stale_leaves_when_all_clocks_stop() {
    let sent = frames([60; 20]);
    for cycles in 60..92 {
        let mut bench = Bench::aligned(SKEWED, 0.0, 1);
        bench.far.framer.frames.extend(sent.clone());
        bench.run(cycles);
        bench
            .cable
            .lanes
            .iter_mut()
            .for_each(|lane| lane.frozen = true);
        bench.run(30);
        let seen = bench.take();
        assert!(sent.starts_with(&Vec::from(seen.deframer.frames)));
        assert_eq!((seen.slips, seen.deframer.corrupt), (1, 0));
        assert!(
            bench
                .send(&[])
                .columns
                .iter()
                .all(|&column| column == LOCAL_FAULT)
        );
    }
}

#[test]
fn a_count_crosses_clocks_unchanged() {
    let counter = ttpgen_hdl::crossing::GrayCounter::<5>::default();
    let part = crate::compile(&counter).power_up(1).unwrap();
    part.reset();
    for count in (1..=64).map(|steps| steps % 32) {
        for cycle in 0..6 {
            part.set("step", cycle == 0);
            part.tick();
        }
        assert_eq!([part.get("count"), part.get("seen")], [count; 2]);
    }
}

#[test]
fn equal_clocks_need_no_deletion_even_after_a_reset() {
    let mut bench = Bench::aligned(SKEWED, 0.0, 1);
    bench.reset(&["rx_rst"]);
    bench.run(200);
    assert_eq!(bench.take().deleted, 0);
}
