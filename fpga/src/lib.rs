//! ttpgen's flow through Yosys and nextpnr.
//!
//! [`synthesize`] measures a design alone: every port is registered, and it is routed out of
//! context, so that no pin or pad limits it and none of its logic can be optimised away.

mod device;
mod flow;
mod modules;
mod nextpnr;
mod report;
mod sources;
mod timing;

pub use device::{DEVICES, Device};
pub use flow::{Options, synthesize};
pub use modules::ModuleArea;
pub use report::{Area, Report, Route};
pub use timing::{Arrival, CriticalPath};
