//! Between records and packets.

mod aligner;
mod length;
mod packer;
mod parser;

pub use aligner::{Aligner, Grain, Span};
use length::HeaderLength;
pub use packer::Packer;
pub use parser::Parser;
