//! Barrier and all-reduce on any cores that can be stepped: their commands, and the check of a result.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use ttpgen_spec::memory::collective::{self as spec, CAUSE_SHIFT, GRAIN_BITS, SLICE_BITS};
use ttpgen_spec::memory::{Cause, Collective, Element, Reduction, Status};

use super::{Command, Completion, Remote, Sparse, arithmetic};
use crate::fabric::rack::Rack;
use crate::network::Network;
use crate::node::Node;

/// Cores whose nodes rise by one, and whatever joins them.
pub trait Members {
    fn nodes(&mut self) -> &mut [Node];

    /// Runs one clock cycle.
    fn step(&mut self) -> Result<()>;

    /// Where a group's members are among the cores.
    fn ranks(&mut self, group: &Group) -> Range<usize> {
        let start = (group.first - self.nodes()[0].id()) as usize;
        start..start + usize::from(group.size)
    }

    /// Runs until every command has completed, and returns the cycles that this took.
    fn finish(&mut self, limit: u64) -> Result<u64> {
        for cycle in 0..limit {
            let mut memories = self.nodes().iter().flat_map(|node| &node.memory);
            if memories.all(|it| it.commands.outstanding() == 0) {
                return Ok(cycle);
            }
            self.step()?;
        }
        bail!("waited {limit} cycles in vain for the end of a collective")
    }
}

impl Members for Network {
    fn nodes(&mut self) -> &mut [Node] {
        &mut self.nodes
    }

    fn step(&mut self) -> Result<()> {
        Network::step(self)
    }
}

impl Members for Rack {
    fn nodes(&mut self) -> &mut [Node] {
        &mut self.nodes
    }

    fn step(&mut self) -> Result<()> {
        Rack::step(self)
    }
}

/// What the commands of all members have in common.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    /// The node of rank 0.
    pub first: u32,
    pub size: u16,
    pub key: u32,
    pub patience: u16,
    pub tag: u16,
}

impl Group {
    /// All of these cores.
    pub fn of(nodes: &[Node], key: u32) -> Self {
        Self {
            first: nodes[0].id(),
            size: nodes.len() as u16,
            key,
            ..Self::default()
        }
    }

    /// A member's command, with no buffer.
    pub fn command(&self, collective: Collective, rank: usize) -> Command {
        let mut operand = [0; 8];
        spec::SIZE.write(&mut operand, self.size.into());
        spec::RANK.write(&mut operand, rank as u64);
        spec::PATIENCE.write(&mut operand, self.patience.into());
        spec::TAG.write(&mut operand, self.tag.into());
        Command {
            operation: collective.operation(),
            remote: Remote {
                node: self.first,
                key: self.key,
                address: 0,
            },
            operand: u64::from_le_bytes(operand),
            ..Command::default()
        }
    }
}

/// Why a collective failed, and the node that its completion names.
pub fn blame(completion: &Completion) -> (Option<Cause>, u32) {
    let cause = Cause::from_code((completion.value >> CAUSE_SHIFT) as u8);
    (cause, completion.value as u32 & !(!0 << CAUSE_SHIFT))
}

/// Takes each core's oldest completion, which must be Done.
pub fn expect_done(nodes: &mut [Node]) -> Result<Vec<Completion>> {
    let take = |node: &mut Node| {
        let id = node.id();
        let completion = (node.memory().commands.completions.pop_front())
            .with_context(|| format!("node {id} has no completion"))?;
        let (status, blame) = (completion.status, blame(&completion));
        ensure!(
            status == Status::Done,
            "a collective of node {id} ended as {status:?}: {blame:?}"
        );
        Ok(completion)
    };
    nodes.iter_mut().map(take).collect()
}

/// One all-reduce.
#[derive(Clone, Copy, Debug)]
pub struct AllReduce {
    pub group: Group,
    pub reduction: Reduction,
    pub element: Element,
    /// The buffer of rank 0, and how much higher that of each next rank is.
    pub address: u64,
    pub stagger: u64,
    pub length: usize,
}

impl AllReduce {
    pub fn buffer(&self, rank: usize) -> u64 {
        self.address + rank as u64 * self.stagger
    }

    pub fn command(&self, rank: usize) -> Command {
        Command {
            detail: self.reduction.on(self.element),
            local: self.buffer(rank),
            length: self.length as u32,
            ..self.group.command(Collective::AllReduce, rank)
        }
    }

    /// Fills the members' buffers, and returns what was put in each. The floating-point numbers
    /// are of like size, so that every one shows in a sum.
    pub fn fill(&self, nodes: &mut [Node], rng: &mut Rng) -> Vec<Vec<u8>> {
        let size = self.element.bytes();
        let fill = |(rank, node): (usize, &mut Node)| {
            let mut bytes = vec![0; self.length];
            rng.fill(&mut bytes);
            if self.element != Element::Int32 {
                (bytes.chunks_mut(size)).for_each(|it| it[size - 1] = it[size - 1] & 0x81 | 0x40);
            }
            node.memory().ram.bytes.write(self.buffer(rank), &bytes);
            bytes
        };
        nodes.iter_mut().enumerate().map(fill).collect()
    }

    /// What the manual promises for these buffers: share N is combined in the ring's order, from rank N.
    pub fn result(&self, inputs: &[Vec<u8>]) -> Vec<u8> {
        let share = (self.length.div_ceil(inputs.len()).max(1))
            .next_multiple_of(1 << (GRAIN_BITS + SLICE_BITS));
        let mut result = vec![0; self.length];
        for (first, bytes) in result.chunks_mut(share).enumerate() {
            let place = first * share..first * share + bytes.len();
            bytes.copy_from_slice(&inputs[first][place.clone()]);
            for step in 1..inputs.len() {
                let fresh = &inputs[(first + step) % inputs.len()][place.clone()];
                arithmetic::reduce(self.reduction, self.element, bytes, fresh);
            }
        }
        result
    }

    /// Fills the buffers, and returns what all memory of each member must be afterwards.
    pub fn prepare(&self, nodes: &mut [Node], rng: &mut Rng) -> Vec<Sparse> {
        let result = self.result(&self.fill(nodes, rng));
        let expect = |(rank, node): (usize, &mut Node)| {
            let mut memory = node.memory().ram.bytes.clone();
            memory.write(self.buffer(rank), &result);
            memory
        };
        nodes.iter_mut().enumerate().map(expect).collect()
    }

    /// Gives every member its command.
    pub fn begin(&self, nodes: &mut [Node]) {
        for (rank, node) in nodes.iter_mut().enumerate() {
            node.memory().commands.send(self.command(rank));
        }
    }

    /// Every member has completed it, and its memory is as [`Self::prepare`] said.
    pub fn check(&self, nodes: &mut [Node], expected: &[Sparse]) -> Result<()> {
        expect_done(nodes)?;
        for (rank, (node, expected)) in nodes.iter_mut().zip(expected).enumerate() {
            if let Some(address) = expected.first_difference(&node.memory().ram.bytes) {
                bail!("the memory of rank {rank} is wrong at {address:#x} after {self:x?}");
            }
        }
        Ok(())
    }

    /// Runs it on fresh numbers, checks all memory, and returns the cycles until the last completion.
    pub fn run(&self, members: &mut impl Members, rng: &mut Rng, limit: u64) -> Result<u64> {
        let ranks = members.ranks(&self.group);
        let expected = self.prepare(&mut members.nodes()[ranks.clone()], rng);
        self.begin(&mut members.nodes()[ranks.clone()]);
        let cycles = members.finish(limit)?;
        self.check(&mut members.nodes()[ranks], &expected)?;
        Ok(cycles)
    }
}

/// Runs a barrier or a restart, and returns the cycles until the last completion.
pub fn meet(
    members: &mut impl Members,
    group: &Group,
    collective: Collective,
    limit: u64,
) -> Result<u64> {
    let ranks = members.ranks(group);
    for (rank, node) in members.nodes()[ranks.clone()].iter_mut().enumerate() {
        node.memory().commands.send(group.command(collective, rank));
    }
    let cycles = members.finish(limit)?;
    expect_done(&mut members.nodes()[ranks])?;
    Ok(cycles)
}
