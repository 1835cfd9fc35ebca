//! Where the switches, the nodes and the cables of one plane go.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use super::geometry::{Curve, Point};
use crate::shape::Shape;

/// Between the nodes of a switch.
const NODE_PITCH: f64 = 44.0;
/// The least from a switch to its nodes.
const NODE_REACH: f64 = 112.0;
/// The least between switches that stand side by side.
const SWITCH_PITCH: f64 = 84.0;
/// The least between switches that are joined, which leaves room for two figures.
const CABLE_LENGTH: f64 = 150.0;
/// Of the half of a cable that leaves a torus's edge.
const STUB_LENGTH: f64 = 72.0;

pub(super) struct Layout {
    shape: Shape,
    /// The nodes that are drawn at each switch.
    slots: usize,
    pub switches: Vec<Point>,
}

impl Layout {
    pub fn new(shape: Shape, slots: usize) -> Self {
        let (edge, row) = (shape.edge_switches(), (slots as f64 + 0.5) * NODE_PITCH);
        let switches = match shape {
            Shape::FullMesh { switches: 1 } => vec![Point::default()],
            Shape::FullMesh { .. } | Shape::Ring { .. } => circle(1, edge, row.max(CABLE_LENGTH)),
            // In a large one, the figures are left out anyway.
            Shape::Dragonfly { groups, size } if edge > 32 => {
                circle(groups, size, row.max(SWITCH_PITCH))
            }
            Shape::Dragonfly { groups, size } => circle(groups, size, row.max(CABLE_LENGTH)),
            Shape::Grid { columns, .. } => {
                let pitch = CABLE_LENGTH.max(fan_reach(slots) + 60.0);
                let place = |i| Point((i % columns) as f64, (i / columns) as f64) * pitch;
                (0..edge).map(place).collect()
            }
            Shape::LeafSpine {
                pods,
                spines,
                cores_per_spine,
                ..
            } => {
                let tiers = [edge, pods * spines, spines * cores_per_spine];
                let widths = tiers.map(|count| count as f64 * SWITCH_PITCH);
                let width = widths
                    .into_iter()
                    .fold(edge as f64 * row, f64::max)
                    .max(400.0);
                let rise = |span: f64| (span / 5.0).max(1.5 * CABLE_LENGTH);
                let first = rise(width / pods as f64);
                let heights = [0.0, first, first + rise(width)];
                let tier = |(count, height): (usize, f64)| {
                    (0..count).map(move |i| Point((i as f64 + 0.5) * width / count as f64, -height))
                };
                tiers.into_iter().zip(heights).flat_map(tier).collect()
            }
        };
        Self {
            shape,
            slots,
            switches,
        }
    }

    pub fn node(&self, switch: usize, slot: usize) -> Point {
        let (home, aside) = (
            self.switches[switch],
            slot as f64 - (self.slots - 1) as f64 / 2.0,
        );
        let reach = NODE_REACH.max(self.slots as f64 * NODE_PITCH / 2.0);
        let row = |away: Point| home + away * reach - away.normal() * (aside * NODE_PITCH);
        match self.shape {
            Shape::FullMesh { switches: 1 } | Shape::LeafSpine { .. } => row(Point(0.0, 1.0)),
            Shape::Grid { .. } => {
                let reach = fan_reach(self.slots);
                home + Point::towards(FRAC_PI_4 + aside * NODE_PITCH / reach) * reach
            }
            _ => row(home * home.length().recip()),
        }
    }

    /// Whether the cable joins opposite edges of a torus, and so is drawn as two stubs.
    pub fn wraps(&self, from: usize, to: usize) -> bool {
        match self.shape {
            Shape::Grid { columns, .. } => {
                (from % columns).abs_diff(to % columns) + (from / columns).abs_diff(to / columns)
                    > 1
            }
            _ => false,
        }
    }

    /// The half of a cable that is next to `from`.
    pub fn half_cable(&self, from: usize, to: usize) -> Curve {
        let (start, end) = (self.switches[from], self.switches[to]);
        let (middle, length) = (start.mix(end, 0.5), (start - end).length());
        if self.wraps(from, to) {
            return Curve::straight(start, start.mix(end, -STUB_LENGTH / length));
        }
        let control = match self.shape {
            // Bent towards the centre, to clear the switches between its ends.
            Shape::Dragonfly { .. } => {
                let beyond = length - (self.switches[0] - self.switches[1]).length();
                middle * (1.0 - (0.6 * beyond / middle.length().max(1.0)).clamp(0.0, 0.4))
            }
            _ => middle,
        };
        Curve(start, control, end).first_half()
    }
}

/// Groups of switches clockwise round the origin, with a gap after each group if there are several.
fn circle(groups: usize, size: usize, pitch: f64) -> Vec<Point> {
    let span = size as f64 + if groups > 1 && size > 1 { 0.75 } else { 0.0 };
    let step = TAU / (groups as f64 * span);
    let radius = (pitch / 2.0 / (step / 2.0).sin()).max(CABLE_LENGTH);
    let place = |i| {
        let steps = (i / size) as f64 * span + (i % size) as f64;
        Point::towards(steps * step - FRAC_PI_2) * radius
    };
    (0..groups * size).map(place).collect()
}

/// In a grid, the nodes stand on an arc of one radian, between the cables.
fn fan_reach(slots: usize) -> f64 {
    NODE_REACH.max(slots as f64 * NODE_PITCH)
}
