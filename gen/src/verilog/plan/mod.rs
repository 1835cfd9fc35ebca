//! Checks a lowered kernel and splits it into Verilog's processes.

mod clocked;
mod combinational;
mod declare;
mod drivers;
mod extract;
mod graph;
mod tidy;

use std::collections::HashMap;

pub(super) use declare::Usage;

use super::ir::{Expr, Form, NetId, Netlist, Role, Stmt, writes};

pub(super) enum Process {
    /// Comments, then one assignment.
    Continuous(Vec<Stmt>),
    Combinational(Vec<Stmt>),
    /// Runs on the rising edge of a clock.
    Clocked(Expr, Vec<Stmt>),
}

impl Process {
    pub fn body(&self) -> &[Stmt] {
        match self {
            Self::Continuous(body) | Self::Combinational(body) | Self::Clocked(_, body) => body,
        }
    }

    fn assignment(&self) -> Option<(NetId, &Expr)> {
        match (self, self.body().last()) {
            (Self::Continuous(_), Some(Stmt::Assign(net, _, value))) => Some((*net, value)),
            _ => None,
        }
    }
}

/// A module that is ready to print.
pub(super) struct Plan {
    pub netlist: Netlist,
    pub processes: Vec<Process>,
    pub usage: Usage,
    /// For each port, the input ports that it follows without a clock.
    pub follows: Vec<Vec<NetId>>,
}

/// Whether the fields of a record may share an `always` block that makes each wait for the others.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Records {
    #[default]
    Together,
    Apart,
}

pub(super) fn plan(mut netlist: Netlist, mut body: Vec<Stmt>, records: Records) -> Plan {
    drivers::check(&mut netlist, &body);
    tidy::tidy(&mut netlist, &mut body);
    let mut graph = graph::Graph::new(&mut netlist, &body);
    let direct = clocked::direct_inputs(&netlist, &graph);
    let mut processes = combinational::processes(&netlist, &graph, &body, &direct, records);
    graph.merge(
        &netlist,
        processes.iter().map(|process| writes(process.body())),
    );
    let inlined = inline_sinks(&mut netlist, &graph, &mut processes);
    processes.extend(clocked::processes(&netlist, &body, &direct, &inlined));
    let mut usage = Usage::new(&netlist, &processes);
    if forward_outputs(&mut netlist, &usage, &mut processes) {
        usage = Usage::new(&netlist, &processes);
    }
    usage.claim_names(&mut netlist);
    let ports = netlist.nets.iter().take_while(|net| net.role.is_port());
    let follows = (0..ports.count()).map(|port| graph.support(port).iter().copied().collect());
    Plan {
        follows: follows.collect(),
        netlist,
        processes,
        usage,
    }
}

/// Writes the value of a child's input straight into the instance, where it needs no name.
fn inline_sinks(
    netlist: &mut Netlist,
    graph: &graph::Graph,
    processes: &mut Vec<Process>,
) -> HashMap<NetId, Expr> {
    let mut inlined = HashMap::new();
    processes.retain(|process| {
        let Some((net, value)) = process.assignment() else {
            return true;
        };
        let is_plain = |part: &Expr| matches!(part.form, Form::Net(..) | Form::Const(..));
        let inline = netlist.nets[net].role == Role::Sink
            && !graph.is_read(net)
            && value.parts().all(|(_, part)| is_plain(part));
        if inline {
            inlined.insert(net, value.clone());
        }
        !inline
    });
    for instance in &mut netlist.instances {
        for pin in &mut instance.pins {
            pin.value = pin.value.substitute(&|net| inlined.get(&net).cloned());
        }
    }
    inlined
}

/// Lets a child drive an output that only repeats it. Returns whether there was one.
fn forward_outputs(netlist: &mut Netlist, usage: &Usage, processes: &mut Vec<Process>) -> bool {
    let mut forwarded = HashMap::new();
    processes.retain(|process| match process.assignment() {
        Some((
            port,
            value @ &Expr {
                form: Form::Net(source, _),
                ..
            },
        )) if netlist.nets[port].role == Role::Output
            && netlist.nets[source].role == Role::Source
            && usage.mentions[source] == 1
            && *value == netlist.whole(source) =>
        {
            forwarded.insert(source, netlist.whole(port));
            false
        }
        _ => true,
    });
    for instance in &mut netlist.instances {
        for pin in &mut instance.pins {
            pin.value = pin.value.substitute(&|net| forwarded.get(&net).cloned());
        }
    }
    !forwarded.is_empty()
}
