//! Gives each of a kernel's expressions the width that it has in Rust.

use num_bigint::BigUint;
use rust_hdl_core::ast::{VerilogExpression as Ast, VerilogOp, VerilogOpUnary};
use ttpgen_hdl::prelude::derive_support::{PLAIN, number};

use super::Lowered;
use super::scope::Scope;
use crate::verilog::ir::{Expr, Op};

/// The width of Rust's own integers in a kernel.
const INTEGER: usize = 64;
const SIGNED: &str = "signed numbers are not supported";

pub(super) enum Value {
    /// A Rust integer, which takes the width of what it meets.
    Integer(BigUint),
    Bits(Expr),
}

impl Value {
    pub fn sized(self, width: usize) -> Lowered<Expr> {
        match self {
            Self::Integer(value) if value.bits() as usize > width => {
                Err(format!("{value} does not fit in {width} bits"))
            }
            Self::Integer(value) => Ok(Expr::number(value, width)),
            Self::Bits(bits) if bits.width == width => Ok(bits),
            Self::Bits(bits) => Err(format!(
                "{} bits are given where {width} are needed: use `bit_cast`",
                bits.width
            )),
        }
    }

    pub fn bits(self) -> Expr {
        match self {
            Self::Integer(value) => {
                let width = INTEGER.max(value.bits() as usize);
                Expr::number(value, width)
            }
            Self::Bits(bits) => bits,
        }
    }
}

impl Scope {
    pub(super) fn value(&self, ast: &Ast) -> Lowered<Value> {
        let bits = |ast| self.value(ast).map(Value::bits);
        Ok(Value::Bits(match ast {
            Ast::Signal(text) => return self.read(text),
            Ast::Paren(inner) => return self.value(inner),
            Ast::Binary(a, op, b) => return self.binary(a, op, b),
            Ast::Literal(literal) => {
                let value = number(literal).ok_or(SIGNED)?;
                match format!("{literal:x}").starts_with("1'") {
                    true => Expr::number(value, 1),
                    false => return Ok(Value::Integer(value)),
                }
            }
            Ast::Slice(of, value, _) if matches!(&**of, Ast::Signal(name) if name == PLAIN) => {
                return Ok(Value::Integer((*value).into()));
            }
            Ast::Cast(of, width) => self.slice(of, Expr::zero(1), *width)?,
            Ast::Slice(of, width, offset) => self.slice(of, bits(offset)?, *width)?,
            Ast::Index(of, index) => {
                let (of, index) = (bits(of)?, bits(index)?);
                fixed_bit(&of, &index)?;
                of.select(index, 1)
            }
            Ast::IndexReplace(of, index, bit) => {
                replace_bit(bits(of)?, bits(index)?, self.value(bit)?.sized(1)?)?
            }
            Ast::Unary(VerilogOpUnary::Not, of) => match self.value(of)? {
                Value::Bits(of) => of.inverted(),
                Value::Integer(_) => return Err("`!` needs a width: use `!bits::<N>(..)`".into()),
            },
            Ast::Unary(VerilogOpUnary::All, of) => bits(of)?.reduce(Op::And),
            Ast::Unary(VerilogOpUnary::Any, of) => bits(of)?.reduce(Op::Or),
            Ast::Unary(VerilogOpUnary::Xor, of) => bits(of)?.reduce(Op::Xor),
            Ast::Unary(VerilogOpUnary::Neg, _) | Ast::Signed(_) | Ast::Unsigned(_) => {
                return Err(SIGNED.into());
            }
        }))
    }

    pub(super) fn read(&self, text: &str) -> Lowered<Value> {
        if let Some(value) = self.loop_variable(text) {
            return Ok(Value::Integer(value.into()));
        }
        let path = self.resolve(text)?;
        Ok(Value::Bits(match self.symbols.get(&path) {
            Some(leaves) => Expr::concat(leaves.iter().map(|leaf| leaf.value.clone())),
            None => self.variant(&path)?,
        }))
    }

    fn slice(&self, of: &Ast, offset: Expr, width: usize) -> Lowered<Expr> {
        let of = match self.value(of)? {
            Value::Bits(of) => of,
            integer => integer.sized(width)?,
        };
        match offset.constant() {
            Some(low) if *low > of.width.into() => Err(past_the_top(low, &of)),
            // Unlike `get_bit`, this gives zero just past the top.
            None if width == 1 && offset.ceiling() >= of.width.into() => {
                Ok(Expr::binary(Op::Shr, of, offset).slice(0, 1))
            }
            _ => Ok(of.select(offset, width)),
        }
    }

    fn binary(&self, a: &Ast, ast_op: &VerilogOp, b: &Ast) -> Lowered<Value> {
        let a = self.value(a)?;
        // As in Rust, the other side may be out of range when this one decides.
        match (&a, ast_op) {
            (Value::Bits(known), VerilogOp::LogicalAnd) if known.is_zero() => return Ok(a),
            (Value::Bits(known), VerilogOp::LogicalOr) if known.is_ones() => return Ok(a),
            _ => {}
        }
        let op = operator(ast_op);
        let (a, b) = match (a, self.value(b)?) {
            (Value::Integer(a), Value::Integer(b)) if !op.compares() => {
                return integers(op, &a, &b).map(Value::Integer);
            }
            (a, b) if matches!(op, Op::Shl | Op::Shr) => (a.bits(), b.bits()),
            // rust-hdl's only product of signals is that of two `Bits<16>`, which has all 32 bits.
            (Value::Bits(a), Value::Bits(b)) if op == Op::Mul && a.width == 16 => {
                (a.slice(0, 32), b.slice(0, 32))
            }
            // It adds a `Bit` to a number of any width.
            (Value::Bits(a), Value::Bits(b)) if op == Op::Add && b.width == 1 => {
                let b = b.slice(0, a.width);
                (a, b)
            }
            (a, Value::Bits(b)) => (a.sized(b.width)?, b),
            (a, b) => {
                let a = a.bits();
                let b = b.sized(a.width)?;
                (a, b)
            }
        };
        let value = Expr::binary(op, a, b);
        Ok(Value::Bits(if op.compares() {
            self.settled(value)
        } else {
            value
        }))
    }
}

fn integers(op: Op, a: &BigUint, b: &BigUint) -> Lowered<BigUint> {
    let shift = || u8::try_from(b).map_err(|_| format!("cannot shift an integer by {b}"));
    Ok(match op {
        Op::Add => a + b,
        Op::Sub if a < b => return Err(format!("{a} - {b} is below zero")),
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Shl => a << shift()?,
        Op::Shr => a >> shift()?,
        _ => a ^ b,
    })
}

fn replace_bit(of: Expr, index: Expr, bit: Expr) -> Lowered<Expr> {
    if let Some(at) = fixed_bit(&of, &index)? {
        return Ok(of.with_bits(at, bit));
    }
    let place = |bit: Expr| Expr::binary(Op::Shl, bit.slice(0, of.width), index.clone());
    let (mask, set) = (place(Expr::flag(true)), place(bit));
    let cleared = match set == mask {
        true => of,
        false => Expr::binary(Op::And, of, mask.inverted()),
    };
    Ok(Expr::binary(Op::Or, cleared, set))
}

/// The bit of `of` that `index` picks, if that is known already.
fn fixed_bit(of: &Expr, index: &Expr) -> Lowered<Option<usize>> {
    let inside = |at: &BigUint| {
        let small = usize::try_from(at).ok().filter(|&at| at < of.width);
        small.ok_or_else(|| past_the_top(at, of))
    };
    index.constant().map(inside).transpose()
}

fn past_the_top(bit: &BigUint, of: &Expr) -> String {
    format!("bit {bit} is past the top of a value of {} bits", of.width)
}

fn operator(op: &VerilogOp) -> Op {
    match op {
        VerilogOp::Add => Op::Add,
        VerilogOp::Sub => Op::Sub,
        VerilogOp::Mul => Op::Mul,
        VerilogOp::LogicalAnd | VerilogOp::BitAnd => Op::And,
        VerilogOp::LogicalOr | VerilogOp::BitOr => Op::Or,
        VerilogOp::BitXor => Op::Xor,
        VerilogOp::Shl => Op::Shl,
        VerilogOp::Shr => Op::Shr,
        VerilogOp::Eq => Op::Eq,
        VerilogOp::Ne => Op::Ne,
        VerilogOp::Lt => Op::Lt,
        VerilogOp::Le => Op::Le,
        VerilogOp::Gt => Op::Gt,
        VerilogOp::Ge => Op::Ge,
    }
}
