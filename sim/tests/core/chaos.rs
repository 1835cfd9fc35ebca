//! Everything at once, among more peers than a table holds.

use crate::corners::smallest;
use crate::faults::HOSTILE;
use crate::support::*;

at_both_widths!(the_contract_holds_through_any_mix_of_trouble);
crate::wide::when_wide!(the_contract_holds_in_a_storm);

fn the_contract_holds_through_any_mix_of_trouble(trial: &mut Trial) -> Result<()> {
    assert!(6 * trial.config.vcs > trial.config.max_links);
    storm(trial, 7)?;
    if trial.config.data_width == 64 {
        trial.config = smallest();
        storm(trial, 6).context("in the smallest core")?;
    } else {
        trial.config = ttpgen_spec::config::Config::from_settings(
            "25g",
            &["mac.adapter=false", "max_links=16"],
        )?;
        storm(trial, 7).context("in a brisk core")?;
    }
    Ok(())
}

fn the_contract_holds_in_a_storm(trial: &mut Trial) -> Result<()> {
    let has_small_table = trial.config.link_sets() == 1;
    storm(trial, if has_small_table { 7 } else { 3 })
}

pub fn storm(trial: &mut Trial, cores: usize) -> Result<()> {
    let (vcs, shrink) = (trial.config.vcs, 1024 / trial.config.max_payload);

    let mut rig = Rig::new(trial, cores)?;
    // Short enough for some cuts to outlast it.
    rig.lab.set_all("give_up", 4 * MAX_TIMEOUT)?;
    rig.lab.set_all("idle_close", 2 * MAX_TIMEOUT)?;
    rig.lab.wire.set_faults(HOSTILE);
    for _ in 0..1_500 {
        let core = trial.rng.usize(..cores);
        let (peer, vc) = (
            (core + trial.rng.usize(1..cores)) % cores,
            trial.rng.usize(..vcs),
        );
        match trial.rng.u8(..200) {
            0..2 => rig.reset(core),
            2..8 => rig.abort(core, peer, vc)?,
            8..24 => rig.close(core, peer, vc)?,
            24..30 => rig.stall_at_random(),
            30..32 => rig.lab.wire.set_cut(core, true),
            32..44 => rig.lab.wire.set_cut(core, false),
            _ => (0..trial.rng.usize(1..4))
                .for_each(|_| rig.send(core, peer, vc, trial.length().div_ceil(shrink))),
        }
        rig.run(trial.rng.u64(..150))?;
    }
    (0..cores).for_each(|core| rig.lab.wire.set_cut(core, false));
    rig.finish()?;

    // Once the old links have idled out, nothing of the storm may be left.
    rig.lab.wire.set_faults(Faults::default());
    rig.run(8 * MAX_TIMEOUT * TICK)?;
    let lost = rig.finish()?;
    assert!(lost > 0);
    (1..cores).for_each(|peer| rig.exchange(trial, 0, peer, 1));
    assert_eq!(rig.finish()?, lost);
    Ok(())
}
