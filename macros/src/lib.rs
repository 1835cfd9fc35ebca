//! Derive macros for ttpgen's hardware blocks.
