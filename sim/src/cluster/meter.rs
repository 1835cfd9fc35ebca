//! Measures a stretch of time.

use ttpgen_spec::config::Config;

use super::Period;
use super::flows::Flows;
use crate::network::Network;
use crate::wire::{PortCounts, goodput_limit};

pub(super) struct Meter<'a> {
    config: &'a Config,
    size: usize,
    delivered: Vec<u64>,
    ports: Vec<PortCounts>,
    cycles: u64,
    /// The queues' bytes, summed over ports and cycles.
    queue_sum: u64,
    peak_queue: usize,
}

impl<'a> Meter<'a> {
    pub fn start(config: &'a Config, size: usize, network: &Network, flows: &Flows) -> Self {
        Self {
            config,
            size,
            delivered: flows.delivered(),
            ports: (0..flows.receivers)
                .map(|core| network.wire.port(core))
                .collect(),
            cycles: 0,
            queue_sum: 0,
            peak_queue: 0,
        }
    }

    /// Counts one cycle.
    pub fn sample(&mut self, network: &Network) {
        self.cycles += 1;
        for core in 0..self.ports.len() {
            let queued = network.wire.port(core).queued;
            self.queue_sum += queued as u64;
            self.peak_queue = self.peak_queue.max(queued);
        }
    }

    /// Each flow's goodput so far, in Gb/s.
    pub fn rates(&self, flows: &Flows) -> Vec<f64> {
        let seconds = self.cycles as f64 / self.config.clock_hz as f64;
        let rate = |(now, before): (u64, &u64)| {
            8.0 * self.size as f64 * (now - before) as f64 / seconds / 1e9
        };
        flows
            .delivered()
            .into_iter()
            .zip(&self.delivered)
            .map(rate)
            .collect()
    }

    /// The period so far, which ends `cycle` cycles after the start of the traffic.
    pub fn period(&self, network: &Network, flows: &Flows, cycle: u64) -> Period {
        let count = |count: fn(&PortCounts) -> u64| {
            let since = |(core, before)| count(&network.wire.port(core)) - count(before);
            self.ports.iter().enumerate().map(since).sum()
        };
        let ports = self.ports.len() as f64;
        let goodput_gbps: f64 = self.rates(flows).iter().sum();
        let limit_gbps = ports * goodput_limit(self.config, self.size) / 1e9;
        Period {
            end: cycle as f64 / self.config.clock_hz as f64,
            goodput_gbps,
            percent_of_limit: 100.0 * goodput_gbps / limit_gbps,
            frames: count(|port| port.offered),
            dropped: count(|port| port.dropped),
            marked: count(|port| port.marked),
            mean_queue: self.queue_sum as f64 / self.cycles as f64 / ports,
            peak_queue: self.peak_queue,
        }
    }
}
