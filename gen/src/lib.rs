//! ttpgen's Verilog backend and output bundle.
