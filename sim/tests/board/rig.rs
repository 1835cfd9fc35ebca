//! A board with something at the other end of its cable.

use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_sim::board::{RgmiiBoard, SimulatedBoard, Uart};
use ttpgen_sim::harness::{Network, Node, Packet, Setup};
use ttpgen_spec::config::Config;
use ttpgen_spec::node;
use ttpgen_spec::registers::*;

use crate::builds::{Build, FIRST_TIMEOUT, FRAME_AGE};

/// The node of the Verilated core.
pub const CORE: u32 = 0xAB_CDEF;
/// How long each end runs before they exchange frames.
const SLICE: Duration = Duration::from_micros(1);
const PATIENCE: Duration = Duration::from_millis(20);

/// The bits of `image_status`.
pub const LINK: u32 = 1;
pub const LOOPED: u32 = 2;
pub const TESTING: u32 = 4;
pub const RUNNING: u32 = 8;
pub const FAILED: u32 = 16;
/// The values of `tester_mode`.
pub const CHECK: u32 = 1;
pub const SEND: u32 = 3;

pub const fn micros(count: u64) -> Duration {
    Duration::from_micros(count)
}

pub trait FarEnd {
    /// Runs for a time, and exchanges frames with the board.
    fn keep_up(&mut self, board: &mut RgmiiBoard, time: Duration) -> Result<()>;
}

impl FarEnd for Network {
    fn keep_up(&mut self, board: &mut RgmiiBoard, time: Duration) -> Result<()> {
        while let Some(frame) = board.take_frame() {
            self.inject(0, frame, false)?;
        }
        self.run(self.cycles_in(time))?;
        (self.wire.strays.drain(..)).for_each(|frame| board.send_frame(&frame));
        Ok(())
    }
}

impl FarEnd for RgmiiBoard {
    fn keep_up(&mut self, board: &mut RgmiiBoard, time: Duration) -> Result<()> {
        while let Some(frame) = board.take_frame() {
            self.send_frame(&frame);
        }
        self.run(time)?;
        while let Some(frame) = self.take_frame() {
            board.send_frame(&frame);
        }
        Ok(())
    }
}

/// It passes for its near board, so that traffic flows while the console is in use.
pub struct Rig<Far> {
    pub board: RgmiiBoard,
    pub node: u32,
    pub far: Far,
}

impl<Far: FarEnd> Rig<Far> {
    pub fn new(build: &Build, ppm: f64, far: Far) -> Result<Self> {
        let mut rig = Self {
            board: build.start(ppm)?,
            node: build.node,
            far,
        };
        rig.run(micros(2 * u64::from(FRAME_AGE)))?;
        Ok(rig)
    }

    pub fn run_until(
        &mut self,
        what: &str,
        mut done: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let deadline = self.now() + PATIENCE;
        while !done(self)? {
            ensure!(self.now() < deadline, "waited in vain for {what}");
            self.run(SLICE)?;
        }
        Ok(())
    }

    /// Runs until a counter of the board has reached a value, and no more.
    pub fn await_count(&mut self, counter: Register, count: u32) -> Result<()> {
        self.run_until(counter.name, |rig| Ok(rig.read(counter)? >= count))?;
        self.run(micros(30))?;
        assert_eq!(self.read(counter)?, count, "{}", counter.name);
        Ok(())
    }
}

impl Rig<Network> {
    pub fn with_core(build: &Build, ppm: f64) -> Result<Self> {
        Self::with_core_of(Config::default(), build, ppm)
    }

    pub fn with_core_of(config: Config, build: &Build, ppm: f64) -> Result<Self> {
        let mut network = Network::new(&Setup {
            cores: vec![(config, node::mac(CORE))],
            ..Setup::default()
        })?;
        network.nodes[0].keep_setting("max_frame_age", FRAME_AGE)?;
        network.nodes[0].keep_setting("first_timeout", FIRST_TIMEOUT)?;
        Self::new(build, ppm, network)
    }

    pub fn core(&mut self) -> &mut Node {
        &mut self.far.nodes[0]
    }

    /// Has the core send a packet to the board.
    pub fn send(&mut self, vc: usize, data: &[u8]) {
        self.far.nodes[0].senders[vc].send(self.node, data);
    }

    /// Runs until the core has a packet, which must be the board's.
    pub fn receive(&mut self, vc: usize) -> Result<Packet> {
        self.run_until("a packet", |rig| {
            Ok(!rig.core().readers[vc].packets.is_empty())
        })?;
        let packet = self.core().readers[vc].packets.pop_front().unwrap();
        assert_eq!(packet.peer, self.node);
        Ok(packet)
    }
}

impl<Far: FarEnd> SimulatedBoard for Rig<Far> {
    fn run(&mut self, mut time: Duration) -> Result<()> {
        while !time.is_zero() {
            let slice = time.min(SLICE);
            self.board.run(slice)?;
            self.far.keep_up(&mut self.board, slice)?;
            time -= slice;
        }
        Ok(())
    }

    fn now(&self) -> Duration {
        self.board.now()
    }

    fn send_frame(&mut self, frame: &[u8]) {
        self.board.send_frame(frame);
    }

    fn frames_waiting(&self) -> usize {
        self.board.frames_waiting()
    }

    fn take_frame(&mut self) -> Option<Vec<u8>> {
        self.board.take_frame()
    }

    fn uart(&mut self) -> &mut Uart {
        self.board.uart()
    }

    fn leds(&self) -> u8 {
        self.board.leds()
    }
}

/// The checker's counts of wrong bytes, wrong lengths, gaps and repeats.
pub fn errors(board: &mut impl SimulatedBoard) -> Result<[u32; 4]> {
    Ok([
        board.read(TESTER_WRONG_BYTES)?,
        board.read(TESTER_WRONG_LENGTHS)?,
        board.read(TESTER_GAPS)?,
        board.read(TESTER_REPEATS)?,
    ])
}

/// Starts a run of `count` packets to `peer`.
pub fn generate(
    board: &mut impl SimulatedBoard,
    peer: u32,
    [min_size, max_size]: [u32; 2],
    count: u32,
) -> Result<()> {
    board.write(TESTER_MODE, CHECK)?;
    board.write(TESTER_PEER, peer)?;
    board.write(TESTER_MIN_SIZE, min_size)?;
    board.write(TESTER_MAX_SIZE, max_size)?;
    board.write(TESTER_COUNT, count)?;
    board.write(TESTER_MODE, SEND)
}

/// What to type to reset a clock domain, for a test that cannot wait for the answer.
pub fn reset_line(domain: u32) -> String {
    format!("w {:x} {:x}\n", RESET_REQUEST.address, 1 << domain)
}

/// A tester's packet, as the manual describes it.
pub fn test_packet(number: u32, length: usize) -> Vec<u8> {
    test_bytes(number, length).take(length).collect()
}

/// The same, but without an end.
pub fn test_bytes(number: u32, length: usize) -> impl Iterator<Item = u8> {
    let header = u64::from(number) | (length as u64) << 32 | 0x5454 << 48;
    let words = std::iter::successors(Some(header), |word| {
        let half_way = word ^ word << 7;
        Some(half_way ^ half_way >> 9)
    });
    words.flat_map(u64::to_le_bytes)
}

/// Bytes that differ for each seed.
pub fn noise(seed: usize, length: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    (0..length).map(|_| rng.u8(..)).collect()
}
