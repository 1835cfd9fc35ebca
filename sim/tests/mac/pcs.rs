//! The PCS against a coder and a scrambler that work a bit at a time.

use std::collections::VecDeque;

use ttpgen_sim::harness::Part;

use crate::xgmii::*;
use crate::{PCS, start};

/// Cycles each way between XGMII and the transceiver.
const LATENCY: usize = 4;
const BER_WINDOW: usize = 19_531;

/// Bits in the order of the wire.
#[derive(Clone, Debug, PartialEq)]
pub struct Block(Vec<bool>);

impl Block {
    pub fn parse(text: &str) -> Self {
        Self(
            text.chars()
                .filter(|&c| c != ' ')
                .map(|c| c == '1')
                .collect(),
        )
    }

    /// Values with their widths, each sent from its lowest bit.
    fn of(fields: impl IntoIterator<Item = (u64, usize)>) -> Self {
        let bits = |(value, width): (u64, usize)| (0..width).map(move |bit| value >> bit & 1 == 1);
        Self(fields.into_iter().flat_map(bits).collect())
    }

    fn control(code: u64, fields: &[&[(u64, usize)]]) -> Self {
        let block = Self::of([(1, 2), (code, 8)].into_iter().chain(fields.concat()));
        assert_eq!(block.0.len(), 66);
        block
    }

    fn idle() -> Self {
        Self::control(0x1E, &[&[(0, 7); 8]])
    }

    fn broken() -> Self {
        Self::of([(3, 2), (0x1E, 64)])
    }

    fn sent_by(pcs: &Part) -> Self {
        Self::of([
            (pcs.get("serdes_tx_header"), 2),
            (pcs.get("serdes_tx_data"), 64),
        ])
    }

    fn drive(&self, pcs: &Part) {
        let value = |bits: &[bool]| {
            bits.iter()
                .rfold(0, |value, &bit| value << 1 | u64::from(bit))
        };
        pcs.set("serdes_rx_header", value(&self.0[..2]));
        pcs.set("serdes_rx_data", value(&self.0[2..]));
    }
}

/// The last bits on the line, the newest lowest.
#[derive(Default)]
struct Scrambler(u64);

impl Scrambler {
    fn apply(&mut self, mut block: Block, is_scrambled: bool) -> Block {
        for bit in &mut block.0[2..] {
            let given = *bit;
            *bit ^= (self.0 >> 38 ^ self.0 >> 57) & 1 == 1;
            self.0 = self.0 << 1 | u64::from(if is_scrambled { given } else { *bit });
        }
        block
    }
}

pub fn encode(words: &[Word]) -> Vec<Block> {
    let (pcs, mut line) = (start(&PCS, "tx", 1), Scrambler::default());
    let cycle = |word: &Word| {
        word.drive(&pcs, "tx");
        pcs.tick();
        line.apply(Block::sent_by(&pcs), true)
    };
    let words = words.iter().chain(&[IDLES; LATENCY - 1]);
    words.map(cycle).collect::<Vec<_>>().split_off(LATENCY - 1)
}

/// A PCS that has lock, and is given blocks on their boundaries.
struct Receiver {
    pcs: Part,
    line: Scrambler,
    slips: usize,
}

impl Receiver {
    fn new() -> Self {
        let pcs = start(&PCS, "tx", 2);
        let mut receiver = Self {
            pcs,
            line: Scrambler::default(),
            slips: 0,
        };
        receiver.repeat(&Block::idle(), 140);
        receiver.slips = 0;
        receiver
    }

    fn cycle(&mut self, block: &Block) -> Word {
        self.line.apply(block.clone(), false).drive(&self.pcs);
        self.pcs.tick();
        self.slips += self.pcs.get("serdes_rx_bitslip") as usize;
        Word::read(&self.pcs, "rx")
    }

    /// Returns lock, high BER and the last word.
    fn repeat(&mut self, block: &Block, count: usize) -> (bool, bool, Word) {
        let word = (0..count).map(|_| self.cycle(block)).last().unwrap();
        (
            self.pcs.is_high("rx_block_lock"),
            self.pcs.is_high("rx_high_ber"),
            word,
        )
    }
}

pub fn decode(blocks: &[Block]) -> Vec<Word> {
    let mut receiver = Receiver::new();
    let blocks = [blocks, &vec![Block::idle(); LATENCY - 1]].concat();
    let mut words: Vec<_> = blocks.iter().map(|block| receiver.cycle(block)).collect();
    words.split_off(LATENCY - 1)
}

/// Each row of IEEE 802.3 figure 49-7, and a control ordered set.
fn every_format() -> Vec<(Word, Block)> {
    let d = [0xA1, 0xB2, 0xC3, 0xD4, 0xE6, 0xF7, 0x18, 0x29];
    let data = d.map(|byte| (u64::from(byte), 8));
    let (low, high, codes, nibble) = (&data[1..4], &data[5..], &[(0, 7); 8], &[(0, 4)]);
    let word = |characters: &[(usize, u8)]| {
        let mut word = Word(d, 0);
        for &(lane, character) in characters {
            word.0[lane] = character;
            word.1 |= 1 << lane;
        }
        word
    };
    let idle = |lanes: std::ops::Range<usize>, other| {
        word(
            &lanes
                .map(|lane| (lane, IDLE))
                .chain([other])
                .collect::<Vec<_>>(),
        )
    };
    let mut formats = vec![
        (word(&[]), Block::of([(2, 2)].into_iter().chain(data))),
        (IDLES, Block::idle()),
        (
            idle(0..4, (4, 0x9C)),
            Block::control(0x2D, &[&codes[..4], nibble, high]),
        ),
        (
            idle(0..4, (4, START)),
            Block::control(0x33, &[&codes[..4], nibble, high]),
        ),
        (
            word(&[(0, 0x9C), (4, START)]),
            Block::control(0x66, &[low, nibble, nibble, high]),
        ),
        (
            word(&[(0, 0x9C), (4, 0x9C)]),
            Block::control(0x55, &[low, nibble, nibble, high]),
        ),
        (word(&[(0, START)]), Block::control(0x78, &[&data[1..]])),
        (
            idle(4..8, (0, 0x9C)),
            Block::control(0x4B, &[low, nibble, &codes[..4]]),
        ),
        (word(&[(0, SET)]), Block::control(0x4B, &[&data[1..]])),
    ];
    for (lane, code) in [0x87, 0x99, 0xAA, 0xB4, 0xCC, 0xD2, 0xE1, 0xFF]
        .into_iter()
        .enumerate()
    {
        let block = Block::control(code, &[&data[..lane], &[(0, 7 - lane)], &codes[lane + 1..]]);
        formats.push((idle(lane + 1..8, (lane, TERMINATE)), block));
    }
    formats
}

#[test]
fn every_format_is_coded_and_decoded_after_every_other() {
    let formats = every_format();
    let pairs = formats
        .iter()
        .flat_map(|a| formats.iter().flat_map(move |b| [a, b]));
    let (words, blocks): (Vec<_>, Vec<_>) = pairs.cloned().unzip();
    assert!(encode(&words) == blocks);
    assert_eq!(decode(&blocks), words);
}

#[test]
fn a_word_that_fits_no_format_becomes_an_error_block() {
    let mut words = vec![ERRORS, Word([SET, 1, 2, 3, 0x45, 0, 0, 0], 1)];
    for (right, _) in every_format() {
        for lane in 0..8 {
            let mut wrong = Word(right.0, right.1 | 1 << lane);
            wrong.0[lane] = ERROR;
            words.push(wrong);
        }
    }
    let error = Block::control(0x1E, &[&[(0x1E, 7); 8]]);
    assert!(encode(&words) == vec![error; words.len()]);
}

#[test]
fn a_wrong_block_spoils_itself_and_the_next() {
    let known: Vec<_> = every_format()
        .into_iter()
        .map(|(_, block)| block.0[..10].to_vec())
        .collect();
    let mut wrong: Vec<_> = (0..256)
        .map(|code| Block::control(code, &[&[(0, 56)]]))
        .collect();
    wrong.retain(|block| !known.contains(&block.0[..10].to_vec()));
    wrong.extend([Block::broken(), Block::of([(0, 2), (0x1E, 64)])]);
    for bit in 0..56 {
        wrong.extend([0x1E, 0x87].map(|code| Block::control(code, &[&[(1 << bit, 56)]])));
    }
    let o_codes = (1..16).filter(|&code| code != 6);
    wrong.extend(o_codes.map(|code| Block::control(0x4B, &[&[(0, 24), (code, 32)]])));

    let spaced = wrong
        .iter()
        .flat_map(|block| [block.clone(), Block::idle(), Block::idle()]);
    let words = decode(&spaced.collect::<Vec<_>>());
    assert_eq!(words, [ERRORS, ERRORS, IDLES].repeat(wrong.len()));
}

#[test]
fn lock_is_found_from_every_offset() {
    let words: Vec<_> = every_format().into_iter().map(|(word, _)| word).collect();
    for offset in 0..66 {
        let pcs = start(&PCS, "tx", offset as u64);
        // The gearbox obeys a slip late.
        let mut slips = VecDeque::from([false; 32]);
        let mut line = VecDeque::from(vec![false; 3 * 66 + offset]);
        let (mut received, mut slipped) = (Vec::new(), 0);
        for (cycle, word) in words.iter().cycle().enumerate() {
            word.drive(&pcs, "tx");
            line.extend(Block::sent_by(&pcs).0);
            slips.push_back(pcs.is_high("serdes_rx_bitslip"));
            if slips.pop_front().unwrap() {
                line.pop_front();
                slipped += 1;
            }
            Block(line.drain(..66).collect()).drive(&pcs);
            pcs.tick();
            if !pcs.is_high("rx_block_lock") {
                assert!(cycle < 4600 && received.is_empty(), "offset {offset}");
                assert_eq!(Word::read(&pcs, "rx"), LOCAL_FAULTS);
                continue;
            }
            received.push(Word::read(&pcs, "rx"));
            if received.len() == 3 * words.len() {
                break;
            }
        }
        assert_eq!(slipped % 66, offset);
        assert!(
            received.windows(words.len()).any(|run| run == words),
            "offset {offset}"
        );
    }
}

#[test]
fn lock_outlasts_15_wrong_headers_but_not_a_run_of_them() {
    let mut receiver = Receiver::new();
    receiver.repeat(&Block::broken(), 15);
    assert_eq!(receiver.repeat(&Block::idle(), 128), (true, false, IDLES));
    assert_eq!(receiver.slips, 0);
    // One of the two windows that these touch has 16.
    receiver.repeat(&Block::broken(), 31);
    assert_eq!(
        receiver.repeat(&Block::idle(), 4),
        (false, false, LOCAL_FAULTS)
    );
    assert_eq!(receiver.repeat(&Block::idle(), 140), (true, false, IDLES));
    assert_eq!(receiver.slips, 1);
}

#[test]
fn sixteen_wrong_headers_in_125_us_are_a_fault_until_a_clean_window() {
    let mut receiver = Receiver::new();
    for count in 1..=16 {
        receiver.cycle(&Block::broken());
        let expected = [(true, false, IDLES), (true, true, LOCAL_FAULTS)][count / 16];
        assert_eq!(receiver.repeat(&Block::idle(), 1200), expected);
    }
    assert_eq!(
        receiver.repeat(&Block::idle(), BER_WINDOW),
        (true, true, LOCAL_FAULTS)
    );
    assert_eq!(receiver.repeat(&Block::idle(), 400), (true, false, IDLES));
    for _ in 0..40 {
        receiver.cycle(&Block::broken());
        assert_eq!(
            receiver.repeat(&Block::idle(), BER_WINDOW / 15),
            (true, false, IDLES)
        );
    }
}
