//! Remote memory. `docs/reference/memory.md` describes it from outside, and `docs/reference/hardware.md` has the map.

pub mod alu;
pub mod axi;
mod collective;
mod engine;
mod format;
mod initiator;
mod lanes;
mod local;
pub mod page;
mod rules;
mod target;
pub mod types;
mod wire;

pub use engine::MemoryEngine;
pub use format::{CommandWord, CommandsIn, CompletionWord, CompletionsOut};
