//! Folding never changes a value: random expressions against plain arithmetic.

use proptest::prelude::*;

use super::{Expr, Op};

const INPUT_WIDTH: usize = 6;
const INPUTS: usize = 3;
const OPS: [Op; 14] = {
    use Op::*;
    [
        Add, Sub, Mul, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge,
    ]
};

/// An expression, and the value that it must have.
type Known = (Expr, u64);

fn mask(value: u64, width: usize) -> u64 {
    value & ((1 << width) - 1)
}

fn resized((expr, value): &Known, width: usize) -> Known {
    (expr.slice(0, width), mask(*value, width))
}

fn shifted_right(value: u64, by: u64) -> u64 {
    value >> by.min(63)
}

fn binary(op: Op, (a, x): Known, (b, y): Known) -> Known {
    let value = match op {
        Op::Add => x + y,
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x * y,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Shl => x << y.min(63),
        Op::Shr => shifted_right(x, y),
        Op::Eq => (x == y).into(),
        Op::Ne => (x != y).into(),
        Op::Lt => (x < y).into(),
        Op::Le => (x <= y).into(),
        Op::Gt => (x > y).into(),
        Op::Ge => (x >= y).into(),
    };
    let width = if op.compares() { 1 } else { a.width };
    (Expr::binary(op, a, b), mask(value, width))
}

/// Makes one more expression out of three earlier ones.
fn build(kind: usize, [a, b, c]: [&Known; 3], width: usize, number: u64) -> Known {
    let (left, right) = (resized(a, width), resized(b, width));
    let (expr, x) = a.clone();
    match kind.checked_sub(OPS.len()) {
        None => binary(OPS[kind], left, right),
        Some(0) => (Expr::number(number, width), mask(number, width)),
        Some(1) => (left.0.inverted(), mask(!x, width)),
        Some(2) => (expr.slice(number as usize, width), mask(x >> number, width)),
        Some(3) => (
            Expr::concat([left.0, Expr::zero(1), right.0]),
            right.1 << (width + 1) | left.1,
        ),
        Some(4) => (expr.reduce(Op::Or), (x != 0).into()),
        Some(5) => (expr.reduce(Op::Xor), (x.count_ones() % 2).into()),
        Some(6) => (left.0.reduce(Op::And), (left.1 == mask(!0, width)).into()),
        Some(7) => {
            let (test, holds) = resized(c, 1);
            (
                Expr::mux(test, left.0, right.0),
                if holds == 1 { left.1 } else { right.1 },
            )
        }
        _ => (
            expr.select(b.0.clone(), width + 1),
            mask(shifted_right(x, b.1), width + 1),
        ),
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn folding_keeps_every_value(
        inputs in prop::array::uniform3(0..1u64 << INPUT_WIDTH),
        steps in prop::collection::vec(
            (0..OPS.len() + 9, any::<[usize; 3]>(), 1..10usize, 0..9u64),
            1..24,
        ),
    ) {
        let nets = (0..INPUTS).map(|net| (Expr::net(net, INPUT_WIDTH), inputs[net]));
        let mut known: Vec<Known> = nets.collect();
        for (kind, picks, width, number) in steps {
            let (expr, value) = build(kind, picks.map(|at| &known[at % known.len()]), width, number);
            let folded = expr.substitute(&|net| Some(Expr::number(inputs[net], INPUT_WIDTH)));
            prop_assert_eq!(folded.constant(), Some(&value.into()), "{:?}", expr);
            prop_assert_eq!(folded.width, expr.width);
            prop_assert!(expr.ceiling() >= value.into());
            known.push((expr, value));
        }
    }
}
