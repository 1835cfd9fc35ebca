//! ttpgen's Verilog backend and output bundle.

pub mod verilog;
