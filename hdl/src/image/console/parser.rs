use super::lexer::{Class, Token};
use crate::bus::{RegisterAddress, Value};
use crate::prelude::*;
use crate::stream::{Sink, Source};

const ADDRESS_DIGITS: u64 = 4;
const VALUE_DIGITS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum Verb {
    Refuse,
    Read,
    Write,
}

/// What one line asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Request {
    pub verb: Verb,
    pub address: RegisterAddress,
    pub value: Value,
}

/// The part of a line that comes next.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Part {
    Verb,
    Space,
    Address,
    Value,
    /// The line is wrong: only its end matters.
    Rest,
}

/// Turns every line into one request: `r ADDRESS`, `w ADDRESS VALUE`, or a refusal.
///
/// A break forgets the line so far, as does reset.
#[derive(Module, Default)]
pub struct Parser {
    pub clock: Signal<In, Domain>,
    pub tokens: Sink<Token>,
    pub requests: Source<Request>,
    part: Reg<Part>,
    writing: Reg<Bit>,
    digits: Reg<Bits<4>>,
    verb: Reg<Verb>,
    address: Reg<RegisterAddress>,
    value: Reg<Value>,
    offering: Reg<Bit>,
    sort: Signal<Local, Class>,
}

impl Logic for Parser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, part, writing, digits, offering);
        dff_setup!(self, clock, verb, address, value);
        self.requests.data.next.verb = self.verb.q.val();
        self.requests.data.next.address = self.address.q.val();
        self.requests.data.next.value = self.value.q.val();
        self.requests.valid.next = self.offering.q.val();
        self.tokens.ready.next = !self.offering.q.val();
        self.sort.next = self.tokens.data.val().class;

        if self.offering.q.val() {
            self.offering.d.next = !self.requests.ready.val();
        } else if self.tokens.valid.val() {
            self.part.d.next = Part::Rest;
            self.verb.d.next = Verb::Refuse;
            self.digits.d.next = 0.into();
            if self.sort.val() == Class::Digit {
                self.digits.d.next = self.digits.q.val() + 1;
            }
            match self.part.q.val() {
                Part::Verb => {
                    self.writing.d.next = self.sort.val() == Class::Write;
                    if self.sort.val() == Class::Read || self.sort.val() == Class::Write {
                        self.part.d.next = Part::Space;
                    }
                }
                Part::Space => {
                    self.address.d.next = 0.into();
                    self.value.d.next = 0.into();
                    if self.sort.val() == Class::Space {
                        self.part.d.next = Part::Address;
                    }
                }
                Part::Address => {
                    if self.sort.val() == Class::Digit {
                        self.address.d.next = (self.address.q.val() << 4)
                            | bit_cast::<16, 4>(self.tokens.data.val().digit);
                        if self.digits.q.val() != ADDRESS_DIGITS {
                            self.part.d.next = Part::Address;
                        }
                    } else if self.digits.q.val().any() && (self.address.q.val() & 3) == 0 {
                        if !self.writing.q.val() {
                            self.verb.d.next = Verb::Read;
                        } else if self.sort.val() == Class::Space {
                            self.part.d.next = Part::Value;
                        }
                    }
                }
                Part::Value => {
                    if self.sort.val() == Class::Digit {
                        self.value.d.next = (self.value.q.val() << 4)
                            | bit_cast::<32, 4>(self.tokens.data.val().digit);
                        if self.digits.q.val() != VALUE_DIGITS {
                            self.part.d.next = Part::Value;
                        }
                    } else if self.digits.q.val().any() {
                        self.verb.d.next = Verb::Write;
                    }
                }
                Part::Rest => self.part.d.next = Part::Rest,
            }
            if self.tokens.data.val().after_loss {
                self.part.d.next = Part::Rest;
                self.verb.d.next = Verb::Refuse;
            }
            if self.sort.val() == Class::End || self.sort.val() == Class::Break {
                self.part.d.next = Part::Verb;
            }
            self.offering.d.next = self.sort.val() == Class::End;
        }
    }
}
