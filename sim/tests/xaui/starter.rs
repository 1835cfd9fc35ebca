//! The SerDes's reset sequence, with its alarms driven by hand.

use std::sync::LazyLock;

use ttpgen_sim::harness::{Part, PartModel};

const TICK: usize = 1024;
const ALL: u64 = 0xF;
const RESETS: [&str; 5] = ["dual", "pll", "tx", "cdr", "rx"];

static STARTER: LazyLock<PartModel> =
    LazyLock::new(|| crate::compile(&*ttpgen_hdl::xaui::starter()));

fn resets(part: &Part) -> [u64; 5] {
    RESETS.map(|name| part.get(&format!("serdes_{name}_reset")))
}

/// Each state of the resets within so many ticks, with the cycles that it lasted.
fn watch(part: &Part, ticks: usize) -> Vec<([u64; 5], usize)> {
    let pins = RESETS.map(|name| part.pin(&format!("serdes_{name}_reset")));
    let cycle = |_| {
        part.tick();
        pins.each_ref().map(|pin| pin.get() as u64)
    };
    let states: Vec<_> = (0..ticks * TICK).map(cycle).collect();
    let runs = states.chunk_by(|a, b| a == b);
    runs.map(|run| (run[0], run.len())).collect()
}

fn states(part: &Part, ticks: usize) -> Vec<[u64; 5]> {
    watch(part, ticks)
        .into_iter()
        .map(|(state, _)| state)
        .collect()
}

fn start(inputs: &[(&str, u64)]) -> Part {
    let part = STARTER.power_up(1).unwrap();
    part.set("in_sync", ALL);
    inputs
        .iter()
        .for_each(|&(name, value)| part.set(name, value));
    part.reset();
    part
}

#[test]
fn resets_fall_in_order_and_each_lasts_a_tick() {
    let seen = watch(&start(&[]), 600);
    let order = [
        [1, 1, 1, ALL, ALL],
        [0, 1, 1, ALL, ALL],
        [0, 0, 1, ALL, ALL],
        [0, 0, 0, ALL, ALL],
        [0, 0, 0, 0, ALL],
        [0, 0, 0, 0, 0],
    ];
    assert!(seen.iter().map(|&(state, _)| state).eq(order));
    assert!(seen.iter().all(|&(_, cycles)| cycles >= TICK));
}

#[test]
fn a_pll_that_does_not_lock_is_tried_again_and_holds_all_else() {
    for pll in [1, 2] {
        let part = start(&[("serdes_pll_unlocked", pll)]);
        let seen = states(&part, 1050);
        assert!(seen.iter().all(|state| state[2..] == [1, ALL, ALL]));
        assert_eq!(seen.iter().filter(|state| state[1] == 0).count(), 3);
        part.set("serdes_pll_unlocked", 0_u64);
        assert_eq!(states(&part, 10).last(), Some(&[0; 5]));
    }
}

#[test]
fn a_missing_lane_holds_neither_the_transmitters_nor_other_lanes() {
    let part = start(&[("serdes_no_signal", 4)]);
    watch(&part, 10);
    assert_eq!(states(&part, 150), [[0, 0, 0, 0, 4]]);
    assert_eq!(part.get("has_signal"), ALL - 4);
    part.set("serdes_no_signal", 0_u64);
    assert_eq!(
        states(&part, 10)[1..],
        [[0, 0, 0, 4, 4], [0, 0, 0, 0, 4], [0; 5]]
    );
}

#[test]
fn a_receiver_whose_reset_hides_the_signal_still_starts() {
    let part = start(&[]);
    for _ in 0..20 * TICK {
        part.set("serdes_no_signal", part.get("serdes_cdr_reset"));
        part.tick();
    }
    assert_eq!(resets(&part), [0; 5]);
}

#[test]
fn a_receiver_without_lock_or_without_commas_is_tried_again() {
    for input in [("serdes_cdr_unlocked", 2), ("in_sync", ALL - 2)] {
        let part = start(&[input]);
        watch(&part, 10);
        let seen = states(&part, 1050);
        assert_eq!(
            seen.iter()
                .filter(|&&state| state == [0, 0, 0, 2, 2])
                .count(),
            2
        );
        assert!(seen.iter().flatten().all(|&reset| reset & !2 == 0));
    }
}

#[test]
fn a_moment_of_any_alarm_redoes_the_steps_that_depend_on_it() {
    for (alarm, redone) in [
        ("serdes_pll_unlocked", [0, 1, 1, ALL, ALL]),
        ("serdes_no_signal", [0, 0, 0, 1, 1]),
        ("serdes_cdr_unlocked", [0, 0, 0, 1, 1]),
    ] {
        let part = start(&[]);
        watch(&part, 10);
        part.set(alarm, 1_u64);
        part.tick();
        part.set(alarm, 0_u64);
        let seen = watch(&part, 10);
        assert!(
            seen.iter()
                .any(|&(state, cycles)| state == redone && cycles >= TICK),
            "{alarm}"
        );
        assert_eq!(resets(&part), [0; 5]);
    }
}
