//! ttpgen's Verilog backend and output bundle.

mod bundle;
pub mod verilog;

pub use bundle::{Bundle, Leftovers};
#[doc(hidden)]
pub use bundle::{Files, InTheWay, write_folder};
