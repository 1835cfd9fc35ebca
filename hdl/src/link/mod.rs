//! The link layer: link-level retry and credit-based flow control, over either carrier.

pub mod alone;
mod cable;
mod cbfc;
mod counts;
mod engines;
mod framed;
mod llr;
mod outlet;
mod registers;
mod splice;
mod stopwatch;

pub mod types;
mod ue;
mod ue_cable;

pub use cable::Cable;
pub use engines::Engines;
pub use framed::Framed;
pub use ue::Ue;
pub use ue_cable::{UeCable, Xgmii};
