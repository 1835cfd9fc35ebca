//! Tests of the emitted Verilog under Verilator.
//!
//! `TTPGEN_SEED=N` changes every random choice, and `TTPGEN_TRACE=DIR` records each test's last
//! network as pcap and VCD.

#[macro_use]
mod support;

mod captures;
mod chaos;
mod closing;
mod commands;
mod compact;
mod congestion;
mod corners;
mod faults;
mod flood;
mod full_tables;
mod lanes;
mod link;
mod memory;
mod memory_parts;
mod network;
mod peers;
mod ports;
mod protocol;
mod restarts;
mod scale;
mod sizes;
mod soak;
mod stalls;
mod tables;
mod wide;
mod wrap;
