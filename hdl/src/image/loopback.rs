use crate::prelude::*;
use crate::stream::{Beat, FramesIn, FramesOut, FramesSink, FramesSource};

/// Lets the core's frames go to the cable, or turns them round and drops those from the cable.
///
/// Each direction switches between two frames. Frames to the cable pass combinationally, and frames
/// to the core take a cycle. Reset connects neither way in.
#[derive(Module, Default)]
pub struct Loopback<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub wanted: Signal<In, Bit>,
    pub looped: Signal<Out, Bit>,
    pub from_core: FramesSink<W, K>,
    pub to_cable: FramesOut<W, K>,
    pub from_cable: FramesIn<W, K>,
    pub to_core: FramesSource<W, K>,
    turning: Reg<Bit>,
    listening: Reg<Bit>,
    mid_sending: Reg<Bit>,
    mid_arriving: Reg<Bit>,
    /// A bit for each idle cycle to come. They stand for the FCS, gap and preamble, on which the
    /// core counts.
    gap: Reg<Bits<3>>,
    beat: Reg<Beat<W, K>>,
    valid: Reg<Bit>,
    bad: Reg<Bit>,
}

impl<const W: usize, const K: usize> Loopback<W, K> {
    pub fn new() -> Self {
        Self {
            beat: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Loopback<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turning, listening, mid_sending, mid_arriving);
        clock!(self, clock, gap, beat, valid, bad);
        self.looped.next = self.turning.q.val();
        self.to_core.tdata.next = self.beat.q.val().data;
        self.to_core.tkeep.next = self.beat.q.val().keep;
        self.to_core.tlast.next = self.beat.q.val().last;
        self.to_core.tvalid.next = self.valid.q.val();
        self.to_core.tuser.next = self.bad.q.val();

        self.to_cable.tdata.next = self.from_core.tdata.val();
        self.to_cable.tkeep.next = self.from_core.tkeep.val();
        self.to_cable.tlast.next = self.from_core.tlast.val();
        self.to_cable.tvalid.next = self.from_core.tvalid.val() && !self.turning.q.val();
        self.gap.d.next = self.gap.q.val() >> 1;
        if self.turning.q.val() {
            self.from_core.tready.next = !self.gap.q.val().get_bit(0);
            self.beat.d.next.data = self.from_core.tdata.val();
            self.beat.d.next.keep = self.from_core.tkeep.val();
            self.beat.d.next.last = self.from_core.tlast.val();
            self.valid.d.next = self.from_core.tvalid.val() && self.from_core.tready.val();
            self.bad.d.next = false;
            if self.valid.d.val() && self.from_core.tlast.val() {
                self.gap.d.next = !bits::<3>(0);
            }
        } else {
            self.from_core.tready.next = self.to_cable.tready.val();
            self.beat.d.next.data = self.from_cable.tdata.val();
            self.beat.d.next.keep = self.from_cable.tkeep.val();
            self.beat.d.next.last = self.from_cable.tlast.val();
            self.valid.d.next = self.from_cable.tvalid.val() && self.listening.q.val();
            self.bad.d.next = self.from_cable.tuser.val();
        }

        if self.from_core.tvalid.val() && self.from_core.tready.val() {
            self.mid_sending.d.next = !self.from_core.tlast.val();
        }
        if self.from_cable.tvalid.val() {
            self.mid_arriving.d.next = !self.from_cable.tlast.val();
        }
        comment!("Each way in opens only once the other has closed.");
        if !self.mid_sending.d.val() {
            self.turning.d.next = self.wanted.val() && !self.listening.q.val();
        }
        if !self.mid_arriving.d.val() {
            self.listening.d.next = !self.wanted.val() && !self.turning.q.val();
        }
    }
}
