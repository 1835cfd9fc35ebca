use super::{AtomicUnit, Reducer};
use crate::build::boxed;
use crate::memory::types::{Chunk, Detail, Number, Parcel};
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// A reducer and an atomic unit, side by side.
#[derive(Module, Default)]
struct MemoryAlu {
    clock: Signal<In, Domain>,
    detail: Signal<In, Detail>,
    fresh: Sink<Chunk<128, 16>>,
    old: Sink<Bits<128>>,
    combined: Source<Chunk<128, 16>>,
    parcel: Signal<In, Parcel>,
    beat: Sink<Bits<128>>,
    changed: Source<Chunk<128, 16>>,
    found: Signal<Out, Number>,
    reducer: Reducer<128, 16>,
    atomic: AtomicUnit<128, 16>,
}

/// Remote memory's arithmetic at 128 bits and without a core, for its tests.
pub fn memory_alu() -> Box<dyn Block> {
    boxed(|| MemoryAlu {
        reducer: Reducer::new(),
        atomic: AtomicUnit::new(),
        ..MemoryAlu::default()
    })
}

impl Logic for MemoryAlu {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, reducer, atomic);
        self.reducer.detail.next = self.detail.val();
        Sink::<Chunk<128, 16>>::link(&mut self.fresh, &mut self.reducer.fresh);
        Sink::<Bits<128>>::link(&mut self.old, &mut self.reducer.old);
        Source::<Chunk<128, 16>>::link(&mut self.combined, &mut self.reducer.combined);
        self.atomic.parcel.next = self.parcel.val();
        Sink::<Bits<128>>::link(&mut self.beat, &mut self.atomic.old);
        Source::<Chunk<128, 16>>::link(&mut self.changed, &mut self.atomic.changed);
        self.found.next = self.atomic.found.val();
    }
}
