//! Cores that talk to each other under the scoreboard's eye.

use anyhow::{Result, ensure};
use fastrand::Rng;
use ttpgen_sim::harness::{Node, Pace};
use ttpgen_spec::event::EventKind;

use super::scoreboard::{Route, Scoreboard};
use super::{GIVE_UP, Lab, TICK, Trial};

/// A wait fails after this many cycles in which nothing was delivered or reported.
const WATCHDOG_CYCLES: u64 = 2 * GIVE_UP * TICK;
/// Cycles of quiet after which no more is expected to come out.
const QUIET_CYCLES: u64 = 600;

/// Advance it only through its own methods, or the scoreboard misses cycles.
pub struct Rig {
    pub lab: Lab,
    pub board: Scoreboard,
    rng: Rng,
    packets: u8,
}

impl Rig {
    /// `cores` like cores with short timers, ready to talk.
    pub fn new(trial: &mut Trial, cores: usize) -> Result<Self> {
        Self::of(trial, &vec![true; cores])
    }

    /// The same, with each core's extensions on or off.
    pub fn of(trial: &mut Trial, extended: &[bool]) -> Result<Self> {
        let setup = trial.setup(extended.len());
        let mut lab = Lab::hurried(trial, &setup)?;
        for (node, &extended) in lab.nodes.iter_mut().zip(extended) {
            node.keep_setting("extensions", extended.into())?;
        }
        lab.wake()?;
        Ok(Self::around(trial, lab, extended))
    }

    pub fn around(trial: &mut Trial, lab: Lab, extended: &[bool]) -> Self {
        Self {
            lab,
            board: Scoreboard::new(&trial.config, extended),
            rng: trial.rng.fork(),
            packets: 0,
        }
    }

    pub fn node(&mut self, core: usize) -> &mut Node {
        &mut self.lab.nodes[core]
    }

    /// Queues a packet of random bytes. `to` may be past the last core.
    pub fn send(&mut self, from: usize, to: usize, vc: usize, length: usize) {
        let mut data = vec![0; length];
        self.rng.fill(&mut data);
        // Even the shortest packets must differ from their neighbours.
        self.packets = self.packets.wrapping_add(1);
        data[0] = self.packets;
        self.node(from).senders[vc].send(to as u32 + 1, data.clone());
        self.board.offer(Route { from, to, vc }, data);
    }

    /// Queues `packets` of mixed lengths on every VC, both ways between two cores.
    pub fn exchange(&mut self, trial: &mut Trial, a: usize, b: usize, packets: usize) {
        for (from, to) in [(a, b), (b, a)] {
            for vc in trial.config.user_vcs() {
                (0..packets).for_each(|_| self.send(from, to, vc, trial.length()));
            }
        }
    }

    /// Gives every sender and reader a pace of its own.
    pub fn stall_at_random(&mut self) {
        let mut pace = || match self.rng.u8(..3) {
            0 => Pace::Always,
            1 => Pace::Random(0.2 + 0.7 * self.rng.f32()),
            _ => Pace::Bursts {
                on: self.rng.u64(300..3000),
                off: self.rng.u64(1..3000),
            },
        };
        for node in &mut self.lab.nodes {
            node.senders
                .iter_mut()
                .for_each(|sender| sender.pace = pace());
            node.readers
                .iter_mut()
                .for_each(|reader| reader.pace = pace());
        }
    }

    pub fn reset(&mut self, core: usize) {
        self.node(core).reset();
        self.board.reset(core);
    }

    /// Asks `core` to close its link to `peer`.
    pub fn close(&mut self, core: usize, peer: usize, vc: usize) -> Result<()> {
        self.node(core)
            .post("link_close", (vc << 24 | (peer + 1)) as u32)
    }

    /// Asks `core` to drop its link to `peer` at once.
    pub fn abort(&mut self, core: usize, peer: usize, vc: usize) -> Result<()> {
        self.node(core)
            .post("link_abort", (vc << 24 | (peer + 1)) as u32)
    }

    fn step(&mut self) -> Result<()> {
        let cycle = self.lab.cycle();
        self.lab.step()?;
        self.board.watch(&mut self.lab.nodes, cycle)
    }

    pub fn run(&mut self, cycles: u64) -> Result<()> {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Reads a register, with the scoreboard watching meanwhile.
    pub fn read(&mut self, core: usize, register: &str) -> Result<u32> {
        let ticket = self.node(core).ask(register)?;
        loop {
            self.step()?;
            if let Some(value) = self.node(core).answer(ticket) {
                return Ok(value);
            }
        }
    }

    /// Runs until `done`, for as long as there is progress.
    pub fn run_until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) -> Result<()> {
        let start = self.lab.cycle();
        while !done(self) {
            let since = self.board.last_progress.max(start);
            ensure!(
                self.lab.cycle() - since < WATCHDOG_CYCLES,
                "no progress since cycle {since}, while waiting for {what}; {}",
                self.backlog()
            );
            self.step()?;
        }
        Ok(())
    }

    fn backlog(&self) -> String {
        let of_node = |node: &Node| -> Vec<_> {
            (node.senders.vcs().zip(node.senders.iter()))
                .map(|(vc, sender)| (sender.waiting(), node.tx_idle(vc)))
                .collect()
        };
        format!(
            "(packets waiting, tx_idle) by core and VC: {:?}",
            self.lab.nodes.iter().map(of_node).collect::<Vec<_>>()
        )
    }

    /// Runs until all is sent and read, checks the contract, and returns how many packets were lost.
    pub fn finish(&mut self) -> Result<usize> {
        let mut quiet = 0;
        self.run_until("all traffic to end", |rig| {
            let is_done = |node: &Node| {
                node.has_sent_all() && !node.readers.iter().any(|reader| reader.is_busy())
            };
            quiet = if rig.lab.nodes.iter().all(is_done) {
                quiet + 1
            } else {
                0
            };
            quiet > QUIET_CYCLES
        })?;
        self.board.close_books()
    }

    /// As [`Self::finish`], where nothing may be lost or reported as unknown.
    pub fn finish_whole(&mut self) -> Result<()> {
        let lost = self.finish()?;
        let unknown: Vec<_> = self
            .board
            .events
            .iter()
            .filter(|(_, event)| event.unknown > 0)
            .collect();
        ensure!(
            lost == 0 && unknown.is_empty(),
            "{lost} packets were lost; (core, event) {unknown:?}"
        );
        Ok(())
    }

    /// As [`Self::finish_whole`], where no link may have ended either.
    pub fn finish_unbroken(&mut self) -> Result<()> {
        self.finish_whole()?;
        let ended: Vec<_> = self
            .board
            .events
            .iter()
            .filter(|(_, event)| event.kind != EventKind::Up)
            .collect();
        ensure!(ended.is_empty(), "links ended: (core, event) {ended:?}");
        Ok(())
    }
}
