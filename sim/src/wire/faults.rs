//! What the wire does to frames.

use fastrand::Rng;

use ttpgen_spec::header::{HEADER_BYTES, MAX_PAYLOAD_BYTES};

use super::WireCounts;

/// The faults of one direction. Shares are per frame, from 0 to 1. The default is a perfect wire.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Faults {
    /// The share of frames lost.
    pub loss: f64,
    /// The mean length of a run of losses. Up to 1, each loss is independent.
    pub burst: f64,
    /// The share that arrive with a bit flipped, and marked bad as an FCS check would.
    pub corrupt: f64,
    /// The share that arrive twice.
    pub duplicate: f64,
    /// The share held back, for up to four full frames' time, while later ones pass.
    pub reorder: f64,
    /// Cycles added to every frame's journey.
    pub delay: u64,
}

/// What a filter decides for a frame, before the random faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Let it go on.
    Pass,
    /// Lose it.
    Drop,
    /// Give it a bad FCS.
    Spoil,
    /// Deliver it now, and again this many cycles later.
    Repeat(u64),
    /// Deliver it this many cycles late.
    Delay(u64),
}

/// How one copy of a frame arrives.
pub(super) struct Fate {
    pub delay: u64,
    pub flipped_bit: Option<usize>,
}

/// Draws the faults of one direction.
pub(super) struct Dice {
    pub faults: Faults,
    rng: Rng,
    in_burst: bool,
}

impl Dice {
    pub fn new(rng: Rng) -> Self {
        Self {
            faults: Faults::default(),
            rng,
            in_burst: false,
        }
    }

    /// Draws and counts what happens to a frame, which is held back for `longest` cycles at most.
    pub fn fates(
        &mut self,
        verdict: Verdict,
        longest: u64,
        counts: &mut WireCounts,
    ) -> impl Iterator<Item = Fate> + use<> {
        let copies = match verdict {
            _ if verdict == Verdict::Drop || self.loses() => [None, None],
            Verdict::Repeat(later) => [Some(0), Some(later)],
            Verdict::Delay(late) => [Some(late), None],
            _ => [Some(0), self.duplicates().then_some(0)],
        };
        counts.lost += u64::from(copies[0].is_none());
        counts.duplicated += u64::from(copies[1].is_some());
        let mut fate = |late: u64| {
            let (held, flipped_bit) = (self.holds_back(longest), self.corrupts());
            counts.reordered += u64::from(held.is_some());
            counts.corrupted += u64::from(flipped_bit.is_some());
            let delay = self.faults.delay + late + held.unwrap_or(0);
            Fate { delay, flipped_bit }
        };
        copies.map(|late| late.map(&mut fate)).into_iter().flatten()
    }

    /// Gilbert's two-state model, set so that the share lost is `loss` whatever `burst` is.
    pub fn loses(&mut self) -> bool {
        let Faults { loss, burst, .. } = self.faults;
        let recovery = (1.0 / burst).min(1.0 - loss);
        let chance = match self.in_burst {
            _ if burst <= 1.0 || loss <= 0.0 || loss >= 1.0 => loss,
            true => 1.0 - recovery,
            false => recovery * loss / (1.0 - loss),
        };
        self.in_burst = self.happens(chance);
        self.in_burst
    }

    pub fn fork(&mut self) -> Rng {
        self.rng.fork()
    }

    pub fn duplicates(&mut self) -> bool {
        self.happens(self.faults.duplicate)
    }

    /// The bit to flip, which half the time is in the header. One past the end is in the FCS.
    pub fn corrupts(&mut self) -> Option<usize> {
        self.happens(self.faults.corrupt).then(|| {
            let bytes = HEADER_BYTES
                + if self.rng.bool() {
                    MAX_PAYLOAD_BYTES
                } else {
                    0
                };
            self.rng.u32(..8 * bytes as u32) as usize
        })
    }

    /// The cycles for which to hold a frame back.
    pub fn holds_back(&mut self, longest: u64) -> Option<u64> {
        self.happens(self.faults.reorder)
            .then(|| self.rng.u64(1..=longest))
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.rng.f64() < chance
    }
}
