use crate::build::constant;
use crate::prelude::*;
use crate::ttp::types::{Node, Shift};

/// Folds a node number into a few bits by exclusive or. Combinational.
///
/// Consecutive nodes take every value in turn, and so do nodes a power of two apart. The low bits
/// of a node follow from its fold and its other bits.
#[derive(Module, Default)]
pub struct Fold {
    pub node: Signal<In, Node>,
    pub folded: Signal<Out, Node>,
    shift: Vec<Const<Shift>>,
    mask: Const<Node>,
}

impl Fold {
    pub fn new(bits: usize) -> Self {
        Self {
            shift: (0..Node::BITS).step_by(bits).map(constant).collect(),
            mask: constant((1 << bits) - 1),
            ..Self::default()
        }
    }
}

impl Logic for Fold {
    #[hdl_gen]
    fn update(&mut self) {
        self.folded.next = 0.into();
        for part in 0..self.shift.len() {
            self.folded.next =
                self.folded.val() ^ ((self.node.val() >> self.shift[part].val()) & self.mask.val());
        }
    }
}
