//! Two cores on one cable, with streams of full packets that are checked as they arrive.

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;

use crate::network::{Network, Setup};
use crate::wire::{Faults, cable_delay};

const SEED: u64 = 1;
/// The longest wait for any one packet.
const PATIENCE_CYCLES: u64 = 4_000_000;
/// Packets that fill the pipeline before the clock starts.
const WARM_UP: u64 = 16;

/// The packets from one core on one VC.
#[derive(Clone, Copy, Default)]
struct Stream {
    /// How many are to be sent in all.
    wanted: u64,
    sent: u64,
    arrived: u64,
}

/// The sending core, and the VC.
pub(super) type Route = (usize, usize);

pub(super) struct Streams {
    pub network: Network,
    streams: [Vec<Stream>; 2],
    size: usize,
    hertz: f64,
    delay: u64,
}

impl Streams {
    /// Every link is open, and timers are real.
    pub fn open(config: &Config) -> Result<Self> {
        let mut network = Network::new(&Setup::new([config, config], SEED))?;
        let delay = network.cycles_in(cable_delay(config));
        network.wire.set_faults(Faults {
            delay,
            ..Faults::default()
        });
        network.wait_out_silence()?;
        let mut this = Self {
            network,
            streams: [(); 2].map(|()| vec![Stream::default(); config.vcs]),
            size: config.max_payload,
            hertz: config.clock_hz as f64,
            delay,
        };
        for route in (0..config.vcs).flat_map(|vc| [(0, vc), (1, vc)]) {
            this.offer(route, WARM_UP);
            this.drain()?;
        }
        Ok(this)
    }

    /// Damages a share of the frames each way.
    pub fn corrupt(&mut self, corrupt: f64) {
        let delay = self.delay;
        self.network.wire.set_faults(Faults {
            corrupt,
            delay,
            ..Faults::default()
        });
    }

    /// Adds packets to a stream.
    pub fn offer(&mut self, (from, vc): Route, packets: u64) {
        self.streams[from][vc].wanted += packets;
    }

    /// Packets that have been offered, and have not arrived.
    pub fn missing(&self, (from, vc): Route) -> u64 {
        self.streams[from][vc].wanted - self.streams[from][vc].arrived
    }

    /// Runs a cycle. It fails unless each packet that arrives is the next of its stream.
    pub fn step(&mut self) -> Result<()> {
        self.network.step()?;
        let size = self.size;
        let content =
            |number: u64| (0..size).map(move |at| (number >> (at % 8 * 8)) as u8 ^ at as u8);
        for (from, streams) in self.streams.iter_mut().enumerate() {
            let peer = self.network.nodes[1 - from].id();
            for (vc, stream) in streams.iter_mut().enumerate() {
                let sender = &mut self.network.nodes[from].senders[vc];
                if stream.sent < stream.wanted && sender.waiting() == 0 {
                    sender.send(peer, content(stream.sent).collect::<Vec<_>>());
                    stream.sent += 1;
                }
                if let Some(packet) = self.network.nodes[1 - from].readers[vc].packets.pop_front() {
                    ensure!(
                        packet.data.into_iter().eq(content(stream.arrived)),
                        "packet {} from core {from} on VC {vc} was lost or damaged",
                        stream.arrived
                    );
                    stream.arrived += 1;
                }
            }
        }
        Ok(())
    }

    /// Runs until at most `left` packets of a stream are missing. Returns the seconds that it took.
    pub fn await_all_but(&mut self, route: Route, left: u64) -> Result<f64> {
        let start = self.network.cycle();
        while self.missing(route) > left {
            let (missing, deadline) = (self.missing(route), self.network.cycle() + PATIENCE_CYCLES);
            while self.missing(route) == missing {
                ensure!(
                    self.network.cycle() < deadline,
                    "a stream has stopped, with {missing} packets to go"
                );
                self.step()?;
            }
        }
        Ok((self.network.cycle() - start) as f64 / self.hertz)
    }

    /// Runs until every stream has arrived.
    pub fn drain(&mut self) -> Result<()> {
        let mut routes = (0..self.streams[0].len()).flat_map(|vc| [(0, vc), (1, vc)]);
        routes.try_for_each(|route| self.await_all_but(route, 0).map(drop))
    }

    /// Steady goodput in Gb/s over so many packets. More follow them, so that no tail is timed.
    pub fn goodput(&mut self, route: Route, packets: u64) -> Result<f64> {
        self.offer(route, packets + 2 * WARM_UP);
        self.await_all_but(route, packets + WARM_UP)?;
        let seconds = self.await_all_but(route, WARM_UP)?;
        self.await_all_but(route, 0)?;
        Ok((8 * self.size as u64 * packets) as f64 / seconds / 1e9)
    }

    /// The sum of some counters at both ends.
    pub fn count(&mut self, counters: &[&str]) -> Result<f64> {
        let totals = counters.iter().map(|counter| self.network.total(counter));
        Ok(totals.sum::<Result<u64>>()? as f64)
    }
}
