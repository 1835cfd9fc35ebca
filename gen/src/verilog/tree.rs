//! What a block contains, as rust-hdl's `Probe` shows it.
//!
//! A path joins field names and `Vec` indices with `$`, as kernels spell them.

use num_bigint::BigUint;
use rust_hdl_core::prelude::{Atom, AtomKind, Block, Probe, Verilog};
use ttpgen_hdl::prelude::derive_support::{Note, number};

use super::ir::low_bits;
use super::shape::{self, Leaf};

/// One instance of a block.
#[derive(Default)]
pub(super) struct Node {
    pub path: String,
    /// The doc comment of the field that holds it.
    pub doc: String,
    pub kind: Kind,
    /// The bits stored of each field, or nothing if all are.
    pub kept: Vec<usize>,
    /// It is a stage of a synchroniser.
    pub is_metastable: bool,
    pub signals: Vec<Signal>,
    pub children: Vec<Node>,
    pub kernel: Verilog,
}

#[derive(Default)]
pub(super) enum Kind {
    /// A block that does not derive `Module`.
    #[default]
    Foreign,
    Module {
        name: String,
        doc: String,
    },
    Register,
    Ram {
        depth: usize,
        style: RamStyle,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RamStyle {
    Any,
    Block,
    Async,
    TwoClocks,
}

pub(super) struct Signal {
    pub path: String,
    pub doc: String,
    pub kind: AtomKind,
    pub width: usize,
    /// The numbers and enums that it is made of, from the low bits up.
    pub leaves: Vec<Leaf>,
    /// Zero unless it is a constant or is being sampled.
    pub value: BigUint,
}

impl Signal {
    pub fn is_port(&self) -> bool {
        matches!(
            self.kind,
            AtomKind::InputParameter | AtomKind::OutputParameter
        )
    }

    pub fn value_of(&self, leaf: &Leaf) -> BigUint {
        low_bits(&(&self.value >> leaf.low), leaf.width)
    }
}

pub(super) fn read(top: &dyn Block) -> Node {
    Reader::default().run(top)
}

pub(super) fn port_values(top: &dyn Block) -> Vec<(String, BigUint)> {
    let reader = Reader {
        sampling: true,
        ..Reader::default()
    };
    let mut values = Vec::new();
    for port in reader.run(top).signals.iter().filter(|s| s.is_port()) {
        let leaves = port.leaves.iter();
        values.extend(leaves.map(|leaf| (leaf.name.clone(), port.value_of(leaf))));
    }
    values
}

#[derive(Default)]
struct Reader {
    /// Reads the values of the top block's signals, and nothing else.
    sampling: bool,
    open: Vec<Open>,
    top: Node,
}

/// A block whose fields are being visited.
#[derive(Default)]
struct Open {
    node: Node,
    bundles: Vec<String>,
    field_doc: String,
}

impl Open {
    fn path(&self, name: &str) -> String {
        let bundles = self.bundles.iter().map(|bundle| format!("{bundle}$"));
        (bundles.collect::<String>() + name).replace("r#", "")
    }

    fn note(&mut self, note: Note) {
        let kind = &mut self.node.kind;
        match (note, &mut *kind) {
            (Note::Module(name, doc), _) => {
                let (name, doc) = (name.into(), doc.into());
                *kind = Kind::Module { name, doc };
            }
            (Note::Field(doc), _) => self.field_doc = doc.into(),
            (Note::Register, _) => *kind = Kind::Register,
            (Note::Ram(depth), _) => {
                let style = RamStyle::Any;
                *kind = Kind::Ram { depth, style };
            }
            (Note::BlockRam, Kind::Ram { style, .. }) => *style = RamStyle::Block,
            (Note::AsyncRead, Kind::Ram { style, .. }) => *style = RamStyle::Async,
            (Note::TwoClocks, Kind::Ram { style, .. }) => *style = RamStyle::TwoClocks,
            (Note::BlockRam | Note::AsyncRead | Note::TwoClocks, _) => {}
            (Note::Metastable, _) => self.node.is_metastable = true,
            (Note::Kept(bits), _) => self.node.kept.push(bits),
        }
    }
}

impl Reader {
    fn run(mut self, top: &dyn Block) -> Node {
        top.accept("top", &mut self);
        self.top
    }
}

impl Probe for Reader {
    fn visit_start_scope(&mut self, name: &str, block: &dyn Block) {
        let mut open = Open::default();
        (open.node.path, open.node.doc) = match self.open.last() {
            Some(parent) => (parent.path(name), parent.field_doc.clone()),
            None => (name.into(), String::new()),
        };
        if !self.sampling {
            open.node.kernel = block.hdl();
        }
        self.open.push(open);
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        match (self.open.last_mut(), Note::read(name)) {
            (Some(open), Some(note)) => open.note(note),
            (Some(open), None) => open.bundles.push(name.into()),
            (None, _) => {}
        }
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let skipped = self.sampling && self.open.len() > 1;
        let Some(open) = self.open.last_mut().filter(|_| !skipped) else {
            return;
        };
        let path = open.path(name);
        let has_value = self.sampling || atom.kind() == AtomKind::Constant;
        let value = has_value.then(|| number(&atom.verilog())).flatten();
        open.node.signals.push(Signal {
            leaves: shape::leaves(&path, &atom.descriptor()),
            path,
            doc: open.field_doc.clone(),
            kind: atom.kind(),
            width: atom.bits(),
            value: value.unwrap_or_default(),
        });
    }

    fn visit_end_namespace(&mut self, name: &str, _: &dyn Block) {
        if let (Some(open), None) = (self.open.last_mut(), Note::read(name)) {
            open.bundles.pop();
        }
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        let node = self.open.pop().unwrap_or_default().node;
        match self.open.last_mut() {
            Some(parent) => parent.node.children.push(node),
            None => self.top = node,
        }
    }
}
