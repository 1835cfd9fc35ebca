//! Clocks with no common period.

use super::Port;

const FEMTOSECONDS_PER_PICOSECOND: u64 = 1000;

/// A free-running clock on an input. Each edge falls on a whole picosecond, but no error adds up,
/// so an offset of a few parts in a million is kept.
pub struct Oscillator {
    port: Port,
    half_period_fs: u64,
    next_edge_fs: u64,
    stopped: bool,
}

impl Oscillator {
    /// Starts low, and first rises half a period after `start_ps`.
    pub fn new(port: Port, hz: f64, start_ps: u64) -> Self {
        let half_period_fs = (0.5e15 / hz).round() as u64;
        port.drive(false);
        Self {
            port,
            half_period_fs,
            next_edge_fs: start_ps * FEMTOSECONDS_PER_PICOSECOND + half_period_fs,
            stopped: false,
        }
    }

    /// The time of its next edge.
    pub fn next_edge_ps(&self) -> u64 {
        self.next_edge_fs / FEMTOSECONDS_PER_PICOSECOND
    }

    /// A stopped clock keeps its level.
    pub fn set_stopped(&mut self, stopped: bool) {
        self.stopped = stopped;
    }

    /// Makes the edge that is due at `now_ps`, if there is one, and returns the new level.
    pub fn edge_at(&mut self, now_ps: u64) -> Option<bool> {
        if self.next_edge_ps() > now_ps {
            return None;
        }
        self.next_edge_fs += self.half_period_fs;
        (!self.stopped).then(|| {
            let level = !self.port.is_high();
            self.port.drive(level);
            level
        })
    }
}
