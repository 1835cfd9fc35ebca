//! The PHY's transmit side, which holds the FPGA to RGMII's timing.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::CONTROL;
use super::deframer::Deframer;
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
    deframer: Deframer,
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
            deframer: Deframer::new(),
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
        if first & CONTROL != 0 {
            let error = second & CONTROL == 0;
            return self.deframer.take(first & 0xF | second << 4, error);
        }
        match self.deframer.pause().filter(|_| !self.deaf) {
            Some(Ok(frame)) => self.frames.push_back(frame),
            Some(Err(flaw)) => self.flaws.push(flaw),
            None => {}
        }
    }
}
