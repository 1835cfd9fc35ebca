//! The few configurations that these tests build.

use anyhow::Result;
use ttpgen_sim::harness::{Flow, Layout, Rack};
use ttpgen_spec::config::Config;

pub const PATIENCE: u64 = 400_000;
/// Cycles in a microsecond, on [`core`] and its switch.
pub const US: u64 = 100;
pub const FULL: usize = 1024;
pub const ENDLESS: u64 = u64::MAX;

pub fn seed() -> u64 {
    std::env::var("TTPGEN_SEED").map_or(1, |text| text.parse().expect("a whole number"))
}

/// With one port.
pub fn core() -> Config {
    on("10g-ecp5", &[])
}

pub fn two_ports() -> Config {
    on("10g-ecp5", &["ports=2", "data_width=256"])
}

/// It has all that the others lack, and its switch is 64 bits wide.
pub fn three_ports() -> Config {
    let settings = [
        "ports=3",
        "data_width=256",
        "fabric.header=compact",
        "congestion.window=adaptive",
        "congestion.target=1ms",
        "tickets=16",
    ];
    on("10g", &settings)
}

fn on(preset: &str, settings: &[&str]) -> Config {
    let common = [
        "fabric.enabled=true",
        "link.llr=true",
        "link.cbfc=true",
        "max_links=64",
    ];
    Config::from_settings(preset, &[&common, settings].concat()).unwrap()
}

/// A switch of four ports in each plane.
pub fn star(core: &Config, cores: usize) -> Result<Rack> {
    let mut rack = Rack::new(&Layout::star(core, cores, 4, seed())?)?;
    rack.wake()?;
    Ok(rack)
}

pub fn on_lane(lane: u32, flow: Flow) -> Flow {
    Flow { lane, ..flow }
}

/// Every way in which a fabric can lose a frame that a cable has carried.
pub fn drops(rack: &mut Rack) -> Result<u64> {
    let counters = [
        "switch_rx_foreign",
        "switch_rx_unroutable",
        "switch_rx_overflow",
        "switch_rx_stranded",
        "switch_rx_expired",
        "port_rx_overflow",
        "port_tx_dropped",
        "rx_overrun",
    ];
    counters.iter().map(|counter| rack.total(counter)).sum()
}
