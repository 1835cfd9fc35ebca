//! One operation: how it must end, and what that means for memory.

use std::ops::Range;

use ttpgen_sim::memory::arithmetic;

use super::shadow::Shadow;
use crate::memory::prelude::*;

#[derive(Clone, Debug)]
pub enum Deed {
    Load(Burst),
    Store(Burst, Vec<Option<u8>>),
    /// With what its local memory holds.
    Command(Command, Vec<u8>),
}

impl Deed {
    /// Deeds of one class end in order.
    pub fn class(&self) -> usize {
        match self {
            Self::Load(_) => 0,
            Self::Store(..) => 1,
            Self::Command(..) => 2,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Load(burst) => format!("the load {burst:x?}"),
            Self::Store(burst, _) => format!("the store {burst:x?}"),
            Self::Command(command, _) => format!("{command:x?}"),
        }
    }
}

pub struct Job {
    pub deed: Deed,
    /// The target's core, if anything is sent.
    pub to: Option<usize>,
    /// The target's bytes that it is about.
    pub span: Range<u64>,
    /// How it may end, unless a link dies.
    pub ends: Vec<Status>,
}

pub fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// Where a burst's address is at the core whose window has it.
fn remote(to: usize, address: u64) -> u64 {
    address - window(to).base + window(to).remote
}

fn is_lent(span: &Range<u64>) -> bool {
    span.is_empty() || (BASE <= span.start && span.end <= BASE + SIZE)
}

fn is_faulty(bed: &mut Bed, core: usize, span: &Range<u64>) -> bool {
    (bed.memory(core).ram.faulty.iter()).any(|faulty| overlap(faulty, span))
}

impl Job {
    pub fn new(bed: &mut Bed, from: usize, deed: Deed) -> Self {
        let mut job = Self {
            deed: deed.clone(),
            to: None,
            span: 0..0,
            ends: vec![],
        };
        job.ends = match deed {
            Deed::Load(burst) => job.plan_burst(bed, from, burst, burst.addresses()),
            Deed::Store(burst, bytes) => {
                let strobed =
                    (burst.addresses().zip(bytes)).filter_map(|(at, byte)| byte.and(Some(at)));
                job.plan_burst(bed, from, burst, strobed)
            }
            Deed::Command(command, _) => job.plan_command(bed, from, command),
        };
        job
    }

    fn plan_burst(
        &mut self,
        bed: &mut Bed,
        from: usize,
        burst: Burst,
        used: impl Iterator<Item = u64>,
    ) -> Vec<Status> {
        if burst.flaw(bed.width).is_some() {
            return vec![Status::Invalid];
        }
        let has_it = |&to: &usize| {
            to != from && burst.address.wrapping_sub(window(to).base) < window(to).size
        };
        let Some(to) = (0..bed.nodes.len()).find(has_it) else {
            return vec![Status::Unmapped];
        };
        let mut used = used.peekable();
        if used.peek().is_none() {
            return vec![Status::Done];
        }
        let all = || burst.addresses().map(|address| remote(to, address));
        (self.to, self.span) = (Some(to), all().min().unwrap()..all().max().unwrap() + 1);
        if !is_lent(&self.span) {
            vec![Status::Refused]
        } else if !is_faulty(bed, to, &self.span) {
            vec![Status::Done]
        } else if used.any(|at| is_faulty(bed, to, &(remote(to, at)..remote(to, at) + 1))) {
            vec![Status::RemoteFault]
        } else {
            vec![Status::Done, Status::RemoteFault]
        }
    }

    fn plan_command(&mut self, bed: &mut Bed, from: usize, command: Command) -> Vec<Status> {
        let Command {
            remote,
            local,
            length,
            ..
        } = command;
        let operation = match Operation::from_code(command.operation) {
            None => return vec![Status::Invalid],
            Some(Operation::Fence) => return vec![Status::Done],
            Some(Operation::Write | Operation::Read | Operation::Reduce) if length == 0 => {
                return vec![Status::Done];
            }
            Some(operation) => operation,
        };
        let (to, span) = (remote.node as usize - 1, |start| {
            start..start + u64::from(length)
        });
        self.to = Some(to);
        if operation != Operation::Message {
            self.span = span(remote.address);
        }
        let is_refused = remote.key != region(to).key || !is_lent(&self.span);
        let fails_here = operation != Operation::Atomic && is_faulty(bed, from, &span(local));
        let failures = [
            is_refused.then_some(Status::Refused),
            (!is_refused && is_faulty(bed, to, &self.span)).then_some(Status::RemoteFault),
            fails_here.then_some(Status::LocalFault),
        ];
        let failures = Vec::from_iter(failures.into_iter().flatten());
        if failures.is_empty() {
            vec![Status::Done]
        } else {
            failures
        }
    }

    /// The core whose memory it may reach.
    pub fn target(&self) -> Option<usize> {
        self.to.filter(|_| !self.ends.contains(&Status::Refused))
    }

    /// Brings the target's shadow up to date. `found` is what a load, Read or Atomic that is done gave.
    pub fn apply(&self, to: usize, shadow: &mut Shadow, found: Option<&[u8]>) -> Result<()> {
        let is_done = found.is_some();
        match &self.deed {
            Deed::Load(burst) => (burst.addresses().zip(found.unwrap_or_default()))
                .try_for_each(|(at, &byte)| shadow.observe(remote(to, at), &[byte]))?,
            Deed::Store(burst, bytes) => (burst.addresses().zip(bytes))
                .for_each(|(at, byte)| shadow.write(remote(to, at), byte.as_slice(), is_done)),
            Deed::Command(command, source) => apply_command(command, source, shadow, found)?,
        }
        Ok(())
    }
}

fn apply_command(
    command: &Command,
    source: &[u8],
    shadow: &mut Shadow,
    found: Option<&[u8]>,
) -> Result<()> {
    let Command {
        detail,
        local,
        operand,
        ..
    } = *command;
    let (address, length, is_done) = (
        command.remote.address,
        command.length as usize,
        found.is_some(),
    );
    match Operation::ALL[usize::from(command.operation)] {
        Operation::Write | Operation::WriteImmediate => shadow.write(address, source, is_done),
        Operation::Read => shadow.observe(address, found.unwrap_or_default())?,
        Operation::Atomic => {
            let (old, spare) = found.map_or_else(Default::default, |value| value.split_at(length));
            ensure!(
                spare.iter().all(|&byte| byte == 0),
                "its result is not extended with zeros"
            );
            shadow.observe(address, old)?;
            shadow.change(address, length, is_done, |number| {
                arithmetic::atomic(Atomic::ALL[usize::from(detail)], number, operand, local);
            });
        }
        Operation::Reduce => {
            let reduction = Reduction::ALL[usize::from(detail % 4)];
            let element = Element::ALL[usize::from(detail / 4)];
            let size = element_bytes(element);
            for (at, fresh) in (address..).step_by(size).zip(source.chunks(size)) {
                shadow.change(at, size, is_done, |old| {
                    arithmetic::reduce(reduction, element, old, fresh)
                });
            }
        }
        Operation::Message | Operation::Fence => {}
    }
    Ok(())
}
