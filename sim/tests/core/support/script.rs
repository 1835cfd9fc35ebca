//! One core, whose peers the test plays frame by frame. Times are in ticks.

use anyhow::{Context, Result, ensure};
use ttpgen_sim::frame::{Frame, Opcode};
use ttpgen_sim::harness::{Packet, Setup};
use ttpgen_spec::event::Event;

use super::{Lab, TICK, Trial};

/// Long enough for the core to answer a frame, and shorter than its shortest timeout.
const ANSWER_TICKS: u64 = 24;

/// The far end of one link.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub node: u32,
    pub vc: u8,
}

impl Peer {
    /// A frame from this peer to the core, with both IDs 0 and no payload.
    pub fn frame(self, opcode: Opcode) -> Frame {
        Frame::new(opcode, self.node, Script::CORE, self.vc)
    }
}

pub struct Script {
    pub lab: Lab,
}

impl Script {
    /// The core's node.
    pub const CORE: u32 = 1;

    /// A core with short timers, ready to talk.
    pub fn new(trial: &mut Trial) -> Result<Self> {
        let setup = trial.setup(1);
        Self::of(trial, &setup)
    }

    pub fn of(trial: &Trial, setup: &Setup) -> Result<Self> {
        let mut lab = Lab::hurried(trial, setup)?;
        lab.wake()?;
        Ok(Self { lab })
    }

    /// Resets the core, and waits until it may talk again.
    pub fn restart(&mut self) -> Result<()> {
        self.lab.nodes[0].reset();
        self.lab.wake()
    }

    /// Queues a frame for the core. Frames queued together arrive back to back.
    pub fn feed(&mut self, frame: Frame) -> Result<()> {
        self.lab.inject(0, frame.to_bytes(), false)
    }

    /// Has the core's user send a packet to `peer`.
    pub fn send(&mut self, peer: Peer, data: impl Into<Vec<u8>>) {
        self.lab.nodes[0].senders[usize::from(peer.vc)].send(peer.node, data);
    }

    /// The core's next frame, if it comes within `ticks`.
    pub fn next_frame(&mut self, ticks: u64) -> Result<Option<Frame>> {
        let end = self.lab.cycle() + ticks * TICK;
        while self.lab.wire.strays.is_empty() && self.lab.cycle() < end {
            self.lab.step()?;
        }
        let parse = |bytes: Vec<u8>| {
            Frame::parse(&bytes).with_context(|| format!("the core sent {bytes:02x?}"))
        };
        self.lab.wire.strays.pop_front().map(parse).transpose()
    }

    /// The core's next frame, which must come promptly and have this opcode.
    pub fn expect(&mut self, opcode: Opcode) -> Result<Frame> {
        let frame = self
            .next_frame(ANSWER_TICKS)?
            .with_context(|| format!("no {opcode:?} came"))?;
        ensure!(
            frame.opcode == opcode,
            "expected {opcode:?}, but the core sent {frame}"
        );
        Ok(frame)
    }

    /// Runs for `ticks`, and returns every frame of the core that has not been taken yet.
    pub fn frames_during(&mut self, ticks: u64) -> Result<Vec<Frame>> {
        self.lab.run(ticks * TICK)?;
        std::iter::from_fn(|| self.next_frame(0).transpose()).collect()
    }

    /// The same, for just as long as answers take.
    pub fn answers(&mut self) -> Result<Vec<Frame>> {
        self.frames_during(ANSWER_TICKS)
    }

    /// Takes the packets delivered so far on a VC.
    pub fn delivered(&mut self, vc: u8) -> Vec<Packet> {
        self.lab.nodes[0].readers[usize::from(vc)]
            .packets
            .drain(..)
            .collect()
    }

    /// Takes the events reported so far.
    pub fn events(&mut self) -> Vec<Event> {
        self.lab.nodes[0].events.drain(..).collect()
    }
}
