//! ttpgen's hardware, described in rust-hdl.

mod build;
mod bus;
mod link;
mod mac;
#[doc(hidden)]
pub mod prelude;
mod primitive;
mod stream;
mod ttp;

use ttpgen_spec::config::Config;

use prelude::Block;

/// The whole transport, with the ports of `ttp_core`.
#[doc(hidden)]
pub fn core(config: &Config) -> Box<dyn Block> {
    match config.data_width {
        64 => core_of_width::<64, 8>(config),
        128 => core_of_width::<128, 16>(config),
        width => unreachable!("a configuration cannot have {width} bits"),
    }
}

fn core_of_width<const W: usize, const K: usize>(config: &Config) -> Box<dyn Block> {
    match config.vcs {
        1 => Box::new(ttp::Core::<W, K, 1>::new(config)),
        2 => Box::new(ttp::Core::<W, K, 2>::new(config)),
        3 => Box::new(ttp::Core::<W, K, 3>::new(config)),
        vcs => unreachable!("a configuration cannot have {vcs} VCs"),
    }
}

/// The 10G MAC, on XGMII.
#[doc(hidden)]
pub fn mac() -> Box<dyn Block> {
    Box::new(mac::Mac::new())
}

/// The 64b/66b PCS, between XGMII and a transceiver.
#[doc(hidden)]
pub fn pcs() -> Box<dyn Block> {
    Box::new(mac::Pcs::new())
}

/// The MAC and the PCS together.
#[doc(hidden)]
pub fn mac_pcs() -> Box<dyn Block> {
    Box::new(mac::MacPcs::new())
}

/// The `ue` carrier without the engines, for its tests.
#[doc(hidden)]
pub fn ue_carrier(config: &Config) -> Box<dyn Block> {
    Box::new(link::Ue::new(&ttpgen_spec::link::Plan::new(config)))
}
