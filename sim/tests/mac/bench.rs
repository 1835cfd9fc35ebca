//! Drives the MAC, or the carrier that contains it.

use std::collections::VecDeque;

use ttpgen_sim::harness::Part;

use crate::xgmii::{IDLES, Word, pattern};
use crate::{CARRIER, MAC, start};

/// Enough for anything under way to come out, also through a loop.
const DRAIN_CYCLES: usize = 40;

/// A frame at the client's ports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub bytes: Vec<u8>,
    pub seq: Option<u32>,
    pub poisoned: bool,
    pub bad: bool,
}

impl Frame {
    pub fn of(length: usize) -> Self {
        Self {
            bytes: pattern(length),
            ..Self::default()
        }
    }
}

/// How the names of one direction's ports begin.
struct Side {
    stream: &'static str,
    hooks: &'static str,
}

pub struct Bench {
    pub part: Part,
    /// For each cycle to come: a frame and the offset of its beat, or a pause.
    pub beats: VecDeque<Option<(std::rc::Rc<Frame>, usize)>>,
    /// Words to receive. After them come idles, or with `looped` the words sent.
    pub script: VecDeque<Word>,
    pub looped: bool,
    pub sent: Vec<Word>,
    pub received: Vec<Frame>,
    arriving: Vec<u8>,
    tx: Side,
    rx: Side,
    numbered: &'static str,
    /// The output that marks a bad frame, and the input that aborts one.
    bad: (&'static str, Option<&'static str>),
}

impl Bench {
    pub fn mac(seed: u64) -> Self {
        Self {
            tx: Side {
                stream: "s_axis_tx_t",
                hooks: "ue_tx_",
            },
            rx: Side {
                stream: "m_axis_rx_t",
                hooks: "ue_rx_",
            },
            numbered: "numbered",
            bad: ("m_axis_rx_tuser", Some("s_axis_tx_tuser")),
            ..Self::around(start(&MAC, "rx", seed))
        }
    }

    pub fn carrier(seed: u64) -> Self {
        Self::around(start(&CARRIER, "rx", seed))
    }

    fn around(part: Part) -> Self {
        let side = |name| Side {
            stream: name,
            hooks: name,
        };
        Self {
            part,
            beats: VecDeque::new(),
            script: VecDeque::new(),
            looped: false,
            sent: Vec::new(),
            received: Vec::new(),
            arriving: Vec::new(),
            tx: side("engines_flits_"),
            rx: side("engines_arrival_"),
            numbered: "eligible",
            bad: ("engines_arrival_bad", None),
        }
    }

    pub fn send(&mut self, frame: &Frame) {
        let frame = std::rc::Rc::new(frame.clone());
        let offsets = (0..frame.bytes.len()).step_by(8);
        self.beats
            .extend(offsets.map(|at| Some((frame.clone(), at))));
    }

    pub fn run(&mut self, cycles: usize) {
        (0..cycles).for_each(|_| self.cycle(|_| {}));
    }

    /// Runs until all is sent and received.
    pub fn drain(&mut self) {
        self.drain_with(|_| {});
    }

    pub fn drain_with(&mut self, mut look: impl FnMut(&Part)) {
        let limit = self.sent.len() + 12 * self.beats.len() + self.script.len();
        while !self.beats.is_empty() || !self.script.is_empty() {
            assert!(self.sent.len() <= limit, "the MAC takes no more beats");
            self.cycle(&mut look);
        }
        (0..DRAIN_CYCLES).for_each(|_| self.cycle(&mut look));
    }

    /// `look` sees the ports just before the clock edge.
    pub fn cycle(&mut self, look: impl FnOnce(&Part)) {
        let word = Word::read(&self.part, "tx");
        self.sent.push(word);
        let otherwise = if self.looped { word } else { IDLES };
        let arriving = self.script.pop_front().unwrap_or(otherwise);
        arriving.drive(&self.part, "rx");
        self.offer();
        self.part.settle();
        let ready = self.part.is_high(&[self.tx.stream, "ready"].concat());
        self.beats.pop_front_if(|beat| ready || beat.is_none());
        self.collect();
        look(&self.part);
        self.part.tick();
    }

    fn offer(&self) {
        let set =
            |start: &str, name: &str, value: u64| self.part.set(&[start, name].concat(), value);
        let Side { stream, hooks } = self.tx;
        let Some(Some((frame, at))) = self.beats.front() else {
            return set(stream, "valid", 0);
        };
        let rest = &frame.bytes[*at..];
        let count = rest.len().min(8);
        // What is not kept must not reach the padding or the FCS.
        let mut data = [0xEE; 8];
        data[..count].copy_from_slice(&rest[..count]);
        set(stream, "valid", 1);
        set(stream, "data", u64::from_le_bytes(data));
        set(stream, "keep", (1 << count) - 1);
        set(stream, "last", (rest.len() <= 8).into());
        set(hooks, self.numbered, frame.seq.is_some().into());
        set(hooks, "seq", frame.seq.unwrap_or(0xFFFFF).into());
        set(hooks, "poisoned", frame.poisoned.into());
        if let Some(abort) = self.bad.1 {
            self.part.set(abort, frame.bad);
        }
    }

    fn collect(&mut self) {
        let get = |start: &str, name: &str| self.part.get(&[start, name].concat());
        let Side { stream, hooks } = self.rx;
        if get(stream, "valid") == 0 {
            return;
        }
        let (keep, last) = (get(stream, "keep"), get(stream, "last") == 1);
        let count = keep.trailing_ones() as usize;
        assert!(
            keep == 0xFF || last && count > 0 && keep >> count == 0,
            "keep is {keep:#x}"
        );
        self.arriving
            .extend(&get(stream, "data").to_le_bytes()[..count]);
        if last {
            self.received.push(Frame {
                bytes: std::mem::take(&mut self.arriving),
                seq: (get(hooks, self.numbered) == 1).then(|| get(hooks, "seq") as u32),
                poisoned: get(hooks, "poisoned") == 1,
                bad: self.part.is_high(self.bad.0),
            });
        }
    }
}
