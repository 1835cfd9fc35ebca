//! The Verilog backend, against rust-hdl's simulator and the tools that must accept its output.

mod corners;
mod expressions;
mod hierarchy;
mod lockstep;
mod refusals;
mod sources;
mod statements;
mod storage;
mod tools;
mod whole_core;
