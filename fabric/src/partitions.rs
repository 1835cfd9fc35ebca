//! The `[[partition]]` entries: which nodes may talk to which.

use ttpgen_spec::config::{ConfigError, Sheet};
use ttpgen_spec::fabric::PARTITIONS;

use crate::file::node_list;
use crate::switch::{Attachment, Switch};

const MAX_NAME: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Partitions {
    /// In the order of their bits. With none, every node has every bit, as after a reset.
    pub names: Vec<String>,
    /// For each node, a bit for each partition that it is in.
    pub masks: Vec<u16>,
    /// For each node, how many it may talk to.
    pub peers: Vec<usize>,
}

impl Partitions {
    pub fn read(entries: Vec<Sheet>, nodes: usize, file: &str) -> Result<Self, ConfigError> {
        if let Some(extra) = entries.get(PARTITIONS) {
            let problem = format!("there are {} partitions", entries.len());
            let error = extra.refuse(&problem, "merge some of them");
            return Err(error.limit(PARTITIONS.to_string()));
        }
        let mut all = Self {
            names: Vec::new(),
            masks: vec![if entries.is_empty() { u16::MAX } else { 0 }; nodes],
            peers: Vec::new(),
        };
        for entry in entries {
            all.add(entry)?;
        }
        if let Some(node) = all.masks.iter().position(|&mask| mask == 0) {
            let problem = format!("node {node} is in no partition, so nothing could reach it");
            let remedy = "add it to one, or make a partition of the spare nodes";
            return Err(ConfigError::new(problem, remedy).at(file));
        }
        let peers = |a| (0..nodes).filter(|&b| all.may_talk(a, b)).count();
        all.peers = (0..nodes).map(peers).collect();
        Ok(all)
    }

    fn add(&mut self, mut entry: Sheet) -> Result<(), ConfigError> {
        let (cell, members) = (entry.need("name", "tenant"), entry.need("nodes", "0-3"));
        entry.finish()?;
        let name = cell.text()?;
        if !(1..=MAX_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            let error = cell.refuse("is not a name", "write a word or two, such as \"tenant a\"");
            return Err(error.limit(format!("1 to {MAX_NAME} characters, on one line")));
        }
        if self.names.iter().any(|other| other == name) {
            return Err(cell.refuse("is taken", "give each partition a name of its own"));
        }
        for node in node_list(&members, self.masks.len())? {
            self.masks[node] |= 1 << self.names.len();
        }
        self.names.push(name.to_owned());
        Ok(())
    }

    pub fn may_talk(&self, a: usize, b: usize) -> bool {
        let nodes = self.masks.len();
        a != b && a < nodes && b < nodes && self.masks[a] & self.masks[b] != 0
    }

    /// Each partition's name, and its nodes as numbers and ranges.
    pub fn lists(&self) -> impl Iterator<Item = (&str, String)> {
        let range = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        self.names.iter().enumerate().map(move |(bit, name)| {
            let is_in = |&node: &usize| self.masks[node] >> bit & 1 == 1;
            let nodes: Vec<_> = (0..self.masks.len()).filter(is_in).collect();
            let runs: Vec<_> = nodes.chunk_by(|a, b| a + 1 == *b).map(range).collect();
            (name.as_str(), runs.join(", "))
        })
    }

    /// Frames are checked where they enter, so a port between switches lets all pass.
    pub fn apply(&self, switch: &mut Switch) {
        let mask = |attachment: &Attachment| match *attachment {
            Attachment::Node(node) => self.masks[node as usize],
            Attachment::Unused if !self.names.is_empty() => 0,
            _ => u16::MAX,
        };
        switch.port_partitions = switch.ports.iter().map(mask).collect();
        switch.node_partitions.clone_from(&self.masks);
    }
}
