//! Frames of every length pass whole, and those that must not are dropped whole and counted.

use ttpgen_spec::adapter::LONGEST_FRAME_BYTES as LONGEST;

use crate::rig::*;

#[test]
fn every_length_passes_with_gaps_and_back_pressure() {
    let mut seed = 0;
    for widths in WIDTHS {
        for clocks in CLOCKS {
            // The core's source, the MAC's source and the MAC's sink.
            for paces in [[1.0, 1.0, 1.0], [0.3, 0.5, 0.97], [1.0, 0.97, 0.4]] {
                seed += 1;
                let mut rig = Rig::new(widths, clocks, seed);
                [
                    rig.outbound.source.pace,
                    rig.inbound.source.pace,
                    rig.outbound.sink.pace,
                ] = paces;
                // No batch is more than the inbound queue holds, however slow the core is.
                let batches = [
                    rig.frames(1..=65),
                    rig.frames([LONGEST, 60, 1, LONGEST - 1, 64]),
                    rig.frames([1100, 1518].into_iter().chain([1; 40])),
                ];
                for frames in &batches {
                    rig.send_both_ways(frames);
                    rig.drain();
                    assert!(rig.take().iter().all(|received| received == frames));
                }
                let count = batches.concat().len();
                assert_eq!([rig.read("tx_frames"), rig.read("rx_frames")], [count; 2]);
            }
        }
    }
}

#[test]
fn bad_frames_and_giants_are_dropped_and_counted() {
    for (widths, clocks) in WIDTHS.into_iter().zip(CLOCKS) {
        let mut rig = Rig::new(widths, clocks, 1);
        let (mut good, bad) = (Vec::new(), rig.frames((1..=300).chain([LONGEST])));
        for frame in &bad {
            rig.inbound.source.send_bad(frame.clone());
            let after = rig.frames([1 + frame.len() % 70]);
            rig.send_both_ways(&after);
            good.extend(after);
        }
        let giants = rig.frames([LONGEST + 1, LONGEST + 16, LONGEST + 17, 4096, 9018, 70_000]);
        for giant in &giants {
            let after = rig.frames([64]);
            rig.send_both_ways(&[giant.clone(), after[0].clone()]);
            good.extend(after);
        }
        rig.drain();
        assert!(rig.take().iter().all(|received| *received == good));
        assert_eq!(rig.inbound.sink.cut_short, 0);
        let counts =
            ["rx_bad", "rx_oversize", "tx_dropped", "rx_overflow"].map(|name| rig.read(name));
        assert_eq!(counts, [bad.len(), giants.len(), giants.len(), 0]);
    }
}

#[test]
fn a_core_that_is_too_slow_loses_whole_frames_and_counts_each() {
    for widths in WIDTHS {
        let core_mhz = 200.0 * widths.1 as f64 / widths.0 as f64;
        let mut rig = Rig::new(widths, (core_mhz, 400.0), 2);
        let lengths: Vec<_> = (0..300)
            .map(|at| rig.rng.usize(8..[64, 1500][at % 2]))
            .collect();
        let frames = rig.frames(lengths);
        rig.inbound.source.send(&frames);
        rig.drain();
        let [_, received] = rig.take();
        assert_only_losses(&received, &frames);
        assert!((100..280).contains(&received.len()), "{}", received.len());
        assert_eq!(rig.read("rx_overflow"), frames.len() - received.len());
    }
}

#[test]
fn a_mac_that_stalls_holds_the_core_up_and_loses_nothing() {
    let mut rig = Rig::new(WIDTHS[0], CLOCKS[0], 3);
    let frames = rig.frames([1084; 8]);
    rig.outbound.sink.pace = 0.0;
    rig.outbound.source.send(&frames);
    rig.run(CORE, 5000);
    assert!(!rig.outbound.source.is_done() && !rig.part.is_high("down"));
    rig.outbound.sink.pace = 1.0;
    rig.drain();
    assert!(rig.take()[0] == frames);
}
