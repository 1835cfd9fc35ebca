//! The bundle's files for other tools, and the examples, each run with the real tool.

#[path = "../common/mod.rs"]
mod common;
mod dissector;
mod examples;
mod registers;
mod shell;
mod testbench;
