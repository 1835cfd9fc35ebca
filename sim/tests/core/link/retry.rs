//! LLR mends the cable before the transport notices.

use super::*;

at_both_widths!(
    corruption_never_reaches_the_transport,
    noise_never_reaches_the_transport,
    few_frames_may_be_outstanding,
    a_short_pull_is_hidden,
);
crate::wide::when_wide!(with_link_layer: corruption_never_reaches_the_transport, few_frames_may_be_outstanding);

pub fn corruption_never_reaches_the_transport(trial: &mut Trial) -> Result<()> {
    for options in [LLR, BOTH] {
        let mut cable = Cable::new(trial, options)?;
        cable.unhurry()?;
        let delay = cable.plan.microsecond as u64 / 2;
        cable.lab.wire.set_faults(Faults {
            corrupt: 0.02,
            loss: 0.005,
            delay,
            ..Faults::default()
        });
        cable.exchange(trial, 0, 1, 150);
        cable.finish_unaided()?;
        cable.some(&["llr_rx_bad", "llr_rx_missing_seq", "llr_tx_replay"])?;
    }
    Ok(())
}

fn noise_never_reaches_the_transport(trial: &mut Trial) -> Result<()> {
    for (bit_errors, bursts) in [(3e-6, 0.0), (0.0, 0.005)] {
        let mut cable = Cable::new(trial, BOTH)?;
        cable.unhurry()?;
        cable.lab.wire.set_noise(Noise { bit_errors, bursts });
        cable.exchange(trial, 0, 1, 100);
        cable.finish_unaided()?;
        cable.some(&["llr_rx_bad", "llr_tx_replay"])?;
    }
    Ok(())
}

/// With its ACKs struck out, a sender gets as far as its limit and no further.
fn few_frames_may_be_outstanding(trial: &mut Trial) -> Result<()> {
    for (register, limit, frames) in [
        ("llr_outstanding_seq_max", 1, 1),
        ("llr_outstanding_seq_max", 3, 3),
        ("llr_outstanding_data_max", 2_000, 2),
    ] {
        let mut cable = Cable::with(trial, LLR, &[(register, limit)])?;
        cable.unhurry()?;
        cable.stream(0, 0, 4);
        cable.finish_unaided()?;
        cable.rule(|_, bytes| {
            framed::MESSAGE.write(bytes, 0);
            Verdict::Pass
        });
        cable.stream(0, 0, 10);
        cable.run_replay_timeouts(2)?;
        let numbers: std::collections::BTreeSet<_> = (cable.seen.borrow().iter())
            .filter_map(|seen| seen.tag().sequence().filter(|_| seen.from == 0))
            .collect();
        assert_eq!(numbers.len(), frames, "{register} = {limit}");
        cable.mend();
        cable.finish_unbroken()?;
    }
    Ok(())
}

fn a_short_pull_is_hidden(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::new(trial, BOTH)?;
    cable.unhurry()?;
    cable.exchange(trial, 0, 1, 2);
    cable.finish_unaided()?;
    // The transport's own timeout is 32 us.
    let longest = 12 * cable.plan.microsecond as u64;
    for cycles in [1, 7, 200, longest / 2, longest] {
        cable.exchange(trial, 0, 1, 10);
        cable.run(trial.rng.u64(500..1_000))?;
        cable.lab.set_pulled(true);
        cable.run(cycles)?;
        assert!(cable.status(0)?.up && cable.status(1)?.up);
        cable.lab.set_pulled(false);
        cable.finish_unaided()?;
    }
    cable.some(&["llr_tx_replay"])?;
    cable.never(&["tx_mac_down"])
}
