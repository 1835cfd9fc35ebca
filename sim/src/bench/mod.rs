//! Measures the figures that ttpgen states, on the Verilated core.

mod adapter;
mod area;
mod chart;
mod congestion;
mod cost;
mod fabric;
mod flow;
mod host;
mod link;
mod memory;
mod pair;
mod row;
mod scale;
mod sizing;
mod traffic;

use std::path::Path;
use std::thread;

use anyhow::{Context, Result};
use ttpgen_spec::config::Config;

pub use congestion::congestion;
pub use link::plot;
pub use row::{Goal, Row, table};
#[doc(hidden)]
pub use sizing::plot_goodput;

/// A group of measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suite {
    /// The time and memory that `ttpgen generate` takes.
    Generate,
    /// The speed and memory of `ttpgen sim transfer`.
    Simulation,
    /// The goodput and memory of `ttpgen host`.
    Host,
    /// The latency of a 64-byte packet.
    Latency,
    /// Goodput with 1% of the frames lost.
    Loss,
    /// Goodput at every payload size.
    Goodput,
    /// What the link layer costs, and what it does about errors and slow readers.
    Link,
    /// Goodput and latency behind the MAC adapter, for a core that has one.
    Adapter,
    /// RDMA, loads, stores and atomics, with the remote-memory engine added.
    Memory,
    /// Long wires, both directions, many links and many peers, on `dojo`.
    Scale,
    /// Incast on a lossy switch, with and without congestion control.
    Congestion,
    /// LUTs, flip-flops, block RAMs and depth of logic on UltraScale+. It runs only when named.
    Area,
    /// Striping, failover, incast, the compact header and large fabrics, on cores and switches of
    /// its own choice. It runs only when named.
    Fabric,
    /// What `ttpgen check` predicts, and the cores that it sizes. It runs only when named.
    Sizing,
}

impl Suite {
    /// Every suite with its name, in the order to run them: a child process starts with its
    /// parent's peak memory, so those that measure one come first.
    pub const ALL: &[(&str, Self)] = &[
        ("generate", Self::Generate),
        ("host", Self::Host),
        ("simulation", Self::Simulation),
        ("scale", Self::Scale),
        ("latency", Self::Latency),
        ("loss", Self::Loss),
        ("goodput", Self::Goodput),
        ("link", Self::Link),
        ("adapter", Self::Adapter),
        ("memory", Self::Memory),
        ("congestion", Self::Congestion),
        ("area", Self::Area),
        ("fabric", Self::Fabric),
        ("sizing", Self::Sizing),
    ];

    /// Measures each named core; what `program`, the `ttpgen` executable, costs is measured on the first.
    /// Of several cores, a slow suite takes only those that it is meant for.
    pub fn run(self, cores: &[(String, Config)], program: &Path) -> Result<Vec<Row>> {
        let on_first = |measure: fn(&Path, &Config) -> Result<Vec<Row>>| {
            cores
                .first()
                .map_or(Ok(Vec::new()), |(_, config)| measure(program, config))
        };
        match self {
            Self::Generate => {
                on_first(|program, config| cost::generate("generate", program, config))
            }
            Self::Simulation => {
                on_first(|program, config| cost::simulation(program, &memory::without(config)))
            }
            Self::Host => host::rows(program),
            Self::Latency => on_each(cores, traffic::latency),
            Self::Loss => on_each(cores, traffic::loss),
            Self::Goodput => on_each(cores, traffic::goodput),
            Self::Link => {
                let is_10g =
                    |_: &str, config: &Config| !config.mac_adapter && !traffic::is_wide(config);
                on_each(&choose(cores, is_10g), link::rows)
            }
            Self::Adapter => on_each(cores, adapter::rows),
            Self::Memory => memory::rows(cores),
            Self::Scale => {
                let rows = scale::rows(cores, program)?;
                Ok([rows, on_each(&scale::subject(cores), traffic::goodput)?].concat())
            }
            Self::Congestion => congestion(cores, None),
            Self::Area => area::rows(cores),
            Self::Fabric => fabric::rows(program),
            Self::Sizing => sizing::rows(cores),
        }
    }

    /// Runs every suite but `area`, `fabric` and `sizing`, and `memory` and `congestion` only if a core suits them. Nothing is measured twice.
    pub fn run_all(cores: &[(String, Config)], program: &Path) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for &(name, suite) in Self::ALL {
            let measured = match suite {
                Self::Area | Self::Fabric | Self::Sizing => continue,
                Self::Memory if memory::subjects(cores).is_err() => continue,
                Self::Congestion if congestion::subject(cores).is_none() => continue,
                Self::Scale => scale::rows(cores, program),
                _ => suite.run(cores, program),
            };
            rows.extend(measured.with_context(|| format!("the {name} suite failed"))?);
        }
        Ok(rows)
    }
}

/// The only core, or else those that are `wanted`.
fn choose(cores: &[(String, Config)], wanted: fn(&str, &Config) -> bool) -> Vec<(String, Config)> {
    let mut chosen = cores.to_vec();
    chosen.retain(|(name, config)| cores.len() == 1 || wanted(name, config));
    chosen
}

/// The core without its link layer and its memory engine, which have suites of their own.
fn transport_of(config: &Config) -> Config {
    memory::without(&link::without(config))
}

/// Measures the transport of each core.
fn on_each(
    cores: &[(String, Config)],
    measure: fn(&str, &Config) -> Result<Vec<Row>>,
) -> Result<Vec<Row>> {
    let rows = side_by_side(cores, |(name, config)| measure(name, &transport_of(config)));
    Ok(rows?.concat())
}

/// The core with every `network.*` key at its default, as a mirror and a link layer need it.
fn on_plain_ethernet(config: &Config) -> Config {
    let (mut config, plain) = (config.clone(), Config::default());
    config.network_encapsulation = plain.network_encapsulation;
    config.network_prefix = plain.network_prefix;
    config.network_port = plain.network_port;
    config.network_next_hop = plain.network_next_hop;
    config.network_vlan = plain.network_vlan;
    config.network_priority0 = plain.network_priority0;
    config.network_priority1 = plain.network_priority1;
    config.network_priority2 = plain.network_priority2;
    config.network_side_port = plain.network_side_port;
    config
}

/// Neither cycles nor cells depend on the machine's load, so they are counted all at once.
fn side_by_side<Job: Sync, T: Send>(
    jobs: &[Job],
    work: impl Fn(&Job) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let threads: Vec<_> = jobs.iter().map(|job| scope.spawn(|| work(job))).collect();
        let finish = |thread: thread::ScopedJoinHandle<_>| {
            (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(finish).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_ethernet_undoes_the_network_keys_and_no_other() -> Result<()> {
        let settings = [
            "max_links=8",
            "network.encapsulation=udp",
            "network.prefix=192.168.1.0/24",
            "network.port=4200",
            "network.next_hop=02:00:00:00:00:01",
            "network.vlan=100",
            "network.priority0=1",
            "network.priority1=2",
            "network.priority2=3",
            "network.side_port=true",
        ];
        let plain = on_plain_ethernet(&Config::from_settings("10g", &settings)?);
        assert_eq!(plain, Config::from_settings("10g", &settings[..1])?);
        Ok(())
    }
}
