//! User logic around the remote-memory engine: what drives and checks its five ports.

pub mod arithmetic;
mod burst;
mod channel;
mod checker;
pub mod collective;
mod command;
mod commands;
mod manager;
mod ram;
mod sparse;

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::model::Pins;
use crate::node::Reader;
pub use burst::{Burst, BurstKind, PAGE_BYTES, Response};
pub use channel::Paces;
pub use command::{Command, Completion, Remote};
pub use commands::Commands;
pub use manager::{Answer, Manager};
pub use ram::{Manner, Ram, Touch};
pub use sparse::Sparse;

/// It is reset with the core: queues are emptied, but settings, results and the RAM's bytes stay.
pub struct Memory {
    /// On `s_axi_mem`.
    pub manager: Manager,
    /// On `m_axi_mem`.
    pub ram: Ram,
    /// On `s_axis_command` and `m_axis_completion`.
    pub commands: Commands,
    /// On `m_axis_message`. `first_of_life` marks a message's first piece.
    pub messages: Reader,
}

impl Memory {
    pub(crate) fn new(pins: &Pins) -> Result<Self> {
        Ok(Self {
            manager: Manager::new(pins)?,
            ram: Ram::new(pins)?,
            commands: Commands::new(pins)?,
            messages: Reader::on(pins, "m_axis_message".to_owned())?,
        })
    }

    /// Whether every burst has been answered, and every command completed.
    pub fn is_idle(&self) -> bool {
        self.manager.outstanding() == 0 && self.commands.outstanding() == 0
    }

    /// Forgets the messages and arrivals so far, as a node must that has no use for them.
    pub(crate) fn discard_mail(&mut self) {
        self.messages.packets.clear();
        self.commands.arrivals.clear();
    }

    pub(crate) fn reset(&mut self) {
        self.manager.reset();
        self.ram.reset();
        self.commands.reset();
        self.messages.reset();
    }

    #[inline(never)]
    pub(crate) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        self.manager.drive(cycle, rng);
        self.ram.drive(cycle, rng);
        self.commands.drive(cycle, rng);
        self.messages.drive(cycle, rng);
    }

    #[inline(never)]
    pub(crate) fn sample(&mut self, cycle: u64) -> Result<()> {
        self.manager.sample(cycle).context("on s_axi_mem")?;
        self.ram.sample(cycle).context("on m_axi_mem")?;
        self.commands.sample(cycle)?;
        self.messages.sample(cycle)
    }
}
