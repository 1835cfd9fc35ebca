//! Cores with real timers and single-cycle memories. Core 0 lends a region, which the others see in a window.

use std::time::Duration;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::{RIGHT_ATOMIC, RIGHT_READ, RIGHT_WRITE, Region, Status, Window};

use crate::bench::pair::PATIENCE_CYCLES;
use crate::memory::{Command, Completion, Memory, Remote};
use crate::network::{Network, Setup};
use crate::wire::Faults;

const SEED: u64 = 1;
/// The lender's core, and the first of the others.
pub const LENDER: usize = 0;
pub const USER: usize = 1;
/// The windows show it at the same addresses.
pub const REGION: Region = Region {
    base: 0x1000_0000,
    size: 4 << 20,
    rights: RIGHT_READ | RIGHT_WRITE | RIGHT_ATOMIC,
    key: 0x5eed,
};

pub struct Pool {
    pub network: Network,
    pub rng: Rng,
}

impl Pool {
    /// The cores' silence after reset is over, and they have no link yet.
    pub fn new(config: &Config, users: usize, delay: Duration, loss: f64) -> Result<Self> {
        let mut network = Network::new(&Setup::new(vec![config; 1 + users], SEED))?;
        let window = Window {
            base: REGION.base,
            size: REGION.size,
            node: network.nodes[LENDER].id(),
            remote: REGION.base,
            key: REGION.key,
        };
        network.nodes[LENDER].keep_writes(&REGION.writes(0));
        (network.nodes[USER..].iter_mut()).for_each(|node| node.keep_writes(&window.writes(0)));
        network.wait_out_silence()?;
        let delay = network.cycles_in(delay);
        network.wire.set_faults(Faults {
            delay,
            loss,
            ..Faults::default()
        });
        let rng = Rng::with_seed(SEED);
        Ok(Self { network, rng })
    }

    /// One user on a clean wire, with both links open.
    pub fn open(config: &Config, delay: Duration) -> Result<Self> {
        let mut pool = Self::new(config, 1, delay, 0.0)?;
        pool.complete(Command::read(pool.at(REGION.base), 0, 8))?;
        Ok(pool)
    }

    pub fn at(&self, address: u64) -> Remote {
        let (node, key) = (self.network.nodes[LENDER].id(), REGION.key);
        Remote { node, key, address }
    }

    pub fn memory(&mut self, core: usize) -> &mut Memory {
        self.network.nodes[core].memory()
    }

    /// Puts random bytes in a core's memory, and returns them.
    pub fn fill(&mut self, core: usize, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.rng.fill(&mut bytes);
        self.memory(core).ram.bytes.write(address, &bytes);
        bytes
    }

    /// Runs until every burst and command has ended.
    pub fn settle(&mut self) -> Result<()> {
        let left = |network: &Network| -> usize {
            let memories = network.nodes.iter().flat_map(|node| &node.memory);
            (memories.map(|it| it.manager.outstanding() + it.commands.outstanding())).sum()
        };
        while let before @ 1.. = left(&self.network) {
            let has_moved = |network: &mut Network| left(network) < before;
            (self.network).run_until("a response or a completion", PATIENCE_CYCLES, has_moved)?;
        }
        Ok(())
    }

    /// Runs one of the user's commands, and returns the cycles from its beat to its completion's.
    pub fn complete(&mut self, command: Command) -> Result<u64> {
        self.memory(USER).commands.send(command);
        self.settle()?;
        let ended = self.completions(USER)?;
        Ok(ended.iter().map(|it| it.cycle - it.issued).sum())
    }

    /// Takes a core's completions, which must all be Done.
    pub fn completions(&mut self, core: usize) -> Result<Vec<Completion>> {
        let ended = Vec::from(std::mem::take(&mut self.memory(core).commands.completions));
        for &Completion { status, .. } in &ended {
            ensure!(
                status == Status::Done,
                "a command of core {core} ended as {status:?}"
            );
        }
        Ok(ended)
    }
}
