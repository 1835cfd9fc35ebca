use super::types::Flit;
use crate::build::constant;
use crate::prelude::*;
use crate::stream::{Image, ImageBeat, KeepMask, LaneIndex, Sink, Source};

/// Puts a short frame of our own between the frames of a stream.
///
/// The stream passes combinationally. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct Splice<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    /// Stop the stream at the end of its frame.
    pub claim: Signal<In, Bit>,
    /// It has stopped.
    pub claimed: Signal<Out, Bit>,
    /// With `claimed`: send `image`.
    pub send: Signal<In, Bit>,
    pub image: Signal<In, Image>,
    /// `source` has our frame.
    pub ours: Signal<Out, Bit>,
    /// Its last beat moves.
    pub sent: Signal<Out, Bit>,
    slice: ImageBeat<W, K>,
    last_keep: KeepMask<K>,
    mid_frame: Reg<Bit>,
    sending: Reg<Bit>,
    beat: Reg<Bits<8>>,
    last_beat: Const<Bits<8>>,
    last_top: Const<LaneIndex>,
    eligible: Const<Bit>,
    blank: Const<Flit<W, K>>,
}

impl<const W: usize, const K: usize> Splice<W, K> {
    pub fn new(bytes: usize, eligible: bool) -> Self {
        Self {
            beat: Reg::default().narrow(clog2(bytes.div_ceil(K))),
            last_beat: constant((bytes - 1) / K),
            last_top: constant((bytes - 1) % K),
            eligible: Const::new(eligible),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Splice<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mid_frame, sending, beat);
        self.slice.image.next = self.image.val();
        self.slice.beat.next = self.beat.q.val();
        self.last_keep.top.next = self.last_top.val();
        self.ours.next = self.sending.q.val();
        self.claimed.next = self.claim.val() && !self.mid_frame.q.val() && !self.sending.q.val();
        self.sent.next = false;
        if self.sending.q.val() {
            self.sink.ready.next = false;
            self.source.valid.next = true;
            self.source.data.next = self.blank.val();
            self.source.data.next.data = self.slice.data.val();
            self.source.data.next.eligible = self.eligible.val();
            self.source.data.next.keep = !bits::<K>(0);
            if self.beat.q.val() == self.last_beat.val() {
                self.source.data.next.keep = self.last_keep.keep.val();
                self.source.data.next.last = true;
                self.sent.next = self.source.ready.val();
            }
            if self.sent.val() {
                self.sending.d.next = false;
                self.beat.d.next = 0.into();
            } else if self.source.ready.val() {
                self.beat.d.next = self.beat.q.val() + 1;
            }
        } else {
            self.sink.ready.next = self.source.ready.val() && !self.claimed.val();
            self.source.valid.next = self.sink.valid.val() && !self.claimed.val();
            self.source.data.next = self.sink.data.val();
            self.sending.d.next = self.claimed.val() && self.send.val();
            if self.sink.valid.val() && self.sink.ready.val() {
                self.mid_frame.d.next = !self.sink.data.val().last;
            }
        }
    }
}
