//! One switch: what its ports lead to, and what is written into its registers.

use ttpgen_spec::fabric::{MAX_SWITCH_PORTS, route_entry};
use ttpgen_spec::registers::Register;

/// A value for each port of a switch.
pub(crate) type PerPort<T> = [T; MAX_SWITCH_PORTS];

/// What is at the other end of a port's cable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    /// A node.
    Node(u32),
    /// A switch of the same plane.
    Switch {
        /// Its index in [`crate::Fabric::switches`].
        index: usize,
        /// Its port.
        port: usize,
    },
    /// There is no cable.
    Unused,
}

/// A switch, which is the same in every plane.
#[derive(Clone, Debug)]
pub struct Switch {
    /// Its name, of lower-case letters and digits.
    pub name: String,
    /// What each of its [`crate::Fabric::switch_ports`] leads to.
    pub ports: Vec<Attachment>,
    pub(crate) hash_shift: u32,
    /// For each node, a bit for each port that leads to it.
    pub(crate) next_hops: Vec<u16>,
    /// For each node, a bit for each partition that it is in.
    pub(crate) node_partitions: Vec<u16>,
    pub(crate) port_partitions: Vec<u16>,
}

impl Switch {
    pub(crate) fn new(name: String, hash_shift: u32) -> Self {
        Self {
            name,
            ports: Vec::new(),
            hash_shift,
            next_hops: Vec::new(),
            node_partitions: Vec::new(),
            port_partitions: Vec::new(),
        }
    }

    /// The register writes, as byte address and value, that set it up after a reset, in order.
    pub fn writes(&self) -> Vec<(u16, u32)> {
        let [hash_shift, port_select, port_partitions, route_node, entry] = [
            "hash_shift",
            "port_select",
            "port_partitions",
            "route_node",
            "route_entry",
        ]
        .map(|name| Register::find(name).expect("a switch has it").address);
        let mut writes = vec![(hash_shift, self.hash_shift)];
        // Downwards, to leave `port_select` as a reset does.
        for (port, &mask) in self.port_partitions.iter().enumerate().rev() {
            writes.extend([(port_select, port as u32), (port_partitions, mask.into())]);
        }
        // A reset gives routes to as many nodes as there are ports, whether they exist or not.
        for node in 0..self.next_hops.len().max(self.ports.len()) {
            let value = (self.next_hops.get(node))
                .map_or(0, |&hops| route_entry(hops, self.node_partitions[node]));
            writes.extend([(route_node, node as u32), (entry, value)]);
        }
        writes
    }

    /// The ports that lead to switches, each with that switch.
    pub(crate) fn neighbours(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.ports.len()).filter_map(|port| Some((port, self.neighbour(port)?)))
    }

    pub(crate) fn neighbour(&self, port: usize) -> Option<usize> {
        match self.ports[port] {
            Attachment::Switch { index, .. } => Some(index),
            _ => None,
        }
    }

    /// The ports that lead to nodes, each with that node.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (usize, usize)> {
        (self.ports.iter().enumerate()).filter_map(|(port, attachment)| match attachment {
            Attachment::Node(node) => Some((port, *node as usize)),
            _ => None,
        })
    }
}

/// The ports in a mask.
pub(crate) struct Ports(pub u16);

impl Iterator for Ports {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let port = self.0.trailing_zeros() as usize;
        self.0 &= self.0.checked_sub(1)?;
        Some(port)
    }
}
