use super::{Sink, Source};
use crate::prelude::*;

/// A register stage with no path from any input to any output.
///
/// Latency 1, one item a cycle. Reset empties it.
#[derive(Module, Default)]
pub struct Skid<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<T>,
    pub source: Source<T>,
    front: Reg<T>,
    front_full: Reg<Bit>,
    /// Catches the item that arrives in the cycle in which the output stalls.
    spare: Reg<T>,
    spare_full: Reg<Bit>,
}

impl<T: Clip> Skid<T> {
    pub fn new(widths: &Widths) -> Self {
        Self {
            front: Reg::no_reset().fit(widths),
            spare: Reg::no_reset().fit(widths),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Skid<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, front, front_full, spare, spare_full);
        self.sink.ready.next = !self.spare_full.q.val();
        self.source.data.next = self.front.q.val();
        self.source.valid.next = self.front_full.q.val();

        if !self.spare_full.q.val() {
            self.spare.d.next = self.sink.data.val();
        }
        if !self.front_full.q.val() || self.source.ready.val() {
            if self.spare_full.q.val() {
                self.front.d.next = self.spare.q.val();
            } else {
                self.front.d.next = self.sink.data.val();
            }
            self.front_full.d.next = self.spare_full.q.val() || self.sink.valid.val();
            self.spare_full.d.next = false;
        } else if self.sink.valid.val() {
            self.spare_full.d.next = true;
        }
    }
}
