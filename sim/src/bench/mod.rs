//! Measures the figures that ttpgen states, on the Verilated core.

mod adapter;
mod cost;
mod host;
mod link;
mod row;
mod traffic;

use std::path::Path;
use std::thread;

use anyhow::Result;
use ttpgen_spec::config::Config;

pub use link::plot;
pub use row::{Goal, Row, table};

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
}

impl Suite {
    /// Every suite with its name, in the order to run them: a child process starts with its
    /// parent's peak memory, so those that measure one come first.
    pub const ALL: &[(&str, Self)] = &[
        ("generate", Self::Generate),
        ("host", Self::Host),
        ("simulation", Self::Simulation),
        ("latency", Self::Latency),
        ("loss", Self::Loss),
        ("goodput", Self::Goodput),
        ("link", Self::Link),
        ("adapter", Self::Adapter),
    ];

    /// Measures each named core; what `program`, the `ttpgen` executable, costs is measured on the first.
    pub fn run(self, cores: &[(String, Config)], program: &Path) -> Result<Vec<Row>> {
        let on_first = |measure: fn(&Path, &Config) -> Result<Vec<Row>>| {
            cores
                .first()
                .map_or(Ok(Vec::new()), |(_, config)| measure(program, config))
        };
        match self {
            Self::Generate => on_first(cost::generate),
            Self::Simulation => on_first(cost::simulation),
            Self::Host => host::rows(program),
            Self::Latency => on_each(cores, traffic::latency),
            Self::Loss => on_each(cores, traffic::loss),
            Self::Goodput => on_each(cores, traffic::goodput),
            Self::Link => {
                // It is the slowest, so of several cores it takes only those without an adapter.
                let mut chosen = cores.to_vec();
                chosen.retain(|(_, config)| cores.len() == 1 || !config.mac_adapter);
                on_each(&chosen, link::rows)
            }
            Self::Adapter => on_each(cores, adapter::rows),
        }
    }
}

/// Cycle counts do not depend on the machine's load, so the cores are measured side by side.
/// Each is given without its link layer, which the `link` suite adds.
fn on_each(
    cores: &[(String, Config)],
    measure: fn(&str, &Config) -> Result<Vec<Row>>,
) -> Result<Vec<Row>> {
    thread::scope(|scope| {
        let jobs: Vec<_> = cores
            .iter()
            .map(|(name, config)| scope.spawn(move || measure(name, &link::without(config))))
            .collect();
        let finish = |job: thread::ScopedJoinHandle<_>| {
            job.join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        Ok(jobs
            .into_iter()
            .map(finish)
            .collect::<Result<Vec<_>>>()?
            .concat())
    })
}
