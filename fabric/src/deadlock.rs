//! The channel dependency graph of Dally and Seitz, and the search for a cycle in it.
//!
//! A frame holds the buffer behind one channel while it waits for credits on the next. It keeps its
//! VC on every hop, so one graph stands for all VCs. A node always drains, so its channel waits for
//! nothing.

use std::collections::{HashMap, VecDeque};

use crate::switch::{PerPort, Ports, Switch};

/// A switch and one of its outputs.
type Output = (usize, usize);

/// One channel of a cycle.
pub(crate) struct Wait {
    pub switch: usize,
    pub port: usize,
    /// A node whose frames take this channel and then the cycle's next.
    pub node: usize,
}

pub(crate) struct Dependencies {
    /// For each output, the ports of the next switch that its frames may want.
    wants: Vec<PerPort<u16>>,
    /// For each of those, a node whose frames do.
    causes: HashMap<(Output, usize), usize>,
}

impl Dependencies {
    pub fn new(switches: usize) -> Self {
        Self {
            wants: vec![PerPort::default(); switches],
            causes: HashMap::new(),
        }
    }

    pub fn add(&mut self, switch: usize, port: usize, next_hops: u16, node: usize) {
        let known = &mut self.wants[switch][port];
        for next in Ports(next_hops & !*known) {
            self.causes.insert(((switch, port), next), node);
        }
        *known |= next_hops;
    }

    /// A cycle, if there is any: the shortest through one of its channels.
    pub fn cycle(&self, switches: &[Switch]) -> Option<Vec<Wait>> {
        let start = self.on_a_cycle(switches)?;
        let mut before = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while !before.contains_key(&start) {
            let from = queue.pop_front().expect("the cycle leads back");
            for to in self.after(switches, from) {
                before.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    from
                });
            }
        }
        let (mut cycle, mut to) = (Vec::new(), start);
        while cycle.is_empty() || to != start {
            let from @ (switch, port) = before[&to];
            let node = self.causes[&(from, to.1)];
            cycle.push(Wait { switch, port, node });
            to = from;
        }
        cycle.reverse();
        Some(cycle)
    }

    fn after(&self, switches: &[Switch], output: Output) -> impl Iterator<Item = Output> + use<> {
        let (switch, port) = output;
        let next = switches[switch].neighbour(port);
        Ports(self.wants[switch][port]).filter_map(move |port| Some((next?, port)))
    }

    fn on_a_cycle(&self, switches: &[Switch]) -> Option<Output> {
        let mut seen = vec![PerPort::<bool>::default(); switches.len()];
        let mut cleared = seen.clone();
        let outputs = (switches.iter().enumerate())
            .flat_map(|(index, switch)| switch.neighbours().map(move |(port, _)| (index, port)));
        for start in outputs {
            seen[start.0][start.1] = true;
            let mut path = vec![(start, self.after(switches, start))];
            while let Some((from, rest)) = path.last_mut() {
                match rest.find(|&(switch, port)| !cleared[switch][port]) {
                    Some((switch, port)) if seen[switch][port] => return Some((switch, port)),
                    Some(to) => {
                        seen[to.0][to.1] = true;
                        path.push((to, self.after(switches, to)));
                    }
                    None => {
                        cleared[from.0][from.1] = true;
                        path.pop();
                    }
                }
            }
        }
        None
    }
}

/// A line for each channel of a cycle.
pub(crate) fn describe(cycle: &[Wait], switches: &[Switch]) -> String {
    let line = |(index, wait): (usize, &Wait)| {
        let next = &cycle[(index + 1) % cycle.len()];
        let (from, to) = (&switches[wait.switch].name, &switches[next.switch].name);
        format!(
            "\n    {from} port {} -> {to}, where frames for node {} wait for port {}",
            wait.port, wait.node, next.port
        )
    };
    cycle.iter().enumerate().map(line).collect()
}
