//! What a module must declare, and under which names.

use std::collections::HashMap;

use super::Process;
use crate::verilog::ir::{Expr, Form, NetId, Netlist, Role, Stmt, walk};
use crate::verilog::names;

#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Nothing,
    Wire,
    Process,
}

pub(crate) struct Usage {
    /// How often each net is read.
    pub mentions: Vec<usize>,
    /// The widest use of each constant; zero if it has none.
    pub param_widths: Vec<usize>,
    bits_read: Vec<Vec<bool>>,
    drivers: Vec<Driver>,
}

impl Usage {
    /// The wire that takes the bits that nothing reads. Linters know it by this name.
    pub const UNUSED: &str = "unused";

    pub(super) fn new(netlist: &Netlist, processes: &[Process]) -> Self {
        let nets = &netlist.nets;
        let mut usage = Self {
            mentions: vec![0; nets.len()],
            param_widths: vec![0; netlist.params.len()],
            bits_read: nets.iter().map(|net| vec![false; net.width]).collect(),
            drivers: vec![Driver::Nothing; nets.len()],
        };
        for process in processes {
            let driver = match process {
                Process::Continuous(_) => Driver::Wire,
                Process::Combinational(_) => Driver::Process,
                Process::Clocked(clock, _) => {
                    usage.read(clock);
                    Driver::Process
                }
            };
            walk(process.body(), &mut |stmt| {
                if let Stmt::Assign(net, ..) = stmt {
                    usage.drivers[*net] = driver;
                }
                let labels = stmt.arms().iter().rev().skip(1).flat_map(|arm| &arm.labels);
                labels
                    .chain(stmt.value())
                    .for_each(|value| usage.read(value));
            });
        }
        for pin in netlist.instances.iter().flat_map(|instance| &instance.pins) {
            if pin.is_input {
                usage.read(&pin.value);
            } else {
                for net in pin.value.reads() {
                    usage.drivers[net] = Driver::Wire;
                }
            }
        }
        usage
    }

    fn read(&mut self, value: &Expr) {
        value.visit(&mut |part| match part.form {
            Form::Net(net, low) => {
                self.mentions[net] += 1;
                self.bits_read[net][low..low + part.width].fill(true);
            }
            Form::Const(_, Some(param)) => {
                self.param_widths[param] = self.param_widths[param].max(part.width);
            }
            _ => {}
        });
    }

    pub fn is_declared(&self, netlist: &Netlist, net: NetId) -> bool {
        let is_port = netlist.nets[net].role.is_port();
        netlist.nets[net].width > 0 && (is_port || self.drivers[net] != Driver::Nothing)
    }

    pub fn is_reg(&self, net: NetId) -> bool {
        self.drivers[net] == Driver::Process
    }

    /// The runs of bits that are declared and never read.
    pub fn unread(&self, netlist: &Netlist) -> Vec<Expr> {
        let mut runs = Vec::new();
        for (net, bits) in self.bits_read.iter().enumerate() {
            if netlist.nets[net].role == Role::Output || !self.is_declared(netlist, net) {
                continue;
            }
            let mut low = 0;
            for run in bits.chunk_by(|a, b| a == b) {
                if !run[0] {
                    runs.push(Expr::new(run.len(), Form::Net(net, low)));
                }
                low += run.len();
            }
        }
        runs
    }

    /// Refuses the names from the Rust that Verilog cannot take; those that we made up give way.
    pub(super) fn claim_names(&self, netlist: &mut Netlist) {
        let declared = (0..netlist.nets.len()).filter(|&net| self.is_declared(netlist, net));
        let is_made_up = |&net: &NetId| {
            matches!(
                netlist.nets[net].role,
                Role::Sink | Role::Source | Role::Temporary
            )
        };
        let (made_up, given): (Vec<_>, Vec<_>) = declared.partition(is_made_up);
        let nets = given
            .iter()
            .map(|&net| (&netlist.nets[net].name, &netlist.nets[net].label));
        let params = netlist.params.iter().zip(&self.param_widths);
        let params = params
            .filter(|(_, width)| **width > 0)
            .map(|(p, _)| (&p.name, &p.label));
        let instances = netlist
            .instances
            .iter()
            .map(|child| (&child.name, &child.name));

        let mut taken = HashMap::from([(Self::UNUSED.to_owned(), "the unused bits".to_owned())]);
        for (name, label) in nets.chain(params).chain(instances) {
            if let Some(objection) = names::objection(name) {
                netlist
                    .problems
                    .push(format!("`{name}` {objection}: rename `{label}`"));
            }
            if let Some(other) = taken.insert(name.clone(), format!("`{label}`")) {
                let clash = format!("{other} and `{label}` would both be called `{name}`");
                netlist.problems.push(clash);
            }
        }
        for net in made_up {
            let name = &mut netlist.nets[net].name;
            let stem = name.clone();
            for attempt in 2.. {
                let is_keyword = names::is_keyword(name);
                if !is_keyword && taken.insert(name.clone(), String::new()).is_none() {
                    break;
                }
                *name = format!("{stem}_{attempt}");
            }
        }
    }
}
