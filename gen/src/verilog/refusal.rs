//! Why a design cannot be translated.

use std::fmt;

/// Everything that is wrong with a design.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Refusal {
    problems: Vec<Problem>,
}

#[derive(Clone, PartialEq, Eq)]
struct Problem {
    block: String,
    instance: String,
    what: String,
}

impl Refusal {
    /// Adds a problem, unless another instance of the block has it too.
    pub(super) fn add(&mut self, block: &str, instance: &str, what: String) {
        let known = |p: &Problem| p.block == block && p.what == what;
        if !self.problems.iter().any(known) {
            self.problems.push(Problem {
                block: block.into(),
                instance: instance.into(),
                what,
            });
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the design cannot be translated to Verilog:")?;
        self.problems
            .iter()
            .try_for_each(|p| write!(f, "\n  {} ({}): {}", p.block, p.instance, p.what))
    }
}

// `unwrap` shows this, and a list is only readable one problem to a line.
impl fmt::Debug for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Refusal {}
