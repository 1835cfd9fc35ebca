//! Finds the paths with the most LUTs between two registers, memories or ports.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::DeepPath;
use super::netlist::{Cell, Direction, Module, Net, Role};

const PATHS: usize = 20;

/// The deepest way to a net. A carry cell is much faster than a LUT, and so only breaks ties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Depth<'a> {
    levels: usize,
    carry_cells: usize,
    from: &'a str,
}

struct Search<'a> {
    /// The cell and pin behind each net that has not been visited.
    drivers: HashMap<Net, (&'a Cell, &'a str)>,
    depths: HashMap<Net, Depth<'a>>,
}

impl<'a> Depth<'a> {
    fn start(from: &'a str) -> Self {
        Self {
            levels: 0,
            carry_cells: 0,
            from,
        }
    }
}

impl<'a> Search<'a> {
    /// `None` if nothing drives the net.
    fn depth(&mut self, net: Net) -> Option<Depth<'a>> {
        if let Some((cell, pin)) = self.drivers.remove(&net) {
            let before = cell.sources(pin).filter_map(|net| self.depth(net)).max();
            let mut depth = before.unwrap_or(Depth::start(cell.name()));
            depth.levels += usize::from(matches!(cell.role, Role::Lut | Role::LutRam { .. }));
            depth.carry_cells += usize::from(cell.role == Role::Carry);
            self.depths.insert(net, depth);
        }
        self.depths.get(&net).copied()
    }
}

/// The deepest first. No register starts two or ends two, or one knot of logic would fill the list.
pub fn deepest_paths(module: &Module) -> Vec<DeepPath> {
    let outputs =
        |cell| Cell::pins(cell, Direction::Output).map(move |(pin, net)| (net, (cell, pin)));
    let mut search = Search {
        drivers: module.cells().flat_map(outputs).collect(),
        depths: (module.pins(Direction::Input))
            .map(|(port, net)| (net, Depth::start(port)))
            .collect(),
    };
    let inputs = |cell| Cell::pins(cell, Direction::Input).map(move |(_, net)| (cell.name(), net));
    let stored = module.cells().filter(|cell| cell.is_clocked());
    let mut ends: Vec<_> = (stored.flat_map(inputs))
        .chain(module.pins(Direction::Output))
        .filter_map(|(to, net)| Some((Reverse(search.depth(net)?), to)))
        .collect();
    ends.sort_unstable();
    let (mut started, mut ended) = (HashSet::new(), HashSet::new());
    (ends.into_iter())
        .filter(|&(Reverse(depth), to)| ended.insert(to) && started.insert(depth.from))
        .take(PATHS)
        .map(|(Reverse(depth), to)| DeepPath {
            levels: depth.levels,
            carry_cells: depth.carry_cells,
            from: depth.from.to_owned(),
            to: to.to_owned(),
        })
        .collect()
}
