//! The far end of a XAUI cable: frames to columns to code groups, and back.

use std::collections::VecDeque;

use super::code::{CONTROL, Disparity, Symbol};

/// A symbol for each lane.
pub type Column = [Symbol; 4];
/// Twenty bits for each lane.
pub type Lanes = [u32; 4];

/// /A/.
pub const ALIGN: Symbol = CONTROL | 0x7C;
/// /K/.
pub const SYNC: Symbol = CONTROL | 0xBC;
/// /R/.
pub const SKIP: Symbol = CONTROL | 0x1C;
/// XGMII's idle, which has no code group.
pub const IDLE: Symbol = CONTROL | 0x07;
/// /S/.
pub const START: Symbol = CONTROL | 0xFB;
/// /T/.
pub const TERMINATE: Symbol = CONTROL | 0xFD;
/// /E/.
pub const ERROR: Symbol = CONTROL | 0xFE;
/// The column that reports a local fault.
pub const LOCAL_FAULT: Column = [CONTROL | 0x9C, 0, 0, 1];
/// The column that reports a remote fault.
pub const REMOTE_FAULT: Column = [CONTROL | 0x9C, 0, 0, 2];

const PREAMBLE: [u8; 7] = [0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xD5];
const SHORTEST_FRAME: usize = 60;

/// Makes XGMII's columns, with gaps as short as the deficit idle count allows.
#[derive(Default)]
pub struct Framer {
    /// Frames still to go, without FCS.
    pub frames: VecDeque<Vec<u8>>,
    /// Columns that go before them.
    pub columns: VecDeque<Column>,
    /// No frame begins.
    pub paused: bool,
    deficit: usize,
}

impl Framer {
    /// The next column, which is idle if nothing waits.
    pub fn column(&mut self) -> Column {
        if self.columns.is_empty()
            && !self.paused
            && let Some(frame) = self.frames.pop_front()
        {
            self.spell(frame);
        }
        self.columns.pop_front().unwrap_or([IDLE; 4])
    }

    fn spell(&mut self, mut frame: Vec<u8>) {
        frame.resize(frame.len().max(SHORTEST_FRAME), 0);
        let fcs = crc32fast::hash(&frame).to_le_bytes();
        let bytes = PREAMBLE.iter().chain(&frame).chain(&fcs);
        let mut symbols = vec![START];
        symbols.extend(bytes.map(|&byte| Symbol::from(byte)));
        let ideal = symbols.len() + 12 + self.deficit;
        self.deficit = ideal % 4;
        symbols.push(TERMINATE);
        symbols.resize(ideal - self.deficit, IDLE);
        self.columns.extend(symbols.as_chunks::<4>().0);
    }
}

/// Finds the frames in XGMII's columns.
#[derive(Default)]
pub struct Deframer {
    /// Whole frames, without FCS.
    pub frames: VecDeque<Vec<u8>>,
    /// Frames that a control character other than /T/ ended.
    pub aborted: usize,
    /// Frames that ended well, but whose preamble or FCS is wrong.
    pub corrupt: usize,
    open: Option<Vec<u8>>,
}

impl Deframer {
    /// Takes the next column.
    pub fn take(&mut self, column: Column) {
        for symbol in column {
            if symbol & CONTROL == 0 {
                self.open
                    .iter_mut()
                    .for_each(|open| open.push(symbol as u8));
                continue;
            }
            match self.open.take() {
                Some(bytes) if symbol == TERMINATE => self.finish(&bytes),
                Some(_) => self.aborted += 1,
                None => {}
            }
            self.open = (symbol == START).then(Vec::new);
        }
    }

    fn finish(&mut self, bytes: &[u8]) {
        let parts = bytes.strip_prefix(&PREAMBLE);
        match parts.and_then(<[u8]>::split_last_chunk) {
            Some((frame, &fcs)) if crc32fast::hash(frame).to_le_bytes() == fcs => {
                self.frames.push_back(frame.to_vec());
            }
            _ => self.corrupt += 1,
        }
    }
}

/// Codes columns, with random ordered sets for the idle ones.
pub struct Coder {
    random: fastrand::Rng,
    /// Where each lane stands.
    pub lanes: [Disparity; 4],
    until_align: u32,
}

impl Coder {
    /// The seed chooses the ordered sets.
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            lanes: Default::default(),
            until_align: 0,
        }
    }

    /// One cycle of the lanes.
    pub fn encode(&mut self, columns: [Column; 2]) -> Lanes {
        let columns = columns.map(|column| self.fill(column));
        std::array::from_fn(|lane| {
            let [first, second] = columns.map(|column| self.lanes[lane].encode(column[lane]));
            u32::from(second) << 10 | u32::from(first)
        })
    }

    fn fill(&mut self, column: Column) -> Column {
        let is_idle = column == [IDLE; 4];
        if is_idle && self.until_align == 0 {
            self.until_align = self.random.u32(16..32);
            return [ALIGN; 4];
        }
        self.until_align = self.until_align.saturating_sub(1);
        match is_idle && self.random.bool() {
            true => [SKIP; 4],
            false => column.map(|symbol| if symbol == IDLE { SYNC } else { symbol }),
        }
    }
}

/// Reads lanes as they leave a transmitter: with no skew, and with whole code groups.
#[derive(Default)]
pub struct Decoder {
    /// Groups that were no code at their running disparity.
    pub invalid: usize,
    lanes: [Disparity; 4],
}

impl Decoder {
    /// The two columns of a cycle, with /E/ for an invalid group.
    pub fn decode(&mut self, lanes: Lanes) -> [Column; 2] {
        [0, 10].map(|shift| {
            std::array::from_fn(|lane| {
                let symbol = self.lanes[lane].decode((lanes[lane] >> shift & 0x3FF) as u16);
                self.invalid += usize::from(symbol.is_none());
                symbol.unwrap_or(ERROR)
            })
        })
    }
}
