//! Coming up, restarting, and ends that differ.

use super::*;

at_both_widths!(
    the_link_comes_up_with_no_register_written,
    either_end_may_be_reset_alone,
    every_pairing_agrees_or_shows_a_mismatch,
    new_terms_are_announced_at_once,
    every_setting_keeps_what_is_written,
    options_may_change_under_traffic,
    a_plain_core_is_served_and_shown_as_a_mismatch,
);
crate::wide::when_wide!(with_link_layer: every_pairing_agrees_or_shows_a_mismatch);

fn the_link_comes_up_with_no_register_written(trial: &mut Trial) -> Result<()> {
    add_link_layer(trial);
    let setup = trial.setup(2);
    let lab = Lab::untouched(trial, &setup)?;
    let mut cable = Cable::around(trial, lab, true);
    let silence = cable.lab.cycles_in(trial.config.max_frame_age);
    cable.run(silence)?;
    assert_eq!(cable.count(|_| true), 0, "the silence was broken");
    cable.run(silence / 16)?;
    for core in 0..2 {
        let status = cable.status(core)?;
        assert!(
            status.agreed == BOTH && status.up && status.in_step,
            "{status:?}"
        );
    }

    cable.mend();
    cable.run(silence * 21 / 20)?;
    let hellos = cable.count(|seen| seen.from == 0 && seen.tag().has(framed::CONTROL));
    assert!((8..=24).contains(&hellos), "{hellos} hellos in 1 ms");
    cable.exchange(trial, 0, 1, 10);
    cable.finish_unaided()?;
    let is_bare = |seen: &Seen| transport(&seen.sent).is_some() && seen.tag().sequence().is_none();
    assert_eq!(cable.count(is_bare), 0);
    Ok(())
}

fn either_end_may_be_reset_alone(trial: &mut Trial) -> Result<()> {
    for (options, fallen) in [(BOTH, 0), (BOTH, 1), (LLR, 0), (CBFC, 1)] {
        let mut cable = Cable::new(trial, options)?;
        reset_alone(&mut cable, trial, options, fallen)?;
    }
    Ok(())
}

/// The end that stays holds a full buffer throughout, which the other must learn of anew.
pub fn reset_alone(
    cable: &mut Cable,
    trial: &mut Trial,
    options: u32,
    fallen: usize,
) -> Result<()> {
    let standing = 1 - fallen;
    cable.node(standing).readers[2].pace = Pace::Never;
    cable.stream(fallen, 2, 20);
    cable.exchange(trial, 0, 1, 30);
    cable.run(trial.rng.u64(6_000..8_000))?;
    cable.reset(fallen);
    cable.stream(fallen, 2, 20);
    cable.run(20_000)?;
    cable.agree([options; 2])?;
    cable.node(standing).readers[2].pace = Pace::Always;
    cable.finish()?;
    // Links that were idle learn of the reset only now.
    cable.exchange(trial, 0, 1, 1);
    let lost = cable.finish()?;
    cable.exchange(trial, 0, 1, 10);
    assert_eq!(cable.finish()?, lost);
    cable.all_credit_returns()?;
    if options & CBFC != 0 {
        cable.never(&["rx_no_room"])?;
    }
    Ok(())
}

fn every_pairing_agrees_or_shows_a_mismatch(trial: &mut Trial) -> Result<()> {
    for wishes in (0..=BOTH).flat_map(|a| (a..=BOTH).map(move |b| [a, b])) {
        let mut cable = Cable::in_reset(trial, true)?;
        for (core, wish) in wishes.into_iter().enumerate() {
            cable.node(core).keep_setting("layer_enable", wish)?;
        }
        cable.lab.wake()?;
        cable.agree(wishes)?;
        cable.exchange(trial, 0, 1, 4);
        cable.finish_unbroken()?;
        let agreed = wishes[0] & wishes[1];
        for (option, counter) in [(LLR, "llr_rx_ok"), (CBFC, "cbfc_rx_cf_update")] {
            let is_used = cable.total(counter)? > 0;
            assert_eq!(is_used, agreed & option != 0, "{counter} with {wishes:?}");
        }
    }
    Ok(())
}

fn options_may_change_under_traffic(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::new(trial, BOTH)?;
    let mut pairings: Vec<_> = (0..16).map(|both| [both / 4, both % 4]).collect();
    trial.rng.shuffle(&mut pairings);
    pairings.push([BOTH; 2]);
    for wishes in pairings {
        cable.exchange(trial, 0, 1, 6);
        for (core, wish) in wishes.into_iter().enumerate() {
            cable.run(trial.rng.u64(..700))?;
            cable.node(core).post("layer_enable", wish)?;
        }
        cable.agree(wishes)?;
        cable.finish_unbroken()?;
    }
    cable.all_credit_returns()
}

fn a_plain_core_is_served_and_shown_as_a_mismatch(trial: &mut Trial) -> Result<()> {
    let plain = trial.config.clone();
    add_link_layer(trial);
    let mut setup = trial.setup(2);
    setup.cores[1].0 = plain;
    let lab = Lab::hurried(trial, &setup)?;
    let mut cable = Cable::around(trial, lab, true);
    cable.lab.wake()?;
    cable.exchange(trial, 0, 1, 20);
    cable.finish_unbroken()?;
    let status = cable.status(0)?;
    assert_eq!(
        (status.present, status.agreed, status.mismatch),
        (false, 0, true)
    );
    let is_tagged = |seen: &Seen| Tagged::new(&seen.sent).is_some();
    assert_eq!(
        cable.count(|seen| is_tagged(seen) && !seen.tag().has(framed::CONTROL)),
        0
    );
    Ok(())
}

fn new_terms_are_announced_at_once(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::new(trial, BOTH)?;
    for fewer in 1..=3 {
        cable.run(2_000)?;
        cable.mend();
        cable.lab.read(0, "cbfc_cost")?;
        cable.run(100)?;
        assert_eq!(cable.count(|seen| seen.from == 0), 0, "a read announced");
        let limit = cable.plan.credit_limit - fewer;
        cable.node(0).post("cbfc_limit", limit as u32)?;
        cable.run(100)?;
        assert!(cable.count(|seen| seen.from == 0) > 0);
    }
    Ok(())
}

fn every_setting_keeps_what_is_written(trial: &mut Trial) -> Result<()> {
    use ttpgen_spec::registers::{Access, LAYER_SETTINGS};

    add_link_layer(trial);
    let setup = trial.setup(1);
    let mut lab = Lab::untouched(trial, &setup)?;
    let settings = LAYER_SETTINGS
        .iter()
        .filter(|it| it.access == Access::ReadWrite);
    let values = Vec::from_iter(settings.map(|it| (it, trial.rng.u32(..) >> (32 - it.bits))));
    for (register, value) in &values {
        lab.write_at(0, register.address, *value)?;
    }
    // Twice, since a read must change nothing.
    for (register, value) in values.iter().chain(&values) {
        assert_eq!(
            lab.read_at(0, register.address)?,
            *value,
            "{}",
            register.name
        );
    }
    Ok(())
}
