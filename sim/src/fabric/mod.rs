//! A topology's cores and switches, with traffic between them that runs to its end.

mod options;
mod pattern;
pub(crate) mod rack;
mod report;
mod wiring;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ttpgen_fabric::Fabric;
use ttpgen_spec::config::{Config, Sources, Top};
use ttpgen_spec::registers::{DROP_AFTER, MARK_AFTER};

use crate::files::Output;
use crate::progress;
pub use options::{Options, Pull};
pub use pattern::Pattern;
use rack::{End, Flow, Rack, Traffic};
use report::Meter;
pub(crate) use report::drops;
pub use report::{Link, Report};
use wiring::Wiring;

/// A run fails if nothing arrives for so many of `first_timeout`, and for this long at least.
const PATIENT_TIMEOUTS: u32 = 4;
const LEAST_PATIENCE: Duration = Duration::from_millis(4);

/// The core that `sources` describe, with what the fabric needs of it.
fn core_for(fabric: &Fabric, sources: &Sources) -> Result<Config> {
    let ports = format!("ports={}", fabric.planes());
    let needs = [
        &ports,
        "fabric.enabled=true",
        "link.llr=true",
        "link.cbfc=true",
    ];
    let mut sources = sources.clone();
    sources.settings.splice(..0, needs.map(String::from));
    let described = || format!("each node of this topology has {}", needs.join(", "));
    let core = sources.resolve().with_context(described)?;
    ensure!(
        core.top == Top::Core,
        "the configuration is that of the nodes, and the switches follow from it\n  remedy: use --set top=core"
    );
    ensure!(
        core.ports == fabric.planes() && core.fabric_enabled && core.link_llr && core.link_cbfc,
        "{}\n  remedy: do not --set these keys",
        described()
    );
    Ok(core)
}

/// Parts the `switch.*` settings, as a switch's configuration, from those of the cores.
fn part(sources: &Sources) -> Result<(Sources, Config)> {
    let (mut cores, mut switch) = (sources.clone(), Sources::default());
    let is_switch = |setting: &String| setting.trim_start().starts_with("switch.");
    (switch.settings, cores.settings) = cores.settings.into_iter().partition(is_switch);
    switch.settings.push("top=switch".to_owned());
    Ok((cores, switch.resolve()?))
}

/// Runs the traffic, and fails unless every payload arrives once, in order and intact.
pub fn run(topology: &Path, sources: &Sources, options: &Options) -> Result<Report> {
    let fabric = Fabric::read(topology)?;
    let (sources, switch) = part(sources)?;
    let core = core_for(&fabric, &sources)?;
    let flows = options.flows(&fabric, &core)?;
    let wiring = Wiring::new(&fabric);
    let pulls = wiring.find_all(&options.pulls)?;
    let drawing = options.svg.as_deref().map(Output::create).transpose()?;

    let mut rack = Rack::of(&fabric, &core, options.seed)?;
    let spinner = progress::spinner("Starting the fabric");
    rack.wake()?;
    for register in [MARK_AFTER, DROP_AFTER] {
        rack.write_all(&rack.switches(), register.name, (register.reset)(&switch))?;
    }
    drop(spinner);
    rack.change_faults(|faults| faults.loss = options.loss);
    let meter = Meter::start(&rack, &wiring);
    let patience = LEAST_PATIENCE.max(PATIENT_TIMEOUTS * core.first_timeout);
    let pulled = deliver(&mut rack, &flows, &pulls, patience, options.seed)?;
    let report = meter.report(&mut rack, &flows, &options.pulls, &pulled, options.seed)?;
    if let Some(mut drawing) = drawing {
        let caption = format!("{}, simulated", options.pattern.word());
        let svg = fabric.draw(|channel| report.load(wiring.sender(channel)), &caption);
        drawing.write(svg.as_bytes())?;
        drawing.finish()?;
    }
    Ok(report)
}

/// Returns, for each pull, whether the traffic lasted until then.
fn deliver(
    rack: &mut Rack,
    flows: &[Flow],
    pulls: &[(End, Duration)],
    patience: Duration,
    seed: u64,
) -> Result<Vec<bool>> {
    let mut traffic = Traffic::new(seed);
    for &flow in flows {
        traffic.add(flow);
    }
    let message = format!("Simulating {} nodes", rack.nodes.len());
    let bar = progress::bar(&message, flows.iter().map(|flow| flow.payloads).sum());
    let (start, mut pulled) = (rack.cycle(), vec![false; pulls.len()]);
    let outcome = traffic.finish_with(rack, rack.cycles_in(patience), |traffic, rack| {
        bar.set_position(traffic.delivered());
        for (&(end, at), done) in pulls.iter().zip(&mut pulled) {
            if rack.cycle() - start == rack.cycles_in(at) {
                rack.pull(end);
                *done = true;
            }
        }
    });
    outcome.with_context(|| match pulled.contains(&true) {
        true => format!("the run failed (seed {seed}), perhaps because a pull left no route"),
        false => format!("the run failed (seed {seed})"),
    })?;
    Ok(pulled)
}
