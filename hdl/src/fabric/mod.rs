//! A fabric: the switch, and the ports of a core that has several.

mod label;
mod launcher;
mod page;
mod successor;
mod switch;
mod types;

pub use switch::Switch;
