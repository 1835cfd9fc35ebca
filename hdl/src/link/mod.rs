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
pub use cbfc::{CbfcReceiver, Ledger};
pub use engines::Engines;
pub use framed::{Framed, Spacer};
pub use llr::{LlrReceiver, LlrSender};
pub use splice::Splice;
pub use ue::Ue;
pub use ue_cable::{UeCable, Xgmii};
