use super::sequencer::Draft;
use crate::mac::crc::{Crc, POISON, XorMatrix, rewind};
use crate::mac::xgmii::{IDLES, TERMINATE, Word};
use crate::prelude::*;

const CRC_LATENCY: usize = 2;
/// Up to 7 bytes of zeros are undone 1, 2 and 4 at a time.
const REWINDS: usize = 3;
const AFTER_FCS: u64 = IDLES << 8 | TERMINATE;

/// Ends each frame with its FCS and a terminate character, which may spill into the idle word
/// that follows. Latency 6.
#[derive(Module, Default)]
pub struct FcsAppender {
    pub clock: Signal<In, Domain>,
    pub enable: Signal<In, Bit>,
    pub draft: Signal<In, Draft>,
    pub word: Signal<Out, Word>,
    pub in_lane_4: Signal<Out, Bit>,
    crc: Crc,
    rewinds: Vec<XorMatrix<32>>,
    rewound: Vec<Reg<Bits<32>>>,
    /// The words wait here for the CRC.
    waiting: Vec<Reg<Draft>>,
    spill: Reg<Word>,
    spilling: Reg<Bit>,
    out: Reg<Word>,
    out_in_lane_4: Reg<Bit>,
    oldest: Signal<Local, Draft>,
    fcs: Signal<Local, Bits<32>>,
    /// A word of zeros, the FCS, and then control characters.
    ending: Signal<Local, Bits<192>>,
    ending_control: Signal<Local, Bits<24>>,
    zeros: Signal<Local, Bits<3>>,
}

impl FcsAppender {
    pub fn new() -> Self {
        let matrix = |stage: usize| XorMatrix::of(move |crc| rewind(crc as u32, 1 << stage));
        Self {
            crc: Crc::new(),
            rewinds: (0..REWINDS).map(matrix).collect(),
            rewound: (0..REWINDS).map(|_| Reg::no_reset()).collect(),
            waiting: (0..CRC_LATENCY + REWINDS)
                .map(|_| Reg::no_reset())
                .collect(),
            spill: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for FcsAppender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, spill, spilling, out, out_in_lane_4);
        clock!(self, clock, crc);
        self.crc.enable.next = self.enable.val();
        self.crc.data.next = self.draft.val().data;
        self.crc.valid.next = true;
        self.crc.restart.next = self.draft.val().control.get_bit(0);

        for stage in 0..self.waiting.len() {
            dff_setup!(self, clock, waiting[stage]);
        }
        self.rewinds[0].operand.next = self.crc.remainder.val();
        for stage in 1..REWINDS {
            self.rewinds[stage].operand.next = self.rewound[stage - 1].q.val();
        }
        for stage in 0..REWINDS {
            dff_setup!(self, clock, rewound[stage]);
            if self.enable.val() {
                self.rewound[stage].d.next = self.rewinds[stage].result.val();
                if self.waiting[stage + 1].q.val().top.get_bit(stage) {
                    self.rewound[stage].d.next = self.rewinds[stage].operand.val();
                }
            }
        }

        self.oldest.next = self.waiting[self.waiting.len() - 1].q.val();
        self.zeros.next = !self.oldest.val().top;
        self.fcs.next = !self.rewound[self.rewound.len() - 1].q.val();
        if self.oldest.val().poisoned {
            self.fcs.next = self.fcs.val() ^ POISON;
        }
        self.ending.next = (bits::<192>(IDLES) << 160)
            | (bits::<192>(AFTER_FCS) << 96)
            | (bit_cast::<192, 32>(self.fcs.val()) << 64);
        self.ending_control.next = 0xFF_F000.into();

        if self.enable.val() {
            self.waiting[0].d.next = self.draft.val();
            for stage in 1..self.waiting.len() {
                self.waiting[stage].d.next = self.waiting[stage - 1].q.val();
            }
            self.spilling.d.next = self.oldest.val().last;
            self.spill.d.next.data =
                (self.ending.val() >> 64).get_bits::<64>(self.zeros.val().index() * 8);
            self.spill.d.next.control =
                (self.ending_control.val() >> 8).get_bits::<8>(self.zeros.val().index());
            self.out_in_lane_4.d.next = self.oldest.val().in_lane_4;
            if self.spilling.q.val() {
                self.out.d.next = self.spill.q.val();
            } else if self.oldest.val().last {
                self.out.d.next.data = self.oldest.val().data
                    | self
                        .ending
                        .val()
                        .get_bits::<64>(self.zeros.val().index() * 8);
                self.out.d.next.control = self
                    .ending_control
                    .val()
                    .get_bits::<8>(self.zeros.val().index());
            } else {
                self.out.d.next.data = self.oldest.val().data;
                self.out.d.next.control = self.oldest.val().control;
            }
        }
        self.word.next = self.out.q.val();
        self.in_lane_4.next = self.out_in_lane_4.q.val();
    }
}
