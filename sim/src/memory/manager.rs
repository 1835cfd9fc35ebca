//! An AXI4 manager, which makes loads and stores on `s_axi_mem`.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::channel::{Channels, ReadBeat, WriteBeat, noise};
use super::checker::Checker;
use super::{Burst, Paces, Response};
use crate::model::Pins;
use crate::node::Pace;

/// How a burst ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Loads and stores are numbered together, from 0.
    pub ticket: u64,
    pub burst: Burst,
    pub response: Response,
    /// What was loaded, in the order of [`Burst::addresses`].
    pub data: Vec<u8>,
    /// The cycle in which the address was first offered.
    pub offered: u64,
    /// That in which it was taken.
    pub taken: u64,
    /// That in which B, or the last beat of R, was taken.
    pub answered: u64,
}

/// The loads or the stores that have no answer yet.
#[derive(Default)]
struct Queue {
    bursts: VecDeque<Answer>,
    /// Those whose address has been taken.
    taken: usize,
}

impl Queue {
    fn offer(&mut self, cycle: u64) -> Option<Burst> {
        let next = self.bursts.get_mut(self.taken)?;
        next.offered = cycle;
        Some(next.burst)
    }

    fn take(&mut self, cycle: u64) {
        self.bursts[self.taken].taken = cycle;
        self.taken += 1;
    }

    fn answer(&mut self, response: Response, answered: u64) -> Option<Answer> {
        self.taken -= 1;
        let oldest = self.bursts.pop_front()?;
        Some(Answer {
            response,
            answered,
            ..oldest
        })
    }
}

/// The channels do not wait for each other, so data may come before its address.
pub struct Manager {
    pub paces: Paces,
    /// Bursts may be illegal, and strobes may lie beside their bytes.
    pub breaks_rules: bool,
    /// Answers to stores, oldest first.
    pub stores: VecDeque<Answer>,
    /// Answers to loads, oldest first.
    pub loads: VecDeque<Answer>,
    writes: Queue,
    reads: Queue,
    beats: VecDeque<WriteBeat>,
    beats_read: usize,
    tickets: u64,
    port: Channels,
    checker: Checker,
}

impl Manager {
    pub(super) fn new(pins: &Pins) -> Result<Self> {
        Ok(Self {
            paces: Paces::default(),
            breaks_rules: false,
            stores: VecDeque::new(),
            loads: VecDeque::new(),
            writes: Queue::default(),
            reads: Queue::default(),
            beats: VecDeque::new(),
            beats_read: 0,
            tickets: 0,
            port: Channels::new(pins, "s_axi_mem")?,
            checker: Checker::default(),
        })
    }

    /// Queues a store of `bytes`, as one burst of the full width, and returns its ticket.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> u64 {
        let burst = Burst::covering(address, bytes.len(), self.port.width);
        self.store(burst, &Vec::from_iter(bytes.iter().copied().map(Some)))
    }

    /// Queues a load of just these bytes, as one burst, which is narrow if it has to be.
    pub fn read(&mut self, address: u64, length: usize) -> u64 {
        let end = (address + length as u64) | self.port.width as u64;
        self.load(Burst::covering(address, length, 1 << end.trailing_zeros()))
    }

    /// Queues any store. `bytes` go to [`Burst::addresses`]; where there is none, the strobe is low.
    pub fn store(&mut self, burst: Burst, bytes: &[Option<u8>]) -> u64 {
        let (width, mut bytes) = (self.port.width, bytes.iter());
        let mut rng = Rng::with_seed(self.tickets);
        for number in 0..burst.beats() {
            let mut beat = WriteBeat {
                data: noise(width, &mut rng),
                strobes: 0,
                last: number + 1 == burst.beats(),
            };
            for (address, byte) in burst.beat(number).zip(&mut bytes) {
                let lane = address as usize % width;
                beat.data[lane] = byte.unwrap_or(beat.data[lane]);
                beat.strobes |= u64::from(byte.is_some()) << lane;
            }
            self.beats.push_back(beat);
        }
        let pending = self.pending(burst);
        self.writes.bursts.push_back(pending);
        self.tickets - 1
    }

    /// Queues any load.
    pub fn load(&mut self, burst: Burst) -> u64 {
        let pending = self.pending(burst);
        self.reads.bursts.push_back(pending);
        self.tickets - 1
    }

    fn pending(&mut self, burst: Burst) -> Answer {
        self.tickets += 1;
        Answer {
            ticket: self.tickets - 1,
            burst,
            response: Response::Okay,
            data: Vec::new(),
            offered: 0,
            taken: 0,
            answered: 0,
        }
    }

    /// Bursts that have been queued, and not answered.
    pub fn outstanding(&self) -> usize {
        self.writes.bursts.len() + self.reads.bursts.len()
    }

    /// Those of them whose address has not been taken.
    pub fn waiting(&self) -> usize {
        self.outstanding() - self.writes.taken - self.reads.taken
    }

    pub(super) fn reset(&mut self) {
        (self.writes, self.reads, self.beats, self.beats_read) = Default::default();
        self.checker = Checker::default();
        let Channels { aw, w, ar, .. } = &self.port;
        [&aw.valid, &w.valid, &ar.valid]
            .iter()
            .for_each(|valid| valid.drive(false));
    }

    pub(super) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        let Self {
            port,
            checker,
            paces,
            ..
        } = self;
        let mut may = |pace: Pace| checker.is_awake && pace.allows(cycle, rng);
        port.aw.offer(checker.aw.holds(), || {
            may(paces.aw).then(|| self.writes.offer(cycle))?
        });
        port.w.offer(checker.w.holds(), || {
            may(paces.w).then(|| self.beats.pop_front())?
        });
        port.ar.offer(checker.ar.holds(), || {
            may(paces.ar).then(|| self.reads.offer(cycle))?
        });
        port.b.ready.drive(may(paces.b));
        port.r.ready.drive(may(paces.r));
    }

    pub(super) fn sample(&mut self, cycle: u64) -> Result<()> {
        let seen = self.port.look();
        self.checker.lenient = self.breaks_rules;
        self.checker.watch(&seen, self.port.width)?;
        if seen.aw.taken().is_some() {
            self.writes.take(cycle);
        }
        if seen.ar.taken().is_some() {
            self.reads.take(cycle);
        }
        if let Some(reply) = seen.b.taken() {
            self.stores
                .extend(self.writes.answer(reply.response, cycle));
        }
        seen.r
            .taken()
            .map_or(Ok(()), |beat| self.receive(beat, cycle))
    }

    fn receive(&mut self, beat: &ReadBeat, cycle: u64) -> Result<()> {
        let (load, number) = (&mut self.reads.bursts[0], self.beats_read);
        let (burst, response) = (load.burst, beat.reply.response);
        ensure!(
            number == 0 || response == load.response,
            "rresp changed from {:?} to {response:?} in beat {number} of {burst:x?}",
            load.response
        );
        ensure!(
            response == Response::Okay || beat.data.iter().all(|&byte| byte == 0),
            "beat {number} of {burst:x?} has {response:?}, and data that is not zero"
        );
        load.response = response;
        let byte = |address| beat.data[address as usize % self.port.width];
        load.data.extend(burst.beat(number).map(byte));
        self.beats_read = if beat.last { 0 } else { number + 1 };
        if beat.last {
            self.loads.extend(self.reads.answer(response, cycle));
        }
        Ok(())
    }
}
