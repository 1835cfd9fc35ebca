//! Yosys's netlist, and what each Xilinx primitive in it is.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::flow::read_json;

/// The name of cells that Yosys made up, and that drive no named signal.
const UNNAMED: &str = "(unnamed)";

pub type Net = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Role {
    Lut,
    Carry,
    /// Joins LUTs within a slice, at no cost.
    Multiplexer,
    FlipFlop,
    /// A shift register counts as one.
    LutRam {
        luts: usize,
    },
    /// In halves of 18 kbit.
    BlockRam {
        halves: usize,
    },
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(primitive: String) -> Result<Self, String> {
        Ok(match primitive.as_str() {
            "INV" | "LUT1" | "LUT2" | "LUT3" | "LUT4" | "LUT5" | "LUT6" => Self::Lut,
            "CARRY4" | "CARRY8" => Self::Carry,
            "MUXF7" | "MUXF8" | "MUXF9" => Self::Multiplexer,
            "FDRE" | "FDSE" | "FDCE" | "FDPE" => Self::FlipFlop,
            "SRL16E" | "SRLC32E" | "RAM64X1S" => Self::LutRam { luts: 1 },
            "RAM64X1D" | "RAM128X1S" => Self::LutRam { luts: 2 },
            "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => Self::LutRam { luts: 4 },
            "RAM32M16" | "RAM64M8" | "RAM256X1D" | "RAM512X1S" | "RAM32X16DR8" | "RAM64X8SW" => {
                Self::LutRam { luts: 8 }
            }
            "RAMB18E2" => Self::BlockRam { halves: 1 },
            "RAMB36E2" => Self::BlockRam { halves: 2 },
            _ => return Err(format!("ttpgen cannot count a cell of type {primitive}")),
        })
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Bit {
    Net(Net),
    Constant(serde::de::IgnoredAny),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Deserialize)]
pub struct Cell {
    #[serde(skip)]
    name: String,
    #[serde(rename = "type")]
    pub role: Role,
    port_directions: BTreeMap<String, Direction>,
    connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
struct Port {
    direction: Direction,
    bits: Vec<Bit>,
}

#[derive(Deserialize)]
pub struct Module {
    ports: BTreeMap<String, Port>,
    cells: BTreeMap<String, Cell>,
}

#[derive(Deserialize)]
struct Netlist {
    modules: BTreeMap<String, Module>,
}

fn nets(bits: &[Bit]) -> impl Iterator<Item = Net> {
    bits.iter().filter_map(|bit| match bit {
        Bit::Net(net) => Some(*net),
        Bit::Constant(_) => None,
    })
}

/// A register without its bit number, or a memory without its banks and what they are made of.
fn unnumbered(name: &str) -> &str {
    let mut marks = name.match_indices(['.', '[']).map(|(at, _)| at);
    let numbered = marks.find(|at| name[at + 1..].starts_with(|next: char| next.is_ascii_digit()));
    &name[..numbered.unwrap_or(name.len())]
}

impl Module {
    pub fn read(path: &Path, top: &str) -> Result<Self> {
        let module = read_json::<Netlist>(path)?.modules.remove(top);
        let mut module = module.with_context(|| format!("{} has no {top}", path.display()))?;
        for (name, cell) in &mut module.cells {
            let stem = name
                .split(['\\', '$'])
                .next()
                .filter(|stem| !stem.is_empty());
            cell.name = stem.map_or(UNNAMED, unnumbered).to_owned();
        }
        Ok(module)
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.values()
    }

    /// Each bit of the ports that go one way, with its port's name.
    pub fn pins(&self, direction: Direction) -> impl Iterator<Item = (&str, Net)> {
        (self.ports.iter())
            .filter(move |(_, port)| port.direction == direction)
            .flat_map(|(name, port)| nets(&port.bits).map(move |net| (name.as_str(), net)))
    }
}

impl Cell {
    /// The register or memory that it is part of.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As [`Module::pins`].
    pub fn pins(&self, direction: Direction) -> impl Iterator<Item = (&str, Net)> {
        (self.connections.iter())
            .filter(move |(name, _)| self.port_directions.get(*name) == Some(&direction))
            .flat_map(|(name, bits)| nets(bits).map(move |net| (name.as_str(), net)))
    }

    /// Whether it stores what comes in.
    pub fn is_clocked(&self) -> bool {
        !matches!(self.role, Role::Lut | Role::Carry | Role::Multiplexer)
    }

    /// The inputs that an output follows within a cycle. Of a LUT RAM, that is one read address.
    pub fn sources(&self, output: &str) -> impl Iterator<Item = Net> {
        let prefix = match (self.role, output.strip_prefix("DO")) {
            (Role::FlipFlop | Role::BlockRam { .. }, _) => None,
            (Role::LutRam { .. }, Some(port)) if !port.is_empty() => Some(format!("ADDR{port}")),
            (Role::LutRam { .. }, _) if output == "DPO" => Some("DPRA".to_owned()),
            (Role::LutRam { .. }, _) => Some("A".to_owned()),
            _ => Some(String::new()),
        };
        let is_followed = move |name: &str| prefix.as_ref().is_some_and(|it| name.starts_with(it));
        (self.pins(Direction::Input))
            .filter_map(move |(name, net)| is_followed(name).then_some(net))
    }
}
