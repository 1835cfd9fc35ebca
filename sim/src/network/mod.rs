//! Cores on a wire, advanced one clock cycle at a time.

mod clock;
mod log;
mod registers;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_spec::config::{Carrier, Config};

use crate::capture::CaptureWriter;
use crate::frame;
use crate::model::Group;
use crate::node::Node;
use crate::wire::Wire;
pub(crate) use clock::Clock;
pub use clock::FASTEST_TICK;
use log::Log;

/// What a [`Network`] is made of.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Each core's configuration and MAC address. All have one width, clock and line rate.
    pub cores: Vec<(Config, u64)>,
    /// Decides the power-up state, the faults and the stalls.
    pub seed: u64,
    /// Where to record every frame as it is sent.
    pub pcap: Option<PathBuf>,
    /// Where to write a VCD waveform. Cores unlike the first get a file with their number added.
    pub wave: Option<PathBuf>,
}

impl Setup {
    /// Cores whose nodes count from 1.
    pub fn new<'a>(configs: impl IntoIterator<Item = &'a Config>, seed: u64) -> Self {
        let cores = configs
            .into_iter()
            .cloned()
            .zip((1..).map(frame::mac))
            .collect();
        Self {
            cores,
            seed,
            ..Self::default()
        }
    }
}

/// The wire has no router, so cores must find each other by their MAC addresses.
fn reach_directly(node: &mut Node, config: &Config) -> Result<()> {
    let (prefix, id) = (config.network_prefix, node.id());
    ensure!(
        id <= prefix.host_mask(),
        "{prefix} has no room for node {id:x}\n  remedy: give network.prefix a shorter length"
    );
    if config.network_next_hop.is_some() {
        node.keep_setting("next_hop_high", 0)?;
        node.keep_setting("next_hop_low", 0)?;
    }
    Ok(())
}

/// Cores on a wire. They start in reset.
pub struct Network {
    /// The cores.
    pub nodes: Vec<Node>,
    /// What joins them.
    pub wire: Wire,
    groups: Vec<Rc<Group>>,
    clock: Clock,
    log: Log,
}

impl Network {
    /// Builds the cores, or finds them in the cache, and powers them up.
    pub fn new(setup: &Setup) -> Result<Self> {
        let (config, _) = setup.cores.first().context("a network needs a core")?;
        let timing = |config: &Config| (config.data_width, config.clock_hz, config.line_rate_bps);
        ensure!(
            setup
                .cores
                .iter()
                .all(|(other, _)| timing(other) == timing(config)),
            "the cores of a network must have one width, clock and line rate"
        );
        ensure!(
            setup.cores.iter().all(|(config, _)| config.ports == 1),
            "this simulation has one cable for each core\n  remedy: use --set ports=1, or `ttpgen sim fabric`"
        );
        let log = Log::new(
            setup
                .pcap
                .as_deref()
                .map(CaptureWriter::create)
                .transpose()?,
        );
        let mut rng = Rng::with_seed(setup.seed);
        let (mut nodes, mut groups) = (Vec::new(), Vec::new());
        for alike in setup.cores.chunk_by(|a, b| a.0 == b.0) {
            let first = nodes.len();
            let wave = setup.wave.as_ref().map(|path| match first {
                0 => path.clone(),
                _ => path.with_extension(format!("{first}.vcd")),
            });
            let group = Group::new(
                &alike[0].0,
                first,
                alike.len(),
                rng.u64(..),
                wave.as_deref(),
            )?;
            for (index, (config, address)) in alike.iter().enumerate() {
                nodes.push(Node::new(&group.pins(index), config, *address, rng.fork())?);
            }
            groups.push(group);
        }
        if nodes.len() > 1 {
            (nodes.iter_mut().zip(&setup.cores))
                .try_for_each(|(node, (config, _))| reach_directly(node, config))?;
        }
        let addresses: Vec<_> = setup.cores.iter().map(|&(_, address)| address).collect();
        let mut wire = Wire::new(config, &addresses, &mut rng);
        if nodes.len() == 2
            && setup
                .cores
                .iter()
                .any(|(config, _)| config.has_link_layer())
        {
            wire.join_directly();
        }
        if config.link_carrier == Carrier::Ue {
            ensure!(
                nodes.len() == 2 && groups.len() == 1,
                "a core on XGMII can be simulated only with another like it\n  remedy: use --set link.carrier=framed"
            );
            wire.join_xgmii(&[groups[0].pins(0), groups[0].pins(1)], &mut rng)?;
        }
        Ok(Self {
            nodes,
            wire,
            groups,
            clock: Clock::new(config.clock_hz),
            log,
        })
    }

    /// Runs one clock cycle. It fails if a core breaks the rules of one of its ports.
    pub fn step(&mut self) -> Result<()> {
        let cycle = self.clock.cycle;
        for (index, node) in self.nodes.iter_mut().enumerate() {
            if let Some(mac) = node.macs.first() {
                let (ready, arriving) = self.wire.offer(index, cycle);
                mac.drive(ready, arriving);
            } else if let Some(bytes) = self.wire.carry_xgmii(index, cycle) {
                self.log.record(cycle, self.clock.time(), bytes)?;
            }
            node.drive(cycle);
        }
        self.set_clock(false);
        for (index, node) in self.nodes.iter_mut().enumerate() {
            if node.in_reset() {
                self.wire.abandon(index);
            }
            let mut beat = None;
            node.sample(cycle, |_, sent| beat = Some(sent))
                .with_context(|| format!("core {index} broke a rule in cycle {cycle}"))?;
            if let Some(bytes) = beat.and_then(|beat| self.wire.take(index, beat, cycle)) {
                self.log.record(cycle, self.clock.time(), bytes)?;
            }
        }
        self.set_clock(true);
        if let Some(tick) = self.clock.advance(|| self.wire.is_idle()) {
            self.set_tick(tick)?;
        }
        Ok(())
    }

    fn set_clock(&self, level: bool) {
        self.wire.clock(level);
        self.groups
            .iter()
            .for_each(|group| group.clock(level, self.clock.edge(level)));
    }

    /// Runs for some cycles.
    pub fn run(&mut self, cycles: u64) -> Result<()> {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Runs until `done`, and fails after `limit` cycles, saying that it waited for `what`.
    pub fn run_until(
        &mut self,
        what: &str,
        limit: u64,
        mut done: impl FnMut(&mut Self) -> bool,
    ) -> Result<()> {
        let deadline = self.cycle() + limit;
        while !done(self) {
            ensure!(
                self.cycle() < deadline,
                "waited {limit} cycles in vain for {what}"
            );
            self.step()?;
        }
        Ok(())
    }

    /// From now on, speeds the cores' timers up whenever the wire has been silent for a while.
    /// [`Self::time`] allows for it.
    pub fn skip_idle_time(&mut self) -> Result<()> {
        self.clock.real_tick =
            Some(self.read(0, "tick_cycles")?).filter(|&tick| tick > FASTEST_TICK);
        Ok(())
    }

    /// Runs at the fastest tick until, twice `max_frame_age` after their reset, the cores take
    /// any handshake. Then it restores the tick.
    pub fn wait_out_silence(&mut self) -> Result<()> {
        let (tick, silence) = (self.read(0, "tick_cycles")?, self.read(0, "max_frame_age")?);
        self.set_tick(FASTEST_TICK)?;
        self.run(u64::from(tick) + u64::from(2 * silence + 8) * u64::from(FASTEST_TICK))?;
        self.set_tick(tick)
    }

    fn set_tick(&mut self, cycles: u32) -> Result<()> {
        self.nodes
            .iter_mut()
            .try_for_each(|node| node.post("tick_cycles", cycles))
    }

    /// Pulls every cable out, or puts it back. What is under way is lost, and `mac_down` follows.
    pub fn set_pulled(&mut self, pulled: bool) {
        self.wire.set_pulled(pulled);
        (self.nodes.iter_mut()).for_each(|node| node.set_mac_down(pulled));
    }

    /// Cycles run so far.
    pub fn cycle(&self) -> u64 {
        self.clock.cycle
    }

    /// Simulated time so far.
    pub fn time(&self) -> Duration {
        self.clock.time()
    }

    /// The cycles that `time` lasts, rounded up.
    pub fn cycles_in(&self, time: Duration) -> u64 {
        self.clock.cycles_in(time)
    }

    /// Queues any bytes, at least one, as a frame for a core; `bad` gives it a wrong FCS.
    pub fn inject(&mut self, core: usize, bytes: Vec<u8>, bad: bool) -> Result<()> {
        ensure!(!bytes.is_empty(), "a frame cannot be empty");
        self.wire.inject(core, bytes.clone(), bad, self.cycle());
        self.log.record(self.cycle(), self.time(), bytes)
    }

    /// PAYLOAD frames so far, replays included.
    pub fn payload_frames(&self) -> u64 {
        self.log.payloads
    }

    /// When the first frame was sent.
    pub fn first_frame_time(&self) -> Option<Duration> {
        self.log.first_frame
    }

    /// The last few frames sent, a line each with its cycle.
    pub fn recent_frames(&self) -> String {
        self.log.recent()
    }

    /// Completes the pcap file. Dropping the network does too, but cannot report an error.
    pub fn flush(&mut self) -> Result<()> {
        self.log.pcap.as_mut().map_or(Ok(()), CaptureWriter::flush)
    }
}
