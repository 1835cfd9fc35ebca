use crate::mac::ports::TxFrames;
use crate::mac::xgmii::{ByteMask, ERROR, IDLES, NUMBERED, PREAMBLE, TERMINATE};
use crate::prelude::*;
use crate::stream::KeepTop;

/// What ends a frame that cannot be finished.
const ABORT: u64 = IDLES << 16 | TERMINATE << 8 | ERROR;
/// The shortest frame, 60 bytes without its FCS, ends in this word and lane.
const SHORTEST_WORD: u64 = 7;
const SHORTEST_TOP: u64 = 3;

/// A word of a stream in which frames start in lane 0 and have no FCS yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Draft {
    pub data: Bits<64>,
    pub control: Bits<8>,
    /// A frame ends in lane `top`, and zeros follow.
    pub last: Bit,
    pub top: Bits<3>,
    pub poisoned: Bit,
    /// The stream is to be moved by four lanes. It changes only with a preamble.
    pub in_lane_4: Bit,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Idle,
    Data,
    Padding,
    Gap,
    LongGap,
    Dropping,
}

/// Puts preamble, padding and gap around each frame. Latency 1.
#[derive(Module, Default)]
pub struct FrameSequencer {
    pub clock: Signal<In, Domain>,
    pub enable: Signal<In, Bit>,
    pub frames: TxFrames,
    pub numbered: Signal<In, Bit>,
    pub seq: Signal<In, Bits<20>>,
    pub poisoned: Signal<In, Bit>,
    /// Frames are taken and dropped.
    pub down: Signal<In, Bit>,
    pub draft: Signal<Out, Draft>,
    mask: ByteMask,
    end: KeepTop<8>,
    step: Reg<Step>,
    /// Words of the frame so far, up to 8.
    words: Reg<Bits<4>>,
    /// The lane in which the next frame would start if every gap were 12 bytes. It does start in
    /// lane 0 or 4, so the low two bits are the deficit idle count.
    ideal_lane: Reg<Bits<3>>,
    out: Reg<Draft>,
    next_ideal: Signal<Local, Bits<4>>,
}

impl FrameSequencer {
    pub fn new() -> Self {
        Self {
            out: Reg::reset_to(Draft {
                data: bits(IDLES),
                control: bits(0xFF),
                ..Draft::default()
            }),
            ..Self::default()
        }
    }
}

impl Logic for FrameSequencer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, words, ideal_lane, out);
        self.draft.next = self.out.q.val();
        self.frames.tready.next = self.enable.val()
            && (self.step.q.val() == Step::Data || self.step.q.val() == Step::Dropping);
        self.mask.data.next = self.frames.tdata.val();
        self.mask.keep.next = 0xFF.into();
        if self.frames.tlast.val() {
            self.mask.keep.next = self.frames.tkeep.val();
        }
        self.end.keep.next = self.frames.tkeep.val();
        self.next_ideal.next =
            bit_cast::<4, 3>(self.ideal_lane.q.val()) + bit_cast::<4, 3>(self.out.q.val().top) + 1;

        if self.enable.val() {
            self.out.d.next.data = IDLES.into();
            self.out.d.next.control = 0xFF.into();
            self.out.d.next.last = false;
            self.out.d.next.top = SHORTEST_TOP.into();
            if !self.words.q.val().get_bit(3) {
                self.words.d.next = self.words.q.val() + 1;
            }
            match self.step.q.val() {
                Step::Idle => {
                    self.words.d.next = 0.into();
                    if !self.frames.tvalid.val() {
                        comment!("A longer gap pays off the deficit.");
                        self.ideal_lane.d.next = 0.into();
                    } else if self.down.val() {
                        self.step.d.next = Step::Dropping;
                    } else {
                        self.step.d.next = Step::Data;
                        self.out.d.next.in_lane_4 = self.ideal_lane.q.val().get_bit(2);
                        self.out.d.next.control = 1.into();
                        self.out.d.next.data = PREAMBLE.into();
                        if self.numbered.val() {
                            self.out.d.next.data = (bits::<64>(PREAMBLE) & 0xFFFF_FFFF_0000_00FF)
                                | (bit_cast::<64, 8>(self.seq.val().get_bits::<8>(0)) << 24)
                                | (bit_cast::<64, 8>(self.seq.val().get_bits::<8>(8)) << 16)
                                | (bit_cast::<64, 4>(self.seq.val().get_bits::<4>(16)) << 12)
                                | (bits::<64>(NUMBERED) << 8);
                        }
                    }
                }
                Step::Data => {
                    self.out.d.next.poisoned = self.poisoned.val();
                    if !self.frames.tvalid.val()
                        || self.down.val()
                        || (self.frames.tlast.val() && self.frames.tuser.val())
                    {
                        self.out.d.next.data = ABORT.into();
                        self.step.d.next = Step::Dropping;
                        if self.frames.tvalid.val() && self.frames.tlast.val() {
                            self.step.d.next = Step::LongGap;
                        }
                    } else {
                        self.out.d.next.data = self.mask.kept.val();
                        self.out.d.next.control = 0.into();
                        if self.frames.tlast.val() {
                            self.step.d.next = Step::Padding;
                            if self.words.q.val() >= SHORTEST_WORD {
                                self.step.d.next = Step::Gap;
                                self.out.d.next.last = true;
                            }
                        }
                    }
                    if self.words.q.val().get_bit(3) || self.frames.tkeep.val().get_bit(4) {
                        self.out.d.next.top = self.end.top.val().get_bits::<3>(0);
                    }
                }
                Step::Padding => {
                    self.out.d.next.data = 0.into();
                    self.out.d.next.control = 0.into();
                    if self.words.q.val() == SHORTEST_WORD {
                        self.step.d.next = Step::Gap;
                        self.out.d.next.last = true;
                    }
                }
                Step::Gap => {
                    comment!(
                        "FCS and gap take two whole words, so only the last word moves the lane."
                    );
                    self.ideal_lane.d.next = self.next_ideal.val().get_bits::<3>(0);
                    self.step.d.next = Step::Idle;
                    if self.next_ideal.val().get_bit(3) {
                        self.step.d.next = Step::LongGap;
                    }
                }
                Step::LongGap => {
                    self.step.d.next = Step::Idle;
                }
                Step::Dropping => {
                    if self.frames.tvalid.val() && self.frames.tlast.val() {
                        self.step.d.next = Step::Idle;
                    }
                }
            }
        }
    }
}
