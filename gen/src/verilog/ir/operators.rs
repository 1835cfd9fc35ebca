//! Operators, folded as they are built: linters object to a comparison that cannot vary.

use num_bigint::BigUint;

use super::expr::ones;
use super::select::clamp;
use super::{Expr, Form, Op};

impl Expr {
    pub fn inverted(self) -> Self {
        match self.form {
            Form::Const(value, _) => Self::number(value ^ ones(self.width), self.width),
            Form::Not(inner) => *inner,
            Form::Binary(Op::Eq, pair) => Self::new(1, Form::Binary(Op::Ne, pair)),
            Form::Binary(Op::Ne, pair) => Self::new(1, Form::Binary(Op::Eq, pair)),
            _ => Self::new(self.width, Form::Not(Box::new(self))),
        }
    }

    /// All bits combined by `And`, `Or` or `Xor`.
    pub fn reduce(self, op: Op) -> Self {
        let bits = self.slice(0, self.significant());
        if op == Op::And && bits.width < self.width {
            return Self::flag(false);
        }
        match (bits.constant(), op) {
            (Some(_), Op::And) => Self::flag(bits.is_ones()),
            (Some(_), Op::Or) => Self::flag(!bits.is_zero()),
            (Some(value), _) => Self::flag(value.count_ones() % 2 == 1),
            (None, _) if bits.width == 1 => bits,
            (None, _) => Self::new(1, Form::Reduce(op, Box::new(bits))),
        }
    }

    pub fn mux(condition: Self, yes: Self, no: Self) -> Self {
        let is_flag = |value: &Self| value.width == 1 && matches!(value.form, Form::Const(_, None));
        if condition.is_ones() || yes == no {
            yes
        } else if condition.is_zero() {
            no
        } else if is_flag(&yes) && yes.is_ones() {
            Self::binary(Op::Or, no, condition)
        } else if is_flag(&yes) {
            Self::binary(Op::And, no, condition.inverted())
        } else if is_flag(&no) && no.is_zero() {
            Self::binary(Op::And, condition, yes)
        } else {
            Self::new(yes.width, Form::Mux(Box::new([condition, yes, no])))
        }
    }

    /// Both operands have the same width, except in a shift.
    pub fn binary(op: Op, a: Self, b: Self) -> Self {
        match op {
            Op::Shl | Op::Shr => shift(op, a, b),
            _ if op.compares() => compare(op, &a, &b),
            _ => compute(op, a, b),
        }
    }
}

fn unfolded(op: Op, width: usize, a: Expr, b: Expr) -> Expr {
    Expr::new(width, Form::Binary(op, Box::new([a, b])))
}

fn compute(op: Op, a: Expr, b: Expr) -> Expr {
    let width = a.width;
    if let (Some(x), Some(y)) = (a.constant(), b.constant()) {
        let value = match op {
            Op::Add => x + y,
            Op::Sub => x + ones(width) + 1u8 - y,
            Op::Mul => x * y,
            Op::And => x & y,
            Op::Or => x | y,
            _ => x ^ y,
        };
        return Expr::number(value, width);
    }
    for (fixed, other, commutes) in [(&b, &a, true), (&a, &b, op != Op::Sub)] {
        let Some(value) = fixed.constant().filter(|_| commutes) else {
            continue;
        };
        match op {
            Op::And | Op::Mul if fixed.is_zero() => return Expr::zero(width),
            _ if fixed.is_zero() => return other.clone(),
            Op::And if fixed.is_ones() => return other.clone(),
            Op::Or if fixed.is_ones() => return fixed.clone(),
            Op::Mul if value.count_ones() == 1 => {
                return shift(Op::Shl, other.clone(), Expr::number(value.bits() - 1, 64));
            }
            _ => {}
        }
    }
    if matches!(op, Op::Or | Op::Xor)
        && let Some(joined) = Expr::interleave(&a, &b)
    {
        return joined;
    }
    unfolded(op, width, a, b)
}

fn shift(op: Op, value: Expr, amount: Expr) -> Expr {
    let width = value.width;
    let amount = amount.slice(0, amount.significant());
    match (amount.constant().map(|by| clamp(by, width)), op) {
        _ if value.is_zero() => value,
        (Some(by), Op::Shl) => Expr::concat([Expr::zero(by), value.slice(0, width - by)]),
        (Some(by), _) => value.slice(by, width),
        (None, Op::Shl) => unfolded(op, width, value, amount),
        (None, _) => {
            let bits = value.significant();
            unfolded(op, bits, value.slice(0, bits), amount).slice(0, width)
        }
    }
}

fn compare(op: Op, a: &Expr, b: &Expr) -> Expr {
    let width = a.significant().max(b.significant());
    let (a, b) = (a.slice(0, width), b.slice(0, width));
    if let Some(outcome) = foregone(op, &a, &b) {
        return Expr::flag(outcome);
    }
    match (&b.form, op) {
        (Form::Const(_, None), Op::Eq | Op::Ne) if width == 1 => {
            match b.is_ones() == (op == Op::Eq) {
                true => a,
                false => a.inverted(),
            }
        }
        _ => unfolded(op, 1, a, b),
    }
}

/// The outcome of a comparison, if the ranges of the operands settle it.
fn foregone(op: Op, a: &Expr, b: &Expr) -> Option<bool> {
    let floor = |of: &Expr| of.constant().cloned().unwrap_or(BigUint::ZERO);
    let less = |a: &Expr, b: &Expr| {
        if a.ceiling() < floor(b) {
            Some(true)
        } else {
            (a == b || floor(a) >= b.ceiling()).then_some(false)
        }
    };
    match op {
        Op::Lt => less(a, b),
        Op::Gt => less(b, a),
        Op::Ge => less(a, b).map(|less| !less),
        Op::Le => less(b, a).map(|less| !less),
        _ => match (less(a, b), less(b, a)) {
            (Some(true), _) | (_, Some(true)) => Some(op == Op::Ne),
            (Some(false), Some(false)) => Some(op == Op::Eq),
            _ => None,
        },
    }
}
