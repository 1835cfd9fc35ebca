use super::uart::{Byte, Symbol};
use crate::prelude::*;
use crate::stream::{Fifo, Source};

/// Characters that can wait for the answers to earlier lines.
const BACKLOG: usize = 1024;

const CR: u64 = b'\r' as u64;
const LF: u64 = b'\n' as u64;
const SPACE: u64 = b' ' as u64;
const READ: u64 = b'r' as u64;
const WRITE: u64 = b'w' as u64;
const LOWER_CASE: u64 = (b'a' - b'A') as u64;
const ZERO: u64 = b'0' as u64;
const NINE: u64 = b'9' as u64;
const TEN: u64 = b'a' as u64;
const FIFTEEN: u64 = b'f' as u64;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum Class {
    Junk,
    Break,
    End,
    Space,
    Read,
    Write,
    Digit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Token {
    pub class: Class,
    pub digit: Bits<4>,
    /// Characters before this one were lost.
    pub after_loss: Bit,
}

/// Sorts characters into classes, and keeps them until the parser is free. A CR and an LF that
/// come together end one line. Reset drops all.
#[derive(Module, Default)]
pub struct Lexer {
    pub clock: Signal<In, Domain>,
    pub symbol: Signal<In, Symbol>,
    pub arrived: Signal<In, Bit>,
    pub tokens: Source<Token>,
    backlog: Fifo<Token>,
    token: Reg<Token>,
    pushing: Reg<Bit>,
    after_cr: Reg<Bit>,
    after_lf: Reg<Bit>,
    losing: Reg<Bit>,
    character: Signal<Local, Byte>,
    sort: Signal<Local, Class>,
    completes_pair: Signal<Local, Bit>,
}

impl Lexer {
    pub fn new() -> Self {
        Self {
            backlog: Fifo::new(BACKLOG, 1, &Widths::default()),
            ..Self::default()
        }
    }
}

impl Logic for Lexer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, token, pushing, after_cr, after_lf, losing);
        clock!(self, clock, backlog);
        self.character.next = self.symbol.val().byte;
        self.token.d.next.digit = self.character.val().get_bits::<4>(0);
        self.sort.next = Class::Junk;
        if !self.symbol.val().framed {
            if self.character.val() == 0 {
                self.sort.next = Class::Break;
            }
        } else if self.character.val() == CR || self.character.val() == LF {
            self.sort.next = Class::End;
        } else if self.character.val() == SPACE {
            self.sort.next = Class::Space;
        } else if self.character.val() == READ {
            self.sort.next = Class::Read;
        } else if self.character.val() == WRITE {
            self.sort.next = Class::Write;
        } else if self.character.val() >= ZERO && self.character.val() <= NINE {
            self.sort.next = Class::Digit;
        } else if (self.character.val() | LOWER_CASE) >= TEN
            && (self.character.val() | LOWER_CASE) <= FIFTEEN
        {
            self.sort.next = Class::Digit;
            self.token.d.next.digit = self.character.val().get_bits::<4>(0) + 9;
        }
        self.token.d.next.class = self.sort.val();
        self.token.d.next.after_loss = self.losing.q.val();

        self.completes_pair.next = self.symbol.val().framed
            && ((self.after_cr.q.val() && self.character.val() == LF)
                || (self.after_lf.q.val() && self.character.val() == CR));
        self.pushing.d.next = self.arrived.val() && !self.completes_pair.val();
        if self.arrived.val() {
            self.after_cr.d.next = self.pushing.d.val() && self.character.val() == CR;
            self.after_lf.d.next = self.pushing.d.val() && self.character.val() == LF;
        }
        if self.pushing.q.val() {
            self.losing.d.next = !self.backlog.has_room.val();
        }
        self.backlog.item.next = self.token.q.val();
        self.backlog.push.next = self.pushing.q.val() && self.backlog.has_room.val();
        self.backlog.commit.next = true;
        self.backlog.restart.next = false;
        Source::<Token>::link(&mut self.tokens, &mut self.backlog.source);
    }
}
