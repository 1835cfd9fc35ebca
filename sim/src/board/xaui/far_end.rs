use super::coder::{Coder, Framer, Lanes};

/// The rate of XGMII's words, and of a lane's pairs of code groups.
pub const WORD_HZ: f64 = 156.25e6;

/// A sender with a clock of its own.
pub struct FarEnd {
    /// What it sends.
    pub framer: Framer,
    /// How much faster than [`WORD_HZ`] its clock runs, in parts per million.
    pub ppm: f64,
    /// How it codes that.
    pub coder: Coder,
    next_edge_fs: u64,
}

impl FarEnd {
    /// The seed chooses its idles.
    pub fn new(ppm: f64, seed: u64) -> Self {
        Self {
            framer: Framer::default(),
            ppm,
            coder: Coder::new(seed),
            next_edge_fs: 0,
        }
    }

    /// When [`Self::step`] is next due.
    pub fn next_edge_ps(&self) -> u64 {
        self.next_edge_fs / 1000
    }

    /// The words that it sends, if they are due.
    pub fn step(&mut self, now_ps: u64) -> Option<Lanes> {
        (self.next_edge_ps() <= now_ps).then(|| {
            self.next_edge_fs += (1e15 / WORD_HZ / (1.0 + self.ppm / 1e6)).round() as u64;
            let columns = [(); 2].map(|()| self.framer.column());
            self.coder.encode(columns)
        })
    }
}
