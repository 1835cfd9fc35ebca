//! Refuses nets that are not written on every path, or are read before they are written.

use std::collections::BTreeSet;

use crate::verilog::ir::{NetId, Netlist, Stmt, writes};

pub(super) fn check(netlist: &mut Netlist, body: &[Stmt]) {
    let mut sometimes = vec![false; netlist.nets.len()];
    for net in writes(body) {
        sometimes[net] = true;
    }
    let mut always = vec![false; netlist.nets.len()];
    let mut early = BTreeSet::new();
    follow(body, &mut always, &mut early);

    let mut problems = Vec::new();
    let mut report = |what: &str, is_wrong: &dyn Fn(NetId) -> bool| {
        let nets = netlist.nets.iter().enumerate();
        let wrong = nets.filter(|(id, net)| net.role.is_written() && is_wrong(*id));
        let labels: Vec<_> = wrong.map(|(_, net)| format!("`{}`", net.label)).collect();
        if !labels.is_empty() {
            problems.push(format!("{what}: {}", labels.join(", ")));
        }
    };
    report("never driven", &|net| !sometimes[net]);
    report("a latch, since some path assigns nothing", &|net| {
        sometimes[net] && !always[net]
    });
    report("read before it is written", &|net| {
        netlist.nets[net].role.is_sequential() && always[net] && early.contains(&net)
    });
    netlist.problems.append(&mut problems);
}

/// Marks in `written` what every path writes, and notes in `early` what is read unmarked.
fn follow(body: &[Stmt], written: &mut Vec<bool>, early: &mut BTreeSet<NetId>) {
    for stmt in body {
        early.extend(stmt.reads().into_iter().filter(|&net| !written[net]));
        if let Stmt::Assign(net, ..) = stmt {
            written[*net] = true;
        }
        let after_arms = stmt.arms().iter().map(|arm| {
            let mut written = written.clone();
            follow(&arm.body, &mut written, early);
            written
        });
        if let Some(common) = after_arms.reduce(super::tidy::both) {
            *written = common;
        }
    }
}
