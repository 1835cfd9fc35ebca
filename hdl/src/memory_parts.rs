//! A top that only tests use.

use crate::build::boxed;
use crate::image::BlockMemory;
use crate::memory::alu::{AtomicUnit, Reducer};
use crate::memory::axi::Axi;
use crate::memory::types::{Chunk, Detail, Number, Parcel};
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// A reducer, an atomic unit and an image's block RAM of 12 KiB, side by side.
#[derive(Module, Default)]
struct MemoryParts {
    clock: Signal<In, Domain>,
    detail: Signal<In, Detail>,
    fresh: Sink<Chunk<128, 16>>,
    old: Sink<Bits<128>>,
    combined: Source<Chunk<128, 16>>,
    parcel: Signal<In, Parcel>,
    beat: Sink<Bits<128>>,
    changed: Source<Chunk<128, 16>>,
    found: Signal<Out, Number>,
    axi: Axi<128, 16>,
    reducer: Reducer<128, 16>,
    atomic: AtomicUnit<128, 16>,
    ram: BlockMemory<128, 16>,
}

/// Parts of remote memory at 128 bits and without a core, for its tests.
pub fn memory_parts() -> Box<dyn Block> {
    boxed(|| MemoryParts {
        reducer: Reducer::new(),
        atomic: AtomicUnit::new(),
        ram: BlockMemory::new(12 << 10),
        ..MemoryParts::default()
    })
}

impl Logic for MemoryParts {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, reducer, atomic, ram);
        self.reducer.detail.next = self.detail.val();
        Sink::<Chunk<128, 16>>::link(&mut self.fresh, &mut self.reducer.fresh);
        Sink::<Bits<128>>::link(&mut self.old, &mut self.reducer.old);
        Source::<Chunk<128, 16>>::link(&mut self.combined, &mut self.reducer.combined);
        self.atomic.parcel.next = self.parcel.val();
        Sink::<Bits<128>>::link(&mut self.beat, &mut self.atomic.old);
        Source::<Chunk<128, 16>>::link(&mut self.changed, &mut self.atomic.changed);
        self.found.next = self.atomic.found.val();
        Axi::<128, 16>::link(&mut self.axi, &mut self.ram.axi);
    }
}
