//! What there is to see in one plane: boxes, and a stroke for each channel.

use super::geometry::{Area, Curve, Point};
use super::layout::Layout;
use crate::{Channel, Fabric};

/// In a larger fabric, the nodes of a switch are drawn as one.
const MAX_SEPARATE_NODES: usize = 128;
/// Between cables that join the same switches, if there is room.
const CABLE_GAP: f64 = 8.0;
/// Across all such cables.
const MAX_BUNDLE: f64 = 24.0;
/// Of a character of a label, generously.
pub(super) const LETTER_WIDTH: f64 = 7.4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Switch,
    Node,
    /// The name at the end of a stub.
    Pointer,
}

pub(super) struct Label {
    pub role: Role,
    pub text: String,
    pub area: Area,
}

/// The half of a cable that is next to the sender.
pub(super) struct Stroke {
    pub curve: Curve,
    /// Its sender and its receiver.
    pub title: String,
    pub load: f64,
    /// How far along it its figure would best stand.
    pub figure_at: f64,
}

pub(super) struct Scene {
    pub labels: Vec<Label>,
    pub strokes: Vec<Stroke>,
}

pub(super) fn bundles_nodes(fabric: &Fabric) -> bool {
    fabric.nodes() > MAX_SEPARATE_NODES && fabric.nodes() > fabric.shape.edge_switches()
}

impl Scene {
    pub fn new(fabric: &Fabric, plane: usize, load: &dyn Fn(Channel) -> f64) -> Self {
        let per_switch = fabric.nodes() / fabric.shape.edge_switches();
        let per_slot = if bundles_nodes(fabric) { per_switch } else { 1 };
        let layout = Layout::new(fabric.shape, per_switch / per_slot);
        // `max` also turns what is not a number into 0.
        let load = |channel| load(channel).clamp(0.0, 1e6).max(0.0);
        let mut scene = Self {
            labels: Vec::new(),
            strokes: Vec::new(),
        };
        for (index, switch) in fabric.switches.iter().enumerate() {
            let (name, home) = (&switch.name, layout.switches[index]);
            let output = |port| {
                load(Channel::Output {
                    plane,
                    switch: index,
                    port,
                })
            };
            let uplink = |node| {
                load(Channel::Uplink {
                    plane,
                    node: node as u32,
                })
            };
            scene.label(Role::Switch, name.clone(), home);

            let nodes: Vec<_> = switch.nodes().collect();
            for (slot, nodes) in nodes.chunks(per_slot).enumerate() {
                let (place, first) = (layout.node(index, slot), nodes[0].1);
                let text = match per_slot {
                    1 => first.to_string(),
                    _ => format!("{first}-{}", first + per_slot - 1),
                };
                let up = nodes
                    .iter()
                    .map(|&(_, node)| uplink(node))
                    .fold(0.0, f64::max);
                let down = nodes
                    .iter()
                    .map(|&(port, _)| output(port))
                    .fold(0.0, f64::max);
                // Towards the node, where the cables of a switch are further apart.
                let middle = home.mix(place, 0.62);
                scene.stroke(
                    Curve::straight(place, middle),
                    0.6,
                    format!("node {text} to {name}"),
                    up,
                );
                scene.stroke(
                    Curve::straight(home, middle),
                    0.88,
                    format!("{name} to node {text}"),
                    down,
                );
                scene.label(Role::Node, text, place);
            }

            for (port, to) in switch.neighbours() {
                let far = &fabric.switches[to].name;
                let twins = || switch.neighbours().filter(|&(_, other)| other == to);
                let (count, nth) = (
                    twins().count() as f64,
                    twins().filter(|twin| twin.0 < port).count(),
                );
                let aside = (nth as f64 - (count - 1.0) / 2.0) * CABLE_GAP.min(MAX_BUNDLE / count);
                let along = layout.switches[index.max(to)] - layout.switches[index.min(to)];
                let curve = layout.half_cable(index, to);
                if nth == 0 && layout.wraps(index, to) {
                    let is_level = along.0.abs() > along.1.abs();
                    scene.label(
                        Role::Pointer,
                        far.clone(),
                        curve.at(if is_level { 1.36 } else { 1.16 }),
                    );
                }
                let title = format!("{name} port {port} to {far}");
                scene.stroke(
                    curve.moved(along.normal() * aside),
                    0.6,
                    title,
                    output(port),
                );
            }
        }
        scene
    }

    fn label(&mut self, role: Role, text: String, centre: Point) {
        let half_height = if role == Role::Switch { 14.0 } else { 11.0 };
        let half_width = (text.len() as f64 * LETTER_WIDTH / 2.0 + 4.0).max(half_height);
        let area = Area(centre, Point(half_width, half_height));
        self.labels.push(Label { role, text, area });
    }

    fn stroke(&mut self, curve: Curve, figure_at: f64, title: String, load: f64) {
        self.strokes.push(Stroke {
            curve,
            title,
            load,
            figure_at,
        });
    }

    pub fn loads(&self) -> impl Iterator<Item = f64> {
        self.strokes.iter().map(|stroke| stroke.load)
    }

    pub fn bounds(&self) -> Area {
        Area::around(self.labels.iter().map(|label| label.area))
    }
}
