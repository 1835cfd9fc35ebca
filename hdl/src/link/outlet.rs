use crate::prelude::*;
use crate::stream::{Beat, FramesOut, Sink, Skid};

/// The registers in front of a MAC. Latency 1. Reset cuts a frame short.
#[derive(Module, Default)]
pub struct Outlet<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<Beat<W, K>>,
    pub mac: FramesOut<W, K>,
    stage: Skid<Beat<W, K>>,
}

impl<const W: usize, const K: usize> Outlet<W, K> {
    pub fn new() -> Self {
        Self {
            stage: Skid::new(&Widths::default()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Outlet<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, stage);
        Sink::<Beat<W, K>>::link(&mut self.sink, &mut self.stage.sink);
        self.mac.tdata.next = self.stage.source.data.val().data;
        self.mac.tkeep.next = self.stage.source.data.val().keep;
        self.mac.tlast.next = self.stage.source.data.val().last;
        self.mac.tvalid.next = self.stage.source.valid.val();
        self.stage.source.ready.next = self.mac.tready.val();
    }
}
