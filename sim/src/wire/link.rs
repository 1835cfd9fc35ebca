//! The wire as a link layer has it: one cable, which may be noisy or pulled.

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use ttpgen_spec::config::Config;
use ttpgen_spec::link::CABLE_NS_PER_METRE;

use super::coded::Coded;
use super::{Forgeries, Noise, Wire};
use crate::model::Pins;

/// The one-way delay of the cable that `config` describes, with the PHYs at its ends.
pub(crate) fn cable_delay(config: &Config) -> Duration {
    Duration::from_nanos(config.link_cable_metres * CABLE_NS_PER_METRE + config.link_phy_delay_ns)
}

impl Wire {
    /// Takes the switch from between two cores.
    pub(crate) fn join_directly(&mut self) {
        self.point_to_point = true;
    }

    /// Joins two cores on XGMII. Of the faults, only the delay then applies.
    pub(crate) fn join_xgmii(&mut self, cores: &[Pins], rng: &mut Rng) -> Result<()> {
        self.coded = Some(Coded::new(cores, rng)?);
        Ok(())
    }

    /// Sets the errors on the coded stream that reaches each core.
    pub fn set_noise(&mut self, noise: Noise) {
        (self.cables.iter_mut()).for_each(|cable| cable.receiver.errors.set(noise));
        self.coded
            .iter_mut()
            .for_each(|coded| coded.set_noise(noise));
    }

    pub(crate) fn set_pulled(&mut self, pulled: bool) {
        self.pulled = pulled;
    }

    /// What noise has made of the control words between cores on XGMII.
    pub fn forgeries(&self) -> Forgeries {
        (self.coded.as_ref()).map_or_else(Forgeries::default, |coded| coded.forgeries)
    }

    /// Starts a cycle for a core on XGMII. Returns the frame that it ends.
    pub(crate) fn carry_xgmii(&mut self, core: usize, cycle: u64) -> Option<Vec<u8>> {
        let delay = self.cables[core].dice.faults.delay;
        self.coded.as_mut()?.carry(core, cycle, delay, self.pulled)
    }

    #[inline]
    pub(crate) fn clock(&self, level: bool) {
        self.coded.iter().for_each(|coded| coded.clock(level));
    }
}
