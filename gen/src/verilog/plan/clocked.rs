//! One `always` block for the registers of each clock.

use std::collections::{HashMap, HashSet};

use super::Process;
use super::extract::extract;
use super::graph::Graph;
use crate::verilog::ir::{Arm, Expr, NetId, Netlist, Register, Stmt, writes};

/// The register inputs whose logic can move into the clocked block, each with its output.
pub(super) fn direct_inputs(netlist: &Netlist, graph: &Graph) -> HashMap<NetId, NetId> {
    let members = graph.members();
    let registers = netlist.registers.iter();
    registers
        .filter(|register| members[register.d] == [register.d] && !graph.is_read(register.d))
        .filter(|register| netlist.nets[register.d].width == netlist.nets[register.q].width)
        .map(|register| (register.d, register.q))
        .collect()
}

pub(super) fn processes(
    netlist: &Netlist,
    body: &[Stmt],
    direct: &HashMap<NetId, NetId>,
    inlined: &HashMap<NetId, Expr>,
) -> Vec<Process> {
    let wire = |net| {
        inlined
            .get(&net)
            .cloned()
            .unwrap_or_else(|| netlist.whole(net))
    };
    let stored = |register: &&Register| netlist.nets[register.q].width > 0;
    let clocks = by_signal(netlist.registers.iter().filter(stored), |r| wire(r.clk));
    let blocks = clocks.into_iter().map(|(clock, registers)| {
        let inputs: HashSet<_> = registers.iter().map(|register| register.d).collect();
        let target = |net| direct.get(&net).copied().filter(|_| inputs.contains(&net));
        let mut block = extract(body, &target);
        drop_holds(netlist, &mut block, &mut HashSet::new());
        block = extract(&block, &Some);

        let loaded = writes(&block);
        for &&Register {
            d, q, ref reset, ..
        } in &registers
        {
            if !direct.contains_key(&d) {
                block.push(Stmt::Assign(q, 0, wire(d).slice(0, netlist.nets[q].width)));
            } else if reset.is_none() && !loaded.contains(&q) {
                block.push(Stmt::Assign(q, 0, netlist.whole(q)));
            }
        }

        // Reset comes last, so that it wins and leaves the registers without one alone.
        let resetting = registers
            .into_iter()
            .filter(|register| register.reset.is_some());
        for (reset, registers) in by_signal(resetting, |register| wire(register.rst)) {
            let clear = |r: &Register| Some(Stmt::Assign(r.q, 0, r.reset.clone()?));
            let body: Vec<_> = registers.into_iter().filter_map(clear).collect();
            block.push(Stmt::If(reset, [body.into(), Arm::default()]));
        }
        Process::Clocked(clock, block)
    });
    blocks.collect()
}

/// Groups registers by one of their signals, keeping their order.
fn by_signal<'a>(
    registers: impl Iterator<Item = &'a Register>,
    signal: impl Fn(&Register) -> Expr,
) -> Vec<(Expr, Vec<&'a Register>)> {
    let mut groups: Vec<(Expr, Vec<_>)> = Vec::new();
    for register in registers {
        let signal = signal(register);
        match groups.iter_mut().find(|(known, _)| *known == signal) {
            Some((_, group)) => group.push(register),
            None => groups.push((signal, vec![register])),
        }
    }
    groups
}

/// Drops `q <= q` where no other write comes before it.
fn drop_holds(netlist: &Netlist, body: &mut Vec<Stmt>, written: &mut HashSet<NetId>) {
    body.retain_mut(|stmt| {
        if let Stmt::Assign(net, _, value) = stmt {
            if *value == netlist.whole(*net) && !written.contains(net) {
                return false;
            }
            written.insert(*net);
        }
        for arm in stmt.arms_mut() {
            drop_holds(netlist, &mut arm.body, written);
        }
        true
    });
}
