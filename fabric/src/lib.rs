//! From a topology file to the wiring and the routing tables of a network of `ttp_switch`.
//!
//! A [`Fabric`] exists only if every node reaches every other, and no routes can deadlock.
//!
//! ```
//! use ttpgen_fabric::Fabric;
//!
//! let text = "topology = 'leaf-spine'\nleaves = 8\nspines = 4\nnodes_per_switch = 4";
//! let fabric = Fabric::parse(text, "rack.toml")?;
//! assert_eq!((fabric.nodes(), fabric.switch_ports(), fabric.longest_route()), (32, 8, 3));
//! # Ok::<(), ttpgen_spec::config::ConfigError>(())
//! ```

mod by_hand;
mod deadlock;
mod draw;
mod file;
mod listings;
mod partitions;
mod report;
mod routing;
mod shape;
mod survey;
mod switch;

use std::path::Path;

use ttpgen_spec::config::{ConfigError, Sheet};

#[doc(hidden)]
pub use draw::DRAWING_START;
use partitions::Partitions;
pub use report::Report;
use routing::Routing;
use shape::Shape;
use survey::Survey;
pub use switch::{Attachment, Switch};

/// A checked network: its nodes, and one or more identical planes of switches.
#[derive(Clone, Debug)]
pub struct Fabric {
    name: String,
    /// The value of `topology`.
    kind: &'static str,
    shape: Shape,
    planes: usize,
    routing: Routing,
    routes_by_hand: usize,
    switches: Vec<Switch>,
    partitions: Partitions,
    survey: Survey,
}

/// One direction of one cable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// From a node to its switch.
    Uplink {
        /// The plane, which is also the node's port.
        plane: usize,
        /// The node.
        node: u32,
    },
    /// Out of a switch.
    Output {
        /// The plane.
        plane: usize,
        /// The switch's index in [`Fabric::switches`].
        switch: usize,
        /// Its port.
        port: usize,
    },
}

impl Fabric {
    /// Reads a topology file, makes its routes and checks them.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        file::build(Sheet::read(path)?, &path.display().to_string())
    }

    /// The same from a file's text. Errors and drawings call it `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self, ConfigError> {
        file::build(Sheet::parse(name, text)?, name)
    }

    /// How many nodes there are. They count from 0.
    pub fn nodes(&self) -> usize {
        self.partitions.masks.len()
    }

    /// How many planes there are. Port N of every node is on plane N.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The `ports` that every switch is generated with.
    pub fn switch_ports(&self) -> usize {
        self.switches[0].ports.len()
    }

    /// The switches of one plane.
    pub fn switches(&self) -> &[Switch] {
        &self.switches
    }

    /// Whether both nodes exist, differ, and share a partition.
    pub fn may_talk(&self, a: u32, b: u32) -> bool {
        self.partitions.may_talk(a as usize, b as usize)
    }

    /// The most switches that a frame can pass.
    pub fn longest_route(&self) -> usize {
        self.survey.longest_route
    }

    /// A channel's calculated load, as a share of its rate, when every node sends at full rate and
    /// evenly to all that it may talk to, and switches use their next hops evenly.
    ///
    /// # Panics
    /// If the channel's node, switch or port does not exist.
    pub fn uniform_load(&self, channel: Channel) -> f64 {
        match channel {
            Channel::Uplink { node, .. } => self.partitions.peers[node as usize].min(1) as f64,
            Channel::Output { switch, port, .. } => self.survey.load[switch][port],
        }
    }

    /// Draws the network as SVG. `load` gives each channel's share of its rate, and `caption` says
    /// where those figures come from.
    pub fn draw(&self, load: impl Fn(Channel) -> f64, caption: &str) -> String {
        draw::draw(self, &load, caption)
    }
}
