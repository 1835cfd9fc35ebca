//! ttpgen's Verilator harness, fault models and benchmarks.
