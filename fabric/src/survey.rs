//! Follows every route that the tables allow: its length, its load, and what its frames wait for.

use crate::deadlock::{Dependencies, Wait};
use crate::partitions::Partitions;
use crate::switch::{PerPort, Ports, Switch};

/// What is known of tables that are safe.
#[derive(Clone, Debug)]
pub(crate) struct Survey {
    /// In switches.
    pub longest_route: usize,
    /// Of each output of each switch, under uniform traffic.
    pub load: Vec<PerPort<f64>>,
}

/// Why tables are not safe.
pub(crate) enum Flaw {
    /// A node's next hops lead round these switches.
    Loop { node: usize, switches: Vec<usize> },
    /// Each of these channels can wait for the next, and the last for the first.
    Cycle(Vec<Wait>),
}

/// Every entry has a next hop, and none leads to the wrong node. So where there is no loop, every
/// frame arrives.
pub(crate) fn survey(switches: &[Switch], partitions: &Partitions) -> Result<Survey, Flaw> {
    let mut dependencies = Dependencies::new(switches.len());
    let mut survey = Survey {
        longest_route: 0,
        load: vec![PerPort::default(); switches.len()],
    };
    let homes = switches.iter().enumerate();
    let sources: Vec<_> = homes
        .flat_map(|(index, switch)| switch.nodes().map(move |(_, node)| (index, node)))
        .collect();
    for &(_, node) in &sources {
        // For each switch, the longest route up to it, which is 0 if no frame for `node` gets there.
        let mut lengths = vec![0; switches.len()];
        let mut flows = vec![0.0; switches.len()];
        for &(home, source) in &sources {
            // Whatever the partitions are, so that changing them cannot bring a deadlock.
            lengths[home] = 1;
            if partitions.may_talk(source, node) {
                flows[home] += 1.0 / partitions.peers[source] as f64;
            }
        }
        for &from in upstream_last(switches, node)?.iter().rev() {
            if lengths[from] == 0 {
                continue;
            }
            survey.longest_route = survey.longest_route.max(lengths[from]);
            let hops = switches[from].next_hops[node];
            let share = flows[from] / f64::from(hops.count_ones());
            for port in Ports(hops) {
                survey.load[from][port] += share;
                if let Some(to) = switches[from].neighbour(port) {
                    flows[to] += share;
                    lengths[to] = lengths[to].max(lengths[from] + 1);
                    dependencies.add(from, port, switches[to].next_hops[node], node);
                }
            }
        }
    }
    match dependencies.cycle(switches) {
        Some(cycle) => Err(Flaw::Cycle(cycle)),
        None => Ok(survey),
    }
}

/// All switches, each after its next hops to `node`. Those that no payload reaches count too,
/// because a notice can start anywhere.
fn upstream_last(switches: &[Switch], node: usize) -> Result<Vec<usize>, Flaw> {
    let mut order = Vec::with_capacity(switches.len());
    let (mut seen, mut placed) = (vec![false; switches.len()], vec![false; switches.len()]);
    let mut path = Vec::new();
    for start in 0..switches.len() {
        if !std::mem::replace(&mut seen[start], true) {
            path.push((start, Ports(switches[start].next_hops[node])));
        }
        while let Some((from, ports)) = path.last_mut() {
            let Some(port) = ports.next() else {
                placed[*from] = true;
                order.push(*from);
                path.pop();
                continue;
            };
            match switches[*from].neighbour(port) {
                Some(to) if !seen[to] => {
                    seen[to] = true;
                    path.push((to, Ports(switches[to].next_hops[node])));
                }
                Some(to) if !placed[to] => {
                    let way = path.iter().map(|&(switch, _)| switch);
                    let switches = way.skip_while(|&switch| switch != to).collect();
                    return Err(Flaw::Loop { node, switches });
                }
                _ => {}
            }
        }
    }
    Ok(order)
}
