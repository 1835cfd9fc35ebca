//! Chooses between `assign` and `always @*` for each group of nets.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::extract::extract;
use super::graph::Graph;
use super::{Process, Records};
use crate::verilog::ir::{Expr, Form, NetId, Netlist, Role, Stmt, walk};

/// Beyond this, `if` reads better than `?:`.
const MOST_CONDITIONS: usize = 2;

/// The processes of all written nets but the `direct` ones, in the order of the kernel.
pub(super) fn processes(
    netlist: &Netlist,
    graph: &Graph,
    body: &[Stmt],
    direct: &HashMap<NetId, NetId>,
    records: Records,
) -> Vec<Process> {
    let followed: HashSet<_> = netlist.follows.values().flatten().collect();
    let own_part = |nets: &[NetId]| extract(body, &|net| nets.contains(&net).then_some(net));
    let mut processes = Vec::new();
    let mut blocks: BTreeMap<_, Vec<NetId>> = BTreeMap::new();
    for nets in graph.members() {
        let Some(&net) = nets.first() else { continue };
        let facts = &graph.facts[net];
        if facts.writes.is_none() || direct.contains_key(&net) {
            continue;
        }
        if let Some(assignments) = continuous(netlist, &nets, &own_part(&nets)) {
            processes.extend(
                assignments
                    .into_iter()
                    .map(|(net, body)| (net, Process::Continuous(body))),
            );
            continue;
        }
        // Groups read better together. At the same depth neither can wait for the other, and if they
        // wait for the same ports, joining them adds no path through the module either.
        let is_last = nets
            .iter()
            .all(|net| !graph.is_read(*net) && !followed.contains(net));
        let depth = (!is_last).then(|| graph.depth(net));
        let loner = facts.branches.is_empty().then_some(net);
        let record = netlist.nets[net]
            .record
            .filter(|_| records == Records::Together);
        let key = (
            depth,
            record.ok_or((&facts.branches, graph.support(net), loner)),
        );
        blocks.entry(key).or_default().extend(nets);
    }
    for nets in blocks.into_values() {
        let temporaries = nets
            .iter()
            .filter(|&&net| netlist.nets[net].role == Role::Temporary);
        let clear = |&net: &NetId| Stmt::Assign(net, 0, Expr::zero(netlist.nets[net].width));
        let body = temporaries.map(clear).chain(own_part(&nets)).collect();
        processes.push((nets[0], Process::Combinational(body)));
    }
    processes.sort_by_key(|(net, _)| graph.facts[*net].writes);
    processes.into_iter().map(|(_, process)| process).collect()
}

/// The group as continuous assignments, if it is simple enough or must not be an `always` block.
fn continuous(netlist: &Netlist, nets: &[NetId], body: &[Stmt]) -> Option<Vec<(NetId, Vec<Stmt>)>> {
    let (mut comments, mut writes) = (Vec::new(), Vec::new());
    let (mut conditions, mut reads_own, mut reads_others) = (0, false, false);
    walk(body, &mut |stmt| {
        match stmt {
            Stmt::Comment(_) => comments.push(stmt.clone()),
            Stmt::Assign(_, _, value) => writes.push(value),
            Stmt::If(..) => conditions += 1,
            Stmt::Case(..) => conditions += MOST_CONDITIONS + 1,
        }
        for net in stmt.reads() {
            *if nets.contains(&net) {
                &mut reads_own
            } else {
                &mut reads_others
            } = true;
        }
    });
    let mut values = HashMap::new();
    match *nets {
        // `always @*` never runs if it waits for nothing.
        _ if !reads_others => {
            values.extend(
                nets.iter()
                    .map(|&net| (net, Expr::zero(netlist.nets[net].width))),
            );
            run(body, &mut values);
        }
        [net] if netlist.nets[net].role == Role::Temporary => {
            values.insert(net, writes[0].clone());
        }
        // Under SystemVerilog's rules an `always @*` misses inputs that start with a value and keep it,
        // so whatever is built up without a condition is assigned.
        [net] if conditions == 0 && (reads_own || writes.len() > 1) => {
            values.insert(net, assembled(netlist, net, body)?);
        }
        [net] if !reads_own && (conditions <= MOST_CONDITIONS || is_flag_list(body)) => {
            let is_whole = |value: &&Expr| value.width == netlist.nets[net].width;
            writes.iter().all(is_whole).then_some(())?;
            values.insert(net, choice(body, None)?);
        }
        _ => return None,
    }
    let assignments = nets.iter().map(|&net| {
        let value = values[&net].clone();
        let mut body = std::mem::take(&mut comments);
        body.push(Stmt::Assign(net, 0, netlist.named_for(net, value)));
        (net, body)
    });
    Some(assignments.collect())
}

/// Whether `body` only sets or clears one bit under plain conditions, which reads best as `||`.
fn is_flag_list(body: &[Stmt]) -> bool {
    let is_simple = |stmt: &Stmt| match stmt {
        Stmt::Assign(_, _, value) => value.width == 1 && matches!(value.form, Form::Const(_, None)),
        other => other.arms().is_empty(),
    };
    body.iter().all(|stmt| match stmt {
        Stmt::If(_, [yes, no]) => yes.body.iter().all(is_simple) && no.body.is_empty(),
        other => other.arms().is_empty(),
    })
}

/// The value that `body` builds up in `net`, if it only moves the bits that it has, or gathers a flag.
fn assembled(netlist: &Netlist, net: NetId, body: &[Stmt]) -> Option<Expr> {
    let only_moves = |part: &Expr| {
        let mentions = part.reads().into_iter().filter(|&read| read == net).count();
        matches!(part.form, Form::Net(..)) || mentions <= usize::from(netlist.nets[net].width == 1)
    };
    let mut parts = body.iter().filter_map(Stmt::value).flat_map(Expr::parts);
    parts.all(|(_, part)| only_moves(part)).then_some(())?;
    let mut values = HashMap::from([(net, Expr::zero(netlist.nets[net].width))]);
    run(body, &mut values);
    let mut needs_temporary = false;
    values[&net].visit(&mut |part| needs_temporary |= matches!(part.form, Form::Slice(..)));
    values.remove(&net).filter(|_| !needs_temporary)
}

/// The value that `body` leaves in the one net that it writes, which held `value` before.
fn choice(body: &[Stmt], mut value: Option<Expr>) -> Option<Expr> {
    for stmt in body {
        match stmt {
            Stmt::Assign(_, _, written) => value = Some(written.clone()),
            Stmt::If(test, [yes, no]) => {
                let yes = choice(&yes.body, value.clone())?;
                value = Some(Expr::mux(test.clone(), yes, choice(&no.body, value)?));
            }
            _ => {}
        }
    }
    value
}

/// Runs statements whose conditions depend on nothing but `values`.
fn run(body: &[Stmt], values: &mut HashMap<NetId, Expr>) {
    for stmt in body {
        let Some(value) = stmt.value() else { continue };
        let value = value.substitute(&|net| values.get(&net).cloned());
        if let Stmt::Assign(net, low, _) = stmt {
            values.insert(*net, values[net].with_bits(*low, value));
        } else if let Some(arm) = stmt.arm_for(&value) {
            run(&arm.body, values);
        }
    }
}
