//! The receiving half of the MAC.

mod aligner;
mod fcs;
mod parser;
mod trimmer;

use super::ports::{RxFrames, RxHooks};
use super::xgmii::{Marker, Marks, Word};
use crate::prelude::*;
use aligner::LaneAligner;
use fcs::FcsChecker;
use parser::FrameParser;
use trimmer::{FcsTrimmer, Received};

/// Turns XGMII words into frames and control ordered sets.
#[derive(Module, Default)]
pub struct MacRx {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Word>,
    pub frames: RxFrames,
    pub hooks: RxHooks,
    /// `word` a cycle later, and its control characters.
    pub seen: Signal<Out, Word>,
    pub marks: Signal<Out, Marks>,
    marker: Marker,
    aligner: LaneAligner,
    parser: FrameParser,
    checker: FcsChecker,
    trimmer: FcsTrimmer,
    first: Reg<Word>,
    first_marks: Reg<Marks>,
    /// The beats wait here for the checker.
    waiting: Vec<Reg<Received>>,
    out: Reg<Received>,
    poisoned: Reg<Bit>,
}

impl MacRx {
    pub fn new() -> Self {
        Self {
            aligner: LaneAligner::new(),
            parser: FrameParser::new(),
            checker: FcsChecker::new(),
            trimmer: FcsTrimmer::new(),
            first: Reg::no_reset(),
            first_marks: Reg::no_reset(),
            waiting: vec![Reg::no_reset(), Reg::no_reset()],
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for MacRx {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first, first_marks, out, poisoned);
        dff_setup!(self, clock, waiting[0], waiting[1]);
        clock!(self, clock, aligner, parser, checker, trimmer);
        self.marker.word.next = self.word.val();
        self.first.d.next = self.word.val();
        self.first_marks.d.next = self.marker.marks.val();
        self.seen.next = self.first.q.val();
        self.marks.next = self.first_marks.q.val();
        self.hooks.set.next = self.first.q.val().data.get_bits::<56>(8);
        self.hooks.set_valid.next = self.first_marks.q.val().set;

        self.aligner.word.next = self.first.q.val();
        self.aligner.marks.next = self.first_marks.q.val();
        self.parser.aligned.next = self.aligner.aligned.val();
        self.checker.piece.next = self.parser.piece.val();
        self.trimmer.piece.next = self.parser.piece.val();
        self.waiting[0].d.next = self.trimmer.beat.val();
        self.waiting[1].d.next = self.waiting[0].q.val();

        self.out.d.next = self.waiting[1].q.val();
        self.out.d.next.bad = self.waiting[1].q.val().last
            && (self.waiting[1].q.val().bad || !self.checker.right.val());
        self.poisoned.d.next = self.waiting[1].q.val().last
            && !self.waiting[1].q.val().bad
            && self.checker.poisoned.val();

        self.frames.tdata.next = self.out.q.val().data;
        self.frames.tkeep.next = self.out.q.val().keep;
        self.frames.tvalid.next = self.out.q.val().valid;
        self.frames.tlast.next = self.out.q.val().last;
        self.frames.tuser.next = self.out.q.val().bad;
        self.hooks.numbered.next = self.out.q.val().numbered;
        self.hooks.seq.next = self.out.q.val().seq;
        self.hooks.poisoned.next = self.poisoned.q.val();
    }
}
