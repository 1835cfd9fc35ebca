//! The link layer: link-level retry and credit-based flow control, over either carrier.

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

pub use ue::Ue;

pub use cable::Cable;
pub use engines::Engines;
pub use framed::Framed;
