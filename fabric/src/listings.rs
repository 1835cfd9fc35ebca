//! The wiring list and the register writes, as text files.

use std::collections::BTreeMap;

use crate::{Attachment, Fabric, Switch};

impl Fabric {
    /// The text of `wiring.txt`, `wiring.hex` and each switch's `NAME.hex`, by file name.
    pub fn files(&self) -> BTreeMap<String, String> {
        let writes = |switch: &Switch| (format!("{}.hex", switch.name), writes(switch));
        let wiring = [
            ("wiring.txt".to_owned(), self.cable_list()),
            ("wiring.hex".to_owned(), self.port_list()),
        ];
        self.switches.iter().map(writes).chain(wiring).collect()
    }

    /// Each port of each switch, with what it leads to.
    fn ends(&self) -> impl Iterator<Item = (usize, usize, Attachment)> {
        self.switches
            .iter()
            .enumerate()
            .flat_map(|(index, switch)| {
                (switch.ports.iter().enumerate()).map(move |(port, &to)| (index, port, to))
            })
    }

    fn cable_list(&self) -> String {
        let mut text = "# A line for each cable: its plane, a switch and its port, then the other end and its port.\n".to_owned();
        for plane in 0..self.planes {
            for (from, port, to) in self.ends() {
                let (far, far_port) = match to {
                    Attachment::Node(node) => (format!("node{node}"), plane),
                    Attachment::Switch { index, port } if index > from => {
                        (self.switches[index].name.clone(), port)
                    }
                    _ => continue,
                };
                let name = &self.switches[from].name;
                text += &format!("{plane}  {name:<8} {port:>2}  {far:<8} {far_port:>2}\n");
            }
        }
        text
    }

    fn port_list(&self) -> String {
        let mut text = format!(
            "// {} words of 20 bits, one for each port of each switch of a plane: what it leads to\n\
             // (0 nothing, 1 a node, 2 a switch), that one's number, and that switch's port.\n",
            self.ends().count()
        );
        for (from, port, to) in self.ends() {
            let (kind, number, far_port) = match to {
                Attachment::Unused => (0, 0, 0),
                Attachment::Node(node) => (1, node as usize, 0),
                Attachment::Switch { index, port } => (2, index, port),
            };
            let (name, far) = (&self.switches[from].name, self.name_of(to));
            text += &format!("{kind}_{number:03x}_{far_port:x} // {name} port {port} to {far}\n");
        }
        text
    }
}

fn writes(switch: &Switch) -> String {
    let writes = switch.writes();
    let mut text = format!(
        "// {}: {} words of 48 bits, each a register's address and the value to write to it.\n",
        switch.name,
        writes.len()
    );
    text.extend(
        writes
            .iter()
            .map(|(address, value)| format!("{address:04x}_{value:08x}\n")),
    );
    text
}
