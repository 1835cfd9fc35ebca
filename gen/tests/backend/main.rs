//! The Verilog backend, against rust-hdl's simulator and the tools that must accept its output.

mod expressions;
mod hierarchy;
mod lockstep;
mod refusals;
mod statements;
mod storage;
mod tools;
