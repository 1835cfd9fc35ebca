//! What small configurations leave behind: constant wires, tied inputs and bits that nothing needs.

use ttpgen_hdl::prelude::*;

use crate::lockstep::lockstep;
use crate::tools::text;

#[derive(Module, Default)]
struct Grade {
    score: Signal<In, Bits<4>>,
    pass_mark: Signal<In, Bits<4>>,
    kind: Signal<In, Bits<2>>,
    passed: Signal<Out, Bit>,
    weight: Signal<Out, Bits<4>>,
}

impl Logic for Grade {
    #[hdl_gen]
    fn update(&mut self) {
        self.passed.next = self.score.val() >= self.pass_mark.val();
        match self.kind.val().index() {
            0 => self.weight.next = 3.into(),
            1 => self.weight.next = 5.into(),
            _ => self.weight.next = 9.into(),
        }
    }
}

#[derive(Module, Default)]
struct Tied {
    clock: Signal<In, Domain>,
    a: Signal<In, Bits<4>>,
    out: [Signal<Out, Bits<4>>; 5],
    flag: [Signal<Out, Bit>; 4],
    none: Signal<Local, Bits<4>>,
    all: Signal<Local, Bits<4>>,
    far: Signal<Local, Bits<3>>,
    grade: Grade,
    narrow: Reg<Bits<4>>,
    empty: Reg<Bits<4>>,
    idle: Reg<Bits<4>>,
}

impl Logic for Tied {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, narrow, empty, idle);
        self.grade.score.next = self.a.val();
        self.grade.pass_mark.next = 0.into();
        self.grade.kind.next = 0.into();
        self.flag[0].next = self.grade.passed.val();
        self.out[0].next = self.grade.weight.val();

        self.none.next = 0.into();
        self.all.next = 15.into();
        self.far.next = 3.into();
        self.flag[1].next = self.a.val() < self.none.val();
        self.flag[2].next = self.a.val() <= self.all.val();
        self.flag[3].next = self.a.val().get_bit(self.far.val().index());
        match self.none.val().index() {
            0 => self.out[1].next = 6.into(),
            _ => self.out[1].next = 7.into(),
        }

        self.narrow.d.next = self.a.val() + 1;
        self.empty.d.next = self.narrow.d.val();
        self.out[2].next = self.narrow.q.val();
        self.out[3].next = self.empty.q.val();
        self.out[4].next = self.idle.q.val();
    }
}

#[test]
fn constants_draw_no_warning_and_start_every_process() {
    let block = Tied {
        narrow: Reg::default().narrow(2),
        empty: Reg::default().narrow(0),
        idle: Reg::reset_to(9.into()),
        ..Tied::default()
    };
    lockstep(block, |block, clock, random| {
        block.clock.next = clock;
        block.a.next = random.bits();
    });
}

/// Its `case` is built from data, with no kernel to translate.
#[derive(Module, Default)]
struct Squares {
    key: Signal<In, Bits<4>>,
    value: Signal<Out, Bits<8>>,
}

impl Logic for Squares {
    fn update(&mut self) {
        self.value.next = self.key.val().index().pow(2).to_bits();
    }

    fn hdl(&self) -> Verilog {
        use ast::VerilogExpression::{Literal, Signal};
        use ast::{VerilogCase, VerilogMatch, VerilogStatement};
        let row = |key: u32| VerilogCase {
            condition: key.to_string(),
            block: vec![VerilogStatement::Assignment(
                Signal("value".into()),
                Literal(key.pow(2).into()),
            )],
        };
        let (test, cases) = (Signal("key".into()), (0..16).map(row).collect());
        Verilog::Combinatorial(vec![VerilogStatement::Match(VerilogMatch { test, cases })])
    }
}

#[test]
fn a_syntax_tree_may_be_built_by_hand() {
    lockstep(Squares::default(), |block, _, random| {
        block.key.next = random.bits()
    });
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Both {
    left: Bits<2>,
    right: Bits<2>,
}

#[derive(Module, Default)]
struct Sides {
    given: Signal<In, Both>,
    turned: Signal<Out, Both>,
}

impl Logic for Sides {
    #[hdl_gen]
    fn update(&mut self) {
        match self.given.val().left.index() {
            0 => self.turned.next.left = 2.into(),
            _ => self.turned.next.left = 1.into(),
        }
        match self.given.val().right.index() {
            2 => self.turned.next.right = 3.into(),
            _ => self.turned.next.right = 0.into(),
        }
    }
}

/// Feeds one field of its child's record back into the other.
#[derive(Module, Default)]
struct Feedback {
    a: Signal<In, Bits<2>>,
    y: Signal<Out, Bits<2>>,
    sides: Sides,
}

impl Logic for Feedback {
    #[hdl_gen]
    fn update(&mut self) {
        self.sides.given.next.left = self.a.val();
        self.sides.given.next.right = self.sides.turned.val().left;
        self.y.next = self.sides.turned.val().right;
    }
}

#[test]
fn a_record_shares_one_process_unless_that_closes_a_loop() {
    let alone = ttpgen_gen::verilog::emit(&Sides::default(), "x").unwrap();
    assert_eq!(text(&alone).matches("always").count(), 1);
    let looped = lockstep(Feedback::default(), |block, _, random| {
        block.a.next = random.bits()
    });
    assert_eq!(text(&looped).matches("always").count(), 2);
}
