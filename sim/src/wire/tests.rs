use super::*;
use crate::frame::{Opcode, mac};

/// A frame as it arrived.
struct Got {
    bytes: Vec<u8>,
    bad: bool,
}

#[derive(Default)]
struct Run {
    sent: Vec<Vec<u8>>,
    got: Vec<Got>,
    beats_out: Vec<u64>,
    beats_in: Vec<u64>,
    counts: WireCounts,
}

impl Run {
    fn ids(&self) -> Vec<u32> {
        self.got
            .iter()
            .map(|got| Frame::parse(&got.bytes).unwrap().tx_id)
            .collect()
    }
}

/// Offers `frames` frames back to back from core 0 to core 1.
fn run(preset: &str, payload: usize, frames: u32, faults: Faults) -> Run {
    let config = Config::preset(preset).unwrap();
    let mut wire = Wire::new(&config, &[mac(1), mac(2)], &mut Rng::with_seed(7));
    wire.set_faults(faults);
    let frame = |id| {
        Frame::new(Opcode::Payload, 1, 2, 0)
            .tx(id)
            .payload(vec![0x33; payload])
            .to_bytes()
    };
    let mut run = Run {
        sent: (0..frames).map(frame).collect(),
        ..Run::default()
    };
    let mut beats = VecDeque::new();
    for bytes in &run.sent {
        beats.extend(
            bytes
                .chunks(config.data_width / 8)
                .map(|chunk| Beat::new(chunk, false, 0)),
        );
        beats.back_mut().unwrap().last = true;
    }
    let (mut cycle, mut partial) = (0, Vec::new());
    while !(beats.is_empty() && wire.is_idle()) {
        let (ready, _) = wire.offer(0, cycle);
        if let (_, Some((beat, bad))) = wire.offer(1, cycle) {
            run.beats_in.push(cycle);
            beat.append_to(&mut partial);
            run.got.extend(beat.last.then(|| Got {
                bytes: std::mem::take(&mut partial),
                bad,
            }));
        }
        if let Some(beat) = beats.pop_front_if(|_| ready) {
            run.beats_out.push(cycle);
            wire.take(0, beat, cycle);
        }
        cycle += 1;
    }
    run.counts = wire.counts();
    run
}

fn assert_near(value: f64, expected: f64) {
    assert!(
        (value / expected - 1.0).abs() < 0.15,
        "{value} is not near {expected}"
    );
}

#[test]
fn a_busy_wire_runs_at_exactly_line_rate() {
    // A byte takes 1/8 of a cycle at one preset and 2/25 at the other.
    for (preset, cycles, bytes) in [("10g", 1, 8), ("10g-ecp5", 2, 25)] {
        for payload in (1..=40).chain([1023, 1024]) {
            let run = run(preset, payload, 201, Faults::default());
            let start_of_last = run.beats_out[run.beats_out.len() / 201 * 200];
            let on_wire = 200 * ((60 + payload as u64).max(64) + 24);
            assert_eq!(
                start_of_last,
                on_wire * cycles / bytes,
                "{preset}, {payload} bytes"
            );
        }
    }
}

#[test]
fn each_beat_arrives_one_cycle_after_the_delay() {
    for (preset, delay) in [("10g", 0), ("10g-ecp5", 0), ("10g-ecp5", 100)] {
        let run = run(
            preset,
            77,
            50,
            Faults {
                delay,
                ..Faults::default()
            },
        );
        let expected: Vec<_> = run
            .beats_out
            .iter()
            .map(|cycle| cycle + 1 + delay)
            .collect();
        assert_eq!(run.beats_in, expected);
        assert!(run.got.iter().map(|got| &got.bytes).eq(&run.sent));
    }
}

#[test]
fn bursts_lengthen_losses_but_keep_their_share() {
    for (burst, mean_run) in [(1.0, 1.0 / 0.9), (6.0, 6.0)] {
        let run = run(
            "10g",
            1,
            40_000,
            Faults {
                loss: 0.1,
                burst,
                ..Faults::default()
            },
        );
        let gaps = run
            .ids()
            .windows(2)
            .filter(|pair| pair[1] != pair[0] + 1)
            .count();
        assert_eq!(run.counts.lost as usize + run.got.len(), run.sent.len());
        assert_near(run.counts.lost as f64, 4_000.0);
        assert_near(run.counts.lost as f64 / gaps as f64, mean_run);
    }
}

#[test]
fn a_frame_is_marked_bad_exactly_when_it_is_changed() {
    let run = run(
        "10g-ecp5",
        1024,
        2_000,
        Faults {
            corrupt: 0.3,
            ..Faults::default()
        },
    );
    assert!(
        run.got
            .iter()
            .zip(&run.sent)
            .all(|(got, sent)| got.bad == (&got.bytes != sent))
    );
    assert_near(run.got.iter().filter(|got| got.bad).count() as f64, 600.0);
}

#[test]
fn reordering_changes_only_the_order() {
    let mut ids = run(
        "10g",
        100,
        1_000,
        Faults {
            reorder: 0.1,
            ..Faults::default()
        },
    )
    .ids();
    assert!(!ids.is_sorted());
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..1_000));
}

#[test]
fn duplicates_keep_order_and_overflow_the_switch() {
    let run = run(
        "10g",
        1024,
        2_000,
        Faults {
            duplicate: 0.5,
            ..Faults::default()
        },
    );
    let WireCounts {
        sent,
        duplicated,
        overflowed,
        ..
    } = run.counts;
    assert!(run.ids().is_sorted() && overflowed > 0);
    assert_near(duplicated as f64, 1_000.0);
    assert_eq!(run.got.len() as u64, sent + duplicated - overflowed);
}
