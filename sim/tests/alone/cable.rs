//! One direction of the cable, with the MACs if the carrier needs them.

use std::collections::VecDeque;

use anyhow::Result;
use fastrand::Rng;
use ttpgen_sim::harness::{Pins, Port};
use ttpgen_spec::config::{Carrier, Config};

use crate::end::{Beat, Stream};

pub const DELAY_CYCLES: usize = 100;
/// FCS, preamble and gap.
const FRAMING_BYTES: f64 = 24.0;
const XGMII_IDLE: Beat = Beat {
    data: [0x07; 64],
    keep: 0xFF,
    last: false,
    user: false,
};

enum Ports {
    Mac(Mac),
    /// `txd`, `txc`, and the peer's `rxd` and `rxc`.
    Xgmii([Port; 4]),
}

struct Mac {
    from: Stream,
    ready: Port,
    to: Stream,
    bad: Port,
    in_frame: bool,
    damaged: bool,
    /// Bytes that the wire has yet to carry, and those that it carries in a cycle.
    backlog: f64,
    rate: f64,
}

pub struct Cable {
    ports: Ports,
    in_flight: VecDeque<Option<Beat>>,
    /// The chance that a beat of a frame has a wrong bit.
    pub error_rate: f32,
    pub errors: usize,
    /// If set, it gets the bytes of each frame that the MAC takes. The last is unfinished.
    pub tap: Option<Vec<Vec<u8>>>,
}

impl Cable {
    pub fn new(config: &Config, from: &Pins, to: &Pins) -> Result<Self> {
        let ports = match config.link_carrier {
            Carrier::Ue => Ports::Xgmii([
                from.port("xgmii_txd")?,
                from.port("xgmii_txc")?,
                to.port("xgmii_rxd")?,
                to.port("xgmii_rxc")?,
            ]),
            Carrier::Framed => {
                to.input("mac_down")?;
                Ports::Mac(Mac {
                    from: Stream::new(from, "m_axis_mac")?,
                    ready: from.input("m_axis_mac_tready")?,
                    to: Stream::new(to, "s_axis_mac")?,
                    bad: to.input("s_axis_mac_tuser")?,
                    in_frame: false,
                    damaged: false,
                    backlog: 0.0,
                    rate: config.line_rate_bps as f64 / 8.0 / config.clock_hz as f64,
                })
            }
        };
        Ok(Self {
            ports,
            in_flight: vec![None; DELAY_CYCLES].into(),
            error_rate: 0.0,
            errors: 0,
            tap: None,
        })
    }

    pub fn drive(&mut self) {
        let beat = self.in_flight.pop_front().flatten();
        match &mut self.ports {
            Ports::Xgmii([.., data, control]) => {
                data.set_lanes(&beat.unwrap_or(XGMII_IDLE).data);
                control.set(beat.unwrap_or(XGMII_IDLE).keep);
            }
            Ports::Mac(mac) => {
                mac.to.drive(beat);
                mac.bad.drive(beat.is_some_and(|beat| beat.user));
                mac.backlog = (mac.backlog - mac.rate).max(0.0);
                mac.ready.drive(mac.backlog < mac.rate);
            }
        }
    }

    /// What an end sends while it is held in reset is lost.
    pub fn sample(&mut self, rng: &mut Rng, is_running: bool) {
        let error = u8::from(rng.f32() < self.error_rate) << rng.u8(..8);
        let beat = match &mut self.ports {
            _ if !is_running => None,
            Ports::Xgmii([data, control, ..]) => {
                // Control words have no check of their own, so errors spare them and the preamble.
                let follows_data = self.in_flight.back().unwrap().is_some_and(|b| b.keep == 0);
                let error = if control.get() == 0 && follows_data {
                    error
                } else {
                    0
                };
                self.errors += usize::from(error != 0);
                let mut data = data.lanes();
                data[0] ^= error;
                Some(Beat {
                    data,
                    keep: control.get(),
                    ..XGMII_IDLE
                })
            }
            Ports::Mac(mac) => mac
                .take(error)
                .inspect(|_| self.errors += usize::from(error != 0)),
        };
        if let (Some(frames), Some(beat)) = (&mut self.tap, beat) {
            let mut frame = frames.pop().unwrap_or_default();
            frame.extend(&beat.data[..beat.keep.count_ones() as usize]);
            frames.push(frame);
            frames.extend(beat.last.then(Vec::new));
        }
        self.in_flight.push_back(beat);
    }
}

impl Mac {
    fn take(&mut self, error: u8) -> Option<Beat> {
        assert!(
            self.from.valid.is_high() || !self.in_frame,
            "a frame paused"
        );
        if !self.from.valid.is_high() || !self.ready.is_high() {
            return None;
        }
        let mut beat = self.from.sample();
        beat.data[0] ^= error;
        self.damaged |= error != 0;
        self.in_frame = !beat.last;
        self.backlog += f64::from(beat.keep.count_ones());
        if beat.last {
            self.backlog += FRAMING_BYTES;
            beat.user = std::mem::take(&mut self.damaged);
        }
        Some(beat)
    }
}
