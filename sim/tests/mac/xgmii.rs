//! XGMII written and read a byte at a time, sharing nothing with the hardware.

use ttpgen_sim::harness::Part;

pub const IDLE: u8 = 0x07;
pub const START: u8 = 0xFB;
pub const TERMINATE: u8 = 0xFD;
pub const ERROR: u8 = 0xFE;
pub const SET: u8 = 0x5C;
pub const PREAMBLE: [u8; 8] = [START, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xD5];
pub const POISON: u32 = 0xAAAA_AAAA;

pub const IDLES: Word = Word([IDLE; 8], 0xFF);
pub const ERRORS: Word = Word([ERROR; 8], 0xFF);
pub const LOCAL_FAULTS: Word = Word([0x9C, 0, 0, 1, 0x9C, 0, 0, 1], 0x11);
pub const REMOTE_FAULTS: Word = Word([0x9C, 0, 0, 2, 0x9C, 0, 0, 2], 0x11);

/// The lanes from 0, and a bit for each control character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word(pub [u8; 8], pub u8);

impl Word {
    /// `side` is `tx` or `rx`.
    pub fn read(part: &Part, side: &str) -> Self {
        let port = |letter| part.get(&format!("xgmii_{side}{letter}"));
        Self(port('d').to_le_bytes(), port('c') as u8)
    }

    pub fn drive(self, part: &Part, side: &str) {
        part.set(&format!("xgmii_{side}d"), u64::from_le_bytes(self.0));
        part.set(&format!("xgmii_{side}c"), self.1);
    }

    pub fn is_set(self) -> bool {
        self.1 == 1 && self.0[0] == SET
    }
}

/// `length` bytes that differ with `length`.
pub fn pattern(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| random.u8(..)).collect()
}

pub fn padded(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.resize(bytes.len().max(60), 0);
    bytes
}

/// A frame from its start character to its FCS, of which the bits in `flip` are wrong.
pub fn on_wire(preamble: [u8; 8], bytes: &[u8], flip: u32) -> Vec<u8> {
    let fcs = crc32fast::hash(bytes) ^ flip;
    [&preamble[..], bytes, &fcs.to_le_bytes()].concat()
}

/// Lanes to receive, each with whether it is a control character.
#[derive(Default)]
pub struct Script(pub Vec<(u8, bool)>);

impl Script {
    /// Adds a frame in `lane`, after the shortest gap of 5 bytes or more.
    pub fn frame(&mut self, lane: usize, wire: &[u8]) {
        self.0.extend([(IDLE, true); 4]);
        while self.0.len() % 8 != lane {
            self.0.push((IDLE, true));
        }
        let lanes = wire.iter().enumerate();
        self.0.extend(lanes.map(|(at, &byte)| (byte, at == 0)));
        self.0.push((TERMINATE, true));
    }

    pub fn words(&self) -> Vec<Word> {
        let word = |lanes: &[(u8, bool)]| {
            let mut word = IDLES;
            for (lane, &(byte, control)) in lanes.iter().enumerate() {
                word.0[lane] = byte;
                word.1 ^= u8::from(!control) << lane;
            }
            word
        };
        self.0.chunks(8).map(word).collect()
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct SeenFrame {
    /// Bytes before it, ordered sets aside.
    pub start: usize,
    pub wire: Vec<u8>,
    pub has_error: bool,
}

#[derive(Debug)]
pub struct SeenSet {
    /// Words before it.
    pub at: usize,
    pub bytes: [u8; 8],
    /// The frame that it interrupts, and that frame's bytes so far with the preamble.
    pub inside: Option<(usize, usize)>,
}

/// What a stretch of XGMII without faults holds.
#[derive(Default)]
pub struct Seen {
    pub frames: Vec<SeenFrame>,
    pub sets: Vec<SeenSet>,
}

impl Seen {
    /// Panics at any character out of place, and at any set that breaks a rule of placement.
    pub fn of(words: &[Word]) -> Self {
        let mut seen = Self::default();
        let mut open: Option<SeenFrame> = None;
        for (at, &word) in words.iter().enumerate() {
            if word.is_set() {
                let inside = open
                    .as_ref()
                    .map(|open| (seen.frames.len(), open.wire.len()));
                seen.add_set(SeenSet {
                    at,
                    bytes: word.0,
                    inside,
                });
                continue;
            }
            for (lane, &byte) in word.0.iter().enumerate() {
                match (&mut open, word.1 >> lane & 1 == 1, byte) {
                    (None, true, IDLE) => {}
                    (None, true, START) if lane % 4 == 0 => {
                        let start = (at - seen.sets.len()) * 8 + lane;
                        open = Some(SeenFrame {
                            start,
                            wire: vec![START],
                            has_error: false,
                        });
                    }
                    (Some(frame), false, _) => frame.wire.push(byte),
                    (Some(frame), true, ERROR) => frame.has_error = true,
                    (Some(_), true, TERMINATE) => seen.frames.extend(open.take()),
                    _ => panic!("lane {lane} of word {at} is out of place: {word:02X?}"),
                }
            }
        }
        seen
    }

    fn add_set(&mut self, set: SeenSet) {
        let before = self.sets.last();
        if let Some(before) = before {
            assert!(
                before.bytes_until(&set) >= 400,
                "{before:?} is close to {set:?}"
            );
        }
        if let Some((frame, bytes)) = set.inside {
            assert!(bytes >= 8 + 256, "{set:?} is early in its frame");
            if let Some((other, earlier)) = before.and_then(|before| before.inside) {
                assert!(
                    other != frame || bytes - earlier >= 2048,
                    "{set:?} is a close second"
                );
            }
        }
        self.sets.push(set);
    }

    /// From each terminate character to the next start.
    pub fn gaps(&self) -> Vec<usize> {
        let gap = |pair: &[SeenFrame]| pair[1].start - pair[0].start - pair[0].wire.len();
        self.frames.windows(2).map(gap).collect()
    }
}

impl SeenSet {
    pub fn bytes_until(&self, later: &Self) -> usize {
        (later.at - self.at - 1) * 8
    }
}
