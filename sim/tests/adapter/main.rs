//! The MAC adapter, the endpoint around it, and their crossings, on the emitted Verilog.

mod constraints;
mod crossings;
mod endpoint;
mod example;
mod frames;
mod netlist;
mod resets;
mod rig;
mod streams;
