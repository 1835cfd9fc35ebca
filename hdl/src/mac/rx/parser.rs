use super::aligner::Aligned;
use crate::mac::xgmii::{ByteMask, NUMBERED, PREAMBLE};
use crate::prelude::*;

/// A word of a frame, FCS included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Piece {
    /// A preamble: the next piece begins a frame.
    pub start: Bit,
    pub valid: Bit,
    /// Zeros in the lanes that are not kept.
    pub data: Bits<64>,
    /// The lanes before the first control character. The frame ends unless that is all of them.
    pub keep: Bits<8>,
    /// With the end: the frame is too short, has a wrong preamble, or was not terminated.
    pub malformed: Bit,
    pub numbered: Bit,
    pub seq: Bits<20>,
}

/// Finds the frames in a stream of words, and reads their preambles. Latency 1.
#[derive(Module, Default)]
pub struct FrameParser {
    pub clock: Signal<In, Domain>,
    pub aligned: Signal<In, Aligned>,
    pub piece: Signal<Out, Piece>,
    mask: ByteMask,
    in_frame: Reg<Bit>,
    /// Whole words of the frame so far, up to the 8 of the shortest.
    words: Reg<Bits<4>>,
    /// The two halves of the preamble are right.
    head_right: Reg<Bit>,
    tail_right: Reg<Bit>,
    numbered: Reg<Bit>,
    seq: Reg<Bits<20>>,
    out: Reg<Piece>,
    keep: Signal<Local, Bits<8>>,
    has_number: Signal<Local, Bit>,
}

impl FrameParser {
    pub fn new() -> Self {
        Self {
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for FrameParser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_frame, words, head_right, tail_right);
        dff_setup!(self, clock, numbered, seq, out);
        self.piece.next = self.out.q.val();
        self.keep.next = 0.into();
        for lane in 0..8 {
            self.keep.next = self.keep.val().replace_bit(
                lane,
                !(self.aligned.val().control << (7 - lane as u64)).any(),
            );
        }
        self.mask.data.next = self.aligned.val().data;
        self.mask.keep.next = self.keep.val();

        self.out.d.next.start = self.aligned.val().valid && self.aligned.val().start;
        self.out.d.next.valid = self.aligned.val().valid && self.in_frame.q.val();
        self.out.d.next.data = self.mask.kept.val();
        self.out.d.next.keep = self.keep.val();
        self.out.d.next.malformed = !self.words.q.val().get_bit(3)
            || !self.head_right.q.val()
            || !self.tail_right.q.val()
            || !(self.aligned.val().terminate & ((self.keep.val() << 1) | 1)).any();
        self.out.d.next.numbered = self.numbered.q.val();
        self.out.d.next.seq = self.seq.q.val();

        self.has_number.next = self.aligned.val().data.get_bits::<4>(8) == NUMBERED;
        if self.aligned.val().valid {
            if self.aligned.val().control.any() {
                self.in_frame.d.next = self.aligned.val().start;
            }
            if !self.words.q.val().get_bit(3) {
                self.words.d.next = self.words.q.val() + 1;
            }
            if self.aligned.val().start {
                self.words.d.next = 0.into();
                self.head_right.d.next = self.has_number.val()
                    || self.aligned.val().data.get_bits::<24>(8)
                        == bits::<64>(PREAMBLE).get_bits::<24>(8);
                self.tail_right.d.next = self.aligned.val().control == 1
                    && self.aligned.val().data.get_bits::<32>(32)
                        == bits::<64>(PREAMBLE).get_bits::<32>(32);
                self.numbered.d.next = self.has_number.val();
                self.seq.d.next = (bit_cast::<20, 4>(self.aligned.val().data.get_bits::<4>(12))
                    << 16)
                    | (bit_cast::<20, 8>(self.aligned.val().data.get_bits::<8>(16)) << 8)
                    | bit_cast::<20, 8>(self.aligned.val().data.get_bits::<8>(24));
            }
        }
    }
}
