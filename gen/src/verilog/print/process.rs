//! Processes and their statements as text.

use super::Printer;
use super::expr::part;
use crate::verilog::ir::{Arm, Expr, Form, Stmt};
use crate::verilog::plan::Process;

/// The text before an assignment's target, and its operator.
type Style = (&'static str, &'static str);

impl Printer<'_> {
    pub(super) fn process(&mut self, process: &Process) {
        let (event, operator) = match process {
            Process::Continuous(body) => return self.block(body, ("assign ", "=")),
            Process::Combinational(_) => ("*".into(), "="),
            Process::Clocked(clock, _) => (format!("(posedge {})", self.expr(clock)), "<="),
        };
        // A block may be read alone, so it repeats the comments of those before it.
        self.said.clear();
        self.page.gap();
        self.page.open(&format!("always @{event} begin"));
        self.block(process.body(), ("", operator));
        self.page.close("end");
        self.page.gap();
    }

    fn block(&mut self, body: &[Stmt], style: Style) {
        for stmt in body {
            match stmt {
                Stmt::Assign(..) => self
                    .page
                    .line(&self.assignment(stmt, style).unwrap_or_default()),
                Stmt::If(test, arms) => self.conditional(test, arms, style),
                Stmt::Case(test, arms) => self.case(test, arms, style),
                Stmt::Comment(text) => {
                    if self.said.insert(text.clone()) {
                        self.page.comment(text);
                    }
                }
            }
        }
    }

    fn assignment(&self, stmt: &Stmt, (keyword, operator): Style) -> Option<String> {
        let Stmt::Assign(net, low, value) = stmt else {
            return None;
        };
        let net = &self.plan.netlist.nets[*net];
        let target = part(&net.name, net.width, *low, value.width);
        Some(format!(
            "{keyword}{target} {operator} {};",
            self.expr(value)
        ))
    }

    /// The body on one line, if it is a single assignment.
    fn one_liner(&self, body: &[Stmt], style: Style) -> Option<String> {
        match body {
            [only] => self.assignment(only, style),
            _ => None,
        }
    }

    fn conditional(&mut self, test: &Expr, [yes, no]: &[Arm; 2], style: Style) {
        let (test, yes, mut no) = match yes.body.is_empty() && !is_chain(&no.body) {
            true => (self.expr(&test.clone().inverted()), &no.body, &[][..]),
            false => (self.expr(test), &yes.body, &no.body[..]),
        };
        if let Some(line) = self.one_liner(yes, style).filter(|_| no.is_empty()) {
            let line = format!("if ({test}) {line}");
            if self.page.fits(&line) {
                return self.page.line(&line);
            }
        }
        self.page.open(&format!("if ({test}) begin"));
        self.block(yes, style);
        while let [Stmt::If(test, [yes, rest])] = no {
            self.page
                .reopen(&format!("end else if ({}) begin", self.expr(test)));
            self.block(&yes.body, style);
            no = &rest.body;
        }
        if !no.is_empty() {
            self.page.reopen("end else begin");
            self.block(no, style);
        }
        self.page.close("end");
    }

    fn case(&mut self, test: &Expr, arms: &[Arm], style: Style) {
        self.page.open(&format!("case ({})", self.expr(test)));
        for (at, arm) in arms.iter().enumerate() {
            let label = if at + 1 < arms.len() {
                let labels: Vec<_> = arm.labels.iter().map(|label| self.expr(label)).collect();
                labels.join(", ")
            } else {
                self.name_the_rest(arm);
                "default".into()
            };
            if arm.body.is_empty() {
                self.page.line(&format!("{label}: ;"));
            } else if let Some(line) = self.one_liner(&arm.body, style) {
                self.page.line(&format!("{label}: {line}"));
            } else {
                self.page.open(&format!("{label}: begin"));
                self.block(&arm.body, style);
                self.page.close("end");
            }
        }
        self.page.close("endcase");
    }

    /// Says which variants the default arm stands for, if it does anything.
    fn name_the_rest(&mut self, arm: &Arm) {
        let names = arm.labels.iter().filter_map(|label| match label.form {
            Form::Const(_, Some(param)) => Some(&*self.plan.netlist.params[param].name),
            _ => None,
        });
        if !arm.body.is_empty() {
            self.page.comment(&names.collect::<Vec<_>>().join(", "));
        }
    }
}

fn is_chain(otherwise: &[Stmt]) -> bool {
    matches!(otherwise, [Stmt::If(_, [_, no])] if !no.body.is_empty())
}
