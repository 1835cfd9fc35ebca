//! One episode of packets, under the scoreboard.

use fastrand::Rng;
use ttpgen_sim::harness::Noise;
use ttpgen_spec::config::{Carrier, Config};

use super::Tally;
use crate::support::*;

const TURNS: usize = 2_000;
/// A sender is not given more while it has so many packets waiting.
const BACKLOG: usize = 6;
/// With fewer random bytes, the scoreboard could take one packet for another.
const SHORTEST_PACKET: usize = 4;

pub fn episode(trial: &mut Trial, cores: usize, tally: &mut Tally) -> Result<Rig> {
    // Plain TTPoE keeps the contract only while the wire keeps order and no end loses the link.
    let is_plain = !trial.config.memory_enabled && trial.rng.u8(..6) == 0;
    let extended =
        Vec::from_iter((0..cores).map(|core| !is_plain || (core > 0 && trial.rng.bool())));
    let setup = trial.setup(cores);
    let mut lab = Lab::for_any_core(trial, &setup)?;
    for (node, &extended) in lab.nodes.iter_mut().zip(&extended) {
        node.keep_setting("extensions", extended.into())?;
    }
    // Now and then, IDs wrap early on.
    if !is_plain && trial.rng.u8(..4) == 0 {
        lab.set_all("start_id", 0xFFFF_FFC0)?;
    }
    lab.wake()?;
    if !is_plain {
        lab.set_all("give_up", 4 * MAX_TIMEOUT)?;
        lab.set_all("idle_close", 2 * MAX_TIMEOUT)?;
    }
    let mut storm = Storm {
        delay: trial.rng.u64(..=longest_delay(&trial.config)),
        rig: Rig::around(trial, lab, &extended),
        is_plain,
        mends_at: None,
    };
    storm.change_weather(trial);
    let pause = [10, 40, 120, 400][trial.rng.usize(..4)];
    for _ in 0..TURNS {
        if let Some(what) = storm.turn(trial)? {
            *tally.entry(what).or_default() += 1;
        }
        storm.rig.run(trial.rng.u64(..pause))?;
    }
    storm.mend();
    let mut rig = storm.rig;
    *tally.entry("packets reported or reset").or_default() += rig.finish()? as u64;
    Ok(rig)
}

/// In cycles, one way. A link layer is built for its cable.
fn longest_delay(config: &Config) -> u64 {
    let nanoseconds = 5 * config.link_cable_metres + config.link_phy_delay_ns / 2;
    match config.has_link_layer() {
        true => nanoseconds * config.clock_hz / 1_000_000_000,
        false => 400,
    }
}

struct Storm {
    rig: Rig,
    is_plain: bool,
    delay: u64,
    /// When the cables that are out come back.
    mends_at: Option<u64>,
}

impl Storm {
    /// Does one thing, and names it.
    fn turn(&mut self, trial: &mut Trial) -> Result<Option<&'static str>> {
        let (cores, now) = (self.rig.lab.nodes.len(), self.rig.lab.cycle());
        if self.mends_at.is_some_and(|cycle| cycle <= now) {
            self.mend();
        }
        let core = trial.rng.usize(..cores);
        let (peer, vc) = (
            (core + trial.rng.usize(1..cores)) % cores,
            trial.rng.usize(trial.config.user_vcs()),
        );
        let rig = &mut self.rig;
        // Some outages outlast `give_up`.
        let longest_outage = if self.is_plain {
            2_000
        } else {
            [200, 2_000, 20_000][trial.rng.usize(..3)]
        };
        Ok(Some(match trial.rng.u16(..1_000) {
            0..2 if !self.is_plain => {
                rig.reset(core);
                "resets"
            }
            2..12 if !self.is_plain => rig.abort(core, peer, vc).map(|()| "aborts")?,
            12..40 => rig.close(core, peer, vc).map(|()| "closes")?,
            40..50 => {
                rig.stall_at_random();
                "stalls"
            }
            50..52 if self.mends_at.is_none() && trial.config.link_carrier == Carrier::Framed => {
                rig.lab.wire.set_cut(core, true);
                self.mends_at = Some(now + trial.rng.u64(..longest_outage));
                "cuts"
            }
            52..54 if self.mends_at.is_none() => {
                rig.lab.set_pulled(true);
                self.mends_at = Some(now + trial.rng.u64(..longest_outage));
                "pulls"
            }
            54..60 => {
                self.change_weather(trial);
                return Ok(None);
            }
            60..66 => {
                let (register, value) = setting(&trial.config, &mut trial.rng);
                rig.node(core)
                    .post(register, value)
                    .map(|()| "settings changed")?
            }
            _ if rig.node(core).senders[vc].waiting() < BACKLOG => {
                let length = trial.length() * trial.config.max_payload / 1024;
                rig.send(core, peer, vc, length.max(SHORTEST_PACKET));
                "packets"
            }
            _ => return Ok(None),
        }))
    }

    fn mend(&mut self) {
        let lab = &mut self.rig.lab;
        (0..lab.nodes.len()).for_each(|core| lab.wire.set_cut(core, false));
        lab.set_pulled(false);
        self.mends_at = None;
    }

    fn change_weather(&mut self, trial: &mut Trial) {
        let rng = &mut trial.rng;
        // A link layer needs a cable, which keeps frames in order and repeats none.
        let is_cable = trial.config.has_link_layer();
        let mut some = |allowed: bool, most: f64| match allowed && rng.bool() {
            true => most * rng.f64() * rng.f64(),
            false => 0.0,
        };
        self.rig.lab.wire.set_faults(Faults {
            loss: some(true, 0.1),
            burst: some(true, 8.0),
            corrupt: some(true, 0.05),
            duplicate: some(!is_cable, 0.1),
            reorder: some(!is_cable && !self.is_plain, 0.1),
            delay: self.delay,
        });
        self.rig.lab.wire.set_noise(Noise {
            bit_errors: some(is_cable, 2e-5),
            bursts: some(is_cable, 2e-3),
        });
    }
}

/// A register that may change under traffic, and a value for it.
fn setting(config: &Config, rng: &mut Rng) -> (&'static str, u32) {
    match rng.u8(..5) {
        0 if config.has_link_layer() && config.link_carrier == Carrier::Framed => {
            ("layer_enable", rng.u32(..4))
        }
        1 if config.scheduler_rate_limits => ("common_rate", [0, 0, 300, 2_000][rng.usize(..4)]),
        2 => ("strict_priority", rng.u32(..2)),
        3 => (
            ["weight0", "weight1", "weight2"][rng.usize(..config.vcs)],
            rng.u32(..32),
        ),
        _ => ("ack_delay", rng.u32(..=16)),
    }
}
