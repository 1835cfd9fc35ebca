//! Everything at once: all cores give and serve all operations, under every kind of trouble.

mod deeds;

use ttpgen_spec::config::Config;

use super::prelude::*;
use crate::faults::HOSTILE;

with_the_engine!(the_model_holds_through_any_mix_of_trouble);

/// What may happen in a round, besides stalls and a hostile wire.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Weather {
    /// Nothing that may make an outcome unknown.
    Calm,
    Aborts,
    Resets,
}

const ROUND_CYCLES: u64 = 16_000;
/// After a reset, this long goes on writing its regions and windows again.
const RELOAD_CYCLES: u64 = 400;

fn the_model_holds_through_any_mix_of_trouble(trial: &mut Trial) -> Result<()> {
    soak(trial, if trial.config.data_width == 64 { 3 } else { 2 }, 2)
}

/// Each takes a build of its own. Their names keep them out of CI, as for the other widths.
mod beyond_w256 {
    use super::*;

    fn run(config: Config, cores: usize) {
        match cores {
            2 => Trial::run_on(module_path!(), config, |trial| soak(trial, 2, 4)),
            _ => Trial::run_on(module_path!(), config, |trial| soak(trial, 3, 4)),
        }
    }

    #[test]
    #[ignore = "slow: make test-slow"]
    fn w512() {
        run(with_engine("dojo", &[]), 3);
    }

    #[test]
    #[ignore = "slow: make test-slow"]
    fn w256() {
        let sizes = ["data_width=256", "max_payload=512", "memory.outstanding=16"];
        let vcs = ["memory.request_vc=2", "memory.response_vc=0"];
        run(with_engine("10g", &[&sizes[..], &vcs].concat()), 3);
    }

    #[test]
    #[ignore = "slow: make test-slow"]
    fn w64() {
        run(with_engine("10g", &["link.llr=true", "link.cbfc=true"]), 2);
    }
}

fn soak(trial: &mut Trial, cores: usize, times: usize) -> Result<()> {
    let mut audit = Audit::new(trial, cores)?;
    for core in 0..cores {
        audit.bed.memory(core).ram.faulty = deeds::faulty(cores);
    }
    let weathers = [Weather::Calm, Weather::Aborts, Weather::Resets];
    for (number, &weather) in weathers.repeat(times).iter().enumerate() {
        // On a perfect wire the engine meets the most traffic.
        let is_hostile = number % 2 == 0;
        audit.bed.wire.set_faults(if is_hostile {
            hostile(trial)
        } else {
            Faults::default()
        });
        round(trial, &mut audit, weather)
            .with_context(|| format!("in round {number}, of {weather:?}"))?;
    }
    let missing = Status::ALL
        .iter()
        .filter(|status| !audit.tally.contains_key(status));
    assert!(missing.eq(&[Status::Malformed]), "{:?}", audit.tally);
    assert!(
        audit.tally[&Status::Done] > 200 * times,
        "{:?}",
        audit.tally
    );
    Ok(())
}

/// A few rounds of any weather, on any core with the engine.
pub fn episode(trial: &mut Trial, cores: usize) -> Result<Audit> {
    let setup = trial.setup(cores);
    let bed = Bed::with_regions(trial, Lab::for_any_core(trial, &setup)?)?;
    let mut audit = Audit::on(trial, bed);
    for core in 0..cores {
        audit.bed.memory(core).ram.faulty = deeds::faulty(cores);
    }
    for number in 0..6 {
        let weather = [Weather::Calm, Weather::Aborts, Weather::Resets][trial.rng.usize(..3)];
        let faults = trial.rng.bool().then(|| hostile(trial));
        // A cable's delay cannot shrink, or frames would overtake each other.
        let delay = hostile(trial).delay;
        audit.bed.wire.set_faults(Faults {
            delay,
            ..faults.unwrap_or_default()
        });
        round(trial, &mut audit, weather)
            .with_context(|| format!("in round {number}, of {weather:?}"))?;
    }
    Ok(audit)
}

/// A link layer needs a cable, which keeps frames in order and repeats none.
fn hostile(trial: &Trial) -> Faults {
    match trial.config.has_link_layer() {
        true => Faults {
            duplicate: 0.0,
            reorder: 0.0,
            delay: 50,
            ..HOSTILE
        },
        false => HOSTILE,
    }
}

fn round(trial: &mut Trial, audit: &mut Audit, weather: Weather) -> Result<()> {
    let (cores, end) = (audit.bed.nodes.len(), audit.bed.cycle() + ROUND_CYCLES);
    let vcs = [
        trial.config.memory_request_vc,
        trial.config.memory_response_vc,
    ];
    let mut source = deeds::Source::new(trial.rng.fork(), cores);
    let mut resets = 0;
    while audit.bed.cycle() < end {
        let rng = &mut trial.rng;
        let core = rng.usize(..cores);
        let (peer, vc) = ((core + rng.usize(1..cores)) % cores, vcs[rng.usize(..2)]);
        let is_late = audit.bed.cycle() + ROUND_CYCLES / 2 > end;
        match rng.u16(..400) {
            0..4 if weather == Weather::Aborts => audit.abort(core, peer, vc)?,
            0..4 if weather == Weather::Resets && (is_late || rng.u8(..4) == 0) && resets < 2 => {
                resets += 1;
                audit.reset(core)?;
                audit.run(RELOAD_CYCLES)?;
            }
            4 => audit.bed.nodes[core].post("link_close", link(peer, vc))?,
            5..11 => stall_at_random(audit.bed.memory(core), rng),
            11..14 => audit.bed.unpace(core),
            _ => source.start_some(audit, core, peer),
        }
        audit.run(trial.rng.u64(..30))?;
    }
    audit.finish()
}

fn stall_at_random(memory: &mut Memory, rng: &mut fastrand::Rng) {
    let mut pace = || match rng.u8(..4) {
        0 | 1 => Pace::Always,
        2 => Pace::Random(0.3 + 0.6 * rng.f32()),
        _ => Pace::Bursts {
            on: rng.u64(100..400),
            off: rng.u64(1..200),
        },
    };
    let mut paces = || Paces {
        aw: pace(),
        w: pace(),
        b: pace(),
        ar: pace(),
        r: pace(),
    };
    (memory.manager.paces, memory.ram.paces) = (paces(), paces());
    (memory.commands.pace, memory.commands.completion_pace) = (pace(), pace());
    memory.messages.pace = pace();
    let mut latency = || [0, 0, 3, 60][rng.usize(..4)];
    (memory.ram.read_latency, memory.ram.write_latency) = (latency(), latency());
    // A memory cannot change its manner with data in hand.
    if memory.ram.is_idle() {
        memory.ram.manner =
            [Manner::Pipelined, Manner::OneAtATime, Manner::Together][rng.usize(..3)];
    }
}
