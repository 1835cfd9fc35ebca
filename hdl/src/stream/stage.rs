use super::{Sink, Source};
use crate::prelude::*;

/// A register stage that costs no multiplexer, and so passes an item only every other cycle.
///
/// Latency 1. Reset empties it.
#[derive(Module, Default)]
pub struct Stage<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<T>,
    pub source: Source<T>,
    /// A register that loads in these cycles stays in step with the item.
    pub loads: Signal<Out, Bit>,
    item: Reg<T>,
    full: Reg<Bit>,
    refills: Const<Bit>,
}

impl<T: Synth> Stage<T> {
    pub fn new() -> Self {
        Self {
            item: Reg::no_reset(),
            ..Self::default()
        }
    }

    /// Takes the next item as the last one leaves, for a reader whose `ready` comes early.
    pub fn refilling() -> Self {
        Self {
            refills: Const::new(true),
            ..Self::new()
        }
    }
}

impl<T: Synth> Logic for Stage<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, item, full);
        self.source.data.next = self.item.q.val();
        self.source.valid.next = self.full.q.val();
        self.sink.ready.next =
            !self.full.q.val() || (self.refills.val() && self.source.ready.val());
        self.loads.next = self.sink.ready.val() && self.sink.valid.val();
        if self.source.ready.val() {
            self.full.d.next = false;
        }
        if self.loads.val() {
            self.item.d.next = self.sink.data.val();
            self.full.d.next = true;
        }
    }
}
