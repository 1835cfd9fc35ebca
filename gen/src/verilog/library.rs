//! Compiles every block, merges those that come out the same and names the rest.

use std::collections::{BTreeSet, HashMap};

use super::gather::{Named, gather, memories};
use super::ir::Definition;
use super::lower::{Compiled, lower};
use super::plan::{Plan, Records, plan};
use super::print::{self, ram};
use super::tree::{Kind, Node};
use super::{Design, Refusal, names};

/// One distinct module.
struct Entry<'a> {
    /// The name of its Rust type.
    block: &'a str,
    doc: &'a str,
    /// The fields that lead from the top to its first instance.
    place: Vec<&'a str>,
    plan: Plan,
}

#[derive(Default)]
struct Library<'a> {
    entries: Vec<Entry<'a>>,
    by_text: HashMap<String, usize>,
    records: Records,
    refusal: Refusal,
}

/// The design of `top`, and that of its child `part` if one is named, with the same module names.
pub(super) fn build(top: &Node, prefix: &str, part: Option<&str>) -> Result<Vec<Design>, Refusal> {
    // Keeping a record's fields together can close a loop that the logic does not have.
    let attempt = |records| attempt(top, prefix, part, records);
    attempt(Records::Together).or_else(|_| attempt(Records::Apart))
}

fn attempt(
    top: &Node,
    prefix: &str,
    part: Option<&str>,
    records: Records,
) -> Result<Vec<Design>, Refusal> {
    let mut library = Library {
        records,
        ..Library::default()
    };
    library.compile(top, &mut Vec::new());
    let names = library.names(prefix);
    if !library.refusal.is_empty() {
        return Err(library.refusal);
    }
    let plans: Vec<_> = (library.entries.iter().zip(names))
        .map(|(entry, name)| Named {
            name,
            doc: entry.doc,
            plan: &entry.plan,
        })
        .collect();
    let is_part = |entry: &Entry| part.is_some_and(|part| entry.place == [part]);
    let tops = [
        Some(plans.len() - 1),
        library.entries.iter().position(is_part),
    ];
    let designs = tops.into_iter().flatten();
    Ok(designs.map(|top| gather(&plans, top, prefix)).collect())
}

impl<'a> Library<'a> {
    fn compile(&mut self, node: &'a Node, place: &mut Vec<&'a str>) -> Compiled {
        let children = node.children.iter().map(|child| {
            if matches!(child.kind, Kind::Register | Kind::Ram { .. }) {
                return None;
            }
            place.push(&child.path);
            let compiled = self.compile(child, place);
            place.pop();
            Some(compiled)
        });
        let children: Vec<_> = children.collect();
        let (mut netlist, body) = lower(node, &children);
        let (block, doc) = match &node.kind {
            Kind::Module { name, doc } => (&**name, &**doc),
            _ => {
                netlist.problems.push("it must derive `Module`".into());
                ("Block", "")
            }
        };
        let mut plan = plan(netlist, body, self.records);
        for problem in plan.netlist.problems.drain(..) {
            self.refusal.add(block, &instance(place), problem);
        }
        let text = print::module(&plan, block, doc, &|definition| match definition {
            Definition::Module(entry) => entry.to_string(),
            Definition::Ram { style, .. } => ram::name(*style, ""),
        });
        let follows = plan.follows.clone();
        let module = *self.by_text.entry(text).or_insert_with(|| {
            let place = place.clone();
            self.entries.push(Entry {
                block,
                doc,
                place,
                plan,
            });
            self.entries.len() - 1
        });
        Compiled { module, follows }
    }

    /// Names each module after its type. Those that share a type add as much of the way to their
    /// first instance as tells them apart.
    fn names(&mut self, prefix: &str) -> Vec<String> {
        let memories = memories(self.entries.iter().map(|entry| &entry.plan), prefix).into_iter();
        let mut taken: BTreeSet<_> = memories.map(|module| module.name).collect();
        let mut chosen = Vec::new();
        for (at, entry) in self.entries.iter().enumerate() {
            let mut rivals: Vec<_> = self.entries.iter().enumerate().collect();
            rivals.retain(|(other, rival)| *other != at && rival.block == entry.block);
            let is_unique = |&steps: &usize| {
                let name = entry.name(prefix, steps);
                !taken.contains(&name) && rivals.iter().all(|(_, r)| r.name(prefix, steps) != name)
            };
            let steps = (0..=entry.place.len()).find(is_unique);
            let name = entry.name(prefix, steps.unwrap_or(entry.place.len()));
            let clash = (!taken.insert(name.clone())).then_some("names two modules");
            if let Some(objection) = names::objection(&name).or(clash) {
                let problem = format!("{name:?} {objection}");
                self.refusal
                    .add(entry.block, &instance(&entry.place), problem);
            }
            chosen.push(name);
        }
        chosen
    }
}

impl Entry<'_> {
    /// The module's name with the last `steps` fields of the way to it.
    fn name(&self, prefix: &str, steps: usize) -> String {
        let block = names::snake(self.block);
        let way = names::flat(&self.place[self.place.len().saturating_sub(steps)..].join("$"));
        // A field `rx_fifo` says already that it is a `Fifo`.
        match way.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "" => format!("{prefix}_{block}"),
            stem if stem == block || stem.ends_with(&format!("_{block}")) => {
                format!("{prefix}_{way}")
            }
            _ => format!("{prefix}_{block}_{way}"),
        }
    }
}

fn instance(place: &[&str]) -> String {
    names::rust(&[&["top"], place].concat().join("$"))
}
