//! Statements run in order, with loops, records and enums.

use ttpgen_hdl::prelude::*;

use crate::lockstep::{Random, lockstep};
use crate::tools::text;

mod protocol {
    #[derive(Clone, Copy)]
    pub enum Opcode {
        Open = 0,
        Data = 6,
        Ack = 0x11,
    }
}

mirror_enum! {
    pub enum Opcode: 8 = protocol::Opcode { Open, Data, Ack }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Frame<const W: usize> {
    pub opcode: Opcode,
    pub next: Bits<10>,
    pub body: Bits<W>,
    pub last: Bit,
}

pub fn frame<const W: usize>(random: &mut Random) -> Frame<W> {
    use protocol::Opcode::{Ack, Data, Open};
    Frame {
        opcode: [Open, Data, Ack][random.below(3)].into(),
        next: random.bits(),
        body: random.bits(),
        last: random.bit(),
    }
}

#[derive(Module, Default)]
struct Editor<const W: usize> {
    given: Signal<In, Frame<W>>,
    number: Signal<In, Bits<5>>,
    edited: Signal<Out, Frame<W>>,
    code: Signal<Out, Bits<8>>,
    unchanged: Signal<Out, Bit>,
    size: Signal<Out, Bits<12>>,
    blank: Const<Frame<W>>,
}

impl<const W: usize> Logic for Editor<W> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("Verilator must not obey \"this\" (or this).");
        self.edited.next = self.given.val();
        match self.given.val().opcode {
            Opcode::Open => self.edited.next = self.blank.val(),
            Opcode::Data => {
                self.edited.next.opcode = Opcode::Ack;
                self.edited.next.next = self.given.val().next + 1;
            }
            Opcode::Ack => self.edited.next.body = self.given.val().body >> self.blank.val().next,
        }
        if self.given.val().opcode == Opcode::Data && self.given.val().last {
            self.edited.next.last = false;
        }
        self.code.next = self.edited.val().opcode.into();
        self.unchanged.next = self.edited.val() == self.given.val();
        match self.number.val().index() {
            0x10 => self.size.next = W.to_bits(),
            1 | 5 | 0b11 => self.size.next = 7.into(),
            40 => self.size.next = 9.into(),
            _ => self.size.next = 0.into(),
        }
    }
}

#[test]
fn records_and_enums() {
    let blank = Const::new(Frame {
        opcode: Opcode::Data,
        next: 3.into(),
        body: Bits::<200>::mask(),
        last: true,
    });
    let block = Editor {
        blank,
        ..Editor::default()
    };
    let design = lockstep(block, |block, _, random| {
        block.given.next = frame(random);
        block.number.next = random.bits();
    });
    insta::assert_snapshot!(text(&design));
}

#[derive(Module, Default)]
struct Loops {
    request: Vec<Signal<In, Bit>>,
    word: Signal<In, Bits<32>>,
    winner: Signal<Out, Bits<3>>,
    rising: Vec<Signal<Out, Bit>>,
    reversed: Signal<Out, Bits<32>>,
    total: Signal<Out, Bits<8>>,
    halfway: Signal<Out, Bits<8>>,
    pattern: Signal<Out, Bits<8>>,
    parity: Signal<Out, Bits<4>>,
    at_end: Signal<Out, Bit>,
    swapped: Signal<Out, Bits<32>>,
    wanted: Signal<Out, Bit>,
    found: Signal<Local, Bit>,
    nobody: Signal<Local, Bit>,
    taps: Vec<Const<Bits<32>>>,
    enabled: Const<Bit>,
}

impl Logic for Loops {
    #[hdl_gen]
    fn update(&mut self) {
        self.found.next = false;
        self.winner.next = 0.into();
        for i in 0..self.request.len() {
            if self.request[i].val() && !self.found.val() {
                self.found.next = true;
                self.winner.next = i.to_bits();
            }
            self.rising[i].next = i > 0 && self.request[i].val() && !self.request[i - 1].val();
        }
        self.nobody.next = !self.found.val();
        if self.nobody.val() {
            self.winner.next = self.request.len().to_bits();
        }
        self.at_end.next = self.request[self.request.len() - 1].val();

        self.reversed.next = 0.into();
        self.total.next = 0.into();
        self.pattern.next = 0.into();
        self.parity.next = 0.into();
        self.swapped.next = 0.into();
        self.wanted.next = false;
        for i in 0..4 {
            for j in 0..8 {
                self.reversed.next = (self.reversed.val())
                    .replace_bit(31 - (i * 8 + j), self.word.val().get_bit(i * 8 + j));
            }
            self.swapped.next =
                (self.swapped.val() << 8) | bit_cast::<32, _>(self.word.val().get_bits::<8>(i * 8));
            if self.request[i].val() {
                self.wanted.next = i != 2;
            }
            if i == 2 {
                self.halfway.next = self.total.val();
            }
            if self.word.val().get_bit(i) {
                self.total.next = (self.total.val() + self.word.val().get_bits::<8>(i * 8)) >> 1;
            }
            self.pattern.next = (self.pattern.val() << 2) + i as u64;
            self.parity.next =
                (self.parity.val()).replace_bit(i, (self.word.val() & self.taps[i].val()).xor());
        }
        if self.enabled.val() {
            self.at_end.next = self.request[99].val();
        }
    }
}

#[test]
fn loops_see_their_earlier_passes() {
    let block = Loops {
        request: vec![Signal::default(); 5],
        rising: vec![Signal::default(); 5],
        taps: [0, 1, 0x8000_1234, 0xffff_ffff]
            .map(|taps| Const::new(taps.into()))
            .into(),
        ..Loops::default()
    };
    lockstep(block, |block, _, random| {
        for request in &mut block.request {
            request.next = random.below(4) == 0;
        }
        block.word.next = random.bits();
    });
}
