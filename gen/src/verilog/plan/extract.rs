//! The part of a kernel that writes some of its nets.

use crate::verilog::ir::{Arm, NetId, Stmt};

/// The writes to the nets that `target` maps, redirected there, with the branches around them.
pub(super) fn extract(body: &[Stmt], target: &impl Fn(NetId) -> Option<NetId>) -> Vec<Stmt> {
    let mut kept = Vec::new();
    let (mut comment, mut is_open) = (None, false);
    for stmt in body {
        let part = match stmt {
            Stmt::Comment(text) => {
                if std::mem::take(&mut is_open) {
                    kept.push(Stmt::Comment(String::new()));
                }
                comment = (!text.is_empty()).then_some(stmt);
                continue;
            }
            Stmt::Assign(net, low, value) => match target(*net) {
                Some(net) => Stmt::Assign(net, *low, value.clone()),
                None => continue,
            },
            Stmt::If(test, arms) => match arms.each_ref().map(|arm| extract(&arm.body, target)) {
                [yes, no] if yes.is_empty() && no.is_empty() => continue,
                [yes, no] => Stmt::If(test.clone(), [yes.into(), no.into()]),
            },
            Stmt::Case(test, arms) => {
                let bodies: Vec<_> = arms.iter().map(|arm| extract(&arm.body, target)).collect();
                if bodies.iter().all(Vec::is_empty) {
                    continue;
                }
                Stmt::Case(test.clone(), merge_arms(arms, bodies))
            }
        };
        is_open |= comment.is_some();
        kept.extend(comment.take().cloned());
        kept.push(part);
    }
    kept
}

/// Joins the arms that do the same.
fn merge_arms(arms: &[Arm], bodies: Vec<Vec<Stmt>>) -> Vec<Arm> {
    let mut merged: Vec<Arm> = Vec::new();
    for (at, (arm, body)) in arms.iter().zip(bodies).enumerate() {
        let mut labels = arm.labels.clone();
        let twin = merged.iter().position(|earlier| earlier.body == body);
        match twin {
            Some(twin) if at + 1 < arms.len() => merged[twin].labels.append(&mut labels),
            Some(twin) => {
                let twin = merged.remove(twin);
                if !labels.is_empty() {
                    labels.splice(0..0, twin.labels);
                }
                merged.push(Arm { labels, body });
            }
            None => merged.push(Arm { labels, body }),
        }
    }
    merged
}
