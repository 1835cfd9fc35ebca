use crate::mac::ports::SetBody;
use crate::mac::xgmii::{SET, Word};
use crate::prelude::*;

/// Words between any two sets: 400 bytes.
const APART: u64 = 50;
/// Words of a frame before its first set: 256 bytes, after a preamble that may touch two words.
const FRAME_HEAD: u64 = 34;
/// Words between two sets in one frame: 2 kB.
const APART_IN_FRAME: u64 = 256;

/// Puts control ordered sets between words, wherever Ultra Ethernet allows one. Latency 1.
#[derive(Module, Default)]
pub struct SetInserter {
    pub clock: Signal<In, Domain>,
    pub plain: Signal<In, Word>,
    /// `plain` is taken. Low for one cycle after each set is.
    pub enable: Signal<Out, Bit>,
    pub down: Signal<In, Bit>,
    pub set: Signal<In, SetBody>,
    pub set_valid: Signal<In, Bit>,
    pub set_ready: Signal<Out, Bit>,
    pub word: Signal<Out, Word>,
    passing: Reg<Bit>,
    body: Reg<SetBody>,
    /// Counts down to `spaced`.
    space_left: Reg<Bits<6>>,
    spaced: Reg<Bit>,
    /// Counts down to `frame_open`.
    frame_left: Reg<Bits<8>>,
    /// If `plain` is inside a frame, a set may follow it.
    frame_open: Reg<Bit>,
    was_outside: Reg<Bit>,
    out: Reg<Word>,
    /// No frame goes on after `plain`.
    outside: Signal<Local, Bit>,
}

impl SetInserter {
    pub fn new() -> Self {
        Self {
            passing: Reg::reset_to(true),
            body: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for SetInserter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, passing, body, space_left, spaced);
        dff_setup!(self, clock, frame_left, frame_open, was_outside, out);
        self.enable.next = self.passing.q.val();
        self.word.next = self.out.q.val();
        self.outside.next = self.plain.val().control.get_bit(7);
        self.set_ready.next =
            self.spaced.q.val() && (self.outside.val() || self.frame_open.q.val());
        self.body.d.next = self.set.val();
        self.passing.d.next = !(self.set_valid.val() && self.set_ready.val());

        if self.space_left.q.val().any() {
            self.space_left.d.next = self.space_left.q.val() - 1;
        }
        if self.frame_left.q.val().any() {
            self.frame_left.d.next = self.frame_left.q.val() - 1;
        }
        self.spaced.d.next =
            !self.space_left.q.val().any() && !self.down.val() && self.passing.d.val();
        self.frame_open.d.next = !self.frame_left.q.val().any();

        comment!(
            "A count is loaded two short: its flag is a cycle late, and speaks of the word at hand."
        );
        if self.passing.q.val() {
            self.out.d.next = self.plain.val();
            self.was_outside.d.next = self.outside.val();
            if self.outside.val() {
                self.frame_left.d.next = (FRAME_HEAD - 2).into();
                self.frame_open.d.next = false;
            }
        } else {
            self.out.d.next.data = (bit_cast::<64, 56>(self.body.q.val()) << 8) | SET;
            self.out.d.next.control = 1.into();
            self.space_left.d.next = (APART - 2).into();
            self.spaced.d.next = false;
            self.frame_open.d.next = false;
            self.frame_left.d.next = (APART_IN_FRAME - 2).into();
            if self.was_outside.q.val() {
                self.frame_left.d.next = (FRAME_HEAD - 2).into();
            }
        }
    }
}
