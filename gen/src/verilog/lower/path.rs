//! Works out the indices in a path, which rust-hdl passes on as text: `lane[i+1]$valid`.

use super::Lowered;
use super::scope::Scope;
use crate::verilog::names;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 6] = [
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Scope {
    /// The path that `text` means in this pass of the loops around it.
    pub(super) fn resolve(&self, text: &str) -> Lowered<String> {
        let text = text.replace(char::is_whitespace, "").replace("r#", "");
        let mut rest = text.trim_start_matches("&mut").trim_start_matches("self$");
        let mut path = String::new();
        while let Some((before, index)) = rest.split_once('[') {
            rest = index;
            let index = self
                .arithmetic(&mut rest, 0)
                .filter(|_| eat(&mut rest, "]"));
            let index = index.ok_or_else(|| {
                format!(
                    "cannot work out the index in `{}`: use numbers, loop variables and `len()`, \
                     and never go below zero",
                    names::rust(&text)
                )
            })?;
            path += &format!("{before}${index}");
        }
        Ok(path + rest)
    }

    pub(super) fn loop_variable(&self, name: &str) -> Option<usize> {
        let mut loops = self.loops.iter().rev();
        loops.find(|(of, _)| of == name).map(|&(_, value)| value)
    }

    fn arithmetic(&self, text: &mut &str, level: usize) -> Option<usize> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.term(text);
        };
        let mut a = self.arithmetic(text, level + 1)?;
        while let Some(&op) = operators.iter().find(|op| eat(text, op)) {
            let b = self.arithmetic(text, level + 1)?;
            a = match op {
                "|" => a | b,
                "^" => a ^ b,
                "&" => a & b,
                "<<" => a.checked_shl(b.try_into().ok()?)?,
                ">>" => a.checked_shr(b.try_into().ok()?)?,
                "+" => a.checked_add(b)?,
                "-" => a.checked_sub(b)?,
                "*" => a.checked_mul(b)?,
                "/" => a.checked_div(b)?,
                _ => a.checked_rem(b)?,
            };
        }
        Some(a)
    }

    fn term(&self, text: &mut &str) -> Option<usize> {
        if eat(text, "(") {
            return self.arithmetic(text, 0).filter(|_| eat(text, ")"));
        }
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')?;
        let word;
        (word, *text) = text.split_at(end);
        match word.strip_suffix("$len") {
            Some(list) if eat(text, "()") => Some(self.length(list)),
            _ => (self.loop_variable(word)).or_else(|| integer(word)?.try_into().ok()),
        }
    }

    fn length(&self, list: &str) -> usize {
        let indices = self.symbols.keys().filter_map(|path| {
            let inside = path.strip_prefix(list)?.strip_prefix('$')?;
            inside.split('$').next()?.parse::<usize>().ok()
        });
        indices.max().map_or(0, |last| last + 1)
    }
}

fn eat(text: &mut &str, token: &str) -> bool {
    text.strip_prefix(token).map(|rest| *text = rest).is_some()
}

/// The value of a Rust integer literal.
pub(super) fn integer(literal: &str) -> Option<u128> {
    let digits = literal.split(['u', 'i']).next()?.replace('_', "");
    match digits.split_at_checked(2) {
        Some(("0x", digits)) => u128::from_str_radix(digits, 16).ok(),
        Some(("0o", digits)) => u128::from_str_radix(digits, 8).ok(),
        Some(("0b", digits)) => u128::from_str_radix(digits, 2).ok(),
        _ => digits.parse().ok(),
    }
}
