//! The register map on `s_axil`: a 4 KiB page for each block, 32 bits a register.

mod adapter;
mod channels;
mod congestion;
mod fabric;
mod image;
mod link;
mod memory;
mod network;
mod scheduler;
mod switch;
mod transport;
mod xaui;

use std::time::Duration;

pub use adapter::*;
pub use channels::*;
pub use congestion::*;
pub use fabric::*;
pub use image::*;
pub use link::*;
pub use memory::*;
pub use network::*;
pub use scheduler::*;
pub use switch::*;
pub use transport::*;
pub use xaui::*;

use crate::config::{Config, Top, Window};

/// All timers count this tick, as long as `tick_cycles` keeps its value.
pub const TICK: Duration = Duration::from_micros(1);

/// What software may do with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read a value that never changes.
    Constant,
    /// Read a value that the core keeps.
    Read,
    /// Read and write.
    ReadWrite,
    /// Write to make something happen. Reads give 0.
    Write,
}

/// One register.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// Its name in lower case.
    pub name: &'static str,
    /// Its byte address.
    pub address: u16,
    /// How many low bits it has. The others read as 0.
    pub bits: usize,
    /// What software may do with it.
    pub access: Access,
    /// Its value after reset.
    pub reset: fn(&Config) -> u32,
    /// The title of its page.
    pub page: &'static str,
    about_page: &'static [&'static str],
    doc: &'static [&'static str],
}

impl Register {
    /// The register of this name.
    pub fn find(name: &str) -> Option<Self> {
        all()
            .chain(link_layer())
            .chain(channels())
            .chain(switch())
            .chain(adapter())
            .chain(image())
            .chain(xaui())
            .chain(options(None))
            .find(|register| register.name == name)
    }

    /// What it means, on one line.
    pub fn doc(&self) -> String {
        self.doc.concat().trim().to_owned()
    }

    /// What its page is for, on one line.
    pub fn about_page(&self) -> String {
        self.about_page.concat().trim().to_owned()
    }

    /// The bits that it has.
    pub fn mask(&self) -> u32 {
        u32::MAX >> (u32::BITS as usize - self.bits)
    }
}

/// The registers of the design that `config` describes, in the order of their addresses.
pub fn of(config: &Config) -> Vec<Register> {
    let transport = all().filter(|_| config.top == Top::Core);
    let layer = link_layer().filter(|_| config.has_link_layer());
    let alone = channels().filter(|_| config.top == Top::Link);
    let adapter = adapter().filter(|_| config.mac_adapter);
    let options = options(Some(config)).filter(|_| config.top == Top::Core);
    let switch = (switch().chain(PORTS.iter().copied())).filter(|_| config.top == Top::Switch);
    let pages = transport.chain(layer).chain(alone).chain(adapter);
    pages.chain(switch).chain(options).collect()
}

/// The transport's later pages: those that `config` has, or all.
fn options(config: Option<&Config>) -> impl Iterator<Item = Register> {
    let has = |wanted: fn(&Config) -> bool| config.is_none_or(wanted);
    let has_memory = has(|config| config.memory_enabled);
    let pages = [
        (SCHEDULER, true),
        (RATE_LIMITS, has(|config| config.scheduler_rate_limits)),
        (
            CONGESTION,
            has(|config| config.congestion_window == Window::Adaptive),
        ),
        (NETWORK_COUNTERS, has(Config::has_network)),
        (UDP_SETTINGS, has(Config::is_udp)),
        (VLAN_SETTINGS, has(|config| config.network_vlan.is_some())),
        (PORTS, has(Config::is_fabric)),
        (FABRIC_COUNTERS, has(Config::is_fabric)),
        (MEMORY_COUNTERS, has_memory),
        (MEMORY_IDENTITY, has_memory),
        (REGIONS, has_memory),
        (WINDOWS, has_memory),
    ];
    (pages.into_iter()).flat_map(|(page, is_there)| page.iter().copied().filter(move |_| is_there))
}

/// Every register of the MAC adapter.
pub fn adapter() -> impl Iterator<Item = Register> {
    [ADAPTER_COUNTERS, ADAPTER_STATE].concat().into_iter()
}

fn channels() -> impl Iterator<Item = Register> {
    [CHANNEL_SETTINGS, CHANNEL_MAPS, CHANNEL_COUNTERS]
        .concat()
        .into_iter()
}

fn switch() -> impl Iterator<Item = Register> {
    [SWITCH_SETTINGS, SWITCH_COUNTERS].concat().into_iter()
}

/// Every register of the link layer.
pub fn link_layer() -> impl Iterator<Item = Register> {
    [LAYER_SETTINGS, LAYER_COUNTERS].concat().into_iter()
}

/// Every register of the transport.
pub fn all() -> impl Iterator<Item = Register> {
    [IDENTITY, SETTINGS, COUNTERS, LINKS].concat().into_iter()
}

fn zero(_: &Config) -> u32 {
    0
}

macro_rules! page {
    ($(#[doc = $about:literal])+ $list:ident $title:literal at $page:ident:
        $($(#[doc = $doc:literal])+ $index:literal $name:ident: $access:ident, $bits:literal, $reset:expr;)+) => {
        pastey::paste! {
            $($(#[doc = $doc])+ pub const [<$name:upper>]: Register = Register {
                name: stringify!($name),
                address: $page + 4 * $index,
                bits: $bits,
                access: Access::$access,
                reset: $reset,
                page: $title,
                about_page: [<$list _ABOUT>],
                doc: &[$($doc),+],
            };)+

            const [<$list _ABOUT>]: &[&str] = &[$($about),+];

            $(#[doc = $about])+
            pub const $list: &[Register] = &[$([<$name:upper>]),+];
        }
    };
}

use page;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_rise_and_reset_values_fit() {
        let registers: Vec<_> = all().chain(link_layer()).chain(channels()).collect();
        assert!(registers.is_sorted_by(|low, high| low.address < high.address));
        let longest = ["max_frame_age=1 s", "give_up=60 s", "max_timeout=500 ms"];
        let config = Config::from_settings("10g", &longest).unwrap();
        for register in registers {
            let value = u64::from((register.reset)(&config));
            assert!(value >> register.bits == 0, "{}", register.name);
        }
    }
}
