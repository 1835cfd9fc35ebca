//! The `[[route]]` entries: next hops given by hand.

use std::collections::HashMap;

use ttpgen_spec::config::{Cell, ConfigError, Sheet};

use crate::file::node_list;
use crate::switch::{Attachment, Ports, Switch};

/// The entries of the tables that were given by hand.
#[derive(Default)]
pub(crate) struct ByHand {
    /// By switch and node: the next hops, and an index into `places`.
    hops: HashMap<(usize, usize), (u16, usize)>,
    places: Vec<String>,
}

impl ByHand {
    pub fn read(
        entries: Vec<Sheet>,
        switches: &[Switch],
        nodes: usize,
    ) -> Result<Self, ConfigError> {
        let mut all = Self::default();
        for mut entry in entries {
            let name = entry.need("switch", &switches[0].name);
            let (targets, via) = (entry.need("nodes", "0-3"), entry.need("via", "1"));
            entry.finish()?;
            let index = find(&name, switches)?;
            let hops = next_hops(&via, &switches[index], switches)?;
            for node in node_list(&targets, nodes)? {
                check_delivery(&via, &switches[index], hops, node)?;
                if let Some((_, earlier)) = all.hops.insert((index, node), (hops, all.places.len()))
                {
                    let problem = format!(
                        "gives {} a second route to node {node}",
                        switches[index].name
                    );
                    let error = targets.refuse(&problem, "list all its next hops in one `via`");
                    return Err(error.at(&all.places[earlier]));
                }
            }
            all.places.push(via.place().to_owned());
        }
        Ok(all)
    }

    pub fn len(&self) -> usize {
        self.hops.len()
    }

    pub fn is_empty(&self) -> bool {
        self.hops.is_empty()
    }

    pub fn apply(&self, switches: &mut [Switch]) {
        for (&(switch, node), &(hops, _)) in &self.hops {
            switches[switch].next_hops[node] = hops;
        }
    }

    /// Where the file gives any of these entries, each a switch and a node.
    pub fn places(&self, entries: impl Iterator<Item = (usize, usize)>) -> Vec<&str> {
        let mut found: Vec<_> = entries
            .filter_map(|entry| Some(self.hops.get(&entry)?.1))
            .collect();
        found.sort_unstable();
        found.dedup();
        found
            .into_iter()
            .map(|index| self.places[index].as_str())
            .collect()
    }
}

fn find(name: &Cell, switches: &[Switch]) -> Result<usize, ConfigError> {
    let text = name.text()?;
    let index = switches.iter().position(|switch| switch.name == text);
    index.ok_or_else(|| {
        let (first, last) = (&switches[0].name, &switches[switches.len() - 1].name);
        let remedy = "use a name from the wiring list or the drawing";
        (name.refuse("is not a switch", remedy)).limit(format!("{first} to {last}"))
    })
}

/// Each word is a port, or a neighbour, which stands for all ports that lead to it.
fn next_hops(via: &Cell, switch: &Switch, switches: &[Switch]) -> Result<u16, ConfigError> {
    let neighbours = || (switch.neighbours()).map(|(port, to)| (port, switches[to].name.as_str()));
    let limit = || {
        let nodes = switch
            .nodes()
            .map(|(port, node)| format!("{port} (node {node})"));
        let others = neighbours().map(|(port, name)| format!("{port} ({name})"));
        format!(
            "ports {}",
            nodes.chain(others).collect::<Vec<_>>().join(", ")
        )
    };
    let remedy = "name a neighbour, or a port that has a cable";
    let mut hops = 0;
    for word in via.words() {
        let has_cable = |&port: &usize| {
            switch
                .ports
                .get(port)
                .is_some_and(|&to| to != Attachment::Unused)
        };
        let named = neighbours()
            .filter(|&(_, name)| name == word)
            .map(|(port, _)| port);
        let ports = named.chain(word.parse().ok().filter(has_cable));
        let mask = ports.fold(0, |mask, port| mask | 1 << port);
        if mask == 0 {
            let problem = format!("is no way out of {}", switch.name);
            return Err(via.refuse_word(word, &problem, remedy).limit(limit()));
        }
        hops |= mask;
    }
    match hops {
        0 => Err(via
            .refuse("leaves those nodes unreachable", remedy)
            .limit(limit())),
        _ => Ok(hops),
    }
}

fn check_delivery(via: &Cell, switch: &Switch, hops: u16, node: usize) -> Result<(), ConfigError> {
    for port in Ports(hops) {
        if let Attachment::Node(other) = switch.ports[port]
            && other as usize != node
        {
            let problem =
                format!("sends frames for node {node} to node {other}, so they never arrive");
            return Err(via.refuse(&problem, &format!("leave port {port} out")));
        }
    }
    Ok(())
}
