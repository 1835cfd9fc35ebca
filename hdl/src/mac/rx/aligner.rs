use crate::mac::xgmii::{Marks, Word};
use crate::prelude::*;

/// A word of a stream in which frames start in lane 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Aligned {
    /// Low where an ordered set was.
    pub valid: Bit,
    pub data: Bits<64>,
    pub control: Bits<8>,
    pub terminate: Bits<8>,
    pub start: Bit,
}

/// Takes ordered sets out, and moves a frame that starts in lane 4 to lane 0. Latency 1.
#[derive(Module, Default)]
pub struct LaneAligner {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Word>,
    pub marks: Signal<In, Marks>,
    pub aligned: Signal<Out, Aligned>,
    in_lane_4: Reg<Bit>,
    /// Lanes 4 to 7 of the word before, moved down.
    spilled: Reg<Aligned>,
    out: Reg<Aligned>,
}

impl LaneAligner {
    pub fn new() -> Self {
        Self {
            spilled: Reg::no_reset().fit(&[("data", 32), ("control", 4), ("terminate", 4)].into()),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for LaneAligner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_lane_4, spilled, out);
        self.aligned.next = self.out.q.val();
        self.out.d.next.valid = !self.marks.val().set;
        if self.in_lane_4.q.val() && !self.marks.val().start.get_bit(0) {
            self.out.d.next.data = (self.word.val().data << 32) | self.spilled.q.val().data;
            self.out.d.next.control = (self.word.val().control << 4) | self.spilled.q.val().control;
            self.out.d.next.terminate =
                (self.marks.val().terminate << 4) | self.spilled.q.val().terminate;
            self.out.d.next.start = self.spilled.q.val().start;
        } else {
            self.out.d.next.data = self.word.val().data;
            self.out.d.next.control = self.word.val().control;
            self.out.d.next.terminate = self.marks.val().terminate;
            self.out.d.next.start = self.marks.val().start.get_bit(0);
        }

        if !self.marks.val().set {
            self.spilled.d.next.valid = true;
            self.spilled.d.next.data = self.word.val().data >> 32;
            self.spilled.d.next.control = self.word.val().control >> 4;
            self.spilled.d.next.terminate = self.marks.val().terminate >> 4;
            self.spilled.d.next.start = self.marks.val().start.get_bit(4);
        }
        if self.marks.val().start.get_bit(4) {
            self.in_lane_4.d.next = true;
        } else if self.marks.val().start.get_bit(0) {
            self.in_lane_4.d.next = false;
        }
    }
}
