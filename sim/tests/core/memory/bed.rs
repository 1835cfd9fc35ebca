//! Cores that lend each other a region, and see each other's through a window.

use std::ops::{Deref, DerefMut};

use ttpgen_sim::harness::Setup;

use super::prelude::*;

pub struct Bed {
    /// The bytes of a beat.
    pub width: usize,
    pub rng: fastrand::Rng,
    lab: Lab,
    commands: u16,
}

impl Bed {
    /// Each core has its region as entry 0, and the window of core N as entry N.
    pub fn new(trial: &mut Trial, cores: usize) -> Result<Self> {
        let setup = trial.setup(cores);
        Self::of(trial, &setup)
    }

    pub fn of(trial: &mut Trial, setup: &Setup) -> Result<Self> {
        let lab = Lab::hurried(trial, setup)?;
        Self::with_regions(trial, lab)
    }

    pub fn with_regions(trial: &mut Trial, mut lab: Lab) -> Result<Self> {
        let cores = lab.nodes.len();
        for (core, node) in lab.nodes.iter_mut().enumerate() {
            node.keep_writes(&region(core).writes(0));
            for peer in (0..cores).filter(|&peer| peer != core) {
                node.keep_writes(&window(peer).writes(peer));
            }
        }
        Self::around(trial, lab)
    }

    /// Core 0 has the engine. The others have none, and so have ports on all their VCs.
    pub fn among_plain(trial: &mut Trial, cores: usize) -> Result<Self> {
        let mut setup = trial.setup(cores);
        (setup.cores[1..].iter_mut()).for_each(|(config, _)| config.memory_enabled = false);
        Self::of(trial, &setup)
    }

    /// It opens nothing.
    pub fn around(trial: &mut Trial, mut lab: Lab) -> Result<Self> {
        lab.wake()?;
        Ok(Self {
            lab,
            width: trial.config.data_width / 8,
            rng: trial.rng.fork(),
            commands: 0,
        })
    }

    pub fn memory(&mut self, core: usize) -> &mut Memory {
        self.nodes[core].memory()
    }

    pub fn noise(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.rng.fill(&mut bytes);
        bytes
    }

    /// Ends the stalls on all of a core's memory ports.
    pub fn unpace(&mut self, core: usize) {
        let Memory {
            manager,
            ram,
            commands,
            messages,
        } = self.memory(core);
        (
            manager.paces,
            ram.paces,
            ram.read_latency,
            ram.write_latency,
        ) = Default::default();
        (commands.pace, commands.completion_pace, messages.pace) = Default::default();
    }

    /// Writes registers by their addresses, and waits for that.
    pub fn write_all(&mut self, core: usize, writes: &[(u16, u32)]) -> Result<()> {
        (writes.iter()).try_for_each(|&(address, value)| self.write_at(core, address, value))
    }

    /// Has `core` drop its link with `peer`.
    pub fn abort(&mut self, core: usize, peer: usize, vc: usize) -> Result<()> {
        self.nodes[core].post("link_abort", link(peer, vc))
    }

    /// The bursts that a core's memory has taken.
    pub fn touches(&mut self, core: usize) -> u64 {
        self.memory(core).ram.reads + self.memory(core).ram.writes
    }

    /// Puts random bytes in a core's memory, and returns them.
    pub fn fill(&mut self, core: usize, address: u64, length: usize) -> Vec<u8> {
        let bytes = self.noise(length);
        self.memory(core).ram.bytes.write(address, &bytes);
        bytes
    }

    pub fn expect_bytes(&mut self, core: usize, address: u64, expected: &[u8]) -> Result<()> {
        let found = self.memory(core).ram.bytes.read(address, expected.len());
        same_bytes(
            &format!("core {core}'s memory at {address:#x}"),
            &found,
            expected,
        )
    }

    /// Runs until every burst has its answer, and every command its completion.
    pub fn settle(&mut self) -> Result<()> {
        let left = |network: &mut ttpgen_sim::harness::Network| -> usize {
            let memories = network.nodes.iter().flat_map(|node| &node.memory);
            memories
                .map(|it| it.manager.outstanding() + it.commands.outstanding())
                .sum()
        };
        while let before @ 1.. = left(self) {
            let what = format!("the end of any of {before} bursts and commands");
            self.run_until(&what, 4 * PATIENCE, |network| left(network) < before)?;
        }
        Ok(())
    }

    /// Queues a command under a new ID.
    pub fn send(&mut self, core: usize, command: Command) {
        self.commands = self.commands.wrapping_add(0x9E37);
        let id = self.commands;
        self.memory(core).commands.send(Command { id, ..command });
    }

    /// Runs one command, which must end with `status`.
    pub fn complete(
        &mut self,
        core: usize,
        command: Command,
        status: Status,
    ) -> Result<Completion> {
        self.send(core, command);
        self.settle()
            .with_context(|| format!("after {command:x?}"))?;
        let completion = self.memory(core).commands.completions.pop_back().unwrap();
        let found = completion.status;
        ensure!(
            found == status,
            "{command:x?} ended as {found:?}, not as {status:?}"
        );
        Ok(completion)
    }

    /// Runs one store, which must get `response`.
    pub fn store(
        &mut self,
        core: usize,
        address: u64,
        bytes: &[u8],
        response: Response,
    ) -> Result<Answer> {
        self.memory(core).manager.write(address, bytes);
        self.settle().context("after a store")?;
        answered(
            self.memory(core).manager.stores.pop_back(),
            "store",
            response,
        )
    }

    /// Runs one load, which must get `response`.
    pub fn load(
        &mut self,
        core: usize,
        address: u64,
        length: usize,
        response: Response,
    ) -> Result<Answer> {
        self.memory(core).manager.read(address, length);
        self.settle().context("after a load")?;
        answered(self.memory(core).manager.loads.pop_back(), "load", response)
    }

    /// Takes a core's completions, and returns their statuses.
    pub fn statuses(&mut self, core: usize) -> Vec<Status> {
        let completions = self.memory(core).commands.completions.drain(..);
        completions.map(|completion| completion.status).collect()
    }

    /// From now on, keeps the frames between the cores.
    pub fn record(&mut self) -> Frames {
        let frames = Frames::default();
        let kept = frames.clone();
        self.wire.set_filter(move |frame| {
            kept.keep(frame);
            Verdict::Pass
        });
        frames
    }

    /// The arrivals that a core has had, once they have had time to come.
    pub fn arrivals(&mut self, core: usize) -> Result<Vec<Completion>> {
        self.run(MAIL_CYCLES)?;
        Ok(self.memory(core).commands.arrivals.drain(..).collect())
    }
}

fn answered(answer: Option<Answer>, what: &str, response: Response) -> Result<Answer> {
    let answer = answer.unwrap();
    let (burst, found) = (answer.burst, answer.response);
    ensure!(
        found == response,
        "the {what} {burst:x?} got {found:?}, not {response:?}"
    );
    Ok(answer)
}

impl Deref for Bed {
    type Target = Lab;

    fn deref(&self) -> &Lab {
        &self.lab
    }
}

impl DerefMut for Bed {
    fn deref_mut(&mut self) -> &mut Lab {
        &mut self.lab
    }
}
