//! Random cores under every kind of trouble. `make soak` runs a billion cycles of it.
//!
//! A run is many episodes. Each powers a few cores up in a random state, troubles them, lets all traffic
//! end, and then looks for anything that has not come back. `TTPGEN_CYCLES=N` changes the length of the
//! run, and `TTPGEN_EPISODE=N` repeats one episode.

mod configs;
mod leftovers;
mod packets;

use std::collections::BTreeMap;

use fastrand::Rng;
use ttpgen_sim::harness::Network;
use ttpgen_spec::config::Config;

use crate::support::*;
use leftovers::Capacity;

/// Summed over the cores.
const CYCLES: u64 = 1_000_000_000;

at_both_widths!(a_few_episodes_leave_nothing_behind);

fn a_few_episodes_leave_nothing_behind(trial: &mut Trial) -> Result<()> {
    for has_link_layer in [false, true] {
        (trial.config.link_llr, trial.config.link_cbfc) = (has_link_layer, has_link_layer);
        soak(trial, 600_000)?;
    }
    Ok(())
}

#[test]
#[ignore = "slow: make test-slow"]
fn every_pair_of_options_carries_traffic() {
    for drawn in configs::pairwise(&mut Rng::with_seed(number_in("TTPGEN_SEED").unwrap_or(1))) {
        let name = "soak::every_pair_of_options_carries_traffic".to_owned();
        Trial::run_as(name, drawn.config, |trial| {
            soak(trial, 1).map(drop).context(drawn.settings.join(" "))
        });
    }
}

/// Makes a test of each configuration, so that they run side by side and can be repeated alone.
macro_rules! long_run {
    ($($name:ident)+) => {
        mod long_run {$(
            #[test]
            #[ignore = "make soak"]
            fn $name() {
                super::run_configuration(stringify!($name)[1..].parse().unwrap());
            }
        )+}
    };
}
long_run!(c00 c01 c02 c03 c04 c05 c06 c07 c08 c09 c10 c11 c12 c13 c14 c15 c16 c17 c18 c19);

fn run_configuration(number: usize) {
    let configs = configs::draw(number_in("TTPGEN_SEED").unwrap_or(1));
    let total: f64 = configs.iter().map(|drawn| share(&drawn.config)).sum();
    let configs::Drawn { config, settings } = &configs[number];
    let cycles = number_in("TTPGEN_CYCLES").unwrap_or(CYCLES) as f64 * share(config) / total;
    let name = format!("soak::long_run::c{number:02}");
    Trial::run_as(name.clone(), config.clone(), |trial| {
        let tally =
            soak(trial, cycles.ceil() as u64).with_context(|| format!("with {settings:?}"))?;
        println!("{name}: {}\n{tally:?}", settings.join(" "));
        Ok(())
    });
}

/// Small cores simulate faster, and get more of the cycles.
fn share(config: &Config) -> f64 {
    let parts = 1.0
        + 0.7 * f64::from(u8::from(config.has_link_layer()))
        + 2.0 * f64::from(u8::from(config.memory_enabled));
    1.0 / (parts * parts * config.data_width as f64)
}

/// How often each thing has happened.
type Tally = BTreeMap<&'static str, u64>;

fn soak(trial: &mut Trial, cycles: u64) -> Result<Tally> {
    let seed = trial.rng.u64(..);
    let (fresh, mut tally) = (Capacity::after_reset(trial)?, Tally::new());
    let only = number_in("TTPGEN_EPISODE");
    for number in only.unwrap_or(0)..only.map_or(u64::MAX, |only| only + 1) {
        trial.rng = Rng::with_seed(seed.wrapping_add(number)).fork();
        episode(trial, fresh, &mut tally).with_context(|| format!("in episode {number}"))?;
        if tally["core cycles"] >= cycles {
            break;
        }
    }
    Ok(tally)
}

fn episode(trial: &mut Trial, fresh: Option<Capacity>, tally: &mut Tally) -> Result<()> {
    let cores = if trial.config.has_link_layer() {
        2
    } else {
        [2, 2, 2, 3, 3, 6][trial.rng.usize(..6)]
    };
    let wants_memory = trial.config.user_vcs().is_empty() || trial.rng.u8(..4) != 0;
    if trial.config.memory_enabled && wants_memory {
        let mut audit = crate::memory::random::episode(trial, cores.min(3))?;
        *tally.entry("memory operations").or_default() +=
            audit.tally.values().sum::<usize>() as u64;
        finish(trial, &mut audit.bed, fresh, tally)
    } else {
        let mut rig = packets::episode(trial, cores, tally)?;
        finish(trial, &mut rig.lab, fresh, tally)
    }
}

fn finish(
    trial: &mut Trial,
    lab: &mut Lab,
    fresh: Option<Capacity>,
    tally: &mut Tally,
) -> Result<()> {
    count(lab, tally)?;
    leftovers::check(trial, lab, fresh)?;
    let (cycles, cores) = (lab.cycle(), lab.nodes.len() as u64);
    for (what, count) in [
        ("episodes", 1),
        ("cycles", cycles),
        ("core cycles", cycles * cores),
    ] {
        *tally.entry(what).or_default() += count;
    }
    Ok(())
}

/// A core's counters start again at each reset, so they tell less than there was.
fn count(network: &mut Network, tally: &mut Tally) -> Result<()> {
    const COUNTERS: [&str; 7] = [
        "rx_payloads",
        "rx_no_room",
        "links_evicted",
        "links_given_up",
        "llr_tx_replay",
        "llr_flushes",
        "cbfc_leaks",
    ];
    let wire = network.wire.counts();
    let mut counts = vec![
        ("frames", wire.sent),
        ("lost", wire.lost),
        ("corrupted", wire.corrupted),
        ("duplicated", wire.duplicated),
        ("reordered", wire.reordered),
        ("overflowed", wire.overflowed),
    ];
    for core in 0..network.nodes.len() {
        let counters = network.counters(core)?.into_iter();
        counts.extend(
            counters
                .filter(|it| COUNTERS.contains(&it.0))
                .map(|(name, count)| (name, count.into())),
        );
    }
    (counts.into_iter()).for_each(|(what, count)| *tally.entry(what).or_default() += count);
    Ok(())
}
