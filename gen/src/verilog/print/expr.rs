//! Expressions as text.

use num_bigint::BigUint;

use super::Printer;
use crate::verilog::ir::{Expr, Form, Op};

/// Numbers of more bits than this are usually patterns, which read better in hexadecimal.
const WIDEST_DECIMAL: u64 = 12;

pub(super) fn literal(value: &BigUint, width: usize) -> String {
    match width {
        1 => format!("1'b{value}"),
        _ if value.bits() <= WIDEST_DECIMAL => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

/// `width` bits from `low` up of something that has `declared` bits.
pub(super) fn part(name: &str, declared: usize, low: usize, width: usize) -> String {
    match width {
        _ if width == declared => name.into(),
        1 => format!("{name}[{low}]"),
        _ => format!("{name}[{}:{low}]", low + width - 1),
    }
}

fn symbol(op: Op, is_flag: bool) -> &'static str {
    match op {
        Op::And if is_flag => "&&",
        Op::Or if is_flag => "||",
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
        Op::Gt => ">",
        Op::Ge => ">=",
    }
}

impl Printer<'_> {
    pub(super) fn expr(&self, value: &Expr) -> String {
        let (netlist, width) = (&self.plan.netlist, value.width);
        match &value.form {
            Form::Const(number, None) => literal(number, width),
            Form::Const(_, Some(param)) => {
                let declared = self.plan.usage.param_widths[*param];
                part(&netlist.params[*param].name, declared, 0, width)
            }
            Form::Net(net, low) => {
                let net = &netlist.nets[*net];
                part(&net.name, net.width, *low, width)
            }
            Form::Concat(parts) => {
                let parts: Vec<_> = parts.iter().rev().map(|part| self.expr(part)).collect();
                format!("{{{}}}", parts.join(", "))
            }
            Form::Not(of) => format!("{}{}", if width == 1 { "!" } else { "~" }, self.term(of)),
            Form::Reduce(op, of) => format!("{}{}", symbol(*op, false), self.term(of)),
            Form::Binary(op, pair) => {
                let [a, b] = [0, 1].map(|side| self.operand(*op, &pair[side], side == 0));
                format!("{a} {} {b}", symbol(*op, width == 1))
            }
            Form::Mux(three) => {
                let [test, yes, no] = &**three;
                let no = match no.form {
                    Form::Mux(_) => self.expr(no),
                    _ => self.factor(no),
                };
                format!("{} ? {} : {no}", self.factor(test), self.factor(yes))
            }
            Form::Select(pair) => match (self.expr(&pair[0]), self.expr(&pair[1]), width) {
                (of, low, 1) => format!("{of}[{low}]"),
                (of, low, _) => format!("{of}[{low} +: {width}]"),
            },
            Form::Slice(..) => unreachable!("a temporary holds whatever is sliced"),
        }
    }

    /// Leaves out only the parentheses that no reader would miss.
    fn operand(&self, outer: Op, value: &Expr, is_left: bool) -> String {
        let logical = matches!(outer, Op::And | Op::Or);
        match value.form {
            Form::Binary(op, _) if op.compares() && logical => self.expr(value),
            Form::Binary(op, _) if op == outer && (logical || op == Op::Xor) => self.expr(value),
            Form::Binary(Op::Add | Op::Sub, _) if is_left && matches!(outer, Op::Add | Op::Sub) => {
                self.expr(value)
            }
            _ => self.factor(value),
        }
    }

    fn factor(&self, value: &Expr) -> String {
        match value.form {
            Form::Not(_) => self.expr(value),
            _ => self.term(value),
        }
    }

    fn term(&self, value: &Expr) -> String {
        match value.form {
            Form::Not(_) | Form::Reduce(..) | Form::Binary(..) | Form::Mux(_) => {
                format!("({})", self.expr(value))
            }
            _ => self.expr(value),
        }
    }
}
