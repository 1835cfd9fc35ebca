use super::fold::Fold;
use crate::prelude::*;
use crate::stream::{Sink, Skid, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Points the `slot` of a keyed request at the set that its node belongs to.
///
/// Latency 1. Reset empties it.
#[derive(Module, Default)]
pub struct Sorter {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<Request>,
    pub source: Source<Request>,
    set: Fold,
    stage: Skid<Request>,
    set_shift: Const<Shift>,
}

impl Sorter {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            set: Fold::new(clog2(sizes.sets)),
            stage: Skid::new(&sizes.widths()),
            set_shift: sizes.set_shift(),
            ..Self::default()
        }
    }
}

impl Logic for Sorter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, stage);
        self.set.node.next = self.sink.data.val().node;
        self.stage.sink.data.next = self.sink.data.val();
        if self.sink.data.val().keyed {
            self.stage.sink.data.next.slot =
                self.set.folded.val().get_bits::<10>(0) << self.set_shift.val();
        }
        self.stage.sink.valid.next = self.sink.valid.val();
        self.sink.ready.next = self.stage.sink.ready.val();
        Source::<Request>::link(&mut self.source, &mut self.stage.source);
    }
}
