use super::store::SideStore;
use crate::link::types::Arrival;
use crate::network::page::NetworkCounts;
use crate::prelude::*;
use crate::stream::FramesOut;

/// Gives user logic the frames that are not ours, unchanged. One that finds no room is dropped whole.
///
/// Every frame is stored as it arrives, and taken back unless it proves foreign. Reset drops them all.
#[derive(Module, Default)]
pub struct SideReceiver<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub sorted: Signal<In, Arrival<W, K>>,
    /// With the last beat: the frame is wanted.
    pub foreign: Signal<In, Bit>,
    pub port: FramesOut<W, K>,
    pub counts: Signal<Out, NetworkCounts>,
    store: SideStore<W, K>,
    nothing: Const<NetworkCounts>,
}

impl<const W: usize, const K: usize> SideReceiver<W, K> {
    pub fn new() -> Self {
        Self {
            store: SideStore::new(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for SideReceiver<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, store);
        self.store.push.next = self.sorted.val().valid;
        self.store.beat.next.data = self.sorted.val().data;
        self.store.beat.next.keep = self.sorted.val().keep;
        self.store.beat.next.last = self.sorted.val().last;
        self.store.spoil.next =
            !self.store.has_room.val() || (self.sorted.val().last && !self.foreign.val());

        self.counts.next = self.nothing.val();
        if self.foreign.val() {
            self.counts.next.side_rx_frames = self.store.outcome.val().kept;
            self.counts.next.side_rx_overflow = self.store.outcome.val().spoiled;
            self.counts.next.side_rx_oversize = self.store.outcome.val().oversize;
        }

        self.port.tdata.next = self.store.source.data.val().data;
        self.port.tkeep.next = self.store.source.data.val().keep;
        self.port.tlast.next = self.store.source.data.val().last;
        self.port.tvalid.next = self.store.source.valid.val();
        self.store.source.ready.next = self.port.tready.val();
    }
}
