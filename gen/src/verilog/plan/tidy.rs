//! Removes the bits and writes that nothing sees, and names what Verilog cannot select from.

use std::collections::HashMap;

use super::extract::extract;
use crate::verilog::ir::{Expr, Form, Net, NetId, Netlist, Role, Stmt, walk};

pub(super) fn tidy(netlist: &mut Netlist, body: &mut Vec<Stmt>) {
    let mut is_read = vec![false; netlist.nets.len()];
    walk(body, &mut |stmt| {
        stmt.reads().into_iter().for_each(|net| is_read[net] = true);
    });
    for (net, is_read) in netlist.nets.iter_mut().zip(is_read) {
        if !is_read {
            net.width = net.kept;
        }
    }
    drop_dead_writes(netlist, body, &mut vec![false; netlist.nets.len()]);
    *body = extract(body, &Some);
    let mut hoister = Hoister {
        netlist,
        shared: HashMap::new(),
        prologue: Vec::new(),
    };
    hoister.block(body);
    body.splice(0..0, hoister.prologue);
}

pub(super) fn both(a: Vec<bool>, b: Vec<bool>) -> Vec<bool> {
    a.into_iter().zip(b).map(|(a, b)| a && b).collect()
}

/// Works backwards; `dead` marks the nets that are written again before they are read.
fn drop_dead_writes(netlist: &Netlist, body: &mut Vec<Stmt>, dead: &mut Vec<bool>) {
    body.reverse();
    body.retain_mut(|stmt| {
        if let Stmt::Assign(net, _, value) = stmt {
            let width = netlist.nets[*net].width;
            if std::mem::replace(&mut dead[*net], true) || width == 0 {
                return false;
            }
            *value = value.slice(0, width);
        }
        let before_arms = stmt.arms_mut().iter_mut().map(|arm| {
            let mut dead = dead.clone();
            drop_dead_writes(netlist, &mut arm.body, &mut dead);
            dead
        });
        if let Some(common) = before_arms.reduce(both) {
            *dead = common;
        }
        for net in stmt.reads() {
            dead[net] &= !netlist.nets[net].role.is_sequential();
        }
        true
    });
    body.reverse();
}

struct Hoister<'a> {
    netlist: &'a mut Netlist,
    /// The temporaries whose value is the same all through the kernel.
    shared: HashMap<Expr, NetId>,
    prologue: Vec<Stmt>,
}

impl Hoister<'_> {
    fn block(&mut self, body: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(body) {
            let purpose = match &mut stmt {
                Stmt::Assign(net, low, value) => {
                    if let Some((at, part)) = self.changed_part(*net, value) {
                        (*low, *value) = (at, part);
                    }
                    self.netlist.nets[*net].name.clone()
                }
                _ => "test".into(),
            };
            if let Some(value) = stmt.value_mut() {
                self.hoist(value, &purpose, body);
            }
            for arm in stmt.arms_mut() {
                self.block(&mut arm.body);
            }
            body.push(stmt);
        }
    }

    /// The one part of `value` that is not what `net` holds there already.
    fn changed_part(&self, net: NetId, value: &Expr) -> Option<(usize, Expr)> {
        let mut changed = value
            .parts()
            .filter(|(low, part)| part.form != Form::Net(net, *low));
        let (low, part) = changed.next()?;
        let alone = changed.next().is_none() && self.netlist.nets[net].role.is_sequential();
        alone.then(|| (low, part.clone()))
    }

    fn hoist(&mut self, value: &mut Expr, purpose: &str, before: &mut Vec<Stmt>) {
        for operand in value.operands_mut() {
            self.hoist(operand, purpose, before);
        }
        match &mut value.form {
            Form::Slice(of, low) => value.form = Form::Net(self.name(of, purpose, before), *low),
            Form::Select(pair) => {
                let net = self.name(&pair[0], purpose, before);
                pair[0] = self.netlist.whole(net);
            }
            _ => {}
        }
    }

    /// A net that holds exactly `value`.
    fn name(&mut self, value: &Expr, purpose: &str, before: &mut Vec<Stmt>) -> NetId {
        match value.form {
            Form::Net(net, _) if *value == self.netlist.whole(net) => return net,
            _ if self.shared.contains_key(value) => return self.shared[value],
            _ => {}
        }
        let nets = &mut self.netlist.nets;
        let varies = value.reads().into_iter().any(|net| {
            let is_local =
                nets[net].role == Role::Temporary && !self.shared.values().any(|&n| n == net);
            is_local || nets[net].role.is_sequential()
        });
        let net = nets.len();
        nets.push(Net {
            name: format!("{purpose}_whole"),
            label: format!("part of {purpose}"),
            doc: String::new(),
            role: Role::Temporary,
            width: value.width,
            kept: value.width,
            record: None,
            variants: Vec::new(),
        });
        let write = Stmt::Assign(net, 0, value.clone());
        if varies {
            before.push(write);
        } else {
            self.shared.insert(value.clone(), net);
            self.prologue.push(write);
        }
        net
    }
}
