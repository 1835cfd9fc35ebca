//! Two cores with real timers, and flows between them.

use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::{Config, Window};

use super::flow::Flow;
use crate::network::{Network, Setup};
use crate::wire::{Faults, goodput_limit};

const SEED: u64 = 1;
pub(super) const ONE_WAY_DELAY: Duration = Duration::from_micros(1);
/// The longest wait for any one packet.
pub(super) const PATIENCE_CYCLES: u64 = 2_000_000;
pub(super) const SMALL_BYTES: usize = 64;
/// Packets that fill the pipeline before the clock starts.
const WARM_UP: u64 = 8;
/// The round trips that an adaptive window is given to open.
const OPENING_ROUND_TRIPS: u64 = 16;

/// The cycles that a packet takes at the wire's limit.
pub(super) fn ideal_cycles(config: &Config, size: usize) -> f64 {
    8.0 * size as f64 / goodput_limit(config, size) * config.clock_hz as f64
}

pub(super) struct Pair<'a> {
    pub network: Network,
    pub config: &'a Config,
    /// Cycles that the wire takes, one way.
    pub delay: u64,
}

impl<'a> Pair<'a> {
    /// Their silence after reset is over, and they have no link yet.
    pub fn new(config: &'a Config, delay: Duration) -> Result<Self> {
        let mut network = Network::new(&Setup::new([config, config], SEED))?;
        network.wait_out_silence()?;
        let mut pair = Self {
            delay: network.cycles_in(delay),
            network,
            config,
        };
        pair.set_loss(0.0);
        Ok(pair)
    }

    /// The same, with a link open on VC 0.
    pub fn open(config: &'a Config, delay: Duration) -> Result<Self> {
        let mut pair = Self::new(config, delay)?;
        pair.run(&mut [pair.flow(0, SMALL_BYTES, 1)], |_, _| ())?;
        Ok(pair)
    }

    pub fn set_loss(&mut self, loss: f64) {
        self.network.wire.set_faults(Faults {
            delay: self.delay,
            loss,
            ..Faults::default()
        });
    }

    /// Writes a register of both cores.
    pub fn set(&mut self, register: &str, value: u32) -> Result<()> {
        (0..2).try_for_each(|core| self.network.write(core, register, value))
    }

    /// A flow from core 0 to core 1.
    pub fn flow(&self, vc: usize, size: usize, packets: u64) -> Flow {
        Flow::across(&self.network, 0, vc, size, packets)
    }

    /// The packets that fill the wire for so many cycles.
    pub fn packets_in(&self, cycles: u64, size: usize) -> u64 {
        (cycles as f64 / ideal_cycles(self.config, size)).ceil() as u64
    }

    /// Runs a cycle, and tells `arrive` the flow and the first cycle of each packet that it completes.
    pub fn step(&mut self, flows: &mut [Flow], mut arrive: impl FnMut(&Flow, u64)) -> Result<()> {
        (flows.iter_mut()).for_each(|flow| flow.feed(&mut self.network));
        self.network.step()?;
        for flow in flows {
            while let Some(cycle) = flow.take(&mut self.network)? {
                arrive(flow, cycle);
            }
        }
        Ok(())
    }

    /// Runs until every packet has arrived.
    pub fn deliver(
        &mut self,
        flows: &mut [Flow],
        mut arrive: impl FnMut(&Flow, u64),
    ) -> Result<()> {
        let mut latest = self.network.cycle();
        while !flows.iter().all(Flow::is_through) {
            self.step(flows, |flow, cycle| {
                latest = cycle;
                arrive(flow, cycle);
            })?;
            ensure!(
                self.network.cycle() < latest + PATIENCE_CYCLES,
                "waited {PATIENCE_CYCLES} cycles in vain for a packet"
            );
        }
        Ok(())
    }

    /// The same, and then until all is acknowledged and the wire is empty.
    pub fn run(&mut self, flows: &mut [Flow], arrive: impl FnMut(&Flow, u64)) -> Result<()> {
        self.deliver(flows, arrive)?;
        (self.network).run_until("the links to drain", PATIENCE_CYCLES, |network| {
            network.nodes.iter().all(|node| node.has_sent_all()) && network.wire.is_idle()
        })?;
        // A packet that comes twice may be the last.
        self.step(flows, |_, _| ())
    }

    /// The goodput of flows of this size, as a percentage of the wire's limit, in the slower
    /// direction. The clock starts once `skipped` packets have arrived there.
    pub fn share(&mut self, flows: &mut [Flow], size: usize, skipped: u64) -> Result<f64> {
        self.share_of_first(flows, size, skipped, u64::MAX)
    }

    /// The same, and it stops after `most` more.
    pub fn share_of_first(
        &mut self,
        flows: &mut [Flow],
        size: usize,
        skipped: u64,
        most: u64,
    ) -> Result<f64> {
        let mut arrivals = [Vec::new(), Vec::new()];
        self.run(flows, |flow, cycle| arrivals[flow.from].push(cycle))?;
        let ideal = ideal_cycles(self.config, size);
        let percent = |cycles: &Vec<u64>| {
            let (first, timed) = cycles.get(skipped as usize..)?.split_first()?;
            let timed = &timed[..timed.len().min(most as usize)];
            Some(100.0 * ideal * timed.len() as f64 / (timed.last()? - first) as f64)
        };
        let slower = arrivals.iter().filter_map(percent).min_by(f64::total_cmp);
        Ok(slower.unwrap_or_default())
    }

    /// Steady goodput one way over so many packets, as a percentage of the wire's limit.
    pub fn percent(&mut self, size: usize, packets: u64) -> Result<f64> {
        let flow = self.flow(0, size, WARM_UP + packets + 1);
        self.share(&mut [flow], size, WARM_UP)
    }

    /// The cycles of a full wire after which a window is as wide as it gets. A fixed one needs none.
    pub fn opening_cycles(&self) -> u64 {
        match self.config.congestion_window {
            Window::Adaptive => OPENING_ROUND_TRIPS * 2 * self.delay,
            Window::Fixed => 0,
        }
    }
}
