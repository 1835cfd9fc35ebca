//! Turns a tree of rust-hdl blocks into Verilog-2005 that means what the Rust means.
//!
//! Each block passes through `tree` (what it contains), `lower` (its kernel, unrolled and with
//! every width explicit), `plan` (checks, and the split into processes) and `print`. `library`
//! merges identical modules and names the rest, and `gather` collects those that a top needs.

mod gather;
mod ir;
mod library;
mod lower;
mod names;
mod plan;
mod print;
mod refusal;
mod shape;
mod tree;

pub use refusal::Refusal;
use rust_hdl_core::block::Block;

/// The Verilog of a block and of all that it contains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    /// The name of the top module.
    pub top: String,
    /// Every module, each after those that it instantiates.
    pub modules: Vec<Module>,
    /// The ports of the top module, in order.
    pub ports: Vec<Port>,
}

/// One Verilog module, which belongs in the file `<name>.v`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// The module's name, with the prefix.
    pub name: String,
    /// The whole file.
    pub text: String,
}

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The name in Verilog.
    pub name: String,
    /// Which way it points.
    pub direction: Direction,
    /// The number of bits.
    pub width: usize,
    /// The doc comment of the field that it comes from.
    pub doc: String,
}

/// Which way a port points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of the module.
    Output,
}

/// Translates `top`. Every module's name starts with `prefix` and an underscore.
///
/// # Errors
///
/// Lists everything in the design that has no faithful translation.
pub fn emit(top: &dyn Block, prefix: &str) -> Result<Design, Refusal> {
    Ok(library::build(&tree::read(top), prefix, None)?.remove(0))
}

/// Translates `top`, and gives its child `part` too, as a design made of the same modules.
pub(crate) fn emit_with_part(
    top: &dyn Block,
    prefix: &str,
    part: &str,
) -> Result<[Design; 2], Refusal> {
    let designs = library::build(&tree::read(top), prefix, Some(part))?;
    Ok(designs.try_into().expect("the top has that child"))
}

/// The ports of `top` with the values that they have in rust-hdl's simulator now.
#[doc(hidden)]
pub fn sample(top: &dyn Block) -> Vec<(String, num_bigint::BigUint)> {
    tree::port_values(top)
}
