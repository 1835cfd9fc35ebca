//! The `ue` carrier, with errors on the scrambled stream between two emitted PCS. It has one width.

use ttpgen_spec::config::Carrier;

use super::*;

macro_rules! on_xgmii {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn w64() {
                crate::support::Trial::run(module_path!(), "10g", super::$name);
            }
        }
    )+};
}

on_xgmii!(
    a_clean_cable_needs_no_replay,
    rare_bit_errors_are_mended_below_the_transport,
    forged_control_words_do_not_harm_delivery,
    bursts_do_not_harm_delivery,
    all_credit_returns_after_a_pull,
    either_end_may_be_reset_alone,
);

fn connect(trial: &mut Trial) -> Result<Cable> {
    trial.config.link_carrier = Carrier::Ue;
    Cable::new(trial, BOTH)
}

/// Whatever happened before, the link must be whole again on a quiet cable.
fn heal(cable: &mut Cable, trial: &mut Trial) -> Result<()> {
    cable.lab.wire.set_noise(Noise::default());
    cable.agree([BOTH; 2])?;
    cable.exchange(trial, 0, 1, 10);
    cable.finish_unbroken()?;
    cable.all_credit_returns()
}

fn a_clean_cable_needs_no_replay(trial: &mut Trial) -> Result<()> {
    let mut cable = connect(trial)?;
    cable.unhurry()?;
    let before = cable.lab.wire.counts().corrupted;
    cable.node(1).readers[0].pace = Pace::Random(0.1);
    cable.exchange(trial, 0, 1, 50);
    cable.finish_unaided()?;
    cable.some(&["cbfc_stall", "llr_rx_ok"])?;
    assert_eq!(cable.lab.wire.counts().corrupted, before);
    cable.never(&["llr_tx_replay", "llr_rx_bad"])
}

fn rare_bit_errors_are_mended_below_the_transport(trial: &mut Trial) -> Result<()> {
    let mut cable = connect(trial)?;
    cable.unhurry()?;
    cable.lab.wire.set_noise(Noise {
        bit_errors: 2e-6,
        bursts: 0.0,
    });
    cable.exchange(trial, 0, 1, 150);
    cable.finish_unaided()?;
    cable.some(&["llr_rx_bad", "llr_tx_replay"])
}

/// Short packets get through noise that is dense enough to forge many words.
fn forged_control_words_do_not_harm_delivery(trial: &mut Trial) -> Result<()> {
    let mut cable = connect(trial)?;
    cable.set("llr_ctlos_target_spacing", 400)?;
    cable.lab.wire.set_noise(Noise {
        bit_errors: 1e-4,
        bursts: 0.0,
    });
    let is_enough = |cable: &Cable| {
        let forged = cable.lab.wire.forgeries();
        forged.acks >= 5 && forged.credits >= 2
    };
    for _ in 0..200 {
        if is_enough(&cable) {
            return heal(&mut cable, trial);
        }
        for at in 0..600 {
            cable.send(at % 2, 1 - at % 2, at % 3, trial.rng.usize(1..60));
        }
        cable.finish_unbroken()?;
    }
    anyhow::bail!("too little was forged: {:?}", cable.lab.wire.forgeries())
}

fn bursts_do_not_harm_delivery(trial: &mut Trial) -> Result<()> {
    let mut cable = connect(trial)?;
    cable.unhurry()?;
    cable.lab.wire.set_noise(Noise {
        bit_errors: 0.0,
        bursts: 5e-4,
    });
    let before = cable.lab.wire.counts().corrupted;
    while cable.lab.wire.counts().corrupted < before + 10 {
        cable.exchange(trial, 0, 1, 40);
        cable.finish_unbroken()?;
    }
    heal(&mut cable, trial)
}

fn all_credit_returns_after_a_pull(trial: &mut Trial) -> Result<()> {
    let mut cable = connect(trial)?;
    for cycles in [5, 500, 20_000] {
        cable.exchange(trial, 0, 1, 20);
        cable.run(1_500)?;
        cable.lab.set_pulled(true);
        cable.run(cycles)?;
        cable.lab.set_pulled(false);
        cable.finish_unbroken()?;
        heal(&mut cable, trial)?;
    }
    cable.some(&["llr_flushes"])
}

fn either_end_may_be_reset_alone(trial: &mut Trial) -> Result<()> {
    for fallen in 0..2 {
        let mut cable = connect(trial)?;
        super::start::reset_alone(&mut cable, trial, BOTH, fallen)?;
    }
    Ok(())
}
