//! The adapter alone, on three unrelated clocks, with a source and a sink for each direction.

use std::sync::OnceLock;

use fastrand::Rng;
use ttpgen_gen::verilog::emit;
use ttpgen_sim::harness::{Oscillator, Part, PartModel, Port};
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::Register;

use crate::streams::{Frame, Sink, Source};

/// The core's width and the MAC's.
pub const WIDTHS: [(usize, usize); 5] = [(128, 64), (64, 8), (64, 64), (128, 8), (512, 512)];
/// The core's clock and the MAC's, in MHz.
pub const CLOCKS: [(f64, f64); 6] = [
    (200.0, 390.625),
    (50.0, 125.0),
    (100.0, 156.25),
    (156.25, 156.25),
    (250.0, 31.0),
    (40.0, 402.83),
];
pub const CORE: usize = 0;
pub const TX: usize = 1;
pub const RX: usize = 2;
pub const RESET_CYCLES: u32 = 16;
/// Cycles of the slowest clock in which a session starts, or an empty queue is crossed.
pub const SETTLING_CYCLES: u64 = 80;
const PATIENCE_EDGES: u64 = 20_000_000;

fn model(widths: (usize, usize)) -> &'static PartModel {
    static MODELS: [OnceLock<PartModel>; 5] = [const { OnceLock::new() }; 5];
    let place = WIDTHS.iter().position(|&known| known == widths).unwrap();
    MODELS[place].get_or_init(|| {
        let mut config = Config::preset("25g").unwrap();
        (config.data_width, config.mac_width) = widths;
        let design = emit(ttpgen_hdl::adapter::alone(&config).as_ref(), "ttp").unwrap();
        PartModel::new(&design, "ttp").unwrap()
    })
}

struct Domain {
    clock: Oscillator,
    reset: Port,
    reset_left: u32,
    cycles: u64,
}

/// One direction through the adapter.
pub struct Way {
    pub source: Source,
    pub sink: Sink,
}

pub struct Rig {
    pub part: Part,
    pub outbound: Way,
    pub inbound: Way,
    /// `mac_rx_rst` also resets the source of inbound frames.
    pub resets_reach_the_mac: bool,
    pub rng: Rng,
    domains: [Domain; 3],
    slowest: usize,
}

impl Rig {
    /// In a random state, with every reset about to be held.
    pub fn power_up(widths: (usize, usize), (core_mhz, mac_mhz): (f64, f64), seed: u64) -> Self {
        println!("widths {widths:?}, {core_mhz} and {mac_mhz} MHz, seed {seed}");
        let (part, mut rng) = (model(widths).power_up(seed).unwrap(), Rng::with_seed(seed));
        let domains = [
            ("", core_mhz),
            ("mac_tx_", mac_mhz * 1.0001),
            ("mac_rx_", mac_mhz * 0.9999),
        ];
        let domains = domains.map(|(name, mhz)| Domain {
            clock: Oscillator::new(part.pin(&format!("{name}clk")), mhz * 1e6, rng.u64(..9000)),
            reset: part.pin(&format!("{name}rst")),
            reset_left: RESET_CYCLES,
            cycles: 0,
        });
        domains.iter().for_each(|domain| domain.reset.drive(true));
        let way = |from, to, outbound| Way {
            source: Source::new(&part, from, outbound),
            sink: Sink::new(&part, to, outbound),
        };
        Self {
            outbound: way("from_core", "to_mac", true),
            inbound: way("from_mac", "to_core", false),
            resets_reach_the_mac: true,
            slowest: if core_mhz < mac_mhz { CORE } else { RX },
            part,
            rng,
            domains,
        }
    }

    /// Ready for frames.
    pub fn new(widths: (usize, usize), clocks: (f64, f64), seed: u64) -> Self {
        let mut rig = Self::power_up(widths, clocks, seed);
        rig.settle();
        assert!(!rig.part.is_high("down"));
        rig
    }

    pub fn frames(&mut self, lengths: impl IntoIterator<Item = usize>) -> Vec<Frame> {
        let frame = |length| (0..length).map(|_| self.rng.u8(..)).collect();
        lengths.into_iter().map(frame).collect()
    }

    pub fn send_both_ways(&mut self, frames: &[Frame]) {
        self.outbound.source.send(frames);
        self.inbound.source.send(frames);
    }

    /// The good frames that have come out since the last call: outbound, then inbound.
    pub fn take(&mut self) -> [Vec<Frame>; 2] {
        [&mut self.outbound, &mut self.inbound].map(|way| std::mem::take(&mut way.sink.frames))
    }

    /// Holds a reset from the domain's next edge on.
    pub fn reset(&mut self, domain: usize, cycles: u32) {
        self.domains[domain].reset_left = cycles;
    }

    pub fn set_stopped(&mut self, domain: usize, stopped: bool) {
        self.domains[domain].clock.set_stopped(stopped);
    }

    pub fn set_both_stopped(&mut self, stopped: bool) {
        self.set_stopped(TX, stopped);
        self.set_stopped(RX, stopped);
    }

    pub fn run(&mut self, domain: usize, cycles: u64) {
        let end = self.domains[domain].cycles + cycles;
        self.run_until(|rig| rig.domains[domain].cycles >= end);
    }

    pub fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        for _ in 0..PATIENCE_EDGES {
            if done(self) {
                return;
            }
            self.edge();
        }
        panic!("the adapter is stuck");
    }

    pub fn settle(&mut self) {
        self.run(self.slowest, SETTLING_CYCLES);
    }

    /// Runs until everything has been sent, and nothing more comes out.
    pub fn drain(&mut self) {
        self.run_until(|rig| rig.outbound.source.is_done() && rig.inbound.source.is_done());
        let progress = |rig: &Self| {
            let sinks = [&rig.outbound.sink, &rig.inbound.sink];
            sinks.map(|sink| (!sink.is_mid_frame()).then_some(sink.frames.len()))
        };
        for _ in 0..1000 {
            let before = progress(self);
            self.settle();
            if progress(self) == before && !before.contains(&None) {
                return;
            }
        }
        panic!("frames never stop coming");
    }

    /// Reads the register `adapter_{name}`.
    pub fn read(&mut self, name: &str) -> usize {
        let register = Register::find(&format!("adapter_{name}")).unwrap();
        self.part.set("bus_address", register.address);
        self.run(CORE, 2);
        self.run_until(|rig| !rig.part.is_high("busy"));
        self.part.get("read_data") as usize
    }

    fn edge(&mut self) {
        let due = |at: usize| (self.domains[at].clock.next_edge_ps(), at);
        let (now_ps, at) = due(CORE).min(due(TX)).min(due(RX));
        let domain = &mut self.domains[at];
        if domain.clock.edge_at(now_ps) != Some(true) {
            self.part.evaluate(now_ps);
            return;
        }
        let (mut source, sink) = match at {
            CORE => (
                Some(&mut self.outbound.source),
                Some(&mut self.inbound.sink),
            ),
            TX => (None, Some(&mut self.outbound.sink)),
            _ => (Some(&mut self.inbound.source), None),
        };
        let in_reset = domain.reset.is_high();
        source.iter_mut().for_each(|source| source.sample());
        if let Some(sink) = sink {
            match in_reset {
                true => sink.reset(),
                false => sink.sample(),
            }
            self.part.evaluate(now_ps);
            sink.drive(&mut self.rng);
        } else {
            self.part.evaluate(now_ps);
        }
        match source {
            Some(source) if in_reset && (at == CORE || self.resets_reach_the_mac) => source.reset(),
            Some(source) => source.drive(&mut self.rng),
            None => {}
        }
        domain.reset.drive(domain.reset_left > 0);
        domain.reset_left = domain.reset_left.saturating_sub(1);
        domain.cycles += 1;
    }
}

/// Fails unless `received` is `sent` with some frames left out.
#[track_caller]
pub fn assert_only_losses(received: &[Frame], sent: &[Frame]) {
    let mut rest = sent.iter();
    for (at, frame) in received.iter().enumerate() {
        let length = frame.len();
        assert!(
            rest.any(|sent| sent == frame),
            "frame {at}, of {length} bytes, is a ghost"
        );
    }
}
