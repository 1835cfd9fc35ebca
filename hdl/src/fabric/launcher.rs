use super::types::{CONTROL, Slice};
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::KeepMask;

/// Spells a beat out for the link layer. Combinational.
#[derive(Module, Default)]
pub struct Launcher<const W: usize, const K: usize> {
    pub slice: Signal<In, Slice<W>>,
    pub flit: Signal<Out, Flit<W, K>>,
    keep: KeepMask<K>,
}

impl<const W: usize, const K: usize> Logic for Launcher<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        self.keep.top.next = self.slice.val().top;
        self.flit.next.data = self.slice.val().data;
        self.flit.next.keep = self.keep.keep.val();
        self.flit.next.last = self.slice.val().last;
        self.flit.next.charged = self.slice.val().kind.index() != CONTROL;
        self.flit.next.vc = bit_cast::<5, 2>(self.slice.val().kind);
        self.flit.next.eligible = true;
        self.flit.next.poisoned = false;
        self.flit.next.seq = 0.into();
    }
}
