//! Many simulated cores on a lossy switch, each sending as fast as it may.

mod flows;
mod meter;
mod options;
mod report;

use anyhow::{Context, Result, ensure};
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::TICK;

use crate::network::{Network, Setup};
use crate::node::first_user_vc;
use crate::progress;
use crate::wire::{Faults, Switch};
use flows::Flows;
use meter::Meter;
pub use options::{Options, Pattern};
pub(crate) use report::fairness;
pub use report::{Period, Report};

const TIMELINE_PERIODS: u64 = 100;
/// The ticks of silence after power-up. No frame is left from before, so they can be few.
const SILENCE: u32 = 128;

/// Runs the traffic, and fails unless every payload that arrives is the next of its flow.
/// At least one must arrive in the time that is measured.
pub fn run(config: &Config, options: &Options) -> Result<Report> {
    options.check(config)?;
    let mut network = power_up(config, options)?;
    let report = measure(config, options, &mut network)
        .with_context(|| format!("the run failed (seed {})", options.seed))?;
    network.flush()?;
    ensure!(
        report.settled.goodput_gbps > 0.0,
        "no payload arrived in the {:?} that were measured (seed {})\n  remedy: raise --settle or --duration to many round trips; the wires alone take {:?} for one",
        options.duration,
        options.seed,
        4 * options.delay
    );
    Ok(report)
}

fn power_up(config: &Config, options: &Options) -> Result<Network> {
    let mut network = Network::new(&Setup {
        pcap: options.pcap.clone(),
        ..Setup::new(vec![config; options.nodes], options.seed)
    })?;
    network.wire.set_switch(Switch {
        buffer: options.buffer,
        ecn: options.ecn,
    });
    network.wire.set_faults(Faults {
        delay: network.cycles_in(2 * options.delay),
        ..Faults::default()
    });
    let max_frame_age = network.read(0, "max_frame_age")?;
    write_all(&mut network, "max_frame_age", SILENCE)?;
    network.wait_out_silence()?;
    write_all(&mut network, "max_frame_age", max_frame_age)?;
    if let Some(target) = options.target {
        let ticks = target.as_nanos() / TICK.as_nanos();
        write_all(&mut network, "target_round_trip", ticks.try_into()?)?;
    }
    if let Some(window) = options.window {
        write_all(&mut network, "fixed_window", window.try_into()?)?;
        write_all(&mut network, "adaptive_window", 0)?;
    }
    Ok(network)
}

fn write_all(network: &mut Network, register: &str, value: u32) -> Result<()> {
    (0..network.nodes.len()).try_for_each(|core| network.write(core, register, value))
}

fn measure(config: &Config, options: &Options, network: &mut Network) -> Result<Report> {
    let [late, settle, duration] =
        [options.late, options.settle, options.duration].map(|time| network.cycles_in(time));
    let cycles = settle + duration;
    let period = cycles.div_ceil(TIMELINE_PERIODS);
    let bar = progress::bar(&format!("Simulating {} cores", options.nodes), cycles);
    let start =
        |network: &Network, flows: &Flows| Meter::start(config, options.size, network, flows);

    let mut flows = Flows::new(options, first_user_vc(config)?);
    let (mut settled, mut recent) = (start(network, &flows), start(network, &flows));
    let mut timeline = Vec::new();
    for cycle in 0..cycles {
        if cycle == late {
            flows.senders = options.nodes;
        }
        if cycle == settle {
            settled = start(network, &flows);
        }
        flows.feed(network);
        network.step()?;
        flows.check(network)?;
        settled.sample(network);
        recent.sample(network);
        if (cycle + 1) % period == 0 || cycle + 1 == cycles {
            timeline.push(recent.period(network, &flows, cycle + 1));
            recent = start(network, &flows);
            bar.set_position(cycle);
        }
    }
    let flows_gbps = settled.rates(&flows);
    Ok(Report {
        settled: settled.period(network, &flows, cycles),
        fairness: fairness(&flows_gbps),
        flows_gbps,
        payloads: flows.delivered().iter().sum(),
        timeline,
        cycles: network.cycle(),
        seed: options.seed,
    })
}

#[cfg(test)]
mod tests {
    use ttpgen_spec::header::HEADER_BYTES;

    use super::*;
    use crate::wire::Verdict;

    #[test]
    fn a_payload_out_of_turn_ends_the_run() {
        let config = Config::preset("10g").unwrap();
        let mut options = Options::new(Pattern::Incast, &config);
        options.nodes = 2;
        let mut network = power_up(&config, &options).unwrap();
        let mut first = None;
        network.wire.set_tap(move |_, frame| {
            if frame.len() == HEADER_BYTES + config.max_payload {
                let first = first.get_or_insert_with(|| frame.clone());
                frame[HEADER_BYTES..].copy_from_slice(&first[HEADER_BYTES..]);
            }
            Verdict::Pass
        });
        let error = measure(&config, &options, &mut network).unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("payload 1 from node 2 to node 1"),
            "{error}"
        );
    }
}
