use std::collections::VecDeque;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ttpgen_sim::harness::Part;
use ttpgen_sim::memory::arithmetic::combine;
use ttpgen_spec::memory::{Element, Reduction};

use super::numbers::{random_pair, special, width};

on_the_parts!(
    every_pair_of_special_numbers_combines_as_on_the_host,
    random_pairs_combine_as_on_the_host,
    beats_pass_whole_and_in_order_through_any_stalls,
    a_beat_enters_in_every_cycle,
    reset_drops_the_beats_inside,
);

const LATENCY: usize = 13;

/// The chances in 256 that `fresh` and `old` are offered in a cycle, and that `combined` is ready.
type Paces = [u16; 3];
const FLAT_OUT: Paces = [256; 3];

fn every_kind() -> impl Iterator<Item = (Reduction, Element)> {
    let on_each = |&reduction| Element::ALL.iter().map(move |&on| (reduction, on));
    Reduction::ALL.iter().flat_map(on_each)
}

/// Sends pairs of old and fresh numbers through the reducer, which must be empty, and checks all
/// that comes out. Returns the cycles until the last beat has left.
pub(super) fn check(
    part: &Part,
    (reduction, element): (Reduction, Element),
    pairs: &[(u32, u32)],
    paces: Paces,
    rng: &mut Rng,
) -> Result<usize> {
    let pins =
        |stream: &str, names: [&str; 4]| names.map(|name| part.pin(&format!("{stream}_{name}")));
    let [fresh, fresh_marks @ ..] = pins("fresh", ["data", "keep", "last", "cut"]);
    let [combined, combined_marks @ ..] = pins("combined", ["data", "keep", "last", "cut"]);
    let handshakes = ["fresh_valid", "old_valid", "combined_ready"].map(|name| part.pin(name));
    let [old, fresh_ready, old_ready, combined_valid] =
        ["old_data", "fresh_ready", "old_ready", "combined_valid"].map(|name| part.pin(name));
    let bits = width(element);
    let mut waiting = pairs.chunks(128 / bits as usize).peekable();
    let mut inside = VecDeque::new();
    let (mut cycles, mut last_beat) = (0, 0);

    part.set("detail", reduction.on(element));
    while waiting.peek().is_some() || !inside.is_empty() {
        let [offers, holds, takes] = paces.map(|chance| u16::from(rng.u8(..)) < chance);
        let beat = waiting.peek().copied().unwrap_or_default();
        let (offers, holds) = (offers && !beat.is_empty(), holds && !beat.is_empty());
        let marks = [rng.u16(..).into(), rng.bool().into(), rng.bool().into()];
        let lanes = |side: fn(&(u32, u32)) -> u32| {
            (beat.iter().rev()).fold(0, |lanes, pair| lanes << bits | u128::from(side(pair)))
        };
        old.set(if holds { lanes(|pair| pair.0) } else { !0 });
        fresh.set(if offers { lanes(|pair| pair.1) } else { !0 });
        (fresh_marks.iter().zip(marks)).for_each(|(pin, mark)| pin.set(mark));
        (handshakes.iter().zip([offers, holds, takes])).for_each(|(pin, high)| pin.drive(high));
        part.settle();

        if takes && combined_valid.is_high() {
            let (beat, marks): (&[(u32, u32)], _) = inside.pop_front().expect("a beat is due");
            ensure!(combined_marks.each_ref().map(|pin| pin.get()) == marks);
            for (lane, &(old, fresh)) in (0..).zip(beat) {
                let seen = (combined.get() >> (lane * bits)) as u32 & u32::MAX >> (32 - bits);
                let due = combine(reduction, element, old, fresh);
                ensure!(
                    seen == due,
                    "{element:?} {reduction:?} of {old:#x} and {fresh:#x} in lane {lane}: {seen:#x}, not {due:#x}"
                );
            }
            last_beat = cycles;
        }
        let enters = offers && fresh_ready.is_high();
        ensure!(enters == (holds && old_ready.is_high()), "one input moved");
        if enters {
            inside.push_back((beat, marks));
            waiting.next();
        }
        part.tick();
        cycles += 1;
        ensure!(cycles - last_beat < 10_000, "no beat comes out");
    }
    Ok(cycles)
}

fn random_pairs(element: Element, count: usize, rng: &mut Rng) -> Vec<(u32, u32)> {
    (0..count).map(|_| random_pair(element, rng)).collect()
}

fn every_pair_of_special_numbers_combines_as_on_the_host(part: &Part, rng: &mut Rng) -> Result<()> {
    for kind in every_kind() {
        let numbers = special(kind.1);
        let with_each = |&old| numbers.iter().map(move |&fresh| (old, fresh));
        let mut pairs: Vec<_> = numbers.iter().flat_map(with_each).collect();
        // The two BF16s of a lane take different paths, and each pair must take both.
        if kind.1 == Element::Bf16 {
            pairs = pairs.iter().flat_map(|&pair| [pair; 2]).collect();
        }
        check(part, kind, &pairs, FLAT_OUT, rng)?;
    }
    Ok(())
}

fn random_pairs_combine_as_on_the_host(part: &Part, rng: &mut Rng) -> Result<()> {
    for kind in every_kind() {
        let count = match kind {
            (Reduction::Sum, Element::Fp32 | Element::Bf16) => 2_000_000,
            _ => 100_000,
        };
        check(part, kind, &random_pairs(kind.1, count, rng), FLAT_OUT, rng)?;
    }
    Ok(())
}

/// The kind changes in the first cycle in which it may.
fn beats_pass_whole_and_in_order_through_any_stalls(part: &Part, rng: &mut Rng) -> Result<()> {
    let kinds: Vec<_> = every_kind().collect();
    for _ in 0..400 {
        let kind = kinds[rng.usize(..kinds.len())];
        let paces = [(); 3].map(|()| [16, 128, 240, 256][rng.usize(..4)]);
        let pairs = random_pairs(kind.1, rng.usize(1..300), rng);
        check(part, kind, &pairs, paces, rng)?;
    }
    Ok(())
}

fn a_beat_enters_in_every_cycle(part: &Part, rng: &mut Rng) -> Result<()> {
    let pairs = random_pairs(Element::Fp32, 4 * 1000, rng);
    let cycles = check(part, (Reduction::Sum, Element::Fp32), &pairs, FLAT_OUT, rng)?;
    assert_eq!(cycles, 1000 + LATENCY);
    Ok(())
}

fn reset_drops_the_beats_inside(part: &Part, rng: &mut Rng) -> Result<()> {
    let kind = (Reduction::Sum, Element::Bf16);
    for cycles in 1..3 * LATENCY {
        part.set("combined_ready", false);
        for (reset, cycles) in [(false, cycles), (true, 1)] {
            part.set("fresh_valid", !reset);
            part.set("old_valid", !reset);
            part.set("rst", reset);
            (0..cycles).for_each(|_| part.tick());
        }
        part.set("rst", false);
        let pairs = random_pairs(kind.1, 8 * 40, rng);
        assert_eq!(check(part, kind, &pairs, FLAT_OUT, rng)?, 40 + LATENCY);
    }
    Ok(())
}
