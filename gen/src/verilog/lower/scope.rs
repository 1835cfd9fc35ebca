//! The names that a kernel can use.

use std::collections::HashMap;
use std::rc::Rc;

use rust_hdl_core::prelude::AtomKind;

use super::Lowered;
use crate::verilog::ir::{Expr, Net, NetId, Netlist, Param, ParamId, Role};
use crate::verilog::names;
use crate::verilog::shape::{Enum, Leaf};
use crate::verilog::tree::{Node, Signal};

#[derive(Default)]
pub(super) struct Scope {
    pub netlist: Netlist,
    /// The leaves of every signal, record and field, by path.
    pub symbols: HashMap<String, Vec<Binding>>,
    /// The variables of the loops being unrolled, the innermost last.
    pub loops: Vec<(String, usize)>,
    /// How many run-time branches are around the statement being lowered.
    pub depth: usize,
    /// The nets that are certain to hold a constant at this point of the kernel.
    known: HashMap<NetId, Expr>,
    enums: Vec<(Rc<Enum>, Vec<ParamId>)>,
}

#[derive(Clone)]
pub(super) struct Binding {
    /// What a read gives, at the width of the Rust type.
    pub value: Expr,
    /// Nothing for a constant.
    pub net: Option<NetId>,
}

impl Scope {
    pub fn refuse(&mut self, problem: String) {
        self.netlist.problems.push(problem);
    }

    /// `value`, or its constant if it has one here. Linters see through constant wires too.
    pub fn settled(&self, value: Expr) -> Expr {
        let folded = value.substitute(&|net| self.known.get(&net).cloned());
        if folded.constant().is_some() {
            folded
        } else {
            value
        }
    }

    pub fn note_write(&mut self, net: NetId, value: Expr) {
        let value = self.settled(value);
        let is_certain = self.depth == 0 && self.netlist.nets[net].role.is_sequential();
        if is_certain && value.constant().is_some() {
            self.known.insert(net, value);
        } else {
            self.known.remove(&net);
        }
    }

    /// Declares the block's own signals, the ports first.
    pub fn declare_own(&mut self, node: &Node) {
        let (ports, others): (Vec<_>, Vec<_>) = node.signals.iter().partition(|s| s.is_port());
        for signal in ports.into_iter().chain(others) {
            let label = names::rust(&signal.path);
            if signal.leaves.iter().map(|leaf| leaf.width).sum::<usize>() != signal.width {
                self.refuse(format!(
                    "`{label}` must be made of `Bit`, `Bits`, `Record` and `LogicState` types"
                ));
            }
            let role = match signal.kind {
                AtomKind::InputParameter => Role::Input,
                AtomKind::OutputParameter => Role::Output,
                AtomKind::LocalSignal => Role::Local,
                AtomKind::Constant => {
                    self.declare_constant(signal);
                    continue;
                }
                _ => {
                    self.refuse(format!("`{label}` is `InOut`, which is not supported"));
                    continue;
                }
            };
            self.declare("", signal, role, &signal.doc, &[]);
        }
    }

    /// Declares a net for each leaf of a signal of the child at `owner`, which stores `kept` bits.
    pub fn declare(
        &mut self,
        owner: &str,
        signal: &Signal,
        role: Role,
        doc: &str,
        kept: &[usize],
    ) -> Vec<NetId> {
        let first = self.netlist.nets.len();
        for (at, leaf) in signal.leaves.iter().enumerate() {
            let kept = kept.get(at).copied().unwrap_or(leaf.width);
            let width = if role == Role::Sink { leaf.width } else { kept };
            let variants = self.variants(leaf);
            self.netlist.nets.push(Net {
                name: names::flat(&within(owner, &leaf.name)),
                label: names::rust(&within(owner, &leaf.path)),
                doc: doc.into(),
                role,
                width,
                kept,
                record: (signal.leaves.len() > 1).then_some(first),
                variants,
            });
            let binding = Binding {
                value: Expr::net(first + at, width).slice(0, leaf.width),
                net: Some(first + at),
            };
            self.bind(owner, signal, leaf, &binding);
        }
        (first..self.netlist.nets.len()).collect()
    }

    fn declare_constant(&mut self, signal: &Signal) {
        for leaf in &signal.leaves {
            self.variants(leaf);
            let number = signal.value_of(leaf);
            let value = if leaf.path == signal.path {
                self.netlist.params.push(Param {
                    name: leaf.name.to_uppercase(),
                    label: names::rust(&leaf.path),
                    doc: signal.doc.clone(),
                    value: number.clone(),
                });
                Expr::param(self.netlist.params.len() - 1, number, leaf.width)
            } else {
                Expr::number(number, leaf.width)
            };
            self.bind("", signal, leaf, &Binding { value, net: None });
        }
    }

    /// Files a leaf under its own path and those of the records around it.
    fn bind(&mut self, owner: &str, signal: &Signal, leaf: &Leaf, binding: &Binding) {
        let ends = leaf.path.match_indices('$').map(|(at, _)| at);
        for end in ends.chain([leaf.path.len()]) {
            if end >= signal.path.len() {
                let path = within(owner, &leaf.path[..end]);
                self.symbols.entry(path).or_default().push(binding.clone());
            }
        }
    }

    fn variants(&mut self, leaf: &Leaf) -> Vec<ParamId> {
        let Some(codes) = &leaf.codes else {
            return Vec::new();
        };
        if let Some((_, params)) = self.enums.iter().find(|(known, _)| known == codes) {
            return params.clone();
        }
        let params = &mut self.netlist.params;
        let first = params.len();
        params.extend(codes.variants.iter().map(|(variant, code)| Param {
            name: format!("{}_{}", names::snake(&codes.name), names::snake(variant)).to_uppercase(),
            label: format!("{}::{variant}", codes.name),
            doc: String::new(),
            value: (*code).into(),
        }));
        let params: Vec<_> = (first..params.len()).collect();
        self.enums.push((codes.clone(), params.clone()));
        params
    }

    /// The enum variant that `path` names. Its type must be that of some signal in reach.
    pub fn variant(&self, path: &str) -> Lowered<Expr> {
        let mut segments = path.rsplit('$');
        let (variant, of) = (segments.next(), segments.next());
        let mut found = self.enums.iter().filter_map(|(codes, params)| {
            let at = codes.variants.iter().position(|v| Some(&*v.0) == variant)?;
            let code = codes.variants[at].1.into();
            (Some(&*codes.name) == of).then(|| Expr::param(params[at], code, codes.width))
        });
        match (found.next(), found.next()) {
            (Some(value), None) => Ok(value),
            (Some(_), Some(_)) => Err(format!(
                "two enums are called `{}`: rename one",
                of.unwrap_or_default()
            )),
            (None, _) => Err(unknown(path)),
        }
    }
}

pub(super) fn unknown(path: &str) -> String {
    format!(
        "unknown name `{}`: it is no signal of this block, port of a child or variant of their enums",
        names::rust(path)
    )
}

fn within(owner: &str, path: &str) -> String {
    match owner {
        "" => path.into(),
        _ => format!("{owner}${path}"),
    }
}
