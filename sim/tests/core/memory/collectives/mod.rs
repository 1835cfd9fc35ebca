//! Barrier and all-reduce, as `docs/reference/collectives.md` describes them.

/// Makes the test `NAME::w128`, on cores with the sequencer.
macro_rules! with_the_sequencer {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn w128() {
                let config = crate::memory::layout::with_engine("10g-ecp5", &["memory.collectives=true"]);
                crate::support::Trial::run_on(module_path!(), config, super::$name);
            }
        }
    )+};
}

mod failures;
mod results;
mod users;

use ttpgen_sim::memory::collective::{AllReduce, Group, Members, blame, expect_done, meet};

use super::prelude::*;

const KEY: u32 = 0xA11_5EED;
/// The entry of the region that has it.
const SHARED: usize = 1;
/// More cycles than any collective here takes.
const LIMIT: u64 = 8 * PATIENCE;

/// Cores that also open their region to one key, and the group of them all.
fn team(trial: &mut Trial, cores: usize) -> Result<(Bed, Group)> {
    let setup = trial.setup(cores);
    let mut lab = Lab::hurried(trial, &setup)?;
    for (core, node) in lab.nodes.iter_mut().enumerate() {
        node.keep_writes(&region(core).writes(0));
        node.keep_writes(&shared(ALL_RIGHTS).writes(SHARED));
        node.keep_writes(&window((core + 1) % cores).writes(0));
    }
    let group = Group::of(&lab.nodes, KEY);
    Ok((Bed::around(trial, lab)?, group))
}

fn shared(rights: u32) -> Region {
    Region {
        key: KEY,
        rights,
        ..region(0)
    }
}

/// The buffers differ in their alignment, and the longer ones lie across a multiple of 2^32.
fn sums(group: Group, length: usize) -> AllReduce {
    AllReduce {
        group,
        reduction: Reduction::Sum,
        element: Element::Fp32,
        address: BASE + 0xFC00,
        stagger: 0x104,
        length,
    }
}

impl Members for Bed {
    fn nodes(&mut self) -> &mut [ttpgen_sim::harness::Node] {
        &mut self.nodes
    }

    fn step(&mut self) -> Result<()> {
        ttpgen_sim::harness::Network::step(self)
    }
}
