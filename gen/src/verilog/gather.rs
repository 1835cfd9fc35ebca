//! Collects the modules that a top needs.

use std::collections::BTreeSet;

use super::ir::{Definition, Role};
use super::plan::Plan;
use super::print::{self, ram};
use super::{Design, Direction, Module, Port};

/// A module of the library, in which each comes after those that it instantiates.
pub(super) struct Named<'a> {
    pub name: String,
    pub doc: &'a str,
    pub plan: &'a Plan,
}

pub(super) fn gather(library: &[Named], top: usize, prefix: &str) -> Design {
    let mut needed = BTreeSet::from([top]);
    for (at, parent) in library.iter().enumerate().rev() {
        if needed.contains(&at) {
            let instances = parent.plan.netlist.instances.iter();
            needed.extend(instances.filter_map(|instance| match instance.of {
                Definition::Module(child) => Some(child),
                Definition::Ram { .. } => None,
            }));
        }
    }
    let needed = || needed.iter().map(|&at| &library[at]);
    let name_of = |definition: &Definition| match *definition {
        Definition::Module(at) => library[at].name.clone(),
        Definition::Ram { style, .. } => ram::name(style, prefix),
    };
    let mut modules = memories(needed().map(|module| module.plan), prefix);
    modules.extend(needed().map(|module| Module {
        name: module.name.clone(),
        text: print::module(module.plan, &module.name, module.doc, &name_of),
    }));
    let ports = (library[top].plan.netlist.nets.iter())
        .filter(|net| net.role.is_port() && net.width > 0)
        .map(|net| Port {
            name: net.name.clone(),
            direction: match net.role {
                Role::Input => Direction::Input,
                _ => Direction::Output,
            },
            width: net.width,
            doc: net.doc.clone(),
        });
    Design {
        top: library[top].name.clone(),
        ports: ports.collect(),
        modules,
    }
}

/// A module for each style of memory that these plans use.
pub(super) fn memories<'a>(plans: impl Iterator<Item = &'a Plan>, prefix: &str) -> Vec<Module> {
    let instances = plans.flat_map(|plan| &plan.netlist.instances);
    let styles = instances.filter_map(|instance| match instance.of {
        Definition::Ram { style, .. } => Some(style),
        Definition::Module(_) => None,
    });
    let styles: BTreeSet<_> = styles.collect();
    let module = |style| ram::module(style, prefix);
    styles.into_iter().map(module).collect()
}
