//! Unrolls a kernel's loops and drops the branches that constants rule out.

use rust_hdl_core::ast::{
    VerilogBlockOrConditional as Otherwise, VerilogConditional, VerilogExpression as Ast,
    VerilogLink, VerilogMatch, VerilogStatement as Source,
};

use super::expression::Value;
use super::scope::{Scope, unknown};
use super::{Lowered, path};
use crate::verilog::ir::{Arm, Expr, Role, Stmt};
use crate::verilog::names;

impl Scope {
    /// Lowers every statement that it can, so that one mistake hides no other.
    pub(super) fn block(&mut self, block: &[Source], out: &mut Vec<Stmt>) {
        let mut is_commented = false;
        for statement in block {
            if let Err(problem) = self.statement(statement, out) {
                self.refuse(problem);
            }
            // A comment speaks of one statement of the source, however many that becomes.
            let is_comment = matches!(statement, Source::Comment(_));
            if is_commented && !is_comment {
                out.push(Stmt::Comment(String::new()));
            }
            is_commented = is_comment;
        }
    }

    fn statement(&mut self, statement: &Source, out: &mut Vec<Stmt>) -> Lowered<()> {
        match statement {
            Source::Assignment(Ast::Signal(target), value) => {
                let target = match target.split_once("$next$field") {
                    Some((record, field)) => format!("{record}{field}"),
                    None => target.strip_suffix("$next").unwrap_or(target).into(),
                };
                self.assign(&target, self.value(value), out)?;
            }
            Source::Assignment(..) | Source::SliceAssignment { .. } => {
                return Err("only a signal or a record's field can be assigned".into());
            }
            Source::If(choice) => self.conditional(choice, out)?,
            Source::Match(choice) => self.case(choice, out)?,
            Source::Loop(each) => {
                for pass in each.from.as_usize()..each.to.as_usize() {
                    self.loops.push((each.index.clone(), pass));
                    self.block(&each.block, out);
                    self.loops.pop();
                }
            }
            Source::Link(links) => {
                for link in links {
                    self.link(link, out).unwrap_or_else(|why| self.refuse(why));
                }
            }
            Source::Macro(block) => self.block(block, out),
            Source::Comment(text) => match out.last_mut() {
                Some(Stmt::Comment(above)) if !above.is_empty() => {
                    *above += &format!("\n{}", comment_text(text))
                }
                _ => out.push(Stmt::Comment(comment_text(text))),
            },
        }
        Ok(())
    }

    fn assign(&mut self, target: &str, value: Lowered<Value>, out: &mut Vec<Stmt>) -> Lowered<()> {
        let path = self.resolve(target)?;
        let leaves = self
            .symbols
            .get(&path)
            .cloned()
            .ok_or_else(|| unknown(&path))?;
        let width = leaves.iter().map(|leaf| leaf.value.width).sum();
        let value = value.and_then(|value| value.sized(width));
        // A bad value still counts as a write, or the target would be reported too.
        let written = value.clone().unwrap_or_else(|_| Expr::zero(width));
        let label = || names::rust(&path);
        let mut low = 0;
        for leaf in leaves {
            let net = leaf
                .net
                .ok_or_else(|| format!("`{}` is a constant", label()))?;
            let driver = match self.netlist.nets[net].role {
                Role::Input => "the parent block",
                Role::Source | Role::State => "its own block",
                _ => {
                    let part = written.slice(low, leaf.value.width);
                    low += part.width;
                    self.note_write(net, part.clone());
                    out.push(Stmt::Assign(net, 0, self.netlist.named_for(net, part)));
                    continue;
                }
            };
            return Err(format!(
                "`{}` has two drivers: {driver} drives it too",
                label()
            ));
        }
        value
            .map(drop)
            .map_err(|why| format!("in the value of `{}`: {why}", label()))
    }

    fn link(&mut self, link: &VerilogLink, out: &mut Vec<Stmt>) -> Lowered<()> {
        let (to, from, field) = match link {
            VerilogLink::Forward(ends) => (&ends.other_name, &ends.owner_name, &ends.my_name),
            VerilogLink::Backward(ends) => (&ends.owner_name, &ends.other_name, &ends.my_name),
            VerilogLink::Bidirectional(_) => return Err("`InOut` is not supported".into()),
        };
        let field = field.replace('.', "$");
        let value = self.read(&format!("{from}{field}"));
        self.assign(&format!("{to}{field}"), value, out)
    }

    fn conditional(&mut self, choice: &VerilogConditional, out: &mut Vec<Stmt>) -> Lowered<()> {
        let otherwise = match &choice.otherwise {
            Otherwise::Block(block) => block,
            Otherwise::Conditional(next) => std::slice::from_ref(&**next),
            Otherwise::None => &[],
        };
        let test = self.value(&choice.test).and_then(|test| test.sized(1));
        match test.map(|test| self.settled(test)) {
            Ok(test) if test.is_ones() => self.block(&choice.then, out),
            Ok(test) if test.is_zero() => self.block(otherwise, out),
            Ok(test) => out.push(Stmt::If(
                test,
                [self.arm(&choice.then), self.arm(otherwise)],
            )),
            Err(why) => {
                self.block(&choice.then, out);
                self.block(otherwise, out);
                return Err(format!("in a condition: {why}"));
            }
        }
        Ok(())
    }

    fn case(&mut self, choice: &VerilogMatch, out: &mut Vec<Stmt>) -> Lowered<()> {
        let test = self.value(&choice.test).map(Value::bits).map_err(|why| {
            for case in &choice.cases {
                self.block(&case.block, out);
            }
            format!("in a `match`: {why}")
        })?;
        let test = test.slice(0, test.significant());
        let mut seen = std::collections::HashSet::new();
        let mut arms: Vec<Arm> = Vec::new();
        for case in &choice.cases {
            let label = self.label(&case.condition).unwrap_or_else(|why| {
                self.refuse(format!("in a pattern: {why}"));
                None
            });
            if let Some(value) = label.as_ref().and_then(Expr::constant) {
                let excluded = test.constant().is_some_and(|known| known != value);
                if excluded || *value > test.ceiling() || !seen.insert(value.clone()) {
                    continue;
                }
            }
            if test.constant().is_some() {
                self.block(&case.block, out);
                return Ok(());
            }
            let mut arm = self.arm(&case.block);
            arm.labels
                .extend(label.map(|label| label.slice(0, test.width)));
            arms.push(arm);
            if case.condition == "default" {
                break;
            }
        }
        // Rust has made sure that the last arm takes all that is left.
        out.push(Stmt::Case(test, arms));
        Ok(())
    }

    /// The value that a pattern matches; nothing for `_`.
    fn label(&self, pattern: &str) -> Lowered<Option<Expr>> {
        Ok(match (pattern, path::integer(pattern)) {
            ("default", _) => None,
            ("true" | "false", _) => Some(Expr::flag(pattern == "true")),
            (_, Some(value)) => Some(Expr::number(value, u128::BITS as usize)),
            (_, None) => Some(self.variant(&self.resolve(pattern)?)?),
        })
    }

    fn arm(&mut self, block: &[Source]) -> Arm {
        let mut body = Vec::new();
        self.depth += 1;
        self.block(block, &mut body);
        self.depth -= 1;
        body.into()
    }
}

/// The text of `comment!("text")`, of which rust-hdl strips a part that depends on the compiler.
fn comment_text(source: &str) -> String {
    let call = source.strip_prefix("comment").map(str::trim_start);
    match call.and_then(|call| call.strip_prefix('!')?.split_once('"')) {
        Some((_, text)) => {
            let closed = text.trim_end().strip_suffix(')').map(str::trim_end);
            let text = closed
                .and_then(|text| text.strip_suffix('"'))
                .unwrap_or(text);
            text.replace("\\\n", "")
                .replace("\\n", "\n")
                .replace("\\\"", "\"")
        }
        None => source.into(),
    }
}
