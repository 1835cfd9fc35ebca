//! One module between Rust and Verilog: nets, and statements whose every width is explicit.

mod expr;
mod operators;
mod select;
mod stmt;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub(super) use expr::{Expr, Form, Op, low_bits};
use num_bigint::BigUint;
pub(super) use stmt::{Arm, Stmt, walk, writes};

use super::tree::RamStyle;

pub(super) type NetId = usize;
pub(super) type ParamId = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Input,
    Output,
    Local,
    /// An input of a child, register or memory.
    Sink,
    /// An output of a child or memory.
    Source,
    /// The output of a register.
    State,
    /// Holds an expression, because Verilog selects bits only from a name.
    Temporary,
}

impl Role {
    /// Whether a read sees the writes before it. Other nets are read once they have settled.
    pub fn is_sequential(self) -> bool {
        matches!(self, Self::Output | Self::Local)
    }

    pub fn is_written(self) -> bool {
        !matches!(self, Self::Input | Self::Source | Self::State)
    }

    pub fn is_port(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }
}

/// One Verilog signal.
pub(super) struct Net {
    pub name: String,
    /// What the Rust calls it.
    pub label: String,
    pub doc: String,
    pub role: Role,
    pub width: usize,
    /// The low bits that the register or memory behind a sink takes.
    pub kept: usize,
    /// The first field of the record that it belongs to.
    pub record: Option<NetId>,
    /// The variants, if it holds an enum.
    pub variants: Vec<ParamId>,
}

/// A `localparam`, declared only if it is used.
pub(super) struct Param {
    pub name: String,
    pub label: String,
    pub doc: String,
    pub value: BigUint,
}

/// One field of a register.
pub(super) struct Register {
    pub clk: NetId,
    pub rst: NetId,
    pub d: NetId,
    pub q: NetId,
    pub reset: Option<Expr>,
    /// It is a stage of a synchroniser.
    pub is_metastable: bool,
}

pub(super) struct Instance {
    pub name: String,
    pub doc: String,
    pub of: Definition,
    pub pins: Vec<Pin>,
}

pub(super) enum Definition {
    /// An index into the library.
    Module(usize),
    Ram {
        style: RamStyle,
        depth: usize,
        width: usize,
    },
}

pub(super) struct Pin {
    pub name: String,
    pub is_input: bool,
    pub value: Expr,
}

#[derive(Default)]
pub(super) struct Netlist {
    /// The ports come first.
    pub nets: Vec<Net>,
    pub params: Vec<Param>,
    pub registers: Vec<Register>,
    pub instances: Vec<Instance>,
    /// The inputs of an instance that each of its outputs follows without a clock.
    pub follows: BTreeMap<NetId, Vec<NetId>>,
    pub problems: Vec<String>,
}

impl Netlist {
    pub fn whole(&self, net: NetId) -> Expr {
        Expr::net(net, self.nets[net].width)
    }

    /// `value`, by its variant's name if it is a constant for an enum net.
    pub fn named_for(&self, net: NetId, value: Expr) -> Expr {
        let mut variants = self.nets[net].variants.iter();
        match variants.find(|&&param| value.constant() == Some(&self.params[param].value)) {
            Some(&param) => Expr::param(param, self.params[param].value.clone(), value.width),
            None => value,
        }
    }
}
