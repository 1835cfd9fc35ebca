//! Expressions. The operands of an operator have one width, so Verilog never widens them.

use num_bigint::BigUint;

use super::{NetId, ParamId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expr {
    pub width: usize,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Const(BigUint, Option<ParamId>),
    /// Bits of a net, from this one up.
    Net(NetId, usize),
    /// The low part comes first.
    Concat(Vec<Expr>),
    Not(Box<Expr>),
    Reduce(Op, Box<Expr>),
    Binary(Op, Box<[Expr; 2]>),
    /// A condition, then the values for true and for false.
    Mux(Box<[Expr; 3]>),
    /// Bits of an expression, from this one up.
    Slice(Box<Expr>, usize),
    /// Bits of the first expression, from the one that the second gives.
    Select(Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Op {
    pub fn compares(self) -> bool {
        use Op::{Eq, Ge, Gt, Le, Lt, Ne};
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

pub(super) fn ones(width: usize) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}

pub(crate) fn low_bits(value: &BigUint, width: usize) -> BigUint {
    value & ones(width)
}

impl Expr {
    pub fn new(width: usize, form: Form) -> Self {
        Self { width, form }
    }

    pub fn number(value: impl Into<BigUint>, width: usize) -> Self {
        Self::new(width, Form::Const(low_bits(&value.into(), width), None))
    }

    pub fn zero(width: usize) -> Self {
        Self::new(width, Form::Const(BigUint::ZERO, None))
    }

    pub fn flag(value: bool) -> Self {
        Self::number(value, 1)
    }

    pub fn param(param: ParamId, value: BigUint, width: usize) -> Self {
        Self::new(width, Form::Const(value, Some(param)))
    }

    pub fn net(net: NetId, width: usize) -> Self {
        match width {
            0 => Self::zero(0),
            _ => Self::new(width, Form::Net(net, 0)),
        }
    }

    pub fn constant(&self) -> Option<&BigUint> {
        match &self.form {
            Form::Const(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.constant() == Some(&BigUint::ZERO)
    }

    pub fn is_ones(&self) -> bool {
        self.constant()
            .is_some_and(|value| value.count_ones() == self.width as u64)
    }

    /// A value that the expression never exceeds.
    pub fn ceiling(&self) -> BigUint {
        let ceiling = match &self.form {
            Form::Const(value, _) => return value.clone(),
            Form::Concat(parts) => (parts.iter().rev()).fold(BigUint::ZERO, |high, low| {
                (high << low.width) | low.ceiling()
            }),
            Form::Binary(op, operands) => {
                let [a, b] = &**operands;
                match op {
                    Op::Add => a.ceiling() + b.ceiling(),
                    Op::Mul => a.ceiling() * b.ceiling(),
                    Op::And => a.ceiling().min(b.ceiling()),
                    Op::Or | Op::Xor => ones(a.significant().max(b.significant())),
                    _ => ones(self.width),
                }
            }
            _ => return ones(self.width),
        };
        ceiling.min(ones(self.width))
    }

    /// The number of low bits that can be other than zero; at least one.
    pub fn significant(&self) -> usize {
        (self.ceiling().bits() as usize).max(1)
    }

    pub fn operands(&self) -> &[Expr] {
        match &self.form {
            Form::Const(..) | Form::Net(..) => &[],
            Form::Concat(parts) => parts,
            Form::Not(a) | Form::Reduce(_, a) | Form::Slice(a, _) => std::slice::from_ref(a),
            Form::Binary(_, pair) | Form::Select(pair) => &pair[..],
            Form::Mux(three) => &three[..],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Expr] {
        match &mut self.form {
            Form::Const(..) | Form::Net(..) => &mut [],
            Form::Concat(parts) => parts,
            Form::Not(a) | Form::Reduce(_, a) | Form::Slice(a, _) => std::slice::from_mut(a),
            Form::Binary(_, pair) | Form::Select(pair) => &mut pair[..],
            Form::Mux(three) => &mut three[..],
        }
    }

    /// Visits the expression and all inside it.
    pub fn visit(&self, each: &mut impl FnMut(&Expr)) {
        each(self);
        self.operands().iter().for_each(|a| a.visit(each));
    }

    /// The nets that it reads, once for each mention.
    pub fn reads(&self) -> Vec<NetId> {
        let mut nets = Vec::new();
        self.visit(&mut |part| {
            if let Form::Net(net, _) = part.form {
                nets.push(net);
            }
        });
        nets
    }

    /// The expression with each net replaced by what `value` gives for it, folded again.
    pub fn substitute(&self, value: &impl Fn(NetId) -> Option<Expr>) -> Self {
        let operand = |at: usize| self.operands()[at].substitute(value);
        match &self.form {
            Form::Const(..) => self.clone(),
            Form::Net(net, low) => match value(*net) {
                Some(value) => value.slice(*low, self.width),
                None => self.clone(),
            },
            Form::Concat(parts) => Self::concat((0..parts.len()).map(operand)),
            Form::Not(_) => operand(0).inverted(),
            Form::Reduce(op, _) => operand(0).reduce(*op),
            Form::Binary(op, _) => Self::binary(*op, operand(0), operand(1)),
            Form::Mux(_) => Self::mux(operand(0), operand(1), operand(2)),
            Form::Slice(_, low) => operand(0).slice(*low, self.width),
            Form::Select(_) => operand(0).select(operand(1), self.width),
        }
    }
}
