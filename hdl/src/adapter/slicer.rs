use crate::prelude::*;
use crate::stream::{Beat, FramesOut, Skid};

/// Cuts the words of a queue into the MAC's beats. Latency 2.
///
/// A frame that has begun is always finished, unless the MAC's own reset ends it.
#[derive(Module, Default)]
pub struct Slicer<const W: usize, const K: usize, const MW: usize, const MK: usize> {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Beat<W, K>>,
    pub word_valid: Signal<In, Bit>,
    pub advance: Signal<Out, Bit>,
    /// Begin no frame.
    pub stopping: Signal<In, Bit>,
    /// A frame has begun, and the MAC has not taken all of it.
    pub busy: Signal<Out, Bit>,
    /// Forget the word in hand.
    pub down: Signal<In, Bit>,
    pub mac: FramesOut<MW, MK>,
    /// What is left of a word, in its low bytes. With no byte left, it is not valid.
    rest: Reg<Beat<W, K>>,
    mid_frame: Reg<Bit>,
    mac_skid: Skid<Beat<MW, MK>>,
    more: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    offered: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Slicer<W, K, MW, MK> {
    pub fn new() -> Self {
        Self {
            rest: Reg::no_reset(),
            mac_skid: Skid::new(&Widths::default()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Logic
    for Slicer<W, K, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, rest, mid_frame);
        clock!(self, clock, mac_skid);
        self.more.next = (self.rest.q.val().keep >> MK as u64).get_bit(0);
        self.ends.next = self.rest.q.val().last && !self.more.val();
        self.offered.next =
            self.rest.q.val().keep.get_bit(0) && (self.mid_frame.q.val() || !self.stopping.val());
        self.mac_skid.sink.valid.next = self.offered.val();
        self.mac_skid.sink.data.next.data = self.rest.q.val().data.get_bits::<MW>(0);
        self.mac_skid.sink.data.next.keep = self.rest.q.val().keep.get_bits::<MK>(0);
        self.mac_skid.sink.data.next.last = self.ends.val();

        self.advance.next = self.mac_skid.sink.ready.val() && !self.more.val();
        if self.mac_skid.sink.ready.val() {
            if self.more.val() {
                self.rest.d.next.data = self.rest.q.val().data >> MW as u64;
                self.rest.d.next.keep = self.rest.q.val().keep >> MK as u64;
            } else {
                self.rest.d.next = self.word.val();
                if !self.word_valid.val() {
                    self.rest.d.next.keep = 0.into();
                }
            }
            if self.offered.val() {
                self.mid_frame.d.next = !self.ends.val();
            }
        }
        if self.down.val() {
            self.rest.d.next.keep = 0.into();
        }

        self.busy.next = self.mid_frame.q.val() || self.mac_skid.source.valid.val();
        self.mac.tdata.next = self.mac_skid.source.data.val().data;
        self.mac.tkeep.next = self.mac_skid.source.data.val().keep;
        self.mac.tlast.next = self.mac_skid.source.data.val().last;
        self.mac.tvalid.next = self.mac_skid.source.valid.val();
        self.mac_skid.source.ready.next = self.mac.tready.val();
    }
}
