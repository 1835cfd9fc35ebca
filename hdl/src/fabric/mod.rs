//! A fabric: the switch, and the ports of a core that has several.

mod core;
mod gate;
mod label;
mod launcher;
mod page;
mod pages;
mod ports;
mod successor;
mod switch;
mod till;
mod types;

pub use core::Core as MultiportCore;
pub use pages::FabricPages;
pub use switch::Switch;
pub use types::FabricCounts;
