use super::manager::Answer;
use super::parser::Verb;
use super::uart::Byte;
use crate::prelude::*;
use crate::stream::{Sink, Source};

const ZERO: u64 = b'0' as u64;
const BEFORE_TEN: u64 = b'a' as u64 - 10;
const LETTER_O: u64 = b'o' as u64;
const LETTER_K: u64 = b'k' as u64;
const QUERY: u64 = b'?' as u64;
const LF: u64 = b'\n' as u64;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Idle,
    Pick,
    Spell,
    Offer,
}

/// Writes each answer as a line: eight hex digits, `ok` or `?`. It takes the answer with the LF.
///
/// Reset drops the rest of the line.
#[derive(Module, Default)]
pub struct Printer {
    pub clock: Signal<In, Domain>,
    pub answers: Sink<Answer>,
    pub bytes: Source<Byte>,
    phase: Reg<Phase>,
    /// The characters after this one, less one. It is all ones for the LF.
    place: Reg<Bits<4>>,
    digit: Reg<Bits<4>>,
    byte: Reg<Byte>,
    at_end: Signal<Local, Bit>,
}

impl Logic for Printer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, place, digit, byte);
        self.at_end.next = self.place.q.val().get_bit(3);
        self.bytes.data.next = self.byte.q.val();
        self.bytes.valid.next = self.phase.q.val() == Phase::Offer;
        self.answers.ready.next =
            self.bytes.valid.val() && self.bytes.ready.val() && self.at_end.val();

        for place in 0..8 {
            if self.place.q.val().index() == place {
                self.digit.d.next = self.answers.data.val().value.get_bits::<4>(4 * place);
            }
        }
        if self.at_end.val() {
            self.byte.d.next = LF.into();
        } else if self.answers.data.val().verb == Verb::Refuse {
            self.byte.d.next = QUERY.into();
        } else if self.answers.data.val().verb == Verb::Write {
            self.byte.d.next = LETTER_K.into();
            if self.place.q.val() == 1 {
                self.byte.d.next = LETTER_O.into();
            }
        } else if self.digit.q.val() < 10 {
            self.byte.d.next = bit_cast::<8, 4>(self.digit.q.val()) + ZERO;
        } else {
            self.byte.d.next = bit_cast::<8, 4>(self.digit.q.val()) + BEFORE_TEN;
        }

        match self.phase.q.val() {
            Phase::Idle => {
                match self.answers.data.val().verb {
                    Verb::Refuse => self.place.d.next = 0.into(),
                    Verb::Write => self.place.d.next = 1.into(),
                    Verb::Read => self.place.d.next = 7.into(),
                }
                if self.answers.valid.val() {
                    self.phase.d.next = Phase::Pick;
                }
            }
            Phase::Pick => self.phase.d.next = Phase::Spell,
            Phase::Spell => self.phase.d.next = Phase::Offer,
            Phase::Offer => {
                if self.bytes.ready.val() {
                    self.place.d.next = self.place.q.val() - 1;
                    self.phase.d.next = Phase::Pick;
                    if self.at_end.val() {
                        self.phase.d.next = Phase::Idle;
                    }
                }
            }
        }
    }
}
