//! Random loads, stores and commands. They crowd around a few page edges, so that many overlap.

use std::ops::Range;

use fastrand::Rng;

use crate::memory::prelude::*;

/// Each initiator has this much of a region to itself.
const SHARE: u64 = 0x8_0000;
/// The upper part of that is for writes with an immediate, which nothing else overwrites.
const MAILBOX: u64 = 0x1_0000;
const SPOTS: u64 = 6;
/// The most deeds of one class that a core has under way.
const DEPTH: usize = 24;

/// Where each memory gives errors: beside a spot, in each mailbox, and in local memory.
pub fn faulty(cores: usize) -> Vec<Range<u64>> {
    let shares = (0..cores as u64).map(|from| BASE + from * SHARE);
    let starts = shares.flat_map(|share| [share + 0x2080, share + MAILBOX + 0x800]);
    let starts = starts.chain([LOCAL + 0x1000, LOCAL + 0x4000]);
    starts.map(|start| start..start + 64).collect()
}

pub struct Source {
    rng: Rng,
    /// The bytes of its mailboxes that each core has used.
    mailed: Vec<u64>,
}

impl Source {
    pub fn new(rng: Rng, cores: usize) -> Self {
        Self {
            rng,
            mailed: vec![0; cores],
        }
    }

    /// Starts a few deeds of one class, but for those that would race with another class.
    pub fn start_some(&mut self, audit: &mut Audit, from: usize, to: usize) {
        let class = self.rng.usize(..4).min(2);
        for _ in 0..self.pick(&[1, 1, 2, 8]) {
            if audit.under_way(from)[class] >= DEPTH {
                return;
            }
            let deed = match class {
                0 => Deed::Load(self.burst(audit, from, to)),
                1 => {
                    let (burst, share) = (
                        self.burst(audit, from, to),
                        self.pick(&[1.0, 1.0, 1.0, 0.95, 0.5, 0.0]),
                    );
                    let byte = |_| (self.rng.f32() < share).then(|| self.rng.u8(..));
                    Deed::Store(burst, burst.addresses().map(byte).collect())
                }
                _ => self.command(audit, from, to),
            };
            if !audit.clashes(from, &deed) {
                audit.start(from, deed);
            }
        }
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.rng.usize(..among.len())]
    }

    fn offset(&mut self, from: usize) -> u64 {
        let spot = from as u64 * SHARE + 0x2000 * self.rng.u64(1..=SPOTS);
        let reach = self.pick(&[16, 64, 300, 2000]);
        spot - reach + self.rng.u64(..2 * reach)
    }

    fn burst(&mut self, audit: &mut Audit, from: usize, to: usize) -> Burst {
        let (width, offset) = (audit.bed.width, self.offset(from));
        let widest = width.ilog2() as u8;
        let size = if self.rng.bool() {
            widest
        } else {
            self.rng.u8(..=widest)
        };
        let (kind, len) = match self.rng.u8(..40) {
            0..4 => (BurstKind::Wrap, self.pick(&[1, 3, 7, 15])),
            4..8 => (BurstKind::Fixed, self.rng.u8(..16)),
            8 => (BurstKind::Incr, self.rng.u8(..)),
            9..20 => (BurstKind::Incr, self.rng.u8(..16)),
            _ => (BurstKind::Incr, 0),
        };
        let address = match self.rng.u8(..50) {
            0 => seen(to, offset % PAGE_BYTES) - PAGE_BYTES,
            1 => seen(to, SIZE + offset % (2 * PAGE_BYTES)),
            _ if kind == BurstKind::Wrap => seen(to, offset >> size << size),
            _ => seen(to, offset),
        };
        let mut burst = Burst {
            id: self.rng.u8(..),
            address,
            len,
            size,
            kind,
        };
        audit.bed.memory(from).manager.breaks_rules = true;
        while kind == BurstKind::Incr && burst.flaw(width).is_some() && self.rng.u8(..20) > 0 {
            burst.len /= 2;
        }
        burst
    }

    fn command(&mut self, audit: &mut Audit, from: usize, to: usize) -> Deed {
        let longest = self.pick(&[9, 9, 40, 40, 40, 300, 300, 1100, 1100, 5000]);
        let (mut length, mut offset) = (self.rng.u32(..=longest), self.offset(from));
        let (operation, mut detail) = (self.pick(Operation::ALL), 0);
        length = length.max((operation == Operation::Message).into());
        let mut local = audit.local(from, self.rng.u64(..64), length);
        let mut size = 1;
        match operation {
            Operation::WriteImmediate => {
                offset = from as u64 * SHARE + MAILBOX + self.mailed[from];
                self.mailed[from] += u64::from(length);
            }
            Operation::Atomic => {
                (size, detail) = (self.pick(&[4, 8]), self.pick(Atomic::ALL).code());
                let held = audit
                    .bed
                    .memory(to)
                    .ram
                    .bytes
                    .read(BASE + offset / size * size, 8);
                (length, local) = (size as u32, u64::from_le_bytes(held.try_into().unwrap()));
            }
            Operation::Reduce => {
                let element = self.pick(Element::ALL);
                (size, detail) = (
                    element_bytes(element) as u64,
                    self.pick(Reduction::ALL).on(element),
                );
            }
            _ => {}
        }
        let length = length / size as u32 * size as u32;
        let mut command = Command::new(operation, at(to, offset / size * size), local, length);
        (command.detail, command.operand) = (detail, self.rng.u64(..));
        match self.rng.u8(..50) {
            0 => command.remote.key ^= 1 << self.rng.u8(..32),
            1 => command.remote.address = BASE - 8,
            2 => command.remote.address = BASE + SIZE - u64::from(length).saturating_sub(1) / 8 * 8,
            3 => command.operation = self.rng.u8(Operation::ALL.len() as u8..),
            _ => {}
        }
        let source = if operation == Operation::Atomic {
            0
        } else {
            length
        };
        Deed::Command(command, audit.bed.noise(source as usize))
    }
}
