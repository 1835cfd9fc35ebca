//! Moves a file between two simulated cores.

mod options;
mod pump;
mod report;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ttpgen_spec::config::Config;

use crate::files::{Output, ensure_distinct};
use crate::network::{Network, Setup};
use crate::wire::{Faults, Noise, goodput_limit};
pub use options::Options;
use pump::Pump;
pub use report::{LinkReport, Report};

/// Sends `input` from one core to another, and writes what arrives to `output` if it is intact.
pub fn run(config: &Config, input: &Path, output: &Path, options: &Options) -> Result<Report> {
    options.check(config)?;
    let (seed, pcap, wave) = (options.seed, options.pcap.clone(), options.wave.clone());
    let mut pump = Pump::open(input, config)?;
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
        loss: options.loss,
        burst: options.burst,
        corrupt: options.corrupt,
        duplicate: options.duplicate,
        reorder: options.reorder,
        delay,
    });
    network.wire.set_noise(Noise {
        bit_errors: options.bit_errors,
        bursts: options.error_bursts,
    });
    network.wait_out_silence()?;
    // The link layer's timers count cycles, and would fall behind.
    if !config.has_link_layer() {
        network.skip_idle_time()?;
    }
    pump.run(&mut network, delay, &mut output).with_context(|| {
        let (bytes, frames) = (pump.received.bytes, network.wire.counts());
        let (spoilt, sent) = (frames.lost + frames.corrupted, frames.sent);
        format!("the transfer failed after {bytes} bytes, with {spoilt} of {sent} frames lost or corrupted (seed {seed})")
    })?;
    network.flush()?;

    let mut report = measure(config, &network, &pump, seed);
    if config.has_link_layer() {
        // The wire cannot tell the transport's replays from LLR's.
        report.replays = network.total("tx_replays")?;
        report.link = Some(LinkReport::read(&mut network)?);
    }
    ensure!(
        report.intact,
        "the file arrived damaged: SHA-256 {} went in, and {} came out (seed {seed})",
        pump.sent.checksum(),
        report.sha256
    );
    output.finish()?;
    Ok(report)
}

fn measure(config: &Config, network: &Network, pump: &Pump, seed: u64) -> Report {
    let Pump { sent, received, .. } = pump;
    let start = network.first_frame_time().unwrap_or(pump.last_delivery);
    let seconds = pump.last_delivery.saturating_sub(start).as_secs_f64();
    let goodput = if seconds > 0.0 {
        8.0 * received.bytes as f64 / seconds
    } else {
        0.0
    };
    Report {
        intact: sent.checksum() == received.checksum(),
        sha256: received.checksum(),
        bytes: received.bytes,
        packets: received.packets,
        replays: network.payload_frames().saturating_sub(sent.packets),
        link: None,
        seconds,
        goodput_gbps: goodput / 1e9,
        percent_of_wire_limit: 100.0 * goodput / goodput_limit(config, config.max_payload),
        frames: network.wire.counts(),
        cycles: network.cycle(),
        seed,
    }
}
