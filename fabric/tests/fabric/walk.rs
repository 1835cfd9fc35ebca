//! A second opinion. It sees only the cables and the register writes, as the hardware does, and
//! tries every hop of every frame.

use std::collections::{BTreeMap, BTreeSet};

use ttpgen_fabric::{Attachment, Fabric};
use ttpgen_spec::fabric::MAX_NODES;
use ttpgen_spec::registers::Register;

/// A switch and one of its outputs.
pub type Output = (usize, usize);

/// The registers of a switch.
pub struct Model {
    pub ports: Vec<Attachment>,
    pub table: Vec<u32>,
    pub port_partitions: Vec<u32>,
    pub hash_shift: u32,
}

/// Each switch after a reset and its writes.
pub fn program(fabric: &Fabric) -> Vec<Model> {
    let names = [
        "route_node",
        "route_entry",
        "port_select",
        "port_partitions",
        "hash_shift",
    ];
    let registers = names.map(|name| Register::find(name).unwrap());
    let program = |switch: &ttpgen_fabric::Switch| {
        let count = switch.ports.len();
        let reset = |node: usize| -> u32 {
            if node < count {
                0xFFFF_0000 | 1 << node
            } else {
                0
            }
        };
        let mut model = Model {
            ports: switch.ports.clone(),
            table: (0..MAX_NODES).map(reset).collect(),
            port_partitions: vec![0xFFFF; count],
            hash_shift: 0,
        };
        let (mut node, mut port) = (0, 0);
        for (address, value) in switch.writes() {
            let register = registers.iter().find(|r| r.address == address).unwrap();
            assert_eq!(u64::from(value) >> register.bits, 0, "{}", register.name);
            match register.name {
                "route_node" => node = value as usize,
                "route_entry" => model.table[node] = value,
                "port_select" => port = value as usize,
                "port_partitions" => model.port_partitions[port] = value,
                _ => model.hash_shift = value,
            }
        }
        model
    };
    fabric.switches().iter().map(program).collect()
}

impl Model {
    /// The ports by which a frame that came in on `input` may leave.
    pub fn ways(&self, input: usize, node: u32) -> Vec<usize> {
        let entry = self.table[node as usize];
        let passes = entry >> 16 & self.port_partitions[input] != 0;
        let is_way = |&port: &usize| passes && port != input && entry >> port & 1 == 1;
        (0..16).filter(is_way).collect()
    }
}

/// The switch and the port that a node is on.
pub fn home(models: &[Model], node: u32) -> Output {
    let port = |model: &Model| {
        model
            .ports
            .iter()
            .position(|&to| to == Attachment::Node(node))
    };
    let mut homes = models.iter().enumerate();
    homes
        .find_map(|(index, model)| Some((index, port(model)?)))
        .unwrap()
}

#[derive(Default)]
pub struct Walk {
    pub longest: usize,
    /// The pairs between which frames arrive.
    pub arrivals: BTreeSet<(u32, u32)>,
    /// Frames that each output carries if each pair sends one, split evenly at every switch.
    pub frames: BTreeMap<Output, f64>,
    pub waits: BTreeSet<(Output, Output)>,
    /// Hops whose notice would have to leave the switch by the port that it came in on.
    pub lost_notices: usize,
}

/// Fails on a frame that is misdelivered, is dropped after its first switch, or goes round.
pub fn walk(models: &[Model], pairs: impl Iterator<Item = (u32, u32)>) -> Walk {
    let mut walk = Walk::default();
    for (source, node) in pairs {
        // By the switch and port that frames come in on.
        let mut front = BTreeMap::from([(home(models, source), 1.0)]);
        let mut length = 0;
        while !front.is_empty() {
            length += 1;
            assert!(length <= models.len(), "a loop from {source} to {node}");
            for ((switch, input), share) in std::mem::take(&mut front) {
                let ways = models[switch].ways(input, node);
                assert!(
                    length == 1 || !ways.is_empty(),
                    "a dead end from {source} to {node}"
                );
                let share = share / ways.len() as f64;
                for way in ways {
                    *walk.frames.entry((switch, way)).or_default() += share;
                    if let Attachment::Switch { index, port } = models[switch].ports[input] {
                        walk.waits.insert(((index, port), (switch, way)));
                    }
                    if let Attachment::Switch { index, port } = models[switch].ports[way] {
                        walk.lost_notices +=
                            usize::from(models[switch].ways(way, source).is_empty());
                        *front.entry((index, port)).or_default() += share;
                    } else {
                        assert_eq!(
                            models[switch].ports[way],
                            Attachment::Node(node),
                            "misdelivered"
                        );
                        walk.arrivals.insert((source, node));
                        walk.longest = walk.longest.max(length);
                    }
                }
            }
        }
    }
    walk
}

pub fn all_pairs(nodes: usize) -> impl Iterator<Item = (u32, u32)> {
    let nodes = 0..nodes as u32;
    (nodes.clone()).flat_map(move |a| nodes.clone().filter(move |&b| a != b).map(move |b| (a, b)))
}

impl Walk {
    /// Lets go of each wait for a channel that waits for nothing, until none is left or all are stuck.
    pub fn can_deadlock(&self) -> bool {
        let mut waits: Vec<_> = self.waits.iter().collect();
        loop {
            let (count, waiting) = (
                waits.len(),
                BTreeSet::from_iter(waits.iter().map(|wait| wait.0)),
            );
            waits.retain(|wait| waiting.contains(&wait.1));
            if waits.len() == count {
                return count > 0;
            }
        }
    }
}
