//! ttpgen's hardware, described in rust-hdl.

#[doc(hidden)]
pub mod adapter;
mod build;
mod bus;
#[doc(hidden)]
pub mod crossing;
mod fabric;
#[doc(hidden)]
pub mod image;
mod link;
mod mac;
mod memory;
mod memory_parts;
mod network;
#[doc(hidden)]
pub mod prelude;
mod primitive;
#[doc(hidden)]
pub mod small;
mod stream;
mod tops;
mod ttp;
#[doc(hidden)]
pub mod xaui;

use ttpgen_spec::config::Config;

use build::boxed;
use prelude::Block;
#[doc(hidden)]
pub use tops::{core, top};

/// The 10G MAC, on XGMII.
#[doc(hidden)]
pub fn mac() -> Box<dyn Block> {
    boxed(mac::Mac::new)
}

/// The 64b/66b PCS, between XGMII and a transceiver.
#[doc(hidden)]
pub fn pcs() -> Box<dyn Block> {
    boxed(mac::Pcs::new)
}

/// The MAC and the PCS together.
#[doc(hidden)]
pub fn mac_pcs() -> Box<dyn Block> {
    boxed(mac::MacPcs::new)
}

/// The `ue` carrier without the engines, for its tests.
#[doc(hidden)]
pub fn ue_carrier(config: &Config) -> Box<dyn Block> {
    boxed(|| link::Ue::new(&ttpgen_spec::link::Plan::new(config)))
}

/// Remote memory's registers without the engine, for their tests.
#[doc(hidden)]
pub fn memory_page(config: &Config) -> Box<dyn Block> {
    boxed(|| memory::page::MemoryPage::new(config))
}

#[doc(hidden)]
pub use memory_parts::memory_parts;
#[doc(hidden)]
pub use ttp::{Core, governor};
