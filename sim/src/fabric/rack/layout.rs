//! The parts of a rack, and how they are cabled.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ttpgen_spec::config::{Config, Unit};

/// A core or a switch. Each kind counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    /// The core of this node.
    Core(usize),
    /// A switch.
    Switch(usize),
}

/// One MAC port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct End {
    /// Whose it is.
    pub device: Device,
    /// Its number there.
    pub port: usize,
}

impl Device {
    /// One of its ports.
    pub fn port(self, port: usize) -> End {
        End { device: self, port }
    }
}

impl End {
    /// A port of a core.
    pub fn core(core: usize, port: usize) -> Self {
        Device::Core(core).port(port)
    }

    /// A port of a switch.
    pub fn switch(switch: usize, port: usize) -> Self {
        Device::Switch(switch).port(port)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(index) => write!(f, "core {index}"),
            Self::Switch(index) => write!(f, "switch {index}"),
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "port {} of {}", self.port, self.device)
    }
}

/// What a [`Rack`](super::Rack) is made of. All parts have one clock and line rate.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Core N is node N.
    pub cores: Vec<Config>,
    /// The switches.
    pub switches: Vec<Config>,
    /// Each cable's two ends. A port with none has `mac_down` high.
    pub cables: Vec<[End; 2]>,
    /// Ports that are up without a cable: a test injects their frames, and hears what they send.
    pub scripted: Vec<End>,
    /// Decides the power-up state, the faults and the stalls.
    pub seed: u64,
    /// Where to write VCD waveforms: a file for each configuration, with a number added.
    pub wave: Option<PathBuf>,
}

impl Layout {
    /// Two cores, with a cable between each pair of like ports.
    pub fn pair(core: &Config, seed: u64) -> Self {
        let cable = |port| [End::core(0, port), End::core(1, port)];
        Self {
            cores: vec![core.clone(); 2],
            cables: (0..core.ports).map(cable).collect(),
            seed,
            ..Self::default()
        }
    }

    /// A switch of `ports` for each port of a core, with node N on port N of each. That suits the
    /// tables as they are after reset.
    pub fn star(core: &Config, cores: usize, ports: usize, seed: u64) -> Result<Self> {
        let plane = |at| (0..cores).map(move |node| [End::core(node, at), End::switch(at, node)]);
        Ok(Self {
            cores: vec![core.clone(); cores],
            switches: vec![switch_for(core, ports)?; core.ports],
            cables: (0..core.ports).flat_map(plane).collect(),
            seed,
            ..Self::default()
        })
    }
}

/// The switch that suits a core. It takes no other key from it, so that more share a build.
pub fn switch_for(core: &Config, ports: usize) -> Result<Config> {
    let settings = [
        "top=switch".to_owned(),
        format!("ports={ports}"),
        format!("data_width={}", core.port_width()),
        format!("clock={}", Unit::Frequency.format(core.clock_hz)),
        format!("line_rate={}", Unit::BitRate.format(core.line_rate_bps)),
        format!("vcs={}", core.vcs),
        format!("fabric.header={}", core.fabric_header.word()),
        format!("link.cable={}", Unit::Length.format(core.link_cable_metres)),
        format!(
            "link.phy_delay={}",
            Unit::Delay.format(core.link_phy_delay_ns)
        ),
    ];
    Config::from_settings("10g", &settings.each_ref().map(String::as_str))
        .context("no switch suits this core")
}
