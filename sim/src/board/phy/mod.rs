//! A gigabit PHY on RGMII, and the cable behind it.

mod deframer;
mod listener;
mod talker;

use std::time::Duration;

use anyhow::Result;
use ttpgen_fpga::Rgmii;

use crate::model::{Part, Port};
use listener::Listener;
use talker::Talker;

const HERTZ: f64 = 125e6;
/// What RGMII needs between data and clock, from one side or the other.
const SKEW_PS: u64 = 2000;
const TAP_PS: u64 = 25;
/// An assumed delay from the RXC pin to the input cells, which the FPGA's taps are there to offset.
const CLOCK_TREE_PS: u64 = 1000;

const PREAMBLE: [u8; 8] = [0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xD5];
const MIN_FRAME_BYTES: usize = 60;
const GAP_BYTES: usize = 12;
/// CTL's place beside the four data bits.
const CONTROL: u8 = 1 << 4;

/// What crosses the pins while RX_DV is high, and the gap after it.
#[derive(Clone, Debug)]
pub struct Burst {
    /// From the preamble to the FCS.
    pub bytes: Vec<u8>,
    /// The byte that has RX_ER.
    pub error_at: Option<usize>,
    /// In bytes.
    pub gap: usize,
}

impl Burst {
    /// These bytes with their preamble and FCS, but no padding.
    pub fn of(frame: &[u8]) -> Self {
        Self {
            bytes: [&PREAMBLE, frame, &crc32fast::hash(frame).to_le_bytes()].concat(),
            error_at: None,
            gap: GAP_BYTES,
        }
    }
}

/// The PHY. In reset it stops its receive clock, and loses what the FPGA sends.
pub struct RgmiiPhy {
    /// Its half that drives the FPGA.
    pub rx: Talker,
    /// Its half that the FPGA drives.
    pub tx: Listener,
    /// When each of its resets began and ended.
    pub resets: Vec<(Duration, Duration)>,
    reset_n: Option<Port>,
    reset_since_ps: Option<u64>,
}

impl RgmiiPhy {
    /// It delays TXC unless the FPGA does, and always delays RXC, which runs `ppm` fast.
    pub(super) fn new(part: &Part, wiring: Rgmii, ppm: f64, phase_ps: u64) -> Self {
        let fpga_delays = u64::from(wiring.tx_delay) * TAP_PS >= SKEW_PS / 2;
        let hertz = HERTZ * (1.0 + ppm / 1e6);
        Self {
            rx: Talker::new(part, hertz, SKEW_PS + phase_ps, SKEW_PS + CLOCK_TREE_PS),
            tx: Listener::new(part, if fpga_delays { 0 } else { SKEW_PS }),
            resets: Vec::new(),
            reset_n: part.has("phy_reset_n").then(|| part.pin("phy_reset_n")),
            reset_since_ps: None,
        }
    }

    /// Queues a frame for the FPGA, as a link partner's MAC would send it.
    pub fn send_frame(&mut self, frame: &[u8]) {
        let mut padded = frame.to_vec();
        padded.resize(frame.len().max(MIN_FRAME_BYTES), 0);
        self.rx.bursts.push_back(Burst::of(&padded));
    }

    /// Follows the FPGA's outputs, after an evaluation.
    #[inline]
    pub(super) fn watch(&mut self, now_ps: u64) -> Result<()> {
        let in_reset = self.reset_n.as_ref().is_some_and(|pin| !pin.is_high());
        if in_reset != self.reset_since_ps.is_some() {
            let time = |ps| Duration::from_nanos(ps / 1000);
            let ended = self.reset_since_ps.map(|since| (time(since), time(now_ps)));
            self.resets.extend(ended);
            self.reset_since_ps = in_reset.then_some(now_ps);
            self.rx.set_stopped(in_reset);
            self.tx.set_deaf(in_reset);
        }
        self.tx.watch(now_ps)
    }
}
