//! One `ttp_switch`, with its register bus. Its outputs are checked as a core's are.

use anyhow::Result;
use fastrand::Rng;
use ttpgen_spec::config::Config;

use super::{Beat, Bus, Mac, RESET_CYCLES, mac};
use crate::model::{Pins, Port};

pub(crate) struct SwitchNode {
    pub macs: Vec<Mac>,
    pub bus: Bus,
    reset: Port,
    reset_left: u32,
    rng: Rng,
}

impl SwitchNode {
    pub fn new(pins: &Pins, config: &Config, address: u64, rng: Rng) -> Result<Self> {
        pins.port("local_mac")?.set(address.into());
        let mut switch = Self {
            macs: Mac::all(pins, config)?,
            bus: Bus::new(pins)?,
            reset: pins.input("rst")?,
            reset_left: 0,
            rng,
        };
        switch.reset();
        Ok(switch)
    }

    pub fn reset(&mut self) {
        self.reset_left = RESET_CYCLES;
        self.macs.iter_mut().for_each(Mac::reset);
        self.bus.reset();
    }

    pub fn in_reset(&self) -> bool {
        self.reset_left > 0
    }

    pub fn drive(&mut self) {
        self.reset.drive(self.in_reset());
        if !self.in_reset() {
            self.bus.drive(&mut self.rng);
        }
    }

    pub fn sample(&mut self, sent: impl FnMut(usize, Beat)) -> Result<()> {
        if self.in_reset() {
            self.reset_left -= 1;
            return Ok(());
        }
        self.bus.sample()?;
        mac::sample(&mut self.macs, sent)
    }
}
