use ttpgen_spec::header::MIN_FRAME_BYTES;

use super::store::SideStore;
use crate::build::constant;
use crate::link::types::Flit;
use crate::network::page::NetworkCounts;
use crate::prelude::*;
use crate::stream::{Beat, FramesSink, KeepTop, Source};

/// Takes user logic's frames, pads them with zeros to 64 bytes, and offers each once it is whole.
///
/// Reset drops them all.
#[derive(Module, Default)]
pub struct SideSender<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub port: FramesSink<W, K>,
    pub frames: Source<Flit<W, K>>,
    pub counts: Signal<Out, NetworkCounts>,
    lanes: KeepTop<K>,
    store: SideStore<W, K>,
    beat: Reg<Beat<W, K>>,
    push: Reg<Bit>,
    malformed: Reg<Bit>,
    /// Beats so far, up to those of the shortest frame.
    length: Reg<Bits<4>>,
    padding: Reg<Bit>,
    data: Signal<Local, Bits<W>>,
    ends: Signal<Local, Bit>,
    shortest: Const<Bits<4>>,
    blank: Const<Flit<W, K>>,
    nothing: Const<NetworkCounts>,
}

impl<const W: usize, const K: usize> SideSender<W, K> {
    pub fn new() -> Self {
        Self {
            store: SideStore::new(),
            beat: Reg::no_reset(),
            shortest: constant(MIN_FRAME_BYTES / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for SideSender<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, length, padding);
        clock!(self, clock, store, beat, push, malformed);
        self.port.tready.next = self.store.has_room.val() && !self.padding.q.val();
        self.push.d.next =
            self.store.has_room.val() && (self.port.tvalid.val() || self.padding.q.val());
        self.ends.next = self.port.tlast.val() || self.padding.q.val();
        self.lanes.keep.next = self.port.tkeep.val();
        self.malformed.d.next = !(self.padding.q.val()
            || self.port.tkeep.val().all()
            || (self.port.tlast.val() && self.lanes.solid.val()));

        self.data.next = 0.into();
        for lane in 0..K {
            if self.port.tkeep.val().get_bit(lane) && !self.padding.q.val() {
                self.data.next = self.data.val()
                    | (bit_cast::<W, 8>(self.port.tdata.val().get_bits::<8>(8 * lane))
                        << (8 * lane) as u64);
            }
        }
        self.beat.d.next.data = self.data.val();
        self.beat.d.next.keep = self.port.tkeep.val();
        if self.length.q.val() != self.shortest.val() {
            self.beat.d.next.keep = !bits::<K>(0);
        }
        self.beat.d.next.last = self.ends.val() && self.length.q.val() + 1 >= self.shortest.val();
        if self.push.d.val() {
            self.padding.d.next = self.ends.val() && !self.beat.d.val().last;
            if self.beat.d.val().last {
                self.length.d.next = 0.into();
            } else if self.length.q.val() != self.shortest.val() {
                self.length.d.next = self.length.q.val() + 1;
            }
        }

        self.store.push.next = self.push.q.val();
        self.store.beat.next = self.beat.q.val();
        self.store.spoil.next = self.malformed.q.val();
        self.counts.next = self.nothing.val();
        self.counts.next.side_tx_frames = self.store.outcome.val().kept;
        self.counts.next.side_tx_malformed = self.store.outcome.val().spoiled;
        self.counts.next.side_tx_oversize = self.store.outcome.val().oversize;

        self.frames.data.next = self.blank.val();
        self.frames.data.next.data = self.store.source.data.val().data;
        self.frames.data.next.keep = self.store.source.data.val().keep;
        self.frames.data.next.last = self.store.source.data.val().last;
        self.frames.valid.next = self.store.source.valid.val();
        self.store.source.ready.next = self.frames.ready.val();
    }
}
