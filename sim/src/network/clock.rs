//! Simulated time, which may run fast while nothing but timers is at work.

use std::time::Duration;

/// The shortest tick, in cycles, at which the core's timer scan keeps up.
pub const FASTEST_TICK: u32 = 16;
/// Cycles of silence before time is sped up: more than a core takes over a full receive buffer.
const QUIET_CYCLES: u64 = 4_096;
const NANOSECONDS: u128 = 1_000_000_000;

pub(crate) struct Clock {
    pub cycle: u64,
    /// The real length of a tick in cycles, if idle time is to be skipped.
    pub real_tick: Option<u32>,
    hertz: u64,
    /// The waveform shows the clock as it ran, with no time skipped.
    half_period_ps: u64,
    quiet: u64,
    fast_cycles: u64,
}

impl Clock {
    pub fn new(hertz: u64) -> Self {
        let half_period_ps = 500_000_000_000 / hertz;
        Self {
            cycle: 0,
            real_tick: None,
            hertz,
            half_period_ps,
            quiet: 0,
            fast_cycles: 0,
        }
    }

    /// When in this cycle `clk` goes to `level`, in picoseconds.
    pub fn edge(&self, level: bool) -> u64 {
        (2 * self.cycle + u64::from(level)) * self.half_period_ps
    }

    /// Ends a cycle. Returns a tick length if the cores must now change to it.
    #[inline]
    pub fn advance(&mut self, is_quiet: impl FnOnce() -> bool) -> Option<u32> {
        self.cycle += 1;
        let real_tick = self.real_tick?;
        let was_fast = self.quiet >= QUIET_CYCLES;
        self.fast_cycles += u64::from(was_fast);
        self.quiet = if is_quiet() { self.quiet + 1 } else { 0 };
        let is_fast = self.quiet >= QUIET_CYCLES;
        (is_fast != was_fast).then_some(if is_fast { FASTEST_TICK } else { real_tick })
    }

    pub fn time(&self) -> Duration {
        let gain = self.real_tick.map_or(0, |tick| tick - FASTEST_TICK);
        let cycles = self.cycle + self.fast_cycles * u64::from(gain) / u64::from(FASTEST_TICK);
        Duration::from_nanos((u128::from(cycles) * NANOSECONDS / u128::from(self.hertz)) as u64)
    }

    pub fn cycles_in(&self, time: Duration) -> u64 {
        (time.as_nanos() * u128::from(self.hertz)).div_ceil(NANOSECONDS) as u64
    }
}
