//! Between records and packets.

mod aligner;
mod packer;
mod parser;

pub use aligner::{Aligner, Grain, Span};
pub use packer::Packer;
pub use parser::Parser;
