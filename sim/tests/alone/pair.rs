//! Two ends, their cable, and what each should receive.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_sim::harness::{Group, Pins};
use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;
use ttpgen_spec::registers::{self, LAYER_STATUS, Register};

use crate::cable::Cable;
use crate::end::Channel;
use crate::frames::Frame;

/// Each has both options, and costs a Verilator build.
pub const WIDE: &[&str] = &["data_width=128", "clock=100 MHz", "link.lossless=0-2"];
pub const UE: &[&str] = &["link.carrier=ue", "link.lossless=0-2"];
pub const WIDEST: &[&str] = &[
    "data_width=512",
    "clock=322.265625 MHz",
    "line_rate=100 Gb/s",
    "link.lossless=0-2",
];
pub const MANY_VCS: &[&str] = &["link.vcs=18"];

/// Longer than any timer that stands between a frame and its delivery.
const QUIET_CYCLES: usize = 10_000;
const START_CYCLES: usize = 30_000;
/// The link is up, and credits are in step.
const RUNNING: u32 = 0b11 << 4;
const MOST_CYCLES: usize = 2_000_000;
const AXIL_INPUTS: [&str; 8] = [
    "awaddr", "awvalid", "wdata", "wstrb", "wvalid", "bready", "araddr", "arvalid",
];

pub struct Pair {
    pub config: Config,
    pub plan: Plan,
    pub rng: Rng,
    /// By end, then by VC.
    pub channels: [Vec<Channel>; 2],
    pub expected: [Vec<Vec<Frame>>; 2],
    /// By the end that sends.
    pub cables: [Cable; 2],
    pub cycle: usize,
    last_move: usize,
    pins: [Pins; 2],
    group: Rc<Group>,
}

impl Pair {
    /// Resets both ends, and waits for the link to come up by itself.
    pub fn new(settings: &[&str], seed: u64) -> Result<Self> {
        let mut pair = Self::out_of_reset(settings, seed)?;
        while pair.read(0, LAYER_STATUS)? & pair.read(1, LAYER_STATUS)? & RUNNING != RUNNING {
            ensure!(pair.cycle < START_CYCLES, "the link stayed down");
        }
        Ok(pair)
    }

    pub fn out_of_reset(settings: &[&str], seed: u64) -> Result<Self> {
        let both = ["top=link", "link.llr=true", "link.cbfc=true"];
        let config = Config::from_settings("10g", &[&both, settings].concat())?;
        let plan = Plan::new(&config);
        let group = Group::new(&config, 0, 2, seed, None)?;
        let pins = [group.pins(0), group.pins(1)];
        let channels = |end: usize| -> Result<_> {
            (0..plan.vcs)
                .map(|vc| Channel::new(&pins[end], vc))
                .collect()
        };
        for (pins, address) in pins.iter().zip(0x0200_0000_0001..) {
            pins.port("local_mac")?.set(address);
            pins.port("rst")?.drive(true);
            for signal in AXIL_INPUTS {
                pins.input(&format!("s_axil_{signal}"))?;
            }
            pins.port("s_axil_rready")?.drive(true);
            pins.port("s_axil_bready")?.drive(true);
            pins.port("s_axil_wstrb")?.set(0xF);
        }
        let mut pair = Self {
            channels: [channels(0)?, channels(1)?],
            expected: [(); 2].map(|()| vec![Vec::new(); plan.vcs]),
            cables: [
                Cable::new(&config, &pins[0], &pins[1])?,
                Cable::new(&config, &pins[1], &pins[0])?,
            ],
            rng: Rng::with_seed(seed),
            cycle: 0,
            last_move: 0,
            config,
            plan,
            pins,
            group,
        };
        (0..16).for_each(|_| pair.tick(false));
        for pins in &pair.pins {
            pins.input("rst")?;
        }
        Ok(pair)
    }

    fn tick(&mut self, is_running: bool) {
        for channel in self.channels.iter_mut().flatten() {
            channel.drive(&mut self.rng);
        }
        self.cables.iter_mut().for_each(Cable::drive);
        self.group.clock(false, 0);
        for channel in self.channels.iter_mut().flatten() {
            if is_running && channel.sample() {
                self.last_move = self.cycle;
            }
        }
        for cable in &mut self.cables {
            cable.sample(&mut self.rng, is_running);
        }
        self.group.clock(true, 0);
        self.cycle += 1;
    }

    pub fn run(&mut self, cycles: usize) {
        (0..cycles).for_each(|_| self.tick(true));
    }

    /// Runs until nothing moves any more. Gives the cycles until the last beat moved.
    pub fn settle(&mut self) -> usize {
        let start = self.cycle;
        self.last_move = start;
        while self.cycle < self.last_move + QUIET_CYCLES {
            assert!(self.cycle < start + MOST_CYCLES, "frames never stop");
            self.tick(true);
        }
        self.last_move - start
    }

    pub fn is_up(&self, end: usize) -> Result<bool> {
        Ok(self.pins[end].port("link_up")?.is_high())
    }

    pub fn pins(&self, end: usize) -> &Pins {
        &self.pins[end]
    }

    /// Offers a frame that must arrive.
    pub fn send(&mut self, end: usize, vc: usize, frame: Frame) {
        self.channels[end][vc].send(&frame);
        self.expected[1 - end][vc].push(frame.padded());
    }

    pub fn send_some(
        &mut self,
        end: usize,
        vc: usize,
        count: usize,
        length: fn(&mut Rng) -> usize,
    ) {
        for _ in 0..count {
            let length = length(&mut self.rng);
            let frame = Frame::on(&mut self.rng, vc, length);
            self.send(end, vc, frame);
        }
    }

    /// Lets every reader run, and wants exactly the frames expected and every credit back.
    pub fn finish(&mut self) -> Result<()> {
        self.channels
            .iter_mut()
            .flatten()
            .for_each(|channel| channel.read_pace = 1.0);
        self.settle();
        self.cables
            .iter_mut()
            .for_each(|cable| cable.error_rate = 0.0);
        // A report of freed credits that was lost is repeated.
        if self.cables.iter().any(|cable| cable.errors > 0) {
            let period = self.read(0, registers::CBFC_CF_MAX_TIMER)?;
            self.run(period as usize + QUIET_CYCLES);
        }
        for (end, vc) in (0..2)
            .flat_map(|end| (0..self.plan.vcs).map(move |vc| (end, vc)))
            .collect::<Vec<_>>()
        {
            let (got, wanted) = (&self.channels[end][vc].received, &self.expected[end][vc]);
            let same = got.iter().zip(wanted).take_while(|(a, b)| a == b).count();
            ensure!(
                got == wanted,
                "end {end}, VC {vc}: {} frames of {}, the first {same} right",
                got.len(),
                wanted.len()
            );
            let credits = self.credits(end, vc)?;
            ensure!(credits == (0, 0), "end {end}, VC {vc}: credits {credits:?}");
        }
        // A CC_Update would hide a miscount by mending it.
        self.assert_counts(
            0,
            &[(registers::CBFC_LEAKS, 0), (registers::CBFC_EXCESS, 0)],
        )?;
        self.assert_counts(
            1,
            &[(registers::CBFC_LEAKS, 0), (registers::CBFC_EXCESS, 0)],
        )
    }

    /// Those that an end has in use as a sender, and those that it holds as a receiver.
    pub fn credits(&mut self, end: usize, vc: usize) -> Result<(usize, usize)> {
        self.write(end, registers::CBFC_SELECT, vc as u32)?;
        self.run(4 * self.plan.vcs + 16);
        let in_use = self.read(end, registers::CBFC_IN_USE)? & 0x7FFF;
        Ok((
            in_use as usize,
            self.read(end, registers::CBFC_HELD)? as usize,
        ))
    }

    pub fn assert_counts(&mut self, end: usize, counts: &[(Register, usize)]) -> Result<()> {
        for &(register, wanted) in counts {
            let got = self.read(end, register)? as usize;
            ensure!(
                got == wanted,
                "end {end}: {} is {got}, not {wanted}",
                register.name
            );
        }
        Ok(())
    }

    pub fn read(&mut self, end: usize, register: Register) -> Result<u32> {
        self.pins[end]
            .port("s_axil_araddr")?
            .set(register.address.into());
        self.access(end, &["ar"], "r")
    }

    pub fn write(&mut self, end: usize, register: Register, value: u32) -> Result<()> {
        self.pins[end]
            .port("s_axil_awaddr")?
            .set(register.address.into());
        self.pins[end].port("s_axil_wdata")?.set(value.into());
        self.access(end, &["aw", "w"], "b").map(drop)
    }

    pub fn write_both(&mut self, register: Register, value: u32) -> Result<()> {
        (0..2).try_for_each(|end| self.write(end, register, value))
    }

    fn access(&mut self, end: usize, requests: &[&str], answer: &str) -> Result<u32> {
        let port = |name: String| self.pins[end].port(&format!("s_axil_{name}"));
        let (answered, data) = (port(format!("{answer}valid"))?, port("rdata".into())?);
        let handshake = |name| Ok((port(format!("{name}valid"))?, port(format!("{name}ready"))?));
        let requests: Vec<_> = requests.iter().map(handshake).collect::<Result<_>>()?;
        requests.iter().for_each(|(valid, _)| valid.drive(true));
        let outcome = (0..1000).find_map(|_| {
            let value = answered.is_high().then(|| data.get() as u32);
            let taken: Vec<_> = requests
                .iter()
                .filter(|(_, ready)| ready.is_high())
                .collect();
            self.tick(true);
            taken.iter().for_each(|(valid, _)| valid.drive(false));
            value
        });
        outcome.context("s_axil did not answer")
    }
}
