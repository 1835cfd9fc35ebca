//! The codec against bytes that were written out by hand from `docs/reference/wire-formats.md`.

use super::*;

const WORDS: [[u8; 8]; 15] = [
    // A Write of 3 bytes with More, in 24 bytes.
    [0x0A, 0x85, 0x02, 0x00, 0x06, 0x10, 0x00, 0x80],
    [0xE1, 0x56, 0x34, 0x12, 0xED, 0x5E, 0x00, 0xC0],
    [0xCD, 0xAB, 0x01, 0x02, 0x03, 0x04, 0x05, 0x06],
    [0, 0, 0, 0, 0, 0, b'a', b'b'],
    [b'c', 0, 0, 0, 0, 0, 0, 0],
    // A Write of 8 bytes that inherits.
    [0x02, 0x06, 0x07, 0x00, 0x08, 0x00, 0x00, 0x00],
    *b"12345678",
    // A compare-and-swap on 4 bytes.
    [0x24, 0xFF, 0x03, 0x00, 0x44, 0x00, 0x00, 0x00],
    [0xE1, 0xFF, 0xFF, 0xFF, 0x07, 0x00, 0x00, 0x00],
    [0; 8],
    [0x11, 0x22, 0, 0, 0, 0, 0, 0x33],
    [0x44, 0x55, 0, 0, 0, 0, 0, 0x66],
    // A Read of 64 KiB that inherits, and one of a byte that does not.
    [0x03, 0x00, 0xFF, 0xFF, 0x01, 0x00, 0x00, 0x00],
    [0x03, 0x40, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00],
    [0xE1, 0, 0, 0, 0, 0, 0, 0],
];

fn records() -> [Record; 5] {
    let (tag_high, key) = (0x12_3456 << 6, 0xC000_5EED);
    [
        Record {
            more: true,
            tag: tag_high | 5,
            address: 0xABCD_8000_1006,
            key,
            before: 0x03_0201,
            after: 0x06_0504,
            ..Record::new(Kind::Write, Form::Long).carrying(b"abc")
        },
        Record {
            tag: tag_high | 6,
            address: 0xABCD_0000_0008,
            key,
            ..Record::new(Kind::Write, Form::Short).carrying(b"12345678")
        },
        Record {
            detail: 2,
            tag: 0x3FFF_FFFF,
            last: 3,
            address: 0x44,
            key: 7,
            operand: 0x3300_0000_0000_2211,
            second: 0x6600_0000_0000_5544,
            ..Record::new(Kind::Atomic, Form::Full)
        },
        Record {
            tag: 0x3FFF_FFC0,
            last: 0xFFFF,
            address: 1,
            key: 7,
            ..Record::new(Kind::Read, Form::Short)
        },
        Record::new(Kind::Read, Form::Brief),
    ]
}

#[test]
fn records_are_the_documented_bytes() {
    assert_eq!(pack(&records()), WORDS.as_flattened());
    assert_eq!(parse(WORDS.as_flattened()).unwrap(), records());
}

#[test]
fn a_flawed_packet_is_refused() {
    let packet = WORDS.as_flattened();
    let whole = (0..=packet.len()).filter(|&end| parse(&packet[..end]) != Err(Flaw::CutShort));
    assert_eq!(whole.collect::<Vec<_>>(), [0, 40, 56, 96, 104, 120]);
    assert_eq!(parse(&packet[40..]), Err(Flaw::ShortFirst));
    let with = |at: usize, byte| parse(&[&packet[..at], &[byte], &packet[at + 1..]].concat());
    assert_eq!(with(8, 0xE2), Err(Flaw::Version(0xE2)));
    assert_eq!(with(3, 4), Err(Flaw::TooLong));
}
