//! Two boards on one cable.

use std::time::Duration;

use anyhow::Result;
use ttpgen_sim::board::xaui::{Chip, Decoder, Deframer, Lanes, XauiModel};
use ttpgen_sim::board::{SimulatedBoard, Uart};

/// Board 0's clock is 200 ppm faster than board 1's, and each way the lanes are 41 bit times apart.
pub struct Pair {
    pub chips: [Chip; 2],
    /// What each has sent, with FCS, preamble and a gap of 12 bytes for each frame.
    pub wire_bytes: [usize; 2],
    taps: [(Decoder, Deframer); 2],
    /// The board whose terminal is in use.
    chosen: usize,
    now_ps: u64,
}

impl Pair {
    pub fn power_up(models: [&XauiModel; 2]) -> Self {
        Self {
            chips: [
                Chip::power_up(models[0], 1, 100.0, [41, 0, 17, 30]).unwrap(),
                Chip::power_up(models[1], 2, -100.0, [9, 25, 44, 3]).unwrap(),
            ],
            wire_bytes: [0; 2],
            taps: Default::default(),
            chosen: 0,
            now_ps: 0,
        }
    }

    fn tap(&mut self, end: usize, words: Lanes) {
        let (decoder, deframer) = &mut self.taps[end];
        decoder
            .decode(words)
            .into_iter()
            .for_each(|column| deframer.take(column));
        self.wire_bytes[end] += deframer
            .frames
            .pop_front()
            .map_or(0, |frame| frame.len() + 24);
    }

    pub fn at(&mut self, end: usize) -> &mut Self {
        self.chosen = end;
        self
    }
}

impl SimulatedBoard for Pair {
    fn run(&mut self, time: Duration) -> Result<()> {
        let end_ps = self.now_ps + time.as_nanos() as u64 * 1000;
        while let next_ps = self.chips[0]
            .next_event_ps()
            .min(self.chips[1].next_event_ps())
            && next_ps < end_ps
        {
            self.now_ps = self.now_ps.max(next_ps);
            for end in 0..2 {
                if let Some(words) = self.chips[end].step(self.now_ps) {
                    self.chips[1 - end].receive(words, self.now_ps);
                    self.tap(end, words);
                }
            }
        }
        self.now_ps = end_ps;
        self.chips.iter().try_for_each(|chip| chip.part.check())
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.now_ps / 1000)
    }

    fn send_frame(&mut self, _: &[u8]) {
        panic!("only the two boards are on this cable")
    }

    fn frames_waiting(&self) -> usize {
        0
    }

    fn take_frame(&mut self) -> Option<Vec<u8>> {
        None
    }

    fn uart(&mut self) -> &mut Uart {
        &mut self.chips[self.chosen].uart
    }

    fn leds(&self) -> u8 {
        self.chips[self.chosen].leds()
    }
}
