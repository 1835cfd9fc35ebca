//! Taking expressions apart and putting them together, bit by bit.

use num_bigint::BigUint;
use rust_hdl_core::prelude::clog2;

use super::{Expr, Form, Op};

impl Expr {
    /// `width` bits from `low` up, with zeros past the top.
    pub fn slice(&self, low: usize, width: usize) -> Self {
        if (low, width) == (0, self.width) {
            return self.clone();
        }
        if let Form::Const(value, name) = &self.form {
            return match low == 0 && width > 0 && value.bits() as usize <= width {
                true => Self::new(width, Form::Const(value.clone(), *name)),
                false => Self::number(value >> low, width),
            };
        }
        let inside = self.width.saturating_sub(low).min(width);
        if inside == 0 {
            return Self::zero(width);
        }
        if inside < width {
            return Self::concat([self.slice(low, inside), Self::zero(width - inside)]);
        }
        self.slice_inside(low, width)
    }

    /// Pushes the selection down to the operands wherever that keeps the value.
    fn slice_inside(&self, low: usize, width: usize) -> Self {
        let part = |at: usize| self.operands()[at].slice(low, width);
        let whole = |at: usize| self.operands()[at].clone();
        match &self.form {
            Form::Net(net, base) => Self::new(width, Form::Net(*net, base + low)),
            Form::Slice(inner, base) => inner.slice(base + low, width),
            Form::Not(_) => part(0).inverted(),
            Form::Mux(_) => Self::mux(whole(0), part(1), part(2)),
            Form::Binary(op @ (Op::And | Op::Or | Op::Xor), _) => {
                Self::binary(*op, part(0), part(1))
            }
            Form::Binary(op @ (Op::Add | Op::Sub | Op::Mul), _) if low == 0 => {
                Self::binary(*op, part(0), part(1))
            }
            Form::Binary(Op::Shl, _) if low == 0 => Self::binary(Op::Shl, part(0), whole(1)),
            Form::Binary(Op::Add | Op::Sub | Op::Mul | Op::Shl, _) if low + width < self.width => {
                self.slice(0, low + width).slice(low, width)
            }
            Form::Concat(_) => Self::concat(self.parts().filter_map(|(at, part)| {
                let (from, to) = (low.max(at), (low + width).min(at + part.width));
                (from < to).then(|| part.slice(from - at, to - from))
            })),
            _ => Self::new(width, Form::Slice(Box::new(self.clone()), low)),
        }
    }

    /// The parts of a concatenation, or else the expression itself, each with its lowest bit.
    pub fn parts(&self) -> impl Iterator<Item = (usize, &Expr)> {
        let parts = match &self.form {
            Form::Concat(parts) => parts,
            _ => std::slice::from_ref(self),
        };
        parts.iter().scan(0, |next, part| {
            Some((std::mem::replace(next, *next + part.width), part))
        })
    }

    /// The parts side by side, the first in the low bits.
    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        for part in parts.into_iter().filter(|part| part.width > 0) {
            let pieces = match part.form {
                Form::Concat(pieces) => pieces,
                _ => vec![part],
            };
            for piece in pieces {
                match joined.last().and_then(|last| last.continued_by(&piece)) {
                    Some(both) => *joined.last_mut().expect("just seen") = both,
                    None => joined.push(piece),
                }
            }
        }
        let all = match joined.len() {
            0 => return Self::zero(0),
            1 => return joined.remove(0),
            _ => Self::new(joined.iter().map(|p| p.width).sum(), Form::Concat(joined)),
        };
        match all.operands().iter().all(|part| part.constant().is_some()) {
            true => Self::number(all.ceiling(), all.width),
            false => all,
        }
    }

    fn continued_by(&self, high: &Self) -> Option<Self> {
        let form = match (&self.form, &high.form) {
            (Form::Const(a, None), Form::Const(b, None)) => {
                Form::Const((b << self.width) | a, None)
            }
            (Form::Net(a, low), Form::Net(b, next)) if a == b && low + self.width == *next => {
                self.form.clone()
            }
            _ => return None,
        };
        Some(Self::new(self.width + high.width, form))
    }

    /// `width` bits from `offset` up. One bit past the top is unknown; more bits are zeros there.
    pub fn select(self, offset: Self, width: usize) -> Self {
        if let Some(low) = offset.constant() {
            return self.slice(clamp(low, self.width), width);
        }
        let stays_inside = offset.ceiling() + width <= self.width.into();
        if self.width > 1 && (stays_inside || width == 1) {
            let offset = offset.slice(0, clog2(self.width));
            match offset.constant() {
                Some(_) => self.select(offset, width),
                None => Self::new(width, Form::Select(Box::new([self, offset]))),
            }
        } else {
            Self::binary(Op::Shr, self, offset).slice(0, width)
        }
    }

    /// The expression with the bits from `low` up replaced by `part`.
    pub fn with_bits(&self, low: usize, part: Self) -> Self {
        let above = low + part.width;
        Self::concat([
            self.slice(0, low),
            part,
            self.slice(above, self.width - above),
        ])
    }

    /// `a | b` as a concatenation, if one of them is zero wherever the other is not.
    pub(super) fn interleave(a: &Self, b: &Self) -> Option<Self> {
        let mut cuts: Vec<_> = a.parts().chain(b.parts()).map(|(low, _)| low).collect();
        cuts.push(a.width);
        cuts.sort_unstable();
        cuts.dedup();
        let is_blank = |of: &Self, low: usize, width: usize| {
            let mut parts = of.parts();
            parts.any(|(at, part)| {
                (at..at + part.width).contains(&low)
                    && part.constant().is_some()
                    && part.slice(low - at, width).is_zero()
            })
        };
        let pieces = cuts.windows(2).map(|cut| {
            let (low, width) = (cut[0], cut[1] - cut[0]);
            let source = [(a, b), (b, a)]
                .into_iter()
                .find(|(_, other)| is_blank(other, low, width))?;
            Some(source.0.slice(low, width))
        });
        pieces.collect::<Option<Vec<_>>>().map(Self::concat)
    }
}

pub(super) fn clamp(value: &BigUint, limit: usize) -> usize {
    usize::try_from(value).map_or(limit, |value| value.min(limit))
}
