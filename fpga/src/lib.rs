//! ttpgen's flow through Yosys and nextpnr.
//!
//! [`synthesize`] measures a design alone: every port is registered, and it is routed out of
//! context, so that no pin or pad limits it and none of its logic can be optimised away.
//! [`synthesize_xilinx`] gives its area and depth of logic on UltraScale+.
//!
//! An [`Image`] is the design for a [`Board`]. It is built into a bitstream, which a [`Load`] programs.

mod board;
mod build;
mod crowding;
mod device;
mod floorplan;
mod flow;
mod image;
mod load;
mod modules;
mod nextpnr;
mod report;
mod sources;
mod timing;
mod xilinx;

pub use board::{Board, Chip, Phy, Reference, Rgmii};
pub use build::{BITSTREAM, BuildReport, ClockTiming};
pub use device::{DEVICES, Device};
pub use flow::{Options, synthesize};
pub use image::{Choices, Image, Service};
pub use load::{Load, Memory};
pub use modules::ModuleArea;
pub use report::{Area, Report, Route};
pub use timing::{Arrival, CriticalPath};
pub use xilinx::{DeepPath, MemoryArea, XilinxReport, synthesize_xilinx};
