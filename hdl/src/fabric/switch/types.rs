//! What the blocks of the switch say to each other.

use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{CELL_BYTES, NODE_BITS, PARTITIONS, SWITCH_CONTROL_CELLS};
use ttpgen_spec::link::Plan;

use crate::build::{Shift, constant};
pub use crate::fabric::types::*;
use crate::link::types::Cost;
use crate::prelude::*;
use crate::stream::{Address, LaneIndex};

/// A piece of an input's buffer.
pub type Cell = Address;
/// Microseconds since reset. It wraps after four times the longest wait.
pub type Time = Bits<16>;

/// What all ports go by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Rules {
    pub now: Time,
    /// The registers of these names.
    pub mark_after: Time,
    pub drop_after: Time,
    pub hash_shift: Bits<3>,
    /// High for a cycle once in every `drop_after`.
    pub toll: Bit,
    /// The routing table has been filled.
    pub routable: Bit,
    pub up: PortSet,
    /// The ports that frames may be routed to in preference.
    pub usable: PortSet,
}

/// An entry of the routing table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Route {
    pub hops: PortSet,
    pub partitions: Bits<PARTITIONS>,
}

/// A change to every copy of that table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Reroute {
    pub valid: Bit,
    pub node: Bits<NODE_BITS>,
    pub hops: PortSet,
    pub partitions: Bits<PARTITIONS>,
}

/// What is kept beside a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Docket {
    pub last_beat: BeatIndex,
    pub top: LaneIndex,
    /// Zero for a frame that was not charged.
    pub cost: Cost,
    pub stored_at: Time,
    /// Its sender wants marks and notices.
    pub steered: Bit,
}

/// One of an input's queues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Berth {
    pub port: PortIndex,
    pub kind: Class,
}

/// A frame that enters or leaves an input's buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Movement {
    pub valid: Bit,
    pub kind: Class,
    pub last_beat: BeatIndex,
}

/// What becomes of the frame that an input is reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Passage {
    /// A bit for the output that the input's slice is for, if that is valid.
    pub bound_for: PortSet,
    /// The slice is valid, and the frame's first.
    pub valid: Bit,
    pub first: Bit,
    /// With `first`: its sender wants notices, and it is dropped because its output is down.
    pub steered: Bit,
    pub stranded: Bit,
    /// A stranded frame is being read, or is about to show.
    pub stranding: Bit,
}

/// An output's request for an input's oldest frame of a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Invitation {
    pub valid: Bit,
    pub kind: Class,
    /// The frame is to be dropped, because the output is down, or has long had no credit.
    pub stranded: Bit,
    pub jammed: Bit,
}

/// What an input tells one output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Offer {
    /// The classes of which it has frames for that output.
    pub waiting: ClassSet,
    /// It is reading a frame, and one for that output.
    pub busy: Bit,
    pub serving: Bit,
    /// Its slice is for that output.
    pub valid: Bit,
    /// That frame is dropped.
    pub dropped: Bit,
}

macro_rules! switch_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(SwitchCounts, SwitchTally, SWITCH_COUNTERS; $($list)+);
    };
}
ttpgen_spec::with_switch_counters!(switch_counts);

/// The sizes of one switch.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub ports: usize,
    pub vcs: usize,
    pub beat_bytes: usize,
    pub max_frame: usize,
    /// In each input's buffer.
    pub cells: usize,
    credited_cells: usize,
}

impl Sizes {
    pub fn new(config: &Config) -> Self {
        let plan = Plan::new(config);
        Self {
            ports: config.ports,
            vcs: plan.vcs,
            beat_bytes: config.data_width / 8,
            max_frame: plan.max_frame,
            cells: plan.vcs * plan.receive_bytes / CELL_BYTES,
            credited_cells: plan.credit_limit * plan.credit_bytes / CELL_BYTES,
        }
    }

    /// A frame is admitted while its class holds fewer cells than this.
    pub fn quota(&self, class: usize) -> usize {
        match class {
            CONTROL => SWITCH_CONTROL_CELLS - self.max_frame / CELL_BYTES,
            _ => self.credited_cells,
        }
    }

    pub fn frame_beats(&self) -> usize {
        self.max_frame.div_ceil(self.beat_bytes)
    }

    pub fn cell_beats(&self) -> usize {
        CELL_BYTES / self.beat_bytes
    }

    /// Turns a cell into its first word.
    pub fn cell_shift(&self) -> Const<Shift> {
        constant(clog2(self.cell_beats()))
    }

    pub fn cell_bits(&self) -> usize {
        clog2(self.cells)
    }

    /// A register for a cell.
    pub fn cell(&self) -> Reg<Cell> {
        Reg::default().narrow(self.cell_bits())
    }

    /// A register for a port's number.
    pub fn port(&self) -> Reg<PortIndex> {
        Reg::default().narrow(clog2(self.ports))
    }

    /// A register with a bit for each port.
    pub fn port_set(&self) -> Reg<PortSet> {
        Reg::default().narrow(self.ports)
    }

    /// The bits that are stored of the record fields with these names.
    pub fn widths(&self) -> Widths {
        Widths::from([
            ("top", clog2(self.beat_bytes)),
            ("last_beat", clog2(self.frame_beats())),
            // A credit is at least a cell, and `cbfc_cost` can add two to a frame.
            ("cost", clog2(self.max_frame / CELL_BYTES + 4)),
            ("port", clog2(self.ports)),
            ("hops", self.ports),
            ("up", self.ports),
            ("usable", self.ports),
            ("seq", 0),
        ])
    }
}
