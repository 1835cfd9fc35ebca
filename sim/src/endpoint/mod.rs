//! Two Verilated `ttp_endpoint`s on one cable, each with a MAC and three clocks of its own.

mod mac;
mod traffic;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_gen::Bundle;
use ttpgen_spec::config::Config;

use crate::model::{Oscillator, Part, PartModel};
use crate::node::Node;
use mac::Lane;
pub use mac::MacTiming;

/// The second end's oscillators are slower by this share.
const OFFSET: f64 = 100e-6;
/// Nothing lingers on this cable, so the silence after reset can be this short.
const FRAME_AGE_US: u32 = 8;
/// The longest wait for anything.
const PATIENCE: Duration = Duration::from_millis(5);
const CORE: usize = 0;
const TX: usize = 1;
const RX: usize = 2;

struct End {
    part: Part,
    clocks: [Oscillator; 3],
    cycle: u64,
}

/// Two endpoints, and the user logic around them.
pub struct Endpoints {
    /// The user logic of each end.
    pub nodes: Vec<Node>,
    ends: Vec<End>,
    /// From each end to the other.
    lanes: Vec<Lane>,
    now_ps: u64,
}

impl Endpoints {
    /// Powers both up in a random state, and resets them.
    pub fn new(config: &Config, timing: MacTiming, seed: u64) -> Result<Self> {
        let bundle = Bundle::new(config)?;
        let design = bundle.endpoint().context("mac.adapter is not set")?;
        let model = PartModel::new(design, &config.name)?;
        let mut rng = Rng::with_seed(seed);
        let (mut nodes, mut ends) = (Vec::new(), Vec::new());
        let speed = |end: u64| 1.0 - OFFSET * end as f64;
        for end in 0..2 {
            let part = model.power_up(rng.u64(..))?;
            part.reset();
            let mut node = Node::new(
                &part.pins(),
                config,
                ttpgen_spec::node::mac(1) + end,
                rng.fork(),
            )?;
            node.macs.clear();
            node.keep_setting("max_frame_age", FRAME_AGE_US)?;
            nodes.push(node);
            let clocks = [
                ("clk", config.clock_hz as f64 * speed(end)),
                ("mac_tx_clk", timing.hz * speed(end)),
                ("mac_rx_clk", timing.hz * speed(1 - end)),
            ];
            let clocks =
                clocks.map(|(name, hz)| Oscillator::new(part.pin(name), hz, rng.u64(..9000)));
            ends.push(End {
                part,
                clocks,
                cycle: 0,
            });
        }
        let lane =
            |from: usize| Lane::new(&ends[from].part, &ends[1 - from].part, timing, rng.fork());
        let mut endpoints = Self {
            lanes: (0..2).map(lane).collect(),
            nodes,
            ends,
            now_ps: 0,
        };
        endpoints.run(Duration::from_micros(3 * u64::from(FRAME_AGE_US)))?;
        Ok(endpoints)
    }

    /// Picoseconds since power-up.
    pub fn now_ps(&self) -> u64 {
        self.now_ps
    }

    /// Bytes that an end has put on the wire, with their preambles and gaps.
    pub fn wire_bytes(&self, end: usize) -> u64 {
        self.lanes[end].bytes
    }

    /// Makes this share of the frames, each way, arrive as bad ones.
    pub fn corrupt(&mut self, share: f64) {
        self.lanes
            .iter_mut()
            .for_each(|lane| lane.corruption = share);
    }

    /// Runs for this long.
    pub fn run(&mut self, time: Duration) -> Result<()> {
        let end_ps = self.now_ps + 1000 * time.as_nanos() as u64;
        self.run_until("the time to pass", |endpoints| endpoints.now_ps >= end_ps)
    }

    /// Runs until `done`, which is asked before each cycle of either core.
    pub fn run_until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) -> Result<()> {
        let limit_ps = self.now_ps + 1000 * PATIENCE.as_nanos() as u64;
        while !done(self) {
            ensure!(self.now_ps < limit_ps, "waited {PATIENCE:?} for {what}");
            while self.edge()? != Some(CORE) {}
        }
        Ok(())
    }

    /// Reads a register of one end.
    pub fn read(&mut self, end: usize, register: &str) -> Result<u32> {
        let ticket = self.nodes[end].ask(register)?;
        let mut answer = None;
        self.run_until(register, |endpoints| {
            answer = endpoints.nodes[end].answer(ticket);
            answer.is_some()
        })?;
        Ok(answer.unwrap_or_default())
    }

    /// Makes the next edge of any clock, and returns its domain if it rose.
    fn edge(&mut self) -> Result<Option<usize>> {
        let due = |at: usize| (self.ends[at / 3].clocks[at % 3].next_edge_ps(), at);
        let (now_ps, at) = (1..6).map(due).fold(due(0), Ord::min);
        let (side, domain) = (at / 3, at % 3);
        let end = &mut self.ends[side];
        self.now_ps = now_ps;
        if end.clocks[domain].edge_at(now_ps) != Some(true) {
            end.part.evaluate(now_ps);
            return Ok(None);
        }
        match domain {
            CORE => {
                self.nodes[side].drive(end.cycle);
                self.nodes[side].sample(end.cycle, |_, _| ())?;
            }
            TX => self.lanes[side].sample_sender(now_ps)?,
            _ => {}
        }
        end.part.evaluate(now_ps);
        match domain {
            TX => self.lanes[side].drive_sender(),
            RX => self.lanes[1 - side].drive_receiver(now_ps),
            _ => end.cycle += 1,
        }
        Ok(Some(domain))
    }
}
