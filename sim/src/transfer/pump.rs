//! Feeds a file to core 0, and takes what core 1 delivers.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use ttpgen_spec::config::Config;
use ttpgen_spec::event::EventKind;

use crate::files::{Output, cannot_read};
use crate::network::Network;
use crate::node::first_user_vc;
use crate::progress;

/// Cycles without a delivery, besides the wire's delay, after which a transfer counts as stuck.
/// Idle time is skipped, so this covers about half a second of backing off.
const PATIENCE_CYCLES: u64 = 8_000_000;
/// Crossings of the wire that a handshake and a few timeouts may take.
const PATIENCE_DELAYS: u64 = 16;

/// Time for the last acknowledgement to leave, so that a capture has it.
const ANSWER_CYCLES: u64 = 64;

/// What has gone in at one end, or come out at the other.
#[derive(Default)]
pub(super) struct Tally {
    hash: Sha256,
    pub bytes: u64,
    pub packets: u64,
}

impl Tally {
    fn add(&mut self, packet: &[u8]) {
        self.hash.update(packet);
        self.bytes += packet.len() as u64;
        self.packets += 1;
    }

    pub fn checksum(&self) -> String {
        self.hash
            .clone()
            .finalize()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

pub(super) struct Pump<'a> {
    pub sent: Tally,
    pub received: Tally,
    pub last_delivery: Duration,
    path: &'a Path,
    file: BufReader<File>,
    size: u64,
    packet_bytes: usize,
    vc: usize,
    at_end: bool,
}

impl<'a> Pump<'a> {
    pub fn open(path: &'a Path, config: &Config) -> Result<Self> {
        let vc = first_user_vc(config)?;
        let file = File::open(path).with_context(|| cannot_read(path))?;
        let facts = file.metadata().with_context(|| cannot_read(path))?;
        ensure!(
            !facts.is_dir(),
            "{} is a folder, not a file",
            path.display()
        );
        Ok(Self {
            sent: Tally::default(),
            received: Tally::default(),
            last_delivery: Duration::ZERO,
            path,
            file: BufReader::new(file),
            size: facts.len(),
            packet_bytes: config.max_payload,
            vc,
            at_end: false,
        })
    }

    /// Runs until the last byte has arrived and been answered.
    pub fn run(&mut self, network: &mut Network, delay: u64, output: &mut Output) -> Result<()> {
        let bar = progress::bar("Simulating", self.size);
        let patience = PATIENCE_CYCLES + PATIENCE_DELAYS * delay;
        let mut last_progress = network.cycle();
        self.last_delivery = network.time();
        while !self.at_end || self.received.bytes < self.sent.bytes {
            if !self.at_end && network.nodes[0].senders[self.vc].waiting() == 0 {
                self.feed(network)?;
            }
            network.step()?;
            if let Some(packet) = network.nodes[1].readers[self.vc].packets.pop_front() {
                output.write(&packet.data)?;
                self.received.add(&packet.data);
                (last_progress, self.last_delivery) = (network.cycle(), network.time());
                bar.set_position(self.received.bytes);
            }
            check_events(network)?;
            ensure!(
                network.cycle() - last_progress < patience,
                "it was stuck, with no delivery for {:.0?} of simulated time",
                network.time() - self.last_delivery
            );
        }
        network.run(ANSWER_CYCLES)
    }

    fn feed(&mut self, network: &mut Network) -> Result<()> {
        let mut packet = Vec::with_capacity(self.packet_bytes);
        let mut next = self.file.by_ref().take(self.packet_bytes as u64);
        self.at_end = next
            .read_to_end(&mut packet)
            .with_context(|| cannot_read(self.path))?
            == 0;
        if !self.at_end {
            self.sent.add(&packet);
            let peer = network.nodes[1].id();
            network.nodes[0].senders[self.vc].send(peer, packet);
        }
        Ok(())
    }
}

fn check_events(network: &mut Network) -> Result<()> {
    network.nodes[1].events.clear();
    if let Some(event) = network.nodes[0]
        .events
        .pop_front()
        .filter(|event| event.unknown > 0)
    {
        let end = if event.kind == EventKind::GivenUp {
            "was given up"
        } else {
            "ended"
        };
        bail!(
            "the link {end}, leaving the outcome of {} packets unknown",
            event.unknown
        );
    }
    Ok(())
}
