//! The ways to fill the tables. A table knows only a frame's destination.

use crate::shape::Shape;
use crate::switch::Switch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routing {
    /// Every hop that gets closer.
    Shortest,
    /// Along the row, then along the column.
    DimensionOrder,
    /// Towards a root, then away from it, and never towards it again.
    UpDown,
}

/// For each switch, its ports that lead to switches, each with that switch.
type Graph = [Vec<(usize, usize)>];

const FAR: usize = usize::MAX / 2;

impl Routing {
    /// From the best to the one that is always safe.
    pub const ALL: [Self; 3] = [Self::Shortest, Self::DimensionOrder, Self::UpDown];
    /// `auto`, then the words for [`Self::ALL`].
    pub const WORDS: &[&str] = &["auto", "shortest", "dimension-order", "up-down"];

    pub fn word(self) -> &'static str {
        Self::WORDS[1 + self as usize]
    }

    pub fn suits(self, shape: Shape) -> bool {
        self != Self::DimensionOrder || shape.dimensions().is_some()
    }

    /// Gives every switch its next hops to every node.
    pub fn fill(self, shape: Shape, switches: &mut [Switch], nodes: usize) {
        let graph: Vec<Vec<_>> = switches.iter().map(|s| s.neighbours().collect()).collect();
        let ranks = ranks(&graph, shape);
        for switch in switches.iter_mut() {
            switch.next_hops = vec![0; nodes];
        }
        for target in 0..shape.edge_switches() {
            let hops = match (self, shape.dimensions()) {
                (Self::Shortest, _) => shortest(&graph, target),
                (Self::DimensionOrder, Some(grid)) => dimension_order(&graph, target, grid),
                _ => up_down(&graph, target, &ranks),
            };
            for (port, node) in switches[target].nodes().collect::<Vec<_>>() {
                for (switch, &hops) in switches.iter_mut().zip(&hops) {
                    switch.next_hops[node] = hops;
                }
                switches[target].next_hops[node] = 1 << port;
            }
        }
    }
}

/// The hops from each switch to `target`, over those that `allowed(from, to)` lets through.
fn distances(graph: &Graph, target: usize, allowed: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut distances = vec![FAR; graph.len()];
    distances[target] = 0;
    let (mut queue, mut done) = (vec![target], 0);
    while let Some(&to) = queue.get(done) {
        done += 1;
        for &(_, from) in &graph[to] {
            if distances[from] == FAR && allowed(from, to) {
                distances[from] = distances[to] + 1;
                queue.push(from);
            }
        }
    }
    distances
}

/// For each switch, the mask of the hops that `wanted(from, to)` picks.
fn masks(graph: &Graph, wanted: impl Fn(usize, usize) -> bool) -> Vec<u16> {
    let mut masks = vec![0; graph.len()];
    for (from, ports) in graph.iter().enumerate() {
        for &(port, to) in ports {
            masks[from] |= u16::from(wanted(from, to)) << port;
        }
    }
    masks
}

fn shortest(graph: &Graph, target: usize) -> Vec<u16> {
    let distances = distances(graph, target, |_, _| true);
    masks(graph, |from, to| distances[to] < distances[from])
}

fn dimension_order(graph: &Graph, target: usize, grid: (usize, usize, bool)) -> Vec<u16> {
    let (columns, rows, wraps) = grid;
    let (goal_x, goal_y) = (target % columns, target / columns);
    masks(graph, |from, to| {
        let (x, y, next_x, next_y) = (from % columns, from / columns, to % columns, to / columns);
        match x == goal_x {
            false => next_y == y && is_step(x, next_x, goal_x, columns, wraps),
            true => next_x == x && is_step(y, next_y, goal_y, rows, wraps),
        }
    })
}

/// Whether a frame at `here` in a row or column goes to its neighbour `next`. Where the line wraps,
/// a route may start or end at place 0 but never passes through it, which breaks the cycle.
fn is_step(here: usize, next: usize, goal: usize, length: usize, wraps: bool) -> bool {
    let straight = |place: usize| place.abs_diff(goal);
    let round = |place| straight(place).min(length - straight(place));
    match wraps {
        true if here == 0 || goal == 0 => round(next) < round(here),
        true => next != 0 && straight(next) < straight(here),
        false => straight(next) < straight(here),
    }
}

/// An order of the switches in which each but the root has a neighbour before it.
struct Ranks {
    order: Vec<usize>,
    of: Vec<usize>,
}

fn ranks(graph: &Graph, shape: Shape) -> Ranks {
    let depths = distances(graph, 0, |_, _| true);
    let mut order: Vec<_> = (0..graph.len()).collect();
    order.sort_by_key(|&switch| match shape {
        // Group by group, which leaves far more direct routes open than an order by depth does.
        Shape::Dragonfly { size, .. } => {
            let groups = graph[switch].iter().map(|&(_, to)| to / size);
            (switch / size, groups.min().unwrap_or(0))
        }
        _ => (depths[switch], 0),
    });
    let mut of = vec![0; graph.len()];
    for (rank, &switch) in order.iter().enumerate() {
        of[switch] = rank;
    }
    Ranks { order, of }
}

/// A switch that can get there by going only down has to: it cannot tell whether the frame has
/// gone down already.
fn up_down(graph: &Graph, target: usize, ranks: &Ranks) -> Vec<u16> {
    let is_down = |from: usize, to: usize| ranks.of[to] > ranks.of[from];
    let below = distances(graph, target, is_down);
    let mut lengths = below.clone();
    for &from in ranks.order.iter().filter(|&&from| below[from] == FAR) {
        for &(_, to) in &graph[from] {
            if !is_down(from, to) {
                lengths[from] = lengths[from].min(lengths[to] + 1);
            }
        }
    }
    masks(graph, |from, to| match below[from] {
        FAR => !is_down(from, to) && lengths[to] + 1 == lengths[from],
        hops => is_down(from, to) && below[to] + 1 == hops,
    })
}
