//! The keys that give a topology its shape and size.

use ttpgen_spec::config::{ConfigError, Sheet, Unit};
use ttpgen_spec::fabric::{MAX_NODES, MAX_SWITCH_PORTS};

use crate::shape::Shape;
use crate::switch::{Attachment, Switch};

/// The values of `topology`.
const KINDS: &[&str] = &[
    "full-mesh",
    "ring",
    "mesh",
    "torus",
    "leaf-spine",
    "dragonfly",
];
/// And the keys of each.
const KEYS: [&[&str]; KINDS.len()] = [
    &["switches"],
    &["switches"],
    &["columns", "rows"],
    &["columns", "rows"],
    &["leaves", "spines", "pods", "cores_per_spine"],
    &["groups", "switches_per_group"],
];
/// Half of a switch's ports lead to the rest of its group, and half to a group each.
const MAX_GROUPS: usize = (MAX_SWITCH_PORTS / 2).pow(2) + 1;

pub(super) struct Sizes {
    pub shape: Shape,
    /// The index of its kind.
    kind: usize,
    nodes_per_switch: usize,
    cables: usize,
    switch_ports: Option<usize>,
}

/// A key that may be left out.
pub(super) fn count(
    sheet: &mut Sheet,
    key: &'static str,
    min: usize,
    max: usize,
) -> Result<Option<usize>, ConfigError> {
    let number = (sheet.take(key)).map(|cell| cell.number(Unit::Count, min as u64, max as u64));
    Ok(number.transpose()?.map(|number| number as usize))
}

fn need(
    sheet: &mut Sheet,
    key: &'static str,
    min: usize,
    max: usize,
) -> Result<usize, ConfigError> {
    let number = sheet
        .need(key, "4")
        .number(Unit::Count, min as u64, max as u64);
    Ok(number? as usize)
}

impl Sizes {
    pub fn read(sheet: &mut Sheet) -> Result<Self, ConfigError> {
        let word = sheet.need("topology", KINDS[0]).choice(KINDS)?;
        let kind = KINDS.iter().position(|&kind| kind == word).unwrap_or(0);
        // Without a kind, any kind's keys may be meant, and the error is that it is missing.
        let is_known = !sheet.lacks_a_key();
        for key in KEYS.concat() {
            if !KEYS[kind].contains(&key)
                && sheet.has_table(key)
                && let Some(cell) = sheet.take(key)
                && is_known
            {
                let remedy = format!("remove it; a {word} has {}", KEYS[kind].join(", "));
                return Err(cell.refuse(&format!("is not for a {word}"), &remedy));
            }
        }
        Ok(Self {
            shape: read_shape(sheet, &word)?,
            kind,
            nodes_per_switch: need(sheet, "nodes_per_switch", 1, MAX_SWITCH_PORTS)?,
            cables: count(sheet, "cables", 1, MAX_SWITCH_PORTS - 1)?.unwrap_or(1),
            switch_ports: count(sheet, "switch_ports", 2, MAX_SWITCH_PORTS)?,
        })
    }

    pub fn kind(&self) -> &'static str {
        KINDS[self.kind]
    }

    pub fn nodes(&self) -> usize {
        self.shape.edge_switches() * self.nodes_per_switch
    }

    /// The switches, all with the same number of ports.
    pub fn wire(&self, sheet: &Sheet) -> Result<Vec<Switch>, ConfigError> {
        let (nodes, keys) = (self.nodes(), KEYS[self.kind].join(", "));
        if !(2..=MAX_NODES).contains(&nodes) {
            let problem = format!(
                "the number of nodes is {nodes}: {} on each of {} switches",
                self.nodes_per_switch,
                self.shape.edge_switches()
            );
            let change = if nodes > MAX_NODES { "lower" } else { "raise" };
            let remedy = format!("{change} one of nodes_per_switch, {keys}");
            return Err(sheet
                .refuse(&problem, &remedy)
                .limit(format!("2 to {MAX_NODES}")));
        }
        let mut switches = self.shape.wire(self.nodes_per_switch, self.cables);
        let fullest = switches
            .iter()
            .rev()
            .max_by_key(|switch| switch.ports.len());
        let fullest = fullest.expect("the nodes are on switches");
        let (needed, most) = (
            fullest.ports.len(),
            self.switch_ports.unwrap_or(MAX_SWITCH_PORTS),
        );
        if needed > most {
            let problem = format!(
                "{} needs {needed} ports: {} to nodes and {} to switches",
                fullest.name,
                fullest.nodes().count(),
                fullest.neighbours().count()
            );
            let remedy = match needed <= MAX_SWITCH_PORTS {
                true => format!("set switch_ports to {needed}, or leave it out"),
                false => format!("lower one of {}", self.costs(fullest).join(", ")),
            };
            return Err(sheet
                .refuse(&problem, &remedy)
                .limit(format!("{most} ports")));
        }
        for switch in &mut switches {
            (switch.ports).resize(self.switch_ports.unwrap_or(needed), Attachment::Unused);
        }
        Ok(switches)
    }

    /// The keys that take up this switch's ports.
    fn costs(&self, switch: &Switch) -> Vec<&'static str> {
        let has_nodes = switch.nodes().next().is_some();
        let own = match self.shape {
            Shape::Ring { .. } | Shape::Grid { .. } => &[][..],
            Shape::LeafSpine { .. } if has_nodes => &["spines"],
            Shape::LeafSpine { pods: 1, .. } => &["leaves"],
            Shape::LeafSpine { .. } if switch.name.starts_with("core") => &["pods"],
            Shape::LeafSpine { .. } => &["leaves", "cores_per_spine"],
            _ => KEYS[self.kind],
        };
        let common = [
            has_nodes.then_some("nodes_per_switch"),
            (self.cables > 1).then_some("cables"),
        ];
        common
            .into_iter()
            .flatten()
            .chain(own.iter().copied())
            .collect()
    }
}

fn read_shape(sheet: &mut Sheet, kind: &str) -> Result<Shape, ConfigError> {
    const PORTS: usize = MAX_SWITCH_PORTS;
    Ok(match kind {
        "full-mesh" => Shape::FullMesh {
            switches: need(sheet, "switches", 1, PORTS)?,
        },
        "ring" => Shape::Ring {
            switches: need(sheet, "switches", 3, MAX_NODES)?,
        },
        "mesh" | "torus" => {
            // With two in a row, the cable that wraps would only double the other.
            let (wraps, least) = if kind == "torus" {
                (true, 3)
            } else {
                (false, 1)
            };
            Shape::Grid {
                columns: need(sheet, "columns", least, MAX_NODES)?,
                rows: need(sheet, "rows", least, MAX_NODES)?,
                wraps,
            }
        }
        "leaf-spine" => {
            let (leaves, spines) = (
                need(sheet, "leaves", 1, PORTS)?,
                need(sheet, "spines", 1, PORTS - 1)?,
            );
            let pods = count(sheet, "pods", 1, PORTS)?.unwrap_or(1);
            let cores_per_spine = match pods {
                1 => match sheet.take("cores_per_spine") {
                    Some(cell) => {
                        return Err(cell
                            .refuse("has no pods to join", "remove it, or set pods to 2 or more"));
                    }
                    None => 0,
                },
                _ => need(sheet, "cores_per_spine", 1, PORTS - 1)?,
            };
            Shape::LeafSpine {
                pods,
                leaves,
                spines,
                cores_per_spine,
            }
        }
        _ => Shape::Dragonfly {
            groups: need(sheet, "groups", 2, MAX_GROUPS)?,
            size: need(sheet, "switches_per_group", 1, PORTS - 1)?,
        },
    })
}
