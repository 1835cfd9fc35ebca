//! Cores, switches and the cables between them, advanced one clock cycle at a time.

mod cables;
mod layout;
mod registers;
#[cfg(test)]
mod tests;
mod traffic;

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_spec::config::{Carrier, Config};

use crate::frame;
use crate::model::{Group, Pins};
use crate::network::Clock;
use crate::node::{Bus, Mac, Node, SwitchNode};
use crate::wire::Jack;
pub use layout::{Device, End, Layout, switch_for};
pub use traffic::{Flow, Traffic};

/// The node in the address of switch 0. No frame of a core's can be for it.
const FIRST_SWITCH_NODE: u32 = 0x20_0000;

/// Parts and cables. They start in reset; [`Self::wake`] makes them ready.
pub struct Rack {
    /// The cores.
    pub nodes: Vec<Node>,
    switches: Vec<SwitchNode>,
    /// Of the cores, and then of the switches.
    configs: Vec<Config>,
    /// The number of each one's first jack.
    first_jacks: Vec<usize>,
    jacks: Vec<Jack>,
    /// The port of each jack.
    ends: Vec<End>,
    groups: Vec<Rc<Group>>,
    clock: Clock,
}

impl Rack {
    /// Builds the parts, or finds them in the cache, and powers them up.
    pub fn new(layout: &Layout) -> Result<Self> {
        let configs = [&layout.cores[..], &layout.switches].concat();
        let first = configs.first().context("a rack needs a core or a switch")?;
        let timing = |it: &Config| (it.clock_hz, it.line_rate_bps, it.link_carrier);
        let wanted = (first.clock_hz, first.line_rate_bps, Carrier::Framed);
        ensure!(
            configs.iter().all(|config| timing(config) == wanted),
            "the parts of a rack must have one clock and line rate, and the framed carrier"
        );
        let mut rng = Rng::with_seed(layout.seed);
        let (groups, pins) = power_up(layout, &configs, &mut rng)?;
        let mut rack = Self {
            nodes: Vec::new(),
            switches: Vec::new(),
            first_jacks: Vec::new(),
            jacks: Vec::new(),
            ends: Vec::new(),
            groups,
            clock: Clock::new(first.clock_hz),
            configs: configs.clone(),
        };
        for (index, (config, pins)) in configs.iter().zip(&pins).enumerate() {
            let device = if let Some(index) = index.checked_sub(layout.cores.len()) {
                let address = frame::mac(FIRST_SWITCH_NODE + index as u32);
                (rack.switches).push(SwitchNode::new(pins, config, address, rng.fork())?);
                Device::Switch(index)
            } else {
                let address = frame::mac(index as u32);
                (rack.nodes).push(Node::new(pins, config, address, rng.fork())?);
                Device::Core(index)
            };
            rack.first_jacks.push(rack.jacks.len());
            for port in 0..config.ports {
                rack.jacks.push(Jack::new(config, &mut rng));
                rack.ends.push(device.port(port));
                rack.macs(device)[port].set_down(true);
            }
        }
        rack.plug_in(layout)?;
        Ok(rack)
    }

    /// Runs one clock cycle. It fails if a part breaks the rules of one of its ports.
    pub fn step(&mut self) -> Result<()> {
        let cycle = self.clock.cycle;
        let macs = (self.nodes.iter().flat_map(|node| &node.macs))
            .chain(self.switches.iter().flat_map(|switch| &switch.macs));
        for (mac, jack) in macs.zip(&mut self.jacks) {
            let (ready, arriving) = jack.offer(cycle);
            mac.drive(ready, arriving);
        }
        self.nodes.iter_mut().for_each(|node| node.drive(cycle));
        self.switches.iter_mut().for_each(SwitchNode::drive);
        self.set_clock(false);
        for (index, &first) in self.first_jacks.iter().enumerate() {
            let jacks = &mut self.jacks;
            let device = self.ends[first].device;
            let in_reset = match device {
                Device::Core(core) => self.nodes[core].in_reset(),
                Device::Switch(switch) => self.switches[switch].in_reset(),
            };
            if in_reset {
                let own = &mut jacks[first..][..self.configs[index].ports];
                own.iter_mut().for_each(Jack::abandon);
            }
            let sent = |port, beat| Jack::take(jacks, first + port, beat, cycle);
            match device {
                Device::Core(core) => self.nodes[core].sample(cycle, sent),
                Device::Switch(switch) => self.switches[switch].sample(sent),
            }
            .with_context(|| format!("{device} broke a rule in cycle {cycle}"))?;
        }
        self.set_clock(true);
        self.clock.advance(|| false);
        Ok(())
    }

    fn set_clock(&self, level: bool) {
        let now = self.clock.edge(level);
        self.groups.iter().for_each(|group| group.clock(level, now));
    }

    /// Runs for some cycles.
    pub fn run(&mut self, cycles: u64) -> Result<()> {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Runs until `done`, and fails after `limit` cycles, saying that it waited for `what`.
    pub fn run_until(
        &mut self,
        what: &str,
        limit: u64,
        mut done: impl FnMut(&mut Self) -> bool,
    ) -> Result<()> {
        for _ in 0..limit {
            if done(self) {
                return Ok(());
            }
            self.step()?;
        }
        ensure!(done(self), "waited {limit} cycles in vain for {what}");
        Ok(())
    }

    /// Holds one part in reset from the next cycle on, then makes its kept writes again.
    /// Its cables stay up.
    pub fn reset(&mut self, device: Device) {
        match device {
            Device::Core(core) => self.nodes[core].reset(),
            Device::Switch(switch) => self.switches[switch].reset(),
        }
    }

    /// Every core.
    pub fn cores(&self) -> Vec<Device> {
        (0..self.nodes.len()).map(Device::Core).collect()
    }

    /// Every switch.
    pub fn switches(&self) -> Vec<Device> {
        (0..self.switches.len()).map(Device::Switch).collect()
    }

    /// The configuration of a part.
    pub fn config(&self, device: Device) -> &Config {
        &self.configs[self.index(device)]
    }

    /// Cycles run so far.
    pub fn cycle(&self) -> u64 {
        self.clock.cycle
    }

    /// The cycles that `time` lasts, rounded up.
    pub fn cycles_in(&self, time: Duration) -> u64 {
        self.clock.cycles_in(time)
    }

    /// The time that so many cycles take.
    pub fn microseconds(&self, cycles: u64) -> f64 {
        cycles as f64 * 1e6 / self.configs[0].clock_hz as f64
    }

    fn index(&self, device: Device) -> usize {
        match device {
            Device::Core(core) => core,
            Device::Switch(switch) => self.nodes.len() + switch,
        }
    }

    fn macs(&self, device: Device) -> &[Mac] {
        match device {
            Device::Core(core) => &self.nodes[core].macs,
            Device::Switch(switch) => &self.switches[switch].macs,
        }
    }

    fn bus(&mut self, device: Device) -> &mut Bus {
        match device {
            Device::Core(core) => &mut self.nodes[core].bus,
            Device::Switch(switch) => &mut self.switches[switch].bus,
        }
    }
}

/// A group for each distinct configuration, and the ports of every part.
fn power_up(
    layout: &Layout,
    configs: &[Config],
    rng: &mut Rng,
) -> Result<(Vec<Rc<Group>>, Vec<Pins>)> {
    let (mut kinds, mut groups, mut pins) = (Vec::new(), Vec::new(), Vec::new());
    for (index, config) in configs.iter().enumerate() {
        let alike = |among: &[Config]| among.iter().filter(|&other| other == config).count();
        let kind = (kinds.iter().position(|&kind| kind == config)).unwrap_or(kinds.len());
        if kind == kinds.len() {
            let wave = (layout.wave.as_ref()).map(|it| it.with_extension(format!("{kind}.vcd")));
            let (count, seed) = (alike(configs), rng.u64(..));
            groups.push(Group::new(config, 0, count, seed, wave.as_deref())?);
            kinds.push(config);
        }
        pins.push(groups[kind].pins(alike(&configs[..index])));
    }
    Ok((groups, pins))
}
