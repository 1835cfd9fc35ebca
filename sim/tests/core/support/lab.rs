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
}

impl Lab {
    /// Cores in reset, in which no register has been written.
    pub fn untouched(trial: &Trial, setup: &Setup) -> Result<Self> {
        Ok(Self {
            network: Network::new(setup)?,
            post_mortem: trial.post_mortem.clone(),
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

    /// Keeps a setting in every core.
    pub fn set_all(&mut self, register: &str, value: u64) -> Result<()> {
        (self.nodes.iter_mut()).try_for_each(|node| node.keep_setting(register, value.try_into()?))
    }

    /// Runs until a hurried core that has just been reset takes any handshake.
    pub fn wake(&mut self) -> Result<()> {
        self.run((2 * MAX_FRAME_AGE + 32) * TICK)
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
