//! The register bus: its AXI4-Lite port, and the two kinds of page behind it.

mod annex;
mod axil;
mod counters;
mod counts;
mod file;

pub use annex::Annex;
pub use axil::{Axil, AxilBridge, AxilManager, Bus, RegisterAddress, Value};
pub use counters::CountersPage;
pub(crate) use counts::counts;
pub(crate) use file::register_file;
