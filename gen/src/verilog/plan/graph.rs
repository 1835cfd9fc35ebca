//! Which nets must share a process, what each process waits for, and where there are loops.
//!
//! A net gets its own process, so that tools see no loop that the logic does not have. Two share
//! one only if one reads the other before its last write.

use std::collections::BTreeSet;

use crate::verilog::ir::{NetId, Netlist, Role, Stmt};

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// The positions of the first and last writes.
    pub writes: Option<(usize, usize)>,
    /// The outermost branches that write it.
    pub branches: BTreeSet<usize>,
    /// The nets that its value depends on, each with the position of a read.
    reads: BTreeSet<(NetId, usize)>,
    is_read: bool,
}

/// What a group's process waits for.
#[derive(Clone, Default)]
struct Reach {
    /// The length of the longest chain of processes before it.
    depth: usize,
    /// The input ports at the start of those chains.
    support: BTreeSet<NetId>,
}

pub(super) struct Graph {
    pub facts: Vec<Facts>,
    /// For each net, the lowest net of its group.
    pub group: Vec<NetId>,
    reach: Vec<Option<Reach>>,
}

impl Graph {
    pub fn new(netlist: &mut Netlist, body: &[Stmt]) -> Self {
        let count = netlist.nets.len();
        let mut graph = Self {
            facts: vec![Facts::default(); count],
            group: (0..count).collect(),
            reach: Vec::new(),
        };
        graph.gather(body, &mut 0, &mut Vec::new(), None);
        let early_reads = graph.early_reads();
        for &(reader, net) in &early_reads {
            if netlist.nets[net].role.is_sequential() {
                graph.join(reader, net);
            }
        }
        let mut loops = graph.order(netlist);
        // The input of a child is read once it has settled, which its own process cannot wait for.
        for (reader, net) in early_reads {
            if netlist.nets[net].role == Role::Sink && graph.group[reader] == graph.group[net] {
                loops.push(vec![net, reader]);
            }
        }
        for mut nets in loops {
            nets.dedup();
            let labels = nets
                .iter()
                .chain(&nets[..1])
                .map(|&net| &*netlist.nets[net].label);
            let labels = labels.collect::<Vec<_>>().join("` <- `");
            let problem = format!("a combinational loop: `{labels}`");
            netlist.problems.push(problem);
        }
        graph
    }

    /// Whether the kernel reads it.
    pub fn is_read(&self, net: NetId) -> bool {
        self.facts[net].is_read
    }

    pub fn depth(&self, net: NetId) -> usize {
        self.reach(net).depth
    }

    pub fn support(&self, net: NetId) -> &BTreeSet<NetId> {
        &self.reach(net).support
    }

    fn reach(&self, net: NetId) -> &Reach {
        let reach = self.reach[self.group[net]].as_ref();
        reach.expect("every group has been explored")
    }

    /// The nets of each group, under the group's number.
    pub fn members(&self) -> Vec<Vec<NetId>> {
        let mut members = vec![Vec::new(); self.group.len()];
        for (net, &group) in self.group.iter().enumerate() {
            members[group].push(net);
        }
        members
    }

    fn gather(
        &mut self,
        body: &[Stmt],
        position: &mut usize,
        tested: &mut Vec<(NetId, usize)>,
        branch: Option<usize>,
    ) {
        for stmt in body {
            *position += 1;
            let (here, outer) = (*position, tested.len());
            for net in stmt.reads() {
                self.facts[net].is_read = true;
                tested.push((net, here));
            }
            if let Stmt::Assign(net, ..) = stmt {
                let facts = &mut self.facts[*net];
                facts.writes = Some((facts.writes.map_or(here, |(first, _)| first), here));
                facts.reads.extend(tested.iter());
                facts.branches.extend(branch);
            }
            for arm in stmt.arms() {
                self.gather(&arm.body, position, tested, branch.or(Some(here)));
            }
            tested.truncate(outer);
        }
    }

    /// Each reader with a net that it reads before that net's last write.
    fn early_reads(&self) -> BTreeSet<(NetId, NetId)> {
        let mut pairs = BTreeSet::new();
        for (reader, facts) in self.facts.iter().enumerate() {
            for &(net, at) in &facts.reads {
                if self.facts[net].writes.is_some_and(|(_, last)| at <= last) {
                    pairs.insert((reader, net));
                }
            }
        }
        pairs
    }

    /// Takes note that each of these sets of nets shares a process after all.
    pub fn merge(&mut self, netlist: &Netlist, sets: impl Iterator<Item = Vec<NetId>>) {
        for nets in sets {
            nets.iter().for_each(|&net| self.join(net, nets[0]));
        }
        self.order(netlist);
    }

    fn join(&mut self, a: NetId, b: NetId) {
        let (a, b) = (self.group[a], self.group[b]);
        for group in self.group.iter_mut().filter(|group| **group == a.max(b)) {
            *group = a.min(b);
        }
    }

    /// Explores every group, and returns the loops that pass through an instance. The kernel's own
    /// order breaks any other, so its groups are joined.
    fn order(&mut self, netlist: &Netlist) -> Vec<Vec<NetId>> {
        loop {
            self.reach = vec![None; self.group.len()];
            let (members, mut loops) = (self.members(), Vec::new());
            for net in 0..self.group.len() {
                self.explore(net, netlist, &members, &mut Vec::new(), &mut loops);
            }
            let is_real =
                |nets: &Vec<NetId>| nets.iter().any(|net| netlist.follows.contains_key(net));
            if loops.iter().all(is_real) {
                return loops;
            }
            for nets in loops.iter().filter(|nets| !is_real(nets)) {
                nets.iter().for_each(|&net| self.join(net, nets[0]));
            }
        }
    }

    fn explore(
        &mut self,
        net: NetId,
        netlist: &Netlist,
        members: &[Vec<NetId>],
        trail: &mut Vec<NetId>,
        loops: &mut Vec<Vec<NetId>>,
    ) {
        let group = self.group[net];
        if self.reach[group].is_some() {
            return;
        }
        if let Some(start) = trail.iter().position(|&net| self.group[net] == group) {
            return loops.push(trail[start..].to_vec());
        }
        let reads = members[group]
            .iter()
            .flat_map(|&net| &self.facts[net].reads);
        let followed = netlist.follows.get(&net).into_iter().flatten().copied();
        let mut inputs: BTreeSet<_> = reads.map(|read| read.0).chain(followed).collect();
        inputs.retain(|&input| self.group[input] != group);

        let mut reach = Reach::default();
        if netlist.nets[net].role == Role::Input {
            reach.support.insert(net);
        }
        trail.push(net);
        for input in inputs {
            self.explore(input, netlist, members, trail, loops);
            if let Some(before) = &self.reach[self.group[input]] {
                reach.depth = reach.depth.max(before.depth + 1);
                reach.support.extend(&before.support);
            }
        }
        trail.pop();
        self.reach[group] = Some(reach);
    }
}
