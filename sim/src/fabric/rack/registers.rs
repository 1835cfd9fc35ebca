//! Register accesses that run the rack until they are answered, and the start-up that needs them.

use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Top;
use ttpgen_spec::registers::{
    COUNTERS, FABRIC_COUNTERS, LAYER_COUNTERS, PORT_SELECT, Register, SWITCH_COUNTERS,
};

use super::{Device, End, Rack};
use crate::node::{Access, address_of};

/// Bits of `layer_status`.
const LLR_IS_UP: u32 = 1 << 4;
const CREDITS_IN_STEP: u32 = 1 << 5;
/// Ticks after which a core with a `max_frame_age` of one takes any handshake.
const SHORT_SILENCE: u64 = 4;
/// Longer than the time between two CC_Updates, and an answer over the longest cable.
const SETTLING: Duration = Duration::from_millis(2);

impl Rack {
    /// Ends the cores' silence, which is safe while no old frame is under way. Then it waits for
    /// the kept writes and the link layers. Timers keep their true length.
    pub fn wake(&mut self) -> Result<()> {
        let mut tick = 0;
        let mut ages = Vec::new();
        for core in self.cores() {
            ages.push((core, self.read(core, "max_frame_age")?));
            tick = tick.max(self.read(core, "tick_cycles")?);
        }
        self.write_all(&self.cores(), "max_frame_age", 1)?;
        self.run(SHORT_SILENCE * u64::from(tick))?;
        for (core, age) in ages {
            self.write(core, "max_frame_age", age)?;
        }
        self.wait_for_links()
    }

    /// Runs until the link layers are up at both ends of every cable that is in.
    pub fn wait_for_links(&mut self) -> Result<()> {
        let deadline = self.cycle() + self.cycles_in(SETTLING);
        let mut waiting = self.joined();
        waiting.retain(|&end| self.agreed(end) != 0);
        while let Some(&first) = waiting.first() {
            let statuses = self.read_ports(&waiting, "layer_status")?;
            ensure!(
                self.cycle() < deadline,
                "the link layer of {first} did not come up in {SETTLING:?}: layer_status is {:#x}",
                statuses[0]
            );
            let mut statuses = statuses.into_iter();
            waiting.retain(|&end| self.agreed(end) & !statuses.next().unwrap_or(0) != 0);
        }
        // A bus answers in order, so its kept writes are then through.
        self.total_of(&self.switches(), "port_count").map(drop)
    }

    /// The bits of `layer_status` that both ends of a cable can set.
    fn agreed(&self, end: End) -> u32 {
        let own = |end: End| {
            let config = self.config(end.device);
            (u32::from(config.link_llr) * LLR_IS_UP)
                | (u32::from(config.link_cbfc) * CREDITS_IN_STEP)
        };
        own(end) & self.peer(end).map_or(0, own)
    }

    /// Reads a register by name.
    pub fn read(&mut self, device: Device, register: &str) -> Result<u32> {
        self.read_at(device, address_of(register)?)
    }

    /// Writes a register by name.
    pub fn write(&mut self, device: Device, register: &str, value: u32) -> Result<()> {
        self.write_all(&[device], register, value)
    }

    /// Writes the same register of several parts at once.
    pub fn write_all(&mut self, devices: &[Device], register: &str, value: u32) -> Result<()> {
        let access = Access::Write(address_of(register)?, value);
        (self.access(devices.iter().map(|&device| (device, access)).collect())).map(drop)
    }

    /// Reads any address. An error response is an error.
    pub fn read_at(&mut self, device: Device, address: u16) -> Result<u32> {
        Ok(self.access(vec![(device, Access::Read(address))])?[0])
    }

    /// Writes any address. An error response is an error.
    pub fn write_at(&mut self, device: Device, address: u16, value: u32) -> Result<()> {
        (self.access(vec![(device, Access::Write(address, value))])).map(drop)
    }

    /// Posts a write now and after every reset of the part, as a host's start-up code would.
    pub fn keep_setting(&mut self, device: Device, register: &str, value: u32) -> Result<()> {
        self.bus(device).keep_only(address_of(register)?, value);
        Ok(())
    }

    /// The same for a run of writes by address, such as a routing table.
    pub fn keep_writes(&mut self, device: Device, writes: &[(u16, u32)]) {
        self.bus(device).keep(writes);
    }

    /// Reads a register that `port_select` chooses.
    pub fn read_port(&mut self, end: End, register: &str) -> Result<u32> {
        Ok(self.read_ports(&[end], register)?[0])
    }

    /// Writes one.
    pub fn write_port(&mut self, end: End, register: &str, value: u32) -> Result<()> {
        let accesses = self.at_port(end, Access::Write(address_of(register)?, value));
        self.access(accesses).map(drop)
    }

    /// Reads one for several ports, the parts side by side.
    pub fn read_ports(&mut self, ends: &[End], register: &str) -> Result<Vec<u32>> {
        let read = Access::Read(address_of(register)?);
        self.access(
            ends.iter()
                .flat_map(|&end| self.at_port(end, read))
                .collect(),
        )
    }

    /// The sum of a counter over some parts, and over their ports if each has its own.
    pub fn total_of(&mut self, devices: &[Device], counter: &str) -> Result<u64> {
        let counts = if is_among(counter, &[LAYER_COUNTERS, SWITCH_COUNTERS]) {
            let mut ends = self.ends.clone();
            ends.retain(|end| devices.contains(&end.device));
            self.read_ports(&ends, counter)?
        } else {
            let read = Access::Read(address_of(counter)?);
            self.access(devices.iter().map(|&device| (device, read)).collect())?
        };
        Ok(counts.into_iter().map(u64::from).sum())
    }

    /// The sum of a counter over all the parts that have it.
    pub fn total(&mut self, counter: &str) -> Result<u64> {
        let mut devices = [self.cores(), self.switches()].concat();
        match is_among(counter, &[LAYER_COUNTERS, SWITCH_COUNTERS, FABRIC_COUNTERS]) {
            true => devices.retain(|&device| is_among(counter, &self.pages(device))),
            false => devices = self.cores(),
        }
        self.total_of(&devices, counter)
    }

    /// Every counter of a part that is not zero, summed over its ports.
    pub fn counters(&mut self, device: Device) -> Result<Vec<(&'static str, u64)>> {
        let mut counters = Vec::new();
        for Register { name, .. } in self.pages(device).concat() {
            counters.push((name, self.total_of(&[device], name)?));
        }
        counters.retain(|&(_, count)| count != 0);
        Ok(counters)
    }

    fn pages(&self, device: Device) -> Vec<&'static [Register]> {
        let config = self.config(device);
        let pages = [
            (config.top == Top::Core, COUNTERS),
            (config.is_fabric(), FABRIC_COUNTERS),
            (config.top == Top::Switch, SWITCH_COUNTERS),
            (config.has_link_layer(), LAYER_COUNTERS),
        ];
        (pages
            .into_iter()
            .filter_map(|(has, page)| has.then_some(page)))
        .collect()
    }

    fn at_port(&self, End { device, port }: End, access: Access) -> Vec<(Device, Access)> {
        let select = (device, Access::Write(PORT_SELECT.address, port as u32));
        match self.config(device).ports {
            1 => vec![(device, access)],
            _ => vec![select, (device, access)],
        }
    }

    /// Each part makes its accesses in order. Returns what the reads gave.
    fn access(&mut self, accesses: Vec<(Device, Access)>) -> Result<Vec<u32>> {
        let start = |&(device, access): &(Device, Access)| self.bus(device).start(access);
        let tickets: Vec<_> = accesses.iter().map(start).collect();
        let mut answers = vec![None; accesses.len()];
        while answers.contains(&None) {
            self.step()?;
            for (at, &(device, access)) in accesses.iter().enumerate() {
                if let Some((data, response)) = self.bus(device).answer(tickets[at]) {
                    ensure!(
                        response == 0,
                        "{device} answered {access:x?} with error {response}"
                    );
                    answers[at] = Some(data);
                }
            }
        }
        let reads = (answers.into_iter().zip(accesses))
            .filter_map(|(data, (_, access))| data.filter(|_| matches!(access, Access::Read(_))));
        Ok(reads.collect())
    }
}

fn is_among(name: &str, pages: &[&[Register]]) -> bool {
    (pages.iter().copied().flatten()).any(|register| register.name == name)
}
