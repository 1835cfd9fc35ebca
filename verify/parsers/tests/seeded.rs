//! The fuzz targets on a fixed series of inputs: sound ones, damaged in a few places.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use ttpgen_fpga::Board;
use ttpgen_spec::config::{Config, Sources};
use ttpgen_spec::header::*;

/// The fuzzer's dictionary.
fn words() -> Vec<Vec<u8>> {
    let lines = include_str!("../../fuzz/words.txt").lines();
    let word = |line: &str| line[1..line.len() - 1].replace("\\\"", "\"").into_bytes();
    lines
        .filter(|line| line.starts_with('"'))
        .map(word)
        .collect()
}

fn scrap() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        select(words()),
        vec(any::<u8>(), 0..3),
        "[0-9]{1,22}".prop_map(String::into_bytes)
    ]
}

/// One of `sound`, with scraps in place of a few of its bytes.
fn damaged(sound: Vec<String>) -> impl Strategy<Value = Vec<u8>> {
    let edits = vec((any::<Index>(), 0..6_usize, scrap()), 0..4);
    (select(sound), edits).prop_map(|(text, edits)| {
        let mut bytes = text.into_bytes();
        for (place, length, scrap) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), scrap);
        }
        bytes
    })
}

fn setting() -> impl Strategy<Value = Vec<u8>> {
    let defaults = Vec::from_iter(Config::default().values().map(|(_, value)| value));
    let value = move |key: usize| {
        let value = prop_oneof![
            damaged(vec![defaults[key].clone()]),
            vec(scrap(), 1..3).prop_map(|it| it.concat())
        ];
        value.prop_map(move |value| [&[key as u8], &value[..], b"\n"].concat())
    };
    (0..Config::default().values().count()).prop_flat_map(value)
}

fn configurations() -> Vec<String> {
    let region = r#"memory.region=[{ base = 0, size = "1 MiB", rights = "read write", key = 7 }]"#;
    let settings = ["memory.enabled=true", region].map(String::from).to_vec();
    let starter = Sources {
        settings,
        ..Sources::default()
    }
    .starter_file()
    .unwrap();
    let keys = starter.lines().filter(|line| !line.starts_with('#'));
    vec![
        Vec::from_iter(keys).join("\n"),
        Config::preset("dojo").unwrap().to_toml(),
    ]
}

fn boards() -> Vec<String> {
    let file = |board: Board| Board::built_in_file(&board.name).unwrap().to_owned();
    Board::built_in().unwrap().into_iter().map(file).collect()
}

/// Mostly a header with a known opcode and small numbers, so that links come up.
fn frame() -> impl Strategy<Value = Vec<u8>> {
    let flags = prop_oneof![4 => any::<u8>().prop_map(|flags| flags | 3), 1 => any::<u8>()];
    let fields = (0..12_u64, 0..4_u64, 0..4_u64, 0..2_u64);
    let flips = vec((any::<Index>(), any::<u8>()), 0..2);
    (flags, fields, 50..80_usize, flips).prop_map(
        |(flags, (opcode, tx_id, rx_id, features), length, flips)| {
            let mut frame = vec![0; 80];
            for (field, value) in [
                (OPCODE, opcode),
                (TX_ID, tx_id),
                (RX_ID, rx_id),
                (FEATURES, features),
            ] {
                field.write(&mut frame, value);
            }
            flips
                .iter()
                .for_each(|(place, bits)| frame[place.index(80)] ^= bits);
            [&[flags, length as u8], &frame[..length]].concat()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_settings(preset: u8, lines in vec(setting(), 1..4)) {
        ttpgen_parsers::settings(&[vec![preset], lines.concat()].concat());
    }

    #[test]
    fn any_configuration_file(file in damaged(configurations())) {
        ttpgen_parsers::configuration(&file);
    }

    #[test]
    fn any_board_file(file in damaged(boards())) {
        ttpgen_parsers::board(&file);
    }

    #[test]
    fn any_frames(frames in vec(frame(), 1..40)) {
        ttpgen_parsers::frames(&frames.concat());
    }
}
