//! A network with short timers, which leaves its last frames and its counters to a failed test.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use anyhow::Result;
use ttpgen_sim::harness::{FASTEST_TICK, Network, Setup};

use super::Trial;

/// Cycles in a tick. The other times here are in ticks.
pub const TICK: u64 = FASTEST_TICK as u64;
pub const MAX_TIMEOUT: u64 = 256;
pub const GIVE_UP: u64 = 4_096;
pub const FIRST_TIMEOUT: u64 = 64;
/// Longer than any frame waits in the simulated switch.
pub const MAX_FRAME_AGE: u64 = 400;

pub struct Lab {
    network: Network,
    post_mortem: Rc<RefCell<String>>,
    frame_age: u64,
}

impl Lab {
    /// Cores in reset, in which no register has been written.
    pub fn untouched(trial: &Trial, setup: &Setup) -> Result<Self> {
        Ok(Self {
            network: Network::new(setup)?,
            post_mortem: trial.post_mortem.clone(),
            frame_age: MAX_FRAME_AGE,
        })
    }

    /// Cores in reset, which take the times above after this reset and every later one.
    pub fn hurried(trial: &Trial, setup: &Setup) -> Result<Self> {
        let mut lab = Self::untouched(trial, setup)?;
        lab.set_all("tick_cycles", TICK)?;
        lab.set_all("max_frame_age", MAX_FRAME_AGE)?;
        lab.set_all("first_timeout", FIRST_TIMEOUT)?;
        lab.set_all("max_timeout", MAX_TIMEOUT)?;
        lab.set_all("give_up", GIVE_UP)?;
        Ok(lab)
    }

    /// As [`Self::hurried`], where a slow wire or LLR may make frames older than the presets do.
    pub fn for_any_core(trial: &Trial, setup: &Setup) -> Result<Self> {
        let (mut lab, config) = (Self::hurried(trial, setup)?, &trial.config);
        let line_bits = config.line_rate_bps as f64 / config.clock_hz as f64;
        let mut cycles = (MAX_FRAME_AGE * TICK) as f64 * 64.0 / line_bits;
        if config.link_llr {
            cycles += f64::from(lab.read(0, "llr_data_age_timer_max")?);
        }
        if config.link_cbfc {
            // Leaked credits return as quickly as the transport's hurried timers need.
            lab.set_all("cbfc_cc_timer", 16 * MAX_TIMEOUT)?;
        }
        lab.frame_age = MAX_FRAME_AGE.max(cycles as u64 / TICK);
        let frame_age = lab.frame_age;
        lab.set_all("max_frame_age", frame_age)?;
        Ok(lab)
    }

    /// Keeps a setting in every core.
    pub fn set_all(&mut self, register: &str, value: u64) -> Result<()> {
        (self.nodes.iter_mut()).try_for_each(|node| node.keep_setting(register, value.try_into()?))
    }

    /// Runs until a hurried core that has just been reset takes any handshake.
    pub fn wake(&mut self) -> Result<()> {
        let ticks = 2 * self.frame_age + 32;
        self.run(ticks * TICK)
    }
}

impl Deref for Lab {
    type Target = Network;

    fn deref(&self) -> &Network {
        &self.network
    }
}

impl DerefMut for Lab {
    fn deref_mut(&mut self) -> &mut Network {
        &mut self.network
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        let mut text = format!(
            "The last frames sent before cycle {}:\n{}",
            self.cycle(),
            self.recent_frames()
        );
        for core in 0..self.nodes.len() {
            let counters = self.counters(core).map_err(|error| format!("{error:#}"));
            text += &format!(
                "Counters of core {core} (node {:06x}): {counters:?}\n",
                self.nodes[core].id()
            );
        }
        self.post_mortem.replace(text);
    }
}
