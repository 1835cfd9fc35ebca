//! The transmitter, against IEEE 802.3 clause 48.2.4.

use std::collections::BTreeSet;

use ttpgen_sim::board::xaui::*;

use crate::bench::PCS;
use crate::frames;

const LATENCY_COLUMNS: usize = 2 * 6;
const A: Column = [ALIGN; 4];
const K: Column = [SYNC; 4];
const R: Column = [SKIP; 4];

/// Each column with what was sent for it. Every code group must be valid.
fn transmit(columns: impl IntoIterator<Item = Column>) -> Vec<(Column, Column)> {
    let idles = |count| std::iter::repeat_n([IDLE; 4], count);
    let columns: Vec<_> = idles(40).chain(columns).chain(idles(40)).collect();
    let part = PCS.power_up(1).unwrap();
    part.reset();
    let (mut decoder, mut sent) = (Decoder::default(), Vec::new());
    for word in columns.chunks_exact(2) {
        let symbols = word.as_flattened().iter().rev();
        let (data, control) = symbols.fold((0, 0), |(data, control), &symbol| {
            (
                data << 8 | u64::from(symbol as u8),
                control << 1 | symbol >> 8,
            )
        });
        part.set("xgmii_txd", data);
        part.set("xgmii_txc", control);
        part.tick();
        sent.extend(
            decoder.decode([0, 1, 2, 3].map(|lane| part.get(&format!("lane{lane}_tx")) as u32)),
        );
        if sent.len() == LATENCY_COLUMNS {
            decoder.invalid = 0;
        }
    }
    assert_eq!(decoder.invalid, 0);
    let pairs = columns.into_iter().zip(sent.split_off(LATENCY_COLUMNS));
    pairs.skip(2).collect()
}

/// The columns between each ||A|| and the next.
fn spacings(sent: &[(Column, Column)]) -> Vec<usize> {
    let runs: Vec<_> = sent.split(|&(_, sent)| sent == A).map(<[_]>::len).collect();
    runs[1..runs.len() - 1].to_vec()
}

#[test]
fn idle_is_a_random_mix_with_every_spacing_from_16_to_31() {
    let sent = transmit(vec![[IDLE; 4]; 8000]);
    assert!(sent.iter().all(|(_, sent)| [A, K, R].contains(sent)));
    let spacings: BTreeSet<_> = spacings(&sent).into_iter().collect();
    assert_eq!(spacings, (16..32).collect());

    // The choice of ||R|| is the sequence of x^7 + x^6 + 1, or its inverse.
    let mut parities = BTreeSet::new();
    for window in sent.windows(8).skip(2) {
        let taps = [0, 1, 7].map(|at| window[at].1);
        if !taps.contains(&A) {
            parities.insert(taps.iter().filter(|&&tap| tap == R).count() % 2);
        }
    }
    assert_eq!(parities.len(), 1);
    let skips = sent.iter().filter(|&&(_, sent)| sent == R).count();
    assert!((3500..4200).contains(&skips), "{skips}");
}

#[test]
fn frames_pass_unchanged_and_gaps_begin_with_a_and_k_in_turn() {
    let mut framer = Framer::default();
    framer.frames.extend(frames((60..300).chain([60; 100])));
    let mut columns = Vec::new();
    while !framer.frames.is_empty() || !framer.columns.is_empty() {
        columns.push(framer.column());
    }
    let sent = transmit(columns);
    let mut starts = Vec::new();
    for (at, window) in sent.windows(3).enumerate() {
        let [(given, coded), (next, first), (_, second)] = *window else {
            unreachable!()
        };
        if given != [IDLE; 4] {
            assert_eq!(
                coded,
                given.map(|symbol| if symbol == IDLE { SYNC } else { symbol })
            );
            if next == [IDLE; 4] {
                assert_eq!(second, R, "column {at}");
                let since_a = sent[..=at].iter().rev().position(|&(_, sent)| sent == A);
                starts.push((first, since_a.unwrap()));
            }
        }
    }
    assert_eq!(starts.len(), 340);
    for pair in starts.windows(2) {
        match (pair[0].0, pair[1]) {
            (A, (first, _)) => assert_eq!(first, K),
            (_, (first, 31..)) => assert_eq!(first, A),
            (_, (first, _)) => assert!(first == A || first == K),
        }
    }
    assert!(spacings(&sent).into_iter().all(|spacing| spacing >= 16));
}

#[test]
fn a_fault_report_follows_each_a_and_nothing_else() {
    for report in [LOCAL_FAULT, REMOTE_FAULT] {
        let sent = transmit([vec![report; 2000], vec![[IDLE; 4]; 200]].concat());
        for pair in sent[42..2030].windows(2) {
            assert_eq!(pair[0].1 == A, pair[1].1 == report);
            assert!([A, K, R, report].contains(&pair[1].1));
        }
        assert!(
            spacings(&sent)
                .iter()
                .all(|spacing| (16..32).contains(spacing))
        );
        assert!(sent[2080..].iter().all(|&(_, sent)| sent != report));
    }
}

#[test]
fn a_lone_report_is_kept_until_the_next_a() {
    for lead in 0..40 {
        let sent = transmit(
            [
                vec![[IDLE; 4]; lead],
                vec![REMOTE_FAULT],
                vec![[IDLE; 4]; 40],
            ]
            .concat(),
        );
        assert!(sent.iter().any(|&(_, sent)| sent == REMOTE_FAULT), "{lead}");
    }
}

#[test]
fn a_control_character_with_no_use_is_sent_as_an_error() {
    let used = [START, TERMINATE, CONTROL | 0x9C, CONTROL | 0x5C];
    let columns = (0..256).map(|byte| [1, CONTROL | byte, 2, 3]);
    for (given, sent) in transmit(columns)
        .into_iter()
        .filter(|(given, _)| given[0] == 1)
    {
        let expected = match given[1] {
            IDLE => SYNC,
            symbol if used.contains(&symbol) => symbol,
            _ => ERROR,
        };
        assert_eq!(sent, [1, expected, 2, 3]);
    }
}
