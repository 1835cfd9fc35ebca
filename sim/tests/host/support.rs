//! An engine alone, whose peer is played frame by frame.

use std::time::Duration;

use ttpgen_host::{Engine, Event, Incoming, Link, Piece, Settings};
use ttpgen_sim::frame::mac;
pub use ttpgen_sim::frame::{Frame, Opcode};

/// The engine's node, unless a test chooses another.
pub const HOST: u32 = 1;

#[derive(Clone, Copy)]
pub struct Peer {
    pub node: u32,
    pub vc: u8,
}

impl Peer {
    pub fn frame(self, opcode: Opcode) -> Frame {
        Frame::new(opcode, self.node, HOST, self.vc)
    }

    pub fn link(self) -> Link {
        let Self { node, vc } = self;
        Link { node, vc }
    }
}

pub fn seed() -> u64 {
    std::env::var("TTPGEN_SEED").map_or(1, |seed| seed.parse().expect("TTPGEN_SEED is a number"))
}

pub struct Alone {
    pub engine: Engine,
    pub now: Duration,
}

impl Alone {
    /// An engine whose silence is over.
    pub fn new(node: u32, settings: Settings) -> Self {
        Self {
            now: 2 * settings.max_frame_age,
            engine: Engine::new(mac(node), settings, seed()).unwrap(),
        }
    }

    /// What it sends once this much time has passed.
    pub fn after(&mut self, time: Duration) -> Vec<Frame> {
        let mut frames = Vec::new();
        self.now += time;
        (self.engine).transmit(self.now, |bytes| frames.push(Frame::parse(bytes).unwrap()));
        frames
    }

    pub fn answers(&mut self, bytes: &[u8]) -> Vec<Frame> {
        self.engine.accept(self.now, bytes);
        self.after(Duration::ZERO)
    }

    /// All that waits on a VC.
    pub fn read(&mut self, vc: u8) -> (Vec<Piece>, Vec<Event>) {
        let (mut pieces, mut events) = (Vec::new(), Vec::new());
        while let Some(incoming) = self.engine.receive(vc) {
            match incoming {
                Incoming::Piece(piece) => pieces.push(piece),
                Incoming::Event(event) => events.push(event),
            }
        }
        (pieces, events)
    }
}
