//! Commands and completions, field by field.

use anyhow::{Context, Result, ensure};
use ttpgen_spec::memory::command::{self, COMPLETION_BYTES, completion};
use ttpgen_spec::memory::{Atomic, Element, Operation, Reduction, Status};

use super::channel::Lanes;

/// A place in a peer's memory, and the key to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remote {
    pub node: u32,
    pub key: u32,
    pub address: u64,
}

/// Any command, valid or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The code of an [`Operation`].
    pub operation: u8,
    pub detail: u8,
    pub id: u16,
    pub remote: Remote,
    pub length: u32,
    /// Or an atomic's comparand.
    pub local: u64,
    /// Or an immediate.
    pub operand: u64,
}

impl Command {
    pub fn new(operation: Operation, remote: Remote, local: u64, length: u32) -> Self {
        Self {
            operation: operation.code(),
            remote,
            local,
            length,
            ..Self::default()
        }
    }

    pub fn write(to: Remote, local: u64, length: u32) -> Self {
        Self::new(Operation::Write, to, local, length)
    }

    pub fn write_immediate(to: Remote, local: u64, length: u32, immediate: u64) -> Self {
        Self {
            operand: immediate,
            ..Self::new(Operation::WriteImmediate, to, local, length)
        }
    }

    pub fn read(from: Remote, local: u64, length: u32) -> Self {
        Self::new(Operation::Read, from, local, length)
    }

    pub fn message(to: Remote, local: u64, length: u32) -> Self {
        Self::new(Operation::Message, to, local, length)
    }

    pub fn atomic(at: Remote, atomic: Atomic, length: u32, operand: u64, comparand: u64) -> Self {
        Self {
            detail: atomic.code(),
            operand,
            ..Self::new(Operation::Atomic, at, comparand, length)
        }
    }

    pub fn reduce(to: Remote, reduction: Reduction, on: Element, local: u64, length: u32) -> Self {
        Self {
            detail: reduction.on(on),
            ..Self::new(Operation::Reduce, to, local, length)
        }
    }

    pub fn fence() -> Self {
        Self::new(Operation::Fence, Remote::default(), 0, 0)
    }

    pub(super) fn encode(&self) -> Lanes {
        let mut bytes = [0; _];
        for (field, value) in [
            (command::OPERATION, self.operation.into()),
            (command::DETAIL, self.detail.into()),
            (command::NODE, self.remote.node.into()),
            (command::ID, self.id.into()),
            (command::KEY, self.remote.key.into()),
            (command::LENGTH, self.length.into()),
            (command::REMOTE, self.remote.address),
            (command::LOCAL, self.local),
            (command::OPERAND, self.operand),
        ] {
            field.write(&mut bytes, value);
        }
        bytes
    }
}

/// The end of a command, or an arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The code of an [`Operation`].
    pub operation: u8,
    pub status: Status,
    pub node: u32,
    pub is_arrival: bool,
    pub id: u16,
    pub key: u32,
    pub length: u32,
    pub value: u64,
    /// The cycle in which its command was taken; 0 in an arrival.
    pub issued: u64,
    /// That in which it was taken itself.
    pub cycle: u64,
}

impl Completion {
    pub(super) fn decode(mut bytes: Lanes, cycle: u64) -> Result<Self> {
        let whole = bytes;
        let mut take = |field: ttpgen_spec::memory::BitField| {
            field.write(&mut bytes, 0);
            field.read(&whole)
        };
        let status = take(completion::STATUS) as u8;
        let completion = Self {
            operation: take(completion::OPERATION) as u8,
            status: Status::from_code(status).with_context(|| format!("its status is {status}"))?,
            node: take(completion::NODE) as u32,
            is_arrival: take(completion::ARRIVAL) != 0,
            id: take(completion::ID) as u16,
            key: take(completion::KEY) as u32,
            length: take(completion::LENGTH) as u32,
            value: take(completion::VALUE),
            issued: 0,
            cycle,
        };
        let spare = &bytes[..COMPLETION_BYTES];
        ensure!(
            spare.iter().all(|&byte| byte == 0),
            "it has spare bits set: {spare:02x?}"
        );
        Ok(completion)
    }
}
