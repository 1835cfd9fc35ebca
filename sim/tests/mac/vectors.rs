//! The four examples of Ultra Ethernet 1.0, sections 5.1.1.1, 5.1.3.1.1 and 5.2.12.1.

use crate::bench::{Bench, Frame};
use crate::carrier::{ACK, INIT, Said, hear};
use crate::pcs::{Block, decode, encode};
use crate::xgmii::{Seen, Word};

const NUMBERED: [u8; 8] = [0xFB, 0x47, 0xA2, 0xD3, 0x55, 0x55, 0x55, 0xD5];
const SETS: [(Said, [u8; 8]); 3] = [
    (
        Said::Message(ACK, 0x12345, 0),
        [0x5C, 0x01, 0x12, 0x34, 0x56, 0x00, 0x00, 0x00],
    ),
    (
        Said::Message(INIT, 0x8A72C, 0x4DE1),
        [0x5C, 0x03, 0x8A, 0x72, 0xC6, 0x4D, 0xE1, 0x00],
    ),
    (
        Said::Freed([4, 123, 11, 14203]),
        [0x5C, 0x10, 0x20, 0x07, 0xB6, 0x5B, 0x77, 0xB0],
    ),
];
/// In the order of the wire, before scrambling. The last is worked out from its bytes.
const BLOCKS: [&str; 4] = [
    "10 00011110 11100010 01000101 11001011 10101010 10101010 10101010 10101011",
    "10 11010010 10000000 01001000 00101100 01101010 00000000 00000000 00000000",
    "10 11010010 11000000 01010001 01001110 01100011 10110010 10000111 00000000",
    "10 11010010 00001000 00000100 11100000 01101101 11011010 11101110 00001101",
];

#[test]
fn the_numbered_preamble_is_sent_and_read() {
    let frame = Frame {
        seq: Some(0x4A2D3),
        ..Frame::of(60)
    };
    let mut bench = Bench::carrier(1);
    bench.looped = true;
    bench.send(&frame);
    bench.send(&frame);
    bench.drain();
    let seen = Seen::of(&bench.sent).frames;
    let starts: Vec<_> = seen
        .iter()
        .map(|seen| (seen.start % 8, &seen.wire[..8]))
        .collect();
    assert_eq!(starts, [(0, &NUMBERED[..]), (4, &NUMBERED[..])]);
    assert_eq!(bench.received, [frame.clone(), frame]);
}

#[test]
fn the_ordered_sets_are_sent_and_read() {
    for (said, bytes) in SETS {
        let mut bench = Bench::carrier(1);
        said.offer(&bench.part);
        bench.part.set("engines_news_freed", true);
        bench.run(20);
        let sent: Vec<_> = Seen::of(&bench.sent)
            .sets
            .iter()
            .map(|set| set.bytes)
            .collect();
        assert_eq!(sent, [bytes]);
        assert_eq!(hear(&[Word(bytes, 1)]), [said]);
    }
}

#[test]
fn all_four_are_coded_and_decoded() {
    let words = [NUMBERED, SETS[0].1, SETS[1].1, SETS[2].1].map(|bytes| Word(bytes, 1));
    let blocks = BLOCKS.map(Block::parse);
    assert_eq!(encode(&words), blocks);
    assert_eq!(decode(&blocks), words);
}
