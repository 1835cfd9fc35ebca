//! What an ordinary PCS and MAC make of the frames on a noisy or pulled cable.

use fastrand::Rng;
use ttpgen_spec::config::Config;

use super::noise::Errors;
use crate::node::Beat;

const BLOCK_BYTES: usize = 8;
const SYNC_BITS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Between,
    Passing {
        damaged: bool,
    },
    /// The MAC missed the frame's start, or has ended it already.
    Missing,
}

pub(super) struct Receiver {
    pub errors: Errors,
    /// Frames that noise or a pull damaged, and those that it hid altogether.
    pub damaged: u64,
    pub missed: u64,
    state: State,
    /// What the descrambler will add to the next block.
    echo: u64,
    blocks_per_cycle: f64,
}

impl Receiver {
    pub fn new(config: &Config, rng: Rng) -> Self {
        Self {
            errors: Errors::new(rng),
            damaged: 0,
            missed: 0,
            state: State::Between,
            echo: 0,
            blocks_per_cycle: config.line_rate_bps as f64 / 64.0 / config.clock_hz as f64,
        }
    }

    /// Takes a beat off the cable, with whether it ends a bad frame. Returns what the core gets.
    #[inline]
    pub fn pass(
        &mut self,
        (mut beat, bad): (Beat, bool),
        pulled: bool,
        cycle: u64,
    ) -> Option<(Beat, bool)> {
        let ends = beat.last;
        if self.state == State::Between {
            let misses = pulled || self.hits_preamble(cycle);
            self.missed += u64::from(misses);
            self.state = match misses {
                true => State::Missing,
                false => State::Passing { damaged: false },
            };
        }
        let mut passed = None;
        if let State::Passing { damaged } = self.state {
            let damaged = damaged | pulled | self.damage(&mut beat);
            beat.last |= pulled;
            self.damaged += u64::from(damaged && beat.last);
            self.state = match beat.last {
                true => State::Missing,
                false => State::Passing { damaged },
            };
            passed = Some((beat, beat.last && (bad || damaged)));
        }
        if ends {
            self.state = State::Between;
        }
        passed
    }

    fn hits_preamble(&mut self, cycle: u64) -> bool {
        if (self.errors).skip_to((cycle as f64 * self.blocks_per_cycle) as u64) {
            self.echo = 0;
        }
        self.block().1
    }

    /// A last beat is followed by a block with the FCS or the frame's end.
    fn damage(&mut self, beat: &mut Beat) -> bool {
        if self.errors.is_silent() {
            return false;
        }
        let mut damaged = false;
        for block in 0..beat.len().div_ceil(BLOCK_BYTES) {
            let (flips, wrong) = self.block();
            beat.flip(BLOCK_BYTES * block, flips);
            damaged |= wrong;
        }
        damaged | (beat.last && self.block().1)
    }

    /// The next block's wrong data bits, and whether anything in it is wrong. The descrambler,
    /// 1 + x^39 + x^58, makes three errors of each.
    fn block(&mut self) -> (u64, bool) {
        let flips = self.errors.next();
        let data = flips >> SYNC_BITS;
        let spread = data ^ data << 39 ^ data << 58 ^ u128::from(self.echo);
        self.echo = (spread >> 64) as u64;
        (spread as u64, flips != 0 || spread as u64 != 0)
    }
}
