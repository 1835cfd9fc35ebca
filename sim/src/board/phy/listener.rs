//! The PHY's transmit side, which holds the FPGA to RGMII's timing and to Ethernet's framing.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::{CONTROL, GAP_BYTES, MIN_FRAME_BYTES, PREAMBLE};
use crate::model::{Part, Port};

/// RGMII's setup time, and its hold time.
const STEADY_PS: u64 = 1000;
/// Bytes that are ignored after power-up, when the FPGA's registers hold anything.
const SETTLING_BYTES: usize = 4;

/// Samples TXD and TX_CTL on both edges of TXC.
pub struct Listener {
    /// The sound frames, without FCS.
    pub frames: VecDeque<Vec<u8>>,
    /// What was wrong with each of the others.
    pub flaws: Vec<&'static str>,
    /// How long it delays TXC. It is under 4 ns.
    pub delay_ps: u64,
    clock: Port,
    data: Port,
    control: Port,
    clock_level: bool,
    /// When the last edge of TXC takes effect, if it has not yet.
    sample_due_ps: Option<u64>,
    sampled_ps: u64,
    pins: u8,
    changed_ps: u64,
    first_half: u8,
    settling: usize,
    deaf: bool,
    burst: Vec<u8>,
    flaw: Option<&'static str>,
    gap: usize,
}

impl Listener {
    pub(super) fn new(part: &Part, delay_ps: u64) -> Self {
        Self {
            frames: VecDeque::new(),
            flaws: Vec::new(),
            delay_ps,
            clock: part.pin("rgmii_txc"),
            data: part.pin("rgmii_txd"),
            control: part.pin("rgmii_tx_ctl"),
            clock_level: false,
            sample_due_ps: None,
            sampled_ps: 0,
            pins: 0,
            changed_ps: 0,
            first_half: 0,
            settling: SETTLING_BYTES,
            deaf: false,
            burst: Vec::new(),
            flaw: None,
            gap: GAP_BYTES,
        }
    }

    pub(super) fn set_deaf(&mut self, deaf: bool) {
        self.deaf = deaf;
    }

    /// The pins change only in an evaluation, so a delayed sample can be taken at the next one.
    #[inline]
    pub(super) fn watch(&mut self, now_ps: u64) -> Result<()> {
        self.sample_if_due(now_ps)?;
        if self.clock.is_high() != self.clock_level {
            self.clock_level = !self.clock_level;
            self.sample_due_ps = Some(now_ps + self.delay_ps);
        }
        let pins = self.data.get() as u8 | (CONTROL * u8::from(self.control.is_high()));
        if pins != self.pins {
            let held_ps = now_ps - self.sampled_ps;
            ensure!(
                held_ps >= STEADY_PS,
                "RGMII's transmit pins were held for {held_ps} ps, not {STEADY_PS}"
            );
            (self.pins, self.changed_ps) = (pins, now_ps);
        }
        Ok(())
    }

    #[inline]
    fn sample_if_due(&mut self, now_ps: u64) -> Result<()> {
        let Some(due_ps) = self.sample_due_ps.take_if(|due_ps| *due_ps <= now_ps) else {
            return Ok(());
        };
        let steady_ps = due_ps - self.changed_ps;
        ensure!(
            steady_ps >= STEADY_PS,
            "RGMII's transmit pins were set up for {steady_ps} ps, not {STEADY_PS}"
        );
        self.sampled_ps = due_ps;
        match self.clock_level {
            true => self.first_half = self.pins,
            false if self.settling > 0 => self.settling -= 1,
            false => self.take_byte(self.first_half, self.pins),
        }
        Ok(())
    }

    fn take_byte(&mut self, first: u8, second: u8) {
        if first & CONTROL == 0 {
            if !self.burst.is_empty() {
                self.end_frame();
            }
            self.gap += 1;
            return;
        }
        if self.burst.is_empty() && self.gap < GAP_BYTES {
            self.flaw = Some("a short gap before it");
        }
        if second & CONTROL == 0 {
            self.flaw = Some("TX_ER");
        }
        self.burst.push(first & 0xF | second << 4);
        self.gap = 0;
    }

    fn end_frame(&mut self) {
        match self.flaw.take().map_or_else(|| unwrap(&self.burst), Err) {
            _ if self.deaf => {}
            Ok(frame) => self.frames.push_back(frame.to_vec()),
            Err(flaw) => self.flaws.push(flaw),
        }
        self.burst.clear();
    }
}

fn unwrap(burst: &[u8]) -> Result<&[u8], &'static str> {
    let rest = burst.strip_prefix(&PREAMBLE).ok_or("a wrong preamble")?;
    match rest.split_last_chunk() {
        Some((frame, &fcs)) if frame.len() >= MIN_FRAME_BYTES => {
            let sound = crc32fast::hash(frame) == u32::from_le_bytes(fcs);
            sound.then_some(frame).ok_or("a wrong FCS")
        }
        _ => Err("too few bytes"),
    }
}
