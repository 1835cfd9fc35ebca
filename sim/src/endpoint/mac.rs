//! One direction of a cable, with a MAC at each end that passes beats on as they come.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ttpgen_spec::config::Config;

use ttpgen_spec::header::FRAMING_BYTES;

use crate::model::{Part, Port, WIDEST_PORT};

/// How the MACs are clocked, and how far apart they are.
#[derive(Clone, Copy, Debug)]
pub struct MacTiming {
    /// The frequency of their clocks.
    pub hz: f64,
    /// They rest for one cycle in so many.
    pub rest_every: Option<u64>,
    /// From one MAC's input to the other's output.
    pub delay: Duration,
    /// What the wire carries in a cycle in which they do not rest.
    bytes_per_cycle: f64,
}

impl MacTiming {
    /// MACs that run at the line rate, and never rest. A wide one, which leaves much of a last
    /// beat empty, runs at `mac.clock` instead.
    pub fn steady(config: &Config, delay: Duration) -> Self {
        let bytes_per_second = config.line_rate_bps as f64 / 8.0;
        let hz = match config.mac_width {
            ..=64 => config.line_rate_bps as f64 / config.mac_width as f64,
            _ => config.mac_clock_hz as f64,
        };
        Self {
            hz,
            bytes_per_cycle: bytes_per_second / hz,
            rest_every: None,
            delay,
        }
    }

    /// The same rate on the clock of a 64b/66b gearbox, which rests for one cycle in 33.
    pub fn with_gearbox(self) -> Self {
        Self {
            hz: self.hz * 33.0 / 32.0,
            rest_every: Some(33),
            ..self
        }
    }
}

/// `tdata`, then `tkeep`, `tlast` and `tuser`.
type Beat = ([u8; WIDEST_PORT], [u128; 3]);

pub(super) struct Lane {
    pub bytes: u64,
    pub corruption: f64,
    sent: [Port; 3],
    sent_valid: Port,
    ready: Port,
    received: [Port; 4],
    received_valid: Port,
    in_flight: VecDeque<(u64, Beat)>,
    mid_frame: bool,
    /// Bytes that the wire has yet to carry, after this cycle. It is negative if there is room.
    owed: f64,
    cycle: u64,
    timing: MacTiming,
    rng: Rng,
}

impl Lane {
    pub fn new(from: &Part, to: &Part, timing: MacTiming, rng: Rng) -> Self {
        let sent = |signal| from.pin(&format!("m_axis_mac_{signal}"));
        let received = |signal| to.pin(&format!("s_axis_mac_{signal}"));
        Self {
            bytes: 0,
            corruption: 0.0,
            sent: ["tdata", "tkeep", "tlast"].map(sent),
            sent_valid: sent("tvalid"),
            ready: sent("tready"),
            received: ["tdata", "tkeep", "tlast", "tuser"].map(received),
            received_valid: received("tvalid"),
            in_flight: VecDeque::new(),
            mid_frame: false,
            owed: 0.0,
            cycle: 0,
            timing,
            rng,
        }
    }

    pub fn sample_sender(&mut self, now_ps: u64) -> Result<()> {
        let is_offered = self.sent_valid.is_high();
        ensure!(
            is_offered || !self.mid_frame,
            "the MAC ran dry inside a frame"
        );
        if !(is_offered && self.ready.is_high()) {
            return Ok(());
        }
        let (data, keep, last) = (self.sent[0].lanes(), self.sent[1].get(), self.sent[2].get());
        let used = keep.count_ones() as usize;
        self.mid_frame = last == 0;
        let on_wire = used + if self.mid_frame { 0 } else { FRAMING_BYTES };
        self.bytes += on_wire as u64;
        self.owed += on_wire as f64;
        let is_bad = !self.mid_frame && self.rng.f64() < self.corruption;
        let due_ps = now_ps + 1000 * self.timing.delay.as_nanos() as u64;
        (self.in_flight).push_back((due_ps, (data, [keep, last, is_bad.into()])));
        Ok(())
    }

    pub fn drive_sender(&mut self) {
        self.cycle += 1;
        let rests =
            (self.timing.rest_every).is_some_and(|period| self.cycle.is_multiple_of(period));
        if !rests {
            self.owed = self.owed.max(0.0) - self.timing.bytes_per_cycle;
        }
        self.ready.drive(!rests && self.owed < 0.0);
    }

    pub fn drive_receiver(&mut self, now_ps: u64) {
        let arrival = self.in_flight.pop_front_if(|(due_ps, _)| *due_ps <= now_ps);
        self.received_valid.drive(arrival.is_some());
        if let Some((_, (data, others))) = arrival {
            self.received[0].set_lanes(&data);
            (self.received[1..].iter().zip(others)).for_each(|(port, value)| port.set(value));
        }
    }
}
