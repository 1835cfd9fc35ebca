//! 8b/10b: the hardware's tables against the rules of the code, and both against the standard's print.

use std::collections::HashSet;

use ttpgen_sim::board::xaui::{CONTROL, Disparity, ERROR, Symbol, symbols};
use ttpgen_sim::harness::Part;

use crate::compile;

const LATENCY: usize = 3;

/// From IEEE 802.3 tables 36-1 and 36-2: `abcdei fghj` at negative and at positive disparity.
const PUBLISHED: [(&str, &str, &str); 20] = [
    ("D0.0", "100111 0100", "011000 1011"),
    ("D7.0", "111000 1011", "000111 0100"),
    ("D10.2", "010101 0101", "010101 0101"),
    ("D16.2", "011011 0101", "100100 0101"),
    ("D24.3", "110011 0011", "001100 1100"),
    ("D21.5", "101010 1010", "101010 1010"),
    ("D5.6", "101001 0110", "101001 0110"),
    ("D11.7", "110100 1110", "110100 1000"),
    ("D17.7", "100011 0111", "100011 0001"),
    ("D31.7", "101011 0001", "010100 1110"),
    ("K28.0", "001111 0100", "110000 1011"),
    ("K28.1", "001111 1001", "110000 0110"),
    ("K28.3", "001111 0011", "110000 1100"),
    ("K28.4", "001111 0010", "110000 1101"),
    ("K28.5", "001111 1010", "110000 0101"),
    ("K28.7", "001111 1000", "110000 0111"),
    ("K23.7", "111010 1000", "000101 0111"),
    ("K27.7", "110110 1000", "001001 0111"),
    ("K29.7", "101110 1000", "010001 0111"),
    ("K30.7", "011110 1000", "100001 0111"),
];

#[test]
fn the_rules_give_the_published_groups() {
    for (name, negative, positive) in PUBLISHED {
        let (low, high) = name[1..].split_once('.').unwrap();
        let byte = high.parse::<Symbol>().unwrap() << 5 | low.parse::<Symbol>().unwrap();
        let symbol = byte | if name.starts_with('K') { CONTROL } else { 0 };
        for (positive, printed) in [(false, negative), (true, positive)] {
            let bits: String = printed.replace(' ', "").chars().rev().collect();
            let group = Disparity { positive }.encode(symbol);
            assert_eq!(format!("{group:010b}"), bits, "{name}");
        }
    }
}

#[test]
fn the_rules_give_268_groups_at_each_disparity() {
    for positive in [false, true] {
        let valid = (0..1024).filter_map(|group| Disparity { positive }.decode(group));
        assert_eq!(valid.count(), 268);
    }
}

/// Feeds random inputs until each has come in both halves of a word at both disparities. `expect`
/// gives an input's output, and `read` the part's two.
fn cover(
    part: &Part,
    (port, width): (&str, u32),
    inputs: &[u16],
    expect: impl Fn(&mut Disparity, u16) -> (u16, bool),
    read: impl Fn(usize) -> (u16, bool),
) {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut disparity, mut covered, mut expected) = (Disparity::default(), HashSet::new(), vec![]);
    // Zeros leave the disparity negative, as symbols and as groups.
    part.reset();
    while covered.len() < 4 * inputs.len() || expected.len() % 1000 != 0 {
        let pair = [0, 1].map(|_| inputs[random.usize(..inputs.len())]);
        part.set(port, u32::from(pair[1]) << width | u32::from(pair[0]));
        expected.push([0, 1].map(|half| {
            covered.insert((half, disparity.positive, pair[half]));
            (pair[half], expect(&mut disparity, pair[half]))
        }));
        part.tick();
        if let Some(at) = expected.len().checked_sub(LATENCY) {
            for (half, (input, output)) in expected[at].into_iter().enumerate() {
                assert_eq!(read(half), output, "{input:#x} in half {half} of word {at}");
            }
        }
    }
}

#[test]
fn every_symbol_is_coded_at_both_disparities() {
    let model = compile(&*ttpgen_hdl::xaui::encoder());
    // From either disparity at power-up.
    (1..=8).for_each(|seed| codes_every_symbol(&model.power_up(seed).unwrap()));
}

fn codes_every_symbol(part: &Part) {
    cover(
        part,
        ("pair", 9),
        &symbols().collect::<Vec<_>>(),
        |disparity, symbol| (disparity.encode(symbol), false),
        |half| ((part.get("groups") >> (10 * half)) as u16 & 0x3FF, false),
    );
}

#[test]
fn every_group_is_decoded_or_flagged_at_both_disparities() {
    let part = compile(&*ttpgen_hdl::xaui::decoder()).power_up(1).unwrap();
    cover(
        &part,
        ("groups", 10),
        &(0..1024).collect::<Vec<_>>(),
        |disparity, group| {
            disparity
                .decode(group)
                .map_or((ERROR, true), |symbol| (symbol, false))
        },
        |half| {
            let symbol = (part.get("pair") >> (9 * half)) as u16 & 0x1FF;
            (symbol, part.get("invalid") >> half & 1 == 1)
        },
    );
}
