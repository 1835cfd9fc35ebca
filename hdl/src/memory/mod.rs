//! Remote memory. `docs/memory.md` describes it from outside.

pub mod alu;
pub mod axi;
pub mod page;
pub mod types;
