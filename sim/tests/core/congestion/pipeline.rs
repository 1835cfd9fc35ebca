//! The governor's timing, stamps and registers.

use fastrand::Rng;

use super::bench::{Bench, LATENCY, Visit};

const SLOTS: [u16; 4] = [0, 1, 256, 511];

#[test]
fn visits_at_full_speed_give_what_visits_far_apart_do() {
    let (fast, slow, mut rng) = (Bench::new(), Bench::new(), Rng::with_seed(1));
    let mut windows = SLOTS.map(|slot| {
        let fresh = Visit {
            slot,
            fresh: true,
            ..Visit::default()
        };
        fast.visit(fresh);
        slow.visit(fresh)
    });
    let (mut history, mut last) = (vec![windows; LATENCY], 0);
    for cycle in 0..20_000 {
        last = (last + rng.usize(1..SLOTS.len())) % SLOTS.len();
        let longest = if cycle / 1000 % 2 == 0 { 7 } else { 24 };
        let visit = Visit {
            slot: SLOTS[last],
            fresh: rng.u16(..500) == 0,
            begins: rng.u16(..500) == 0,
            gain: rng.u16(..6),
            trip: rng.bool().then(|| rng.u16(5..longest)),
            congested: rng.u16(..200) == 0,
            nacked: rng.u16(..100) == 0,
            timed_out: rng.u16(..300) == 0,
            cursor: rng.u16(..600),
            backlogged: rng.u8(..8) != 0,
        };
        let visit = (rng.u8(..8) != 0).then_some(visit);
        windows[last] = visit.map_or(windows[last], |visit| slow.visit(visit));
        history.push(windows);
        let read = rng.usize(..SLOTS.len());
        assert_eq!(
            fast.cycle(visit, SLOTS[read]),
            history[cycle][read],
            "cycle {cycle}"
        );
    }
    let changes = history.windows(2).filter(|pair| pair[0] != pair[1]).count();
    assert!(changes > 2_000, "only {changes} visits changed a window");
}

#[test]
fn stamps_count_half_ticks() {
    let part = Bench::new().part;
    for tick in 0x7ffe..0x8002u32 {
        part.set("now", tick);
        for cycle in 0..323 {
            part.tick();
            let half = u64::from(cycle >= 161);
            assert_eq!(part.get("stamp"), (2 * u64::from(tick) + half) % 0x1_0000);
        }
    }
}

#[test]
fn registers_fix_the_window_and_show_a_link() {
    let bench = Bench::new();
    let open = |slot, trip| {
        bench.visit(Visit {
            slot,
            fresh: true,
            trip: Some(trip),
            ..Visit::default()
        })
    };
    bench.write("link_select", 512 + 300);
    bench.write("first_window", 200);
    assert_eq!(open(300, 77), 200);
    bench.write("first_window", 0);
    assert_eq!(open(44, 5), 1);
    let shown = || ["link_window", "link_round_trip"].map(|name| bench.read(name));
    assert_eq!(shown(), [200, 77]);
    bench.write("link_select", 7);
    assert_eq!(shown(), [0, 0]);

    bench.write("adaptive_window", 0);
    assert_eq!(bench.window(300), 1024);
    bench.write("fixed_window", 5);
    assert_eq!([bench.window(300), bench.window(44)], [5, 5]);
    bench.write("adaptive_window", 1);
    assert_eq!([bench.window(300), bench.window(44)], [200, 1]);
}
