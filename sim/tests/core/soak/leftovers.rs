//! After an episode: every credit, table entry, cell and byte of buffer must have come back.

use ttpgen_sim::harness::Noise;
use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use crate::support::*;

/// No core has this node.
const NOBODY: u32 = 0x63;
/// The time that anything may take to come back.
const PATIENCE: u64 = 4 * GIVE_UP * TICK;
/// A buffer that has taken nothing for this long is full.
const FULL_CYCLES: u64 = 1_500;

/// How many payloads one VC takes, when none can leave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capacity {
    replay_buffer: u64,
    receive_buffer: u32,
}

impl Capacity {
    /// `None` if remote memory has all the VCs.
    pub fn after_reset(trial: &mut Trial) -> Result<Option<Self>> {
        let setup = trial.setup(2);
        let mut lab = Lab::for_any_core(trial, &setup)?;
        lab.wake()?;
        settle(&trial.config, &mut lab)?;
        let vc = trial.config.user_vcs().next();
        vc.map(|vc| Self::measure(&trial.config, &mut lab, [0, 1], vc))
            .transpose()
    }

    fn measure(config: &Config, lab: &mut Lab, [from, to]: [usize; 2], vc: usize) -> Result<Self> {
        let before = lab.read(to, "rx_payloads")?;
        lab.nodes[to].readers[vc].pace = Pace::Never;
        for _ in 0..2 * Plan::new(config).receive_bytes / config.max_payload {
            lab.nodes[from].senders[vc].send(to as u32 + 1, vec![0; config.max_payload]);
        }
        let receive_buffer = until_full(lab, |lab| lab.read(to, "rx_payloads"))? - before;
        lab.nodes[to].readers[vc].pace = Pace::Always;
        lab.run_until("the packets", PATIENCE, |lab| {
            lab.nodes[from].has_sent_all()
        })?;

        let before = lab.nodes[from].senders[vc].begun();
        (0..config.replay_cells() + 8).for_each(|_| lab.nodes[from].senders[vc].send(NOBODY, [0]));
        let replay_buffer =
            until_full(lab, |lab| Ok(lab.nodes[from].senders[vc].begun()))? - before;
        ensure!(
            replay_buffer > 0 && receive_buffer > 0,
            "a buffer takes nothing"
        );
        Ok(Self {
            replay_buffer,
            receive_buffer,
        })
    }
}

fn until_full<T: PartialEq>(lab: &mut Lab, count: impl Fn(&mut Lab) -> Result<T>) -> Result<T> {
    let mut before = None;
    loop {
        lab.run(FULL_CYCLES)?;
        let now = count(lab)?;
        if before.as_ref() == Some(&now) {
            return Ok(now);
        }
        before = Some(now);
    }
}

pub fn check(trial: &mut Trial, lab: &mut Lab, fresh: Option<Capacity>) -> Result<()> {
    let config = trial.config.clone();
    lab.wire.set_faults(Faults::default());
    lab.wire.set_noise(Noise::default());
    for node in &mut lab.nodes {
        node.senders
            .iter_mut()
            .for_each(|it| it.pace = Pace::Always);
        node.readers
            .iter_mut()
            .for_each(|it| it.pace = Pace::Always);
    }
    settle(&config, lab)?;
    if let Some(fresh) = fresh {
        let (cores, vc) = (lab.nodes.len(), trial.rng.usize(config.user_vcs()));
        let from = trial.rng.usize(..cores);
        // Only the first VC is sure to be as lossless as it was in the first measurement.
        let vc = if config.link_cbfc {
            config.user_vcs().start
        } else {
            vc
        };
        let found = Capacity::measure(&config, lab, [from, (from + 1) % cores], vc)?;
        ensure!(
            found == fresh,
            "VC {vc} of core {from} and the next have {found:?}, and had {fresh:?}"
        );
    }
    Ok(())
}

/// Puts the settings back, and waits until no core holds anything.
fn settle(config: &Config, lab: &mut Lab) -> Result<()> {
    lab.set_all("idle_close", 64)?;
    if config.has_link_layer() {
        lab.set_all("layer_enable", 3)?;
    }
    if config.scheduler_rate_limits {
        lab.set_all("common_rate", 0)?;
    }
    let deadline = lab.cycle() + PATIENCE;
    loop {
        lab.run(1_000)?;
        let held = (0..lab.nodes.len()).map(|core| held(config, lab, core));
        let held = held.collect::<Result<Vec<_>>>()?;
        if held.iter().all(Option::is_none) {
            break;
        }
        ensure!(lab.cycle() < deadline, "the cores still have {held:?}");
    }
    lab.set_all("give_up", GIVE_UP)?;
    lab.set_all("idle_close", 0)
}

/// The first thing that a core has not given back.
fn held(config: &Config, lab: &mut Lab, core: usize) -> Result<Option<String>> {
    if let Some(vc) = (0..config.vcs).find(|&vc| !lab.nodes[core].tx_idle(vc)) {
        return Ok(Some(format!("cells of VC {vc}")));
    }
    if config.has_link_layer() {
        let wanted =
            u32::from(config.link_llr) * 0b01_0010 + u32::from(config.link_cbfc) * 0b10_0100;
        let status = lab.read(core, "layer_status")?;
        if status & wanted != wanted {
            return Ok(Some(format!("layer_status {status:#x}")));
        }
    }
    for vc in (0..config.vcs).filter(|_| config.link_cbfc) {
        lab.write(core, "cbfc_select", vc as u32)?;
        lab.run(8)?;
        let credits = [
            lab.read(core, "cbfc_in_use")? & 0x7fff,
            lab.read(core, "cbfc_held")?,
        ];
        if credits != [0; 2] {
            return Ok(Some(format!(
                "{credits:?} credits of VC {vc} in use and held"
            )));
        }
    }
    for slot in 0..config.max_links as u32 {
        lab.write(core, "link_select", slot)?;
        let peer = lab.read(core, "link_peer")?;
        if peer >> 31 != 0 {
            let status = lab.read(core, "link_status")?;
            return Ok(Some(format!(
                "an entry for {peer:#x}, with status {status:#x}"
            )));
        }
    }
    Ok(None)
}
