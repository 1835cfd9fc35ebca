//! A model of the two ends of one link on a faulty wire, driven by the state table.
//!
//! It has no clock, so any timer may run out at any moment that its budget allows, and no pieces. How it
//! classes frames into triggers is written apart from the hardware; `tests/replay` shows that the two agree.

mod check;
mod classify;
mod fair;
mod frame;
mod link;
mod module;
mod scenario;
mod steps;
mod world;

pub use check::{Counterexample, Promise, counterexample, narrate};
pub use frame::Frame;
pub use link::{Life, Link};
pub use scenario::{Budget, Ends, Flaw, Scenario};
pub use steps::Step;
pub use world::{Effect, End, InFlight, Phase, World};
