//! Four lanes in one direction, each with its own delay and its own recovered clock.

use super::coder::Lanes;
use crate::model::{Part, Port};

const LANE_BITS: u32 = 20;
/// The longest delay of a lane, in bit times.
pub const LONGEST_DELAY: u32 = u128::BITS - LANE_BITS;
/// When the clocks fall, after the sender's edge. Each has risen by then.
const FALL_PS: u64 = 5_000;
const NEVER: u64 = u64::MAX;

/// One lane of a cable.
pub struct Lane {
    /// In bit times, up to [`LONGEST_DELAY`].
    pub delay: u32,
    /// Noise arrives in place of the signal.
    pub pulled: bool,
    /// Its clock stands still.
    pub frozen: bool,
    /// Bits to invert in the next word that is sent.
    pub flip: u32,
    /// The last bits that were sent, the latest highest.
    recent: u128,
    clock: Port,
    data: Port,
    rise_ps: u64,
}

/// Drives the ports `laneN_clk` and `laneN_rx` of a design.
pub struct Cable {
    /// Its lanes, which may change at any time.
    pub lanes: [Lane; 4],
    noise: fastrand::Rng,
    fall_ps: u64,
}

impl Cable {
    /// A cable into `part`, with a delay in bit times for each lane.
    pub fn new(part: &Part, delays: [u32; 4]) -> Self {
        let lane = |index: usize| Lane {
            delay: delays[index],
            pulled: false,
            frozen: false,
            flip: 0,
            recent: 0,
            clock: part.pin(&format!("lane{index}_clk")),
            data: part.pin(&format!("lane{index}_rx")),
            rise_ps: NEVER,
        };
        Self {
            lanes: std::array::from_fn(lane),
            noise: fastrand::Rng::with_seed(0),
            fall_ps: NEVER,
        }
    }

    /// Takes what the sender puts out at an edge of its clock.
    pub fn send(&mut self, words: Lanes, now_ps: u64) {
        for (lane, word) in self.lanes.iter_mut().zip(words) {
            let word = match lane.pulled {
                true => self.noise.u32(..1 << LANE_BITS),
                false => word ^ std::mem::take(&mut lane.flip),
            };
            lane.recent = lane.recent >> LANE_BITS | u128::from(word) << LONGEST_DELAY;
            let arriving = lane.recent >> (LONGEST_DELAY - lane.delay);
            lane.data.set(arriving % (1 << LANE_BITS));
            if !lane.frozen {
                // A recovered clock may have any phase. This one follows from the delay.
                lane.rise_ps = now_ps + 100 + u64::from(lane.delay % 7) * 800;
            }
        }
        self.fall_ps = now_ps + FALL_PS;
    }

    /// When [`Self::step`] is next due.
    pub fn next_edge_ps(&self) -> u64 {
        let rises = self.lanes.iter().map(|lane| lane.rise_ps);
        rises.fold(self.fall_ps, u64::min)
    }

    /// Makes the clock edges that are due.
    pub fn step(&mut self, now_ps: u64) {
        for lane in &mut self.lanes {
            if lane.rise_ps <= now_ps {
                lane.clock.drive(true);
                lane.rise_ps = NEVER;
            } else if self.fall_ps <= now_ps {
                lane.clock.drive(false);
            }
        }
        if self.fall_ps <= now_ps {
            self.fall_ps = NEVER;
        }
    }
}
