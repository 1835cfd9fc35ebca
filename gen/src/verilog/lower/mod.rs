//! From a block and its kernel to a netlist and statements.

mod children;
mod expression;
mod path;
mod scope;
mod statement;

pub(super) use children::Compiled;
use rust_hdl_core::prelude::Verilog;
use scope::Scope;

use super::ir::{Netlist, Stmt};
use super::tree::Node;

/// What is wrong, for whoever wrote the kernel.
type Lowered<T> = Result<T, String>;

/// Lowers `node`. `compiled` has an entry for each child that is a module.
pub(super) fn lower(node: &Node, compiled: &[Option<Compiled>]) -> (Netlist, Vec<Stmt>) {
    let mut scope = Scope::default();
    scope.declare_own(node);
    for (child, compiled) in node.children.iter().zip(compiled) {
        scope.declare_child(child, compiled.as_ref());
    }
    let mut body = Vec::new();
    match &node.kernel {
        Verilog::Combinatorial(kernel) => scope.block(kernel, &mut body),
        Verilog::Empty => {}
        _ => scope.refuse("hardware cannot be given as Verilog text".into()),
    }
    (scope.netlist, body)
}
