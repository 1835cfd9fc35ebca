//! Statements, which run in order like those of the kernel.

use super::{Expr, NetId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stmt {
    /// Writes a net, from this bit up.
    Assign(NetId, usize, Expr),
    /// Runs the first arm if the condition holds, or else the second.
    If(Expr, [Arm; 2]),
    /// Runs the arm that lists the value, or else the last one.
    Case(Expr, Vec<Arm>),
    /// Speaks of the statements up to the next comment, which may be empty.
    Comment(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arm {
    pub labels: Vec<Expr>,
    pub body: Vec<Stmt>,
}

impl From<Vec<Stmt>> for Arm {
    fn from(body: Vec<Stmt>) -> Self {
        let labels = Vec::new();
        Self { labels, body }
    }
}

impl Stmt {
    /// The value that it assigns or tests.
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::Assign(_, _, value) | Self::If(value, _) | Self::Case(value, _) => Some(value),
            Self::Comment(..) => None,
        }
    }

    pub fn value_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Self::Assign(_, _, value) | Self::If(value, _) | Self::Case(value, _) => Some(value),
            Self::Comment(..) => None,
        }
    }

    pub fn reads(&self) -> Vec<NetId> {
        self.value().map(Expr::reads).unwrap_or_default()
    }

    /// The arms, of which exactly one runs.
    pub fn arms(&self) -> &[Arm] {
        match self {
            Self::If(_, arms) => arms,
            Self::Case(_, arms) => arms,
            _ => &[],
        }
    }

    pub fn arms_mut(&mut self) -> &mut [Arm] {
        match self {
            Self::If(_, arms) => arms,
            Self::Case(_, arms) => arms,
            _ => &mut [],
        }
    }

    /// The arm that runs when the value tested is the constant `value`.
    pub fn arm_for(&self, value: &Expr) -> Option<&Arm> {
        match self {
            Self::If(_, arms) => Some(&arms[usize::from(value.is_zero())]),
            _ => {
                let lists =
                    |arm: &&Arm| arm.labels.iter().any(|l| l.constant() == value.constant());
                self.arms().iter().find(lists).or(self.arms().last())
            }
        }
    }
}

/// Visits every statement, nested ones too, in the order of the source.
pub(crate) fn walk<'a>(body: &'a [Stmt], each: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        each(stmt);
        stmt.arms().iter().for_each(|arm| walk(&arm.body, each));
    }
}

/// The nets that `body` writes, once for each write.
pub(crate) fn writes(body: &[Stmt]) -> Vec<NetId> {
    let mut nets = Vec::new();
    walk(body, &mut |stmt| {
        if let Stmt::Assign(net, ..) = stmt {
            nets.push(*net);
        }
    });
    nets
}
