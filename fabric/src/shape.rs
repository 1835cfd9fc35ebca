//! The kinds of topology, and the switches and cables of each.

use crate::switch::{Attachment, Switch};

/// The most that `hash_shift` holds.
const MAX_HASH_SHIFT: u32 = 7;

/// How the switches of a plane are joined. Those with nodes come first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    FullMesh {
        switches: usize,
    },
    Ring {
        switches: usize,
    },
    /// Row by row. One that wraps is a torus.
    Grid {
        columns: usize,
        rows: usize,
        wraps: bool,
    },
    /// The leaves pod by pod, the spines likewise, then the cores spine by spine.
    LeafSpine {
        pods: usize,
        leaves: usize,
        spines: usize,
        cores_per_spine: usize,
    },
    /// Group by group.
    Dragonfly {
        groups: usize,
        size: usize,
    },
}

impl Shape {
    /// The switches that have nodes.
    pub fn edge_switches(self) -> usize {
        match self {
            Self::FullMesh { switches } | Self::Ring { switches } => switches,
            Self::Grid { columns, rows, .. } => columns * rows,
            Self::LeafSpine { pods, leaves, .. } => pods * leaves,
            Self::Dragonfly { groups, size } => groups * size,
        }
    }

    /// Its columns and rows, and whether they wrap, if it has dimensions.
    pub fn dimensions(self) -> Option<(usize, usize, bool)> {
        match self {
            Self::Ring { switches } => Some((switches, 1, true)),
            Self::Grid {
                columns,
                rows,
                wraps,
            } => Some((columns, rows, wraps)),
            _ => None,
        }
    }

    /// Its switches, each with the ports that it needs, however many: its nodes, then its cables.
    pub fn wire(self, nodes_per_switch: usize, cables: usize) -> Vec<Switch> {
        let mut switches = self.switches(cables);
        for node in 0..self.edge_switches() * nodes_per_switch {
            let ports = &mut switches[node / nodes_per_switch].ports;
            ports.push(Attachment::Node(node as u32));
        }
        for (a, b) in self.neighbours() {
            for _ in 0..cables {
                let [at_a, at_b] = [a, b].map(|index| {
                    let port = switches[index].ports.len();
                    Attachment::Switch { index, port }
                });
                switches[a].ports.push(at_b);
                switches[b].ports.push(at_a);
            }
        }
        switches
    }

    fn switches(self, cables: usize) -> Vec<Switch> {
        let tier = |count, name: &dyn Fn(usize) -> String, shift: u32| -> Vec<_> {
            let switch = |index| Switch::new(name(index), shift.min(MAX_HASH_SHIFT));
            (0..count).map(switch).collect()
        };
        let edge = self.edge_switches();
        match self {
            Self::FullMesh { .. } | Self::Ring { .. } => tier(edge, &|i| format!("s{i}"), 0),
            Self::Grid { columns, .. } => {
                tier(edge, &|i| format!("x{}y{}", i % columns, i / columns), 0)
            }
            Self::Dragonfly { size, .. } => {
                tier(edge, &|i| format!("g{}s{}", i / size, i % size), 0)
            }
            Self::LeafSpine {
                pods,
                spines,
                cores_per_spine,
                ..
            } => {
                // Each tier leaves out the bits that those below it have chosen by.
                let bits = |ways: usize| (ways * cables).next_power_of_two().ilog2();
                let (first, second) = (bits(spines), bits(cores_per_spine));
                [
                    tier(edge, &|i| format!("leaf{i}"), 0),
                    tier(pods * spines, &|i| format!("spine{i}"), first),
                    tier(
                        spines * cores_per_spine,
                        &|i| format!("core{i}"),
                        first + second,
                    ),
                ]
                .concat()
            }
        }
    }

    /// Each pair of switches that is joined, once.
    fn neighbours(self) -> Vec<(usize, usize)> {
        let edge = self.edge_switches();
        match self {
            Self::FullMesh { switches } => pairs(switches).collect(),
            Self::Ring { switches } => line(switches, true).collect(),
            Self::Grid {
                columns,
                rows,
                wraps,
            } => {
                let across = (0..rows).flat_map(|y| {
                    line(columns, wraps).map(move |(a, b)| (y * columns + a, y * columns + b))
                });
                let down = (0..columns).flat_map(|x| {
                    line(rows, wraps).map(move |(a, b)| (a * columns + x, b * columns + x))
                });
                across.chain(down).collect()
            }
            Self::LeafSpine {
                pods,
                leaves,
                spines,
                cores_per_spine,
            } => {
                let lower = (0..edge).flat_map(|leaf| {
                    (0..spines).map(move |spine| (leaf, edge + leaf / leaves * spines + spine))
                });
                let upper = (0..pods * spines).flat_map(|spine| {
                    let first = edge + pods * spines + spine % spines * cores_per_spine;
                    (0..cores_per_spine).map(move |core| (edge + spine, first + core))
                });
                lower.chain(upper).collect()
            }
            Self::Dragonfly { groups, size } => {
                let local = (0..groups).flat_map(|group| {
                    pairs(size).map(move |(a, b)| (group * size + a, group * size + b))
                });
                // A group's switches share the other groups out, in the order that follows it.
                let gateway = |from: usize, to: usize| {
                    from * size + (to + groups - from - 1) % groups * size / (groups - 1)
                };
                let global = pairs(groups).map(|(a, b)| (gateway(a, b), gateway(b, a)));
                local.chain(global).collect()
            }
        }
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

fn line(count: usize, wraps: bool) -> impl Iterator<Item = (usize, usize)> {
    (0..count - usize::from(!wraps)).map(move |a| (a, (a + 1) % count))
}
