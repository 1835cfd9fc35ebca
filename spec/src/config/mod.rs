//! The configuration of a core: its keys, presets, files and limits.
//!
//! A [`Config`] comes from three layers, each overriding the one before: a preset, a TOML file and
//! `KEY=VALUE` settings.
//!
//! ```
//! use ttpgen_spec::config::Config;
//!
//! let config = Config::from_settings("10g", &["replay_buffer=128 KiB"])?;
//! assert_eq!(config.replay_buffer, 128 * 1024);
//! # Ok::<(), ttpgen_spec::config::ConfigError>(())
//! ```

mod adapter_rules;
mod channels;
mod choices;
mod columns;
mod combinations;
mod error;
mod estimate;
mod fabric;
mod fabric_rules;
mod file;
mod keys;
mod kind;
mod layers;
mod link_estimate;
mod link_rules;
mod memory_estimate;
mod memory_rules;
mod network_rules;
mod prediction;
mod presets;
mod render;
mod shares;
mod sheet;
mod sizing;
mod tables;
#[cfg(test)]
mod tests;
mod units;

#[doc(inline)]
pub use crate::memory::{Region as MemoryRegion, Window as MemoryWindow};
pub use crate::network::Prefix;
pub use choices::{Carrier, Encapsulation, Header, Policy, Top, Window};
pub use error::ConfigError;
pub use estimate::Estimate;
pub use keys::Config;
pub use layers::Sources;
pub use link_estimate::LinkEstimate;
pub use memory_estimate::MemoryEstimate;
pub use presets::{PRESETS, Preset};
#[doc(hidden)]
pub use render::reference_table;
#[doc(hidden)]
pub use sheet::{Base, Cell, Sheet};
pub use sizing::{Needs, Sizing};
pub use units::Unit;

/// The version of the file format, which a file may state as `format = 1`.
const FORMAT: u64 = 1;

impl Config {
    /// The design has a link layer.
    pub fn has_link_layer(&self) -> bool {
        matches!(self.top, Top::Core | Top::Link | Top::Switch) && (self.link_llr || self.link_cbfc)
    }

    /// The core speaks IPv4/UDP.
    pub fn is_udp(&self) -> bool {
        self.network_encapsulation == Encapsulation::Udp
    }

    /// The core has IPv4/UDP, a VLAN tag or a side port.
    pub fn has_network(&self) -> bool {
        self.is_udp() || self.network_vlan.is_some() || self.network_side_port
    }

    /// The virtual channels that have ports. Remote memory takes two, which leaves one at most.
    pub fn user_vcs(&self) -> std::ops::Range<usize> {
        if !self.memory_enabled {
            return 0..self.vcs;
        }
        let taken = [self.memory_request_vc, self.memory_response_vc];
        let left = (0..self.vcs).find(|vc| !taken.contains(vc));
        left.map_or(0..0, |vc| vc..vc + 1)
    }

    /// The configuration that a preset stands for.
    pub fn preset(name: &str) -> Result<Self, ConfigError> {
        Self::from_settings(name, &[])
    }

    /// A preset with `KEY=VALUE` settings applied in order.
    pub fn from_settings(preset: &str, settings: &[&str]) -> Result<Self, ConfigError> {
        let sources = Sources {
            preset: Some(preset.to_owned()),
            file: None,
            settings: settings.iter().map(|&text| text.to_owned()).collect(),
        };
        sources.resolve()
    }
}
