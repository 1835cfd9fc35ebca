//! Local and remote faults.

use crate::bench::{Bench, Frame};
use crate::xgmii::*;

/// Local and remote.
fn status(bench: &Bench) -> (bool, bool) {
    let is_high = |name| bench.part.is_high(name);
    (is_high("local_fault"), is_high("remote_fault"))
}

/// The status soon after these columns: `L` and `R` report faults, `?` is reserved, `.` is idle.
fn status_after(columns: &str) -> (bool, bool) {
    let mut script = Script::default();
    for column in columns.chars() {
        script.0.extend(match "?LR".find(column) {
            Some(code) => [(0x9C, true), (0, false), (0, false), (code as u8, false)],
            None => [(IDLE, true); 4],
        });
    }
    let mut bench = Bench::mac(1);
    bench.script = script.words().into();
    bench.run(bench.script.len() + 6);
    status(&bench)
}

#[test]
fn four_reports_of_one_kind_make_a_fault_and_128_quiet_columns_end_it() {
    let (up, local, remote) = ((false, false), (true, false), (false, true));
    let quiet = |columns| ".".repeat(columns);
    for (columns, expected) in [
        ("LLL".to_owned(), up),
        ("LLLL".to_owned(), local),
        (".RRRR".to_owned(), remote),
        ("LLLRLLLRRR".to_owned(), up),
        ("????????".to_owned(), up),
        ("LLLLRRR".to_owned(), local),
        ("LLLLRRRR".to_owned(), remote),
        (["L"; 4].join(&quiet(126)), local),
        (["L"; 4].join(&quiet(130)), up),
        (format!("RRRR{}", quiet(120)), remote),
        (format!("RRRR{}", quiet(128)), up),
    ] {
        assert_eq!(status_after(&columns), expected, "{columns}");
    }
}

#[test]
fn a_fault_is_answered_and_frames_and_sets_stop_until_it_ends() {
    for (report, answer) in [(LOCAL_FAULTS, REMOTE_FAULTS), (REMOTE_FAULTS, IDLES)] {
        // Frames that are short beside the fault, and one that outlasts it.
        for (length, count) in [(61, 150), (300, 40), (4000, 3)] {
            let mut bench = Bench::mac(2);
            bench.part.set("ue_tx_set", 6_u64 << 24);
            bench.part.set("ue_tx_set_valid", true);
            (0..count).for_each(|_| bench.send(&Frame::of(length)));
            bench.run(30);
            bench.script = [report; 200].into();
            bench.run(10);
            let (waiting, from) = (bench.beats.len(), bench.sent.len());
            bench.run(255);
            assert_eq!(bench.sent[from..], [answer; 255]);
            assert!(
                waiting - bench.beats.len() > 200,
                "frames are not being dropped"
            );

            bench.drain();
            assert_eq!(status(&bench), (false, false));
            let after = bench.sent[from..]
                .iter()
                .skip_while(|&&word| word == answer);
            let seen = Seen::of(&after.copied().collect::<Vec<_>>());
            assert!(!seen.frames.is_empty() && !seen.sets.is_empty());
            let wire = on_wire(PREAMBLE, &pattern(length), 0);
            assert!(seen.frames.iter().all(|frame| frame.wire == wire));
        }
    }
}

#[test]
fn a_frame_cut_off_by_a_fault_arrives_bad() {
    let mut script = Script::default();
    script.frame(4, &on_wire(PREAMBLE, &pattern(200), 0));
    let mut bench = Bench::mac(3);
    bench.script.extend(&script.words()[..15]);
    bench.script.extend([LOCAL_FAULTS; 4]);
    bench.drain();
    assert!(matches!(bench.received[..], [Frame { bad: true, .. }]));
}
