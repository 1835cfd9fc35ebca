//! The host's engine against the Verilated core, against itself, and against Tesla's module.

mod audit;
mod bed;
mod captures;
mod ends;
mod limits;
#[path = "../core/protocol/linux_module.rs"]
mod linux_module;
mod module;
mod support;
mod together;
