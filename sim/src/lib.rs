//! Runs the generated Verilog under Verilator: file transfers, clusters, capture replays, a server and benchmarks.

pub mod bench;
#[doc(hidden)]
pub mod board;
mod capture;
pub mod cluster;
#[doc(hidden)]
pub mod fabric;
pub mod replay;
pub mod serve;
pub mod transfer;

mod endpoint;
#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod memory;
mod model;
mod namespace;
mod network;
mod node;
mod progress;
#[doc(hidden)]
pub mod tagged;
mod wire;

use ttpgen_host::files;
pub use wire::WireCounts;

/// The cycle-level harness, which the tests drive.
#[doc(hidden)]
pub mod harness {
    pub use crate::capture::{Captured, read_capture};
    pub use crate::endpoint::{Endpoints, MacTiming};
    pub use crate::fabric::rack::{Device, End, Flow, Layout, Rack, Traffic, switch_for};
    pub use crate::model::{Group, Oscillator, Part, PartModel, Pins, Port};
    pub use crate::namespace::Namespace;
    pub use crate::network::{FASTEST_TICK, Network, Setup};
    pub use crate::node::{Node, Pace, Packet, PerVc, Reader, Sender, Side};
    pub use crate::wire::{Faults, Forgeries, Noise, PortCounts, Switch, Verdict, Wire};
}
