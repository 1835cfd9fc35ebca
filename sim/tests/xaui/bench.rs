//! The PCS at the end of a cable, with a clock for each lane.

use std::sync::LazyLock;

use ttpgen_sim::board::xaui::{
    CONTROL, Cable, Column, Deframer, FarEnd, LOCAL_FAULT, Symbol, WORD_HZ,
};
use ttpgen_sim::harness::{Oscillator, Part, PartModel};

pub static PCS: LazyLock<PartModel> = LazyLock::new(|| crate::compile(&*ttpgen_hdl::xaui::pcs()));

/// The resets of the receiving half.
pub const RESETS: [&str; 5] = ["rx_rst", "lane0_rst", "lane1_rst", "lane2_rst", "lane3_rst"];
/// Far more cycles than it takes to line the lanes up.
const PATIENCE: usize = 3000;

/// What has come out since it was last taken.
#[derive(Default)]
pub struct Seen {
    pub columns: Vec<Column>,
    pub deframer: Deframer,
    pub inserted: usize,
    pub deleted: usize,
    pub slips: usize,
    pub code_errors: [usize; 4],
}

impl Seen {
    pub fn has_fault(&self) -> bool {
        self.columns.contains(&LOCAL_FAULT)
    }
}

pub struct Bench {
    pub part: Part,
    pub cable: Cable,
    pub far: FarEnd,
    pub seen: Seen,
    clock: Oscillator,
}

impl Bench {
    /// Just out of reset. Delays are in bit times.
    pub fn new(delays: [u32; 4], ppm: f64, seed: u64) -> Self {
        let part = PCS.power_up(seed).unwrap();
        let mut bench = Self {
            cable: Cable::new(&part, delays),
            far: FarEnd::new(ppm, seed),
            seen: Seen::default(),
            clock: Oscillator::new(part.pin("rx_clk"), WORD_HZ, seed * 997 % 6400),
            part,
        };
        bench.reset(&RESETS);
        bench.take();
        bench
    }

    /// The same, once the lanes are lined up.
    pub fn aligned(delays: [u32; 4], ppm: f64, seed: u64) -> Self {
        let mut bench = Self::new(delays, ppm, seed);
        bench.align();
        bench
    }

    pub fn reset(&mut self, resets: &[&str]) {
        resets.iter().for_each(|reset| self.part.set(reset, true));
        self.run(16);
        resets.iter().for_each(|reset| self.part.set(reset, false));
    }

    /// Waits for alignment, forgets what came before, and returns the cycles that it took.
    pub fn align(&mut self) -> usize {
        let cycles = (0..PATIENCE).find(|_| {
            self.run(1);
            self.part.is_high("aligned")
        });
        let delays = self.cable.lanes.each_ref().map(|lane| lane.delay);
        let cycles = cycles.unwrap_or_else(|| panic!("no alignment with delays {delays:?}"));
        self.run(8);
        self.take();
        cycles
    }

    pub fn take(&mut self) -> Seen {
        std::mem::take(&mut self.seen)
    }

    pub fn in_sync(&self) -> [bool; 4] {
        [0, 1, 2, 3].map(|lane| self.part.is_high(&format!("in_sync{lane}")))
    }

    /// Sends frames back to back, and returns all that has come out by the time they are through.
    pub fn send(&mut self, frames: &[Vec<u8>]) -> Seen {
        self.far.framer.frames.extend(frames.iter().cloned());
        while !self.far.framer.frames.is_empty() || !self.far.framer.columns.is_empty() {
            self.run(16);
        }
        self.run(64);
        self.take()
    }

    /// The same, and checks that they all arrive, with nothing amiss.
    pub fn carries(&mut self, frames: &[Vec<u8>]) -> Seen {
        let seen = self.send(frames);
        let delays = self.cable.lanes.each_ref().map(|lane| lane.delay);
        assert!(seen.deframer.frames == frames, "with delays {delays:?}");
        assert!(!seen.has_fault());
        assert_eq!((seen.slips, seen.code_errors), (0, [0; 4]));
        seen
    }

    /// Runs for this many cycles of the local clock.
    pub fn run(&mut self, cycles: usize) {
        const LANE_PORTS: [[&str; 2]; 4] = [
            ["lane0_clk", "code_error0"],
            ["lane1_clk", "code_error1"],
            ["lane2_clk", "code_error2"],
            ["lane3_clk", "code_error3"],
        ];
        let lanes = LANE_PORTS.map(|names| names.map(|name| self.part.pin(name)));
        let [data, control, deleted, inserted, slipped] =
            ["xgmii_rxd", "xgmii_rxc", "deleted", "inserted", "slipped"]
                .map(|name| self.part.pin(name));
        let end = self.seen.columns.len() + 2 * cycles;
        while self.seen.columns.len() < end {
            let now = (self.clock.next_edge_ps())
                .min(self.far.next_edge_ps())
                .min(self.cable.next_edge_ps());
            let were_high = lanes.each_ref().map(|[clock, _]| clock.is_high());
            self.cable.step(now);
            if let Some(words) = self.far.step(now) {
                self.cable.send(words, now);
            }
            let rose = self.clock.edge_at(now) == Some(true);
            self.part.evaluate(now);
            for (lane, [clock, error]) in lanes.iter().enumerate() {
                if clock.is_high() && !were_high[lane] {
                    self.seen.code_errors[lane] += usize::from(error.is_high());
                    self.seen.deleted += usize::from(lane == 0 && deleted.is_high());
                }
            }
            if rose {
                self.seen.inserted += 2 * usize::from(inserted.is_high());
                self.seen.slips += usize::from(slipped.is_high());
                for column in columns_of(data.get() as u64, control.get() as u8) {
                    self.seen.columns.push(column);
                    self.seen.deframer.take(column);
                }
            }
        }
    }
}

fn columns_of(data: u64, control: u8) -> [Column; 2] {
    let symbol = |byte: usize| {
        Symbol::from(data.to_le_bytes()[byte]) | (CONTROL * Symbol::from(control >> byte & 1))
    };
    [0, 4].map(|first| std::array::from_fn(|lane| symbol(first + lane)))
}
