//! Remote memory's regions and windows: their registers, and the configuration that fills them.

mod cocotb;
#[path = "../../mac/cocotb_runner.rs"]
mod cocotb_runner;
mod page;
