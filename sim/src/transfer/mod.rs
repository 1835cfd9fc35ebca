//! Moves a file between two simulated cores.

mod options;
mod report;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use ttpgen_spec::config::Config;
use ttpgen_spec::event::EventKind;

use crate::files::{Output, ensure_distinct};
use crate::network::{Network, Setup};

use crate::progress;
use crate::wire::{Faults, goodput_limit};
pub use options::Options;
pub use report::Report;

/// Cycles without a delivery, besides the wire's delay, after which a transfer counts as stuck.
/// Idle time is skipped, so this covers about half a second of backing off.
const PATIENCE_CYCLES: u64 = 8_000_000;
/// Crossings of the wire that a handshake and a few timeouts may take.
const PATIENCE_DELAYS: u64 = 16;

/// What has gone in at one end, or come out at the other.
#[derive(Default)]
struct Tally {
    hash: Sha256,
    bytes: u64,
    packets: u64,
}

impl Tally {
    fn add(&mut self, packet: &[u8]) {
        self.hash.update(packet);
        self.bytes += packet.len() as u64;
        self.packets += 1;
    }

    fn checksum(&self) -> String {
        self.hash
            .clone()
            .finalize()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

/// Sends `input` from one core to another, and writes what arrives to `output` if it is intact.
pub fn run(config: &Config, input: &Path, output: &Path, options: &Options) -> Result<Report> {
    options.check()?;
    let Options {
        loss,
        burst,
        corrupt,
        duplicate,
        reorder,
        seed,
        ..
    } = *options;
    let (pcap, wave) = (options.pcap.clone(), options.wave.clone());
    let cannot_read = || format!("cannot read {}", input.display());
    let file = File::open(input).with_context(cannot_read)?;
    let facts = file.metadata().with_context(cannot_read)?;
    ensure!(
        !facts.is_dir(),
        "{} is a folder, not a file",
        input.display()
    );
    ensure_distinct(&[
        ("input", Some(input)),
        ("output", Some(output)),
        ("capture", pcap.as_deref()),
        ("waveform", wave.as_deref()),
    ])?;
    let mut output = Output::create(output)?;

    let mut network = Network::new(&Setup {
        pcap,
        wave,
        ..Setup::new([config, config], seed)
    })?;
    let delay = network.cycles_in(options.delay);
    network.wire.set_faults(Faults {
        loss,
        burst,
        corrupt,
        duplicate,
        reorder,
        delay,
    });
    network.wait_out_silence()?;
    network.skip_idle_time()?;

    let bar = progress::bar("Simulating", facts.len());
    let patience = PATIENCE_CYCLES + PATIENCE_DELAYS * delay;
    let (mut file, peer) = (BufReader::new(file), network.nodes[1].id());
    let (mut sent, mut received) = (Tally::default(), Tally::default());
    let (mut at_end, mut deadline, mut last_delivery) =
        (false, network.cycle() + patience, network.time());
    while !(at_end && received.bytes >= sent.bytes && network.nodes[0].has_sent_all()) {
        if !at_end && network.nodes[0].senders[0].waiting() == 0 {
            let mut packet = Vec::with_capacity(config.max_payload);
            (file
                .by_ref()
                .take(config.max_payload as u64)
                .read_to_end(&mut packet))
            .with_context(cannot_read)?;
            at_end = packet.is_empty();
            if !at_end {
                sent.add(&packet);
                network.nodes[0].senders[0].send(peer, packet);
            }
        }
        network.step()?;
        if let Some(packet) = network.nodes[1].readers[0].packets.pop_front() {
            output.write(&packet.data)?;
            received.add(&packet.data);
            (deadline, last_delivery) = (network.cycle() + patience, network.time());
            bar.set_position(received.bytes);
        }
        if let Some(trouble) = trouble(&mut network, deadline, last_delivery) {
            let counts = network.wire.counts();
            bail!(
                "the transfer failed after {} bytes: {trouble}\n  the wire lost or corrupted {} of {} frames (seed {seed})",
                received.bytes,
                counts.lost + counts.corrupted,
                counts.sent
            );
        }
    }
    network.flush()?;

    let intact = sent.checksum() == received.checksum();
    ensure!(
        intact,
        "the file arrived damaged: SHA-256 {} went in, and {} came out (seed {seed})",
        sent.checksum(),
        received.checksum()
    );
    output.finish()?;
    let seconds = network.first_frame_time().map_or(0.0, |start| {
        last_delivery.saturating_sub(start).as_secs_f64()
    });
    let goodput = if seconds > 0.0 {
        8.0 * received.bytes as f64 / seconds
    } else {
        0.0
    };
    Ok(Report {
        intact,
        sha256: received.checksum(),
        bytes: received.bytes,
        packets: received.packets,
        replays: network.payload_frames().saturating_sub(sent.packets),
        seconds,
        goodput_gbps: goodput / 1e9,
        percent_of_wire_limit: 100.0 * goodput / goodput_limit(config, config.max_payload),
        frames: network.wire.counts(),
        cycles: network.cycle(),
        seed,
    })
}

/// Why the transfer cannot succeed any more, if so.
fn trouble(network: &mut Network, deadline: u64, last_delivery: Duration) -> Option<String> {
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
        return Some(format!(
            "the link {end}, leaving the outcome of {} packets unknown",
            event.unknown
        ));
    }
    (network.cycle() > deadline).then(|| {
        format!(
            "it was stuck, with no delivery for {:.0?} of simulated time",
            network.time() - last_delivery
        )
    })
}
