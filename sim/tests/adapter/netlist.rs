//! Walks Yosys's netlist of a design, and finds every path from one clock to another.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use serde_json::Value;
use ttpgen_gen::verilog::Module;
use ttpgen_tools::{Tool, run};

/// A net. Constants have no number.
type Bit = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Register,
    Port,
    Memory,
    TwoClockMemory,
}

/// A place where paths start or end.
pub struct Point {
    /// As Vivado would spell it: `u_fifo/tail_q_reg`.
    pub name: String,
    pub kind: Kind,
    pub is_marked_async: bool,
    /// A port may be on no clock.
    clock: Option<Bit>,
    inputs: Vec<Bit>,
}

pub struct Path<'a> {
    pub from: &'a Point,
    pub to: &'a Point,
    /// No logic lies between them, but for the target's reset.
    pub is_straight: bool,
}

enum Driver {
    Point(usize),
    /// One of these bits or a constant, as a reset would have it; the select comes last.
    Gate([Bit; 2]),
    Logic(Vec<Bit>, Option<String>),
}

#[derive(Default)]
pub struct Netlist {
    pub points: Vec<Point>,
    drivers: HashMap<Bit, Driver>,
    memories: HashMap<String, usize>,
}

fn list(value: &Value) -> impl Iterator<Item = Option<Bit>> {
    value.as_array().into_iter().flatten().map(Value::as_u64)
}

fn bits(value: &Value) -> Vec<Bit> {
    list(value).flatten().collect()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

impl Netlist {
    /// `clock_of` names the clock of each port of `top`, if it has one. `ttp_core` has a single
    /// clock, so it is taken as one big register.
    pub fn new(modules: &[Module], top: &str, clock_of: impl Fn(&str) -> Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut script = String::new();
        for Module { name, text } in modules {
            fs::write(folder.path().join(format!("{name}.v")), text).unwrap();
            let option = if name == "ttp_core" { "-lib" } else { "-defer" };
            script += &format!("read_verilog {option} {name}.v; ");
        }
        script += &format!(
            "hierarchy -check -top {top}; proc -norom; rename -wire -suffix _reg t:$dff; \
             flatten -noscopeinfo; write_json netlist.json"
        );
        let mut yosys = Tool::Yosys.find().unwrap().command();
        run(yosys.current_dir(&folder).args(["-q", "-p", &script])).unwrap();
        let json = fs::read(folder.path().join("netlist.json")).unwrap();
        let json: Value = serde_json::from_slice(&json).unwrap();
        let module = &json["modules"][top];

        let mut netlist = Self::default();
        let is_marked = |net: &&Value| net["attributes"]["ASYNC_REG"] == "TRUE";
        let nets = entries(&module["netnames"]).map(|(_, net)| net);
        let marked = nets
            .filter(is_marked)
            .flat_map(|net| bits(&net["bits"]))
            .collect();
        for (name, cell) in entries(&module["cells"]) {
            netlist.add_cell(name, cell, &marked);
        }
        for (name, port) in entries(&module["ports"]) {
            let clock = clock_of(name).map(|clock| bits(&module["ports"][clock]["bits"])[0]);
            let (mut inputs, mut outputs) = (bits(&port["bits"]), Vec::new());
            if port["direction"] == "input" {
                outputs = std::mem::take(&mut inputs);
            }
            netlist.add_point(name, Kind::Port, clock, inputs, &outputs);
        }
        netlist
    }

    fn add_cell(&mut self, name: &str, cell: &Value, marked: &HashSet<Bit>) {
        let pins = &cell["connections"];
        let facing = |direction: &str| -> Vec<Bit> {
            let is_wanted = |(pin, _): &(&String, _)| {
                cell["port_directions"][pin] == direction && !pin.eq_ignore_ascii_case("clk")
            };
            entries(pins)
                .filter(is_wanted)
                .flat_map(|(_, net)| bits(net))
                .collect()
        };
        let (inputs, outputs) = (facing("input"), facing("output"));
        let clock = [&pins["CLK"], &pins["clk"]].map(bits).concat().pop();
        let memory = cell["parameters"]["MEMID"].as_str().map(str::to_owned);
        match (cell["type"].as_str().unwrap(), memory) {
            ("$dff" | "ttp_core", _) => {
                let at = self.add_point(name, Kind::Register, clock, inputs, &outputs);
                self.points[at].is_marked_async = outputs.iter().all(|bit| marked.contains(bit));
            }
            ("$memwr_v2", Some(memory)) => {
                let source = cell["attributes"]["src"].as_str().unwrap();
                let kind = match source.contains("_two_clock_ram.v") {
                    true => Kind::TwoClockMemory,
                    false => Kind::Memory,
                };
                let at = self.add_point(&memory, kind, clock, inputs, &[]);
                self.memories.insert(memory, at);
            }
            ("$mux", _) => {
                let select = bits(&pins["S"]);
                for ((a, b), output) in list(&pins["A"]).zip(list(&pins["B"])).zip(outputs) {
                    let mut inputs: Vec<_> = a.into_iter().chain(b).collect();
                    inputs.extend(&select);
                    let driver = match <[Bit; 2]>::try_from(inputs) {
                        Ok(pair) => Driver::Gate(pair),
                        Err(inputs) => Driver::Logic(inputs, None),
                    };
                    self.drivers.insert(output, driver);
                }
            }
            (kind, memory) => {
                assert!(clock.is_none(), "{name} is a {kind}, which has a clock");
                let driver = |&output| (output, Driver::Logic(inputs.clone(), memory.clone()));
                self.drivers.extend(outputs.iter().map(driver));
            }
        }
    }

    fn add_point(
        &mut self,
        name: &str,
        kind: Kind,
        clock: Option<Bit>,
        inputs: Vec<Bit>,
        outputs: &[Bit],
    ) -> usize {
        let at = self.points.len();
        (self.drivers).extend(outputs.iter().map(|&bit| (bit, Driver::Point(at))));
        self.points.push(Point {
            name: name.replace('.', "/"),
            kind,
            is_marked_async: false,
            clock,
            inputs,
        });
        at
    }

    /// Each pair of points that a path joins.
    pub fn paths(&self) -> Vec<Path<'_>> {
        let mut paths = Vec::new();
        for to in &self.points {
            let mut pending: Vec<_> = to.inputs.iter().map(|&bit| (bit, 0)).collect();
            let (mut seen, mut sources) = (HashSet::new(), BTreeSet::new());
            // A depth of 2 stands for any logic.
            while let Some((bit, depth)) = pending.pop() {
                match self.drivers.get(&bit).filter(|_| seen.insert((bit, depth))) {
                    Some(&Driver::Point(from)) => drop(sources.insert((from, depth < 2))),
                    Some(&Driver::Gate([data, select])) => {
                        pending.extend([(data, (depth + 1).min(2)), (select, 2)]);
                    }
                    Some(Driver::Logic(inputs, memory)) => {
                        pending.extend(inputs.iter().map(|&input| (input, 2)));
                        let stored = memory.iter().filter_map(|memory| self.memories.get(memory));
                        sources.extend(stored.map(|&from| (from, false)));
                    }
                    None => {}
                }
            }
            paths.extend(sources.into_iter().map(|(from, is_straight)| Path {
                from: &self.points[from],
                to,
                is_straight,
            }));
        }
        paths
    }
}

impl Path<'_> {
    pub fn changes_clock(&self) -> bool {
        self.to.clock.is_some() && self.from.clock != self.to.clock
    }
}
