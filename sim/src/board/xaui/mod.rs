//! A board with XAUI, simulated from its four lanes.

mod bench;
mod cable;
mod chip;
mod code;
mod coder;
mod far_end;

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;

use super::{SimulatedBoard, Uart};
pub use bench::{SERDES_MODELS, with_lanes};
pub use cable::{Cable, LONGEST_DELAY, Lane};
pub use chip::{Chip, XauiModel};
pub use code::{CONTROL, Disparity, Symbol, symbols};
pub use coder::*;
pub use far_end::{FarEnd, WORD_HZ};

/// What IEEE 802.3 allows between two ends' clocks, and between lanes in bit times.
const MOST_PPM: f64 = 200.0;
const MOST_SKEW: u32 = 41;
/// For this many columns after a fault report, a MAC sends no frames.
const FAULT_COLUMNS: u32 = 128;

/// The FPGA, and at the other end of its cable a MAC and PCS in software.
pub struct XauiBoard {
    /// The FPGA.
    pub chip: Chip,
    /// What sends to it.
    pub far: FarEnd,
    /// What reads its code groups.
    pub decoder: Decoder,
    /// What finds its frames.
    pub deframer: Deframer,
    /// Columns since it last reported a fault or sent an invalid one.
    sound_columns: u32,
    now_ps: u64,
}

impl XauiBoard {
    /// The seed decides the registers' first values, the lanes' skew and the offset of the far clock.
    pub fn power_up(model: &XauiModel, seed: u64) -> Result<Self> {
        let mut random = Rng::with_seed(seed);
        let delays = [(); 4].map(|()| random.u32(..=MOST_SKEW));
        Ok(Self {
            chip: Chip::power_up(model, seed, 0.0, delays)?,
            far: FarEnd::new(MOST_PPM * (2.0 * random.f64() - 1.0), seed),
            decoder: Decoder::default(),
            deframer: Deframer::default(),
            sound_columns: 0,
            now_ps: 0,
        })
    }

    fn listen(&mut self, words: Lanes) {
        for column in self.decoder.decode(words) {
            self.deframer.take(column);
            self.sound_columns = match column {
                REMOTE_FAULT | [ERROR, ERROR, ERROR, ERROR] => 0,
                _ => self.sound_columns.saturating_add(1),
            };
        }
        self.far.framer.paused = self.sound_columns < FAULT_COLUMNS;
    }
}

impl SimulatedBoard for XauiBoard {
    fn run(&mut self, time: Duration) -> Result<()> {
        let end_ps = self.now_ps + time.as_nanos() as u64 * 1000;
        while let next_ps = self.chip.next_event_ps().min(self.far.next_edge_ps())
            && next_ps < end_ps
        {
            self.now_ps = self.now_ps.max(next_ps);
            if let Some(words) = self.chip.step(self.now_ps) {
                self.listen(words);
            }
            if let Some(words) = self.far.step(self.now_ps) {
                self.chip.receive(words, self.now_ps);
            }
        }
        self.now_ps = end_ps;
        self.chip.part.check()
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.now_ps / 1000)
    }

    fn send_frame(&mut self, frame: &[u8]) {
        self.far.framer.paused = self.sound_columns < FAULT_COLUMNS;
        self.far.framer.frames.push_back(frame.to_vec());
    }

    fn frames_waiting(&self) -> usize {
        self.far.framer.frames.len() + usize::from(!self.far.framer.columns.is_empty())
    }

    fn take_frame(&mut self) -> Option<Vec<u8>> {
        self.deframer.frames.pop_front()
    }

    fn uart(&mut self) -> &mut Uart {
        &mut self.chip.uart
    }

    fn leds(&self) -> u8 {
        self.chip.leds()
    }
}
