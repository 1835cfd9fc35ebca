//! Register accesses that run the network until they are answered.

use anyhow::{Result, ensure};
use ttpgen_spec::registers::{
    COUNTERS, LAYER_COUNTERS, MEMORY_COUNTERS, NETWORK_COUNTERS, Register,
};

use super::Network;
use crate::node::{Access, address_of};

impl Network {
    /// Reads a register by name, running for as long as that takes.
    pub fn read(&mut self, core: usize, register: &str) -> Result<u32> {
        self.access(core, Access::Read(address_of(register)?))
    }

    /// Writes a register by name, running for as long as that takes.
    pub fn write(&mut self, core: usize, register: &str, value: u32) -> Result<()> {
        self.write_at(core, address_of(register)?, value)
    }

    /// Reads any address. An error response is an error.
    pub fn read_at(&mut self, core: usize, address: u16) -> Result<u32> {
        self.access(core, Access::Read(address))
    }

    /// Writes any address. An error response is an error.
    pub fn write_at(&mut self, core: usize, address: u16, value: u32) -> Result<()> {
        self.access(core, Access::Write(address, value)).map(drop)
    }

    fn access(&mut self, core: usize, access: Access) -> Result<u32> {
        let ticket = self.nodes[core].bus.start(access);
        loop {
            self.step()?;
            if let Some((data, response)) = self.nodes[core].bus.answer(ticket) {
                ensure!(
                    response == 0,
                    "core {core} answered {access:x?} with error {response}"
                );
                return Ok(data);
            }
        }
    }

    /// The sum of a counter over all cores.
    pub fn total(&mut self, counter: &str) -> Result<u64> {
        (0..self.nodes.len())
            .map(|core| self.read(core, counter).map(u64::from))
            .sum()
    }

    /// Every counter of a core that is not zero.
    pub fn counters(&mut self, core: usize) -> Result<Vec<(&'static str, u32)>> {
        let mut counters = COUNTERS.to_vec();
        if self.nodes[core].has_link_layer {
            counters.extend(LAYER_COUNTERS);
        }
        if self.nodes[core].has_network {
            counters.extend(NETWORK_COUNTERS);
        }
        if self.nodes[core].memory.is_some() {
            counters.extend(MEMORY_COUNTERS);
        }
        let read = |counter: &Register| Ok((counter.name, self.read_at(core, counter.address)?));
        let all: Vec<_> = counters.iter().map(read).collect::<Result<_>>()?;
        Ok(all.into_iter().filter(|&(_, count)| count != 0).collect())
    }
}
