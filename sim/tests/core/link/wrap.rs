//! Counts that go round.

use super::*;

at_both_widths!(
    sequence_numbers_wrap_during_a_replay,
    both_credit_counts_wrap
);

/// The frame that is spoiled is in turn the last before the wrap, and the first after it.
fn sequence_numbers_wrap_during_a_replay(trial: &mut Trial) -> Result<()> {
    for victim in [MASK - 1, MASK, 0] {
        let mut cable = Cable::with(trial, BOTH, &[("llr_first_seq", MASK - 30)])?;
        cable.unhurry()?;
        let mut spared = [false; 2];
        cable.rule(move |from, bytes| {
            let is_victim = Tagged::new(bytes).and_then(Tagged::sequence) == Some(victim);
            match is_victim && !std::mem::replace(&mut spared[from], true) {
                true => Verdict::Spoil,
                false => Verdict::Pass,
            }
        });
        cable.exchange(trial, 0, 1, 20);
        cable.finish_unaided()?;
        assert_eq!(cable.count(|seen| seen.verdict == Verdict::Spoil), 2);
        assert_eq!(cable.total("llr_tx_replay")?, 2);
        cable.never(&["llr_rx_ack_nack_seq_error"])?;
    }
    Ok(())
}

/// The shortest frames, at the highest price, get round soonest. Credits leak across the wrap.
fn both_credit_counts_wrap(trial: &mut Trial) -> Result<()> {
    const PRICE: u32 = 7;
    const BATCH: u32 = 2_000;
    let settings = [("cbfc_cost", 5 << 8 | 127), ("cbfc_cc_timer", 3_000)];
    let mut cable = Cable::with(trial, CBFC, &settings)?;
    cable.unhurry()?;
    let send = |cable: &mut Cable, packets: u32| {
        (0..packets).for_each(|_| cable.send(0, 1, 0, 4));
        cable.finish_unbroken()
    };
    let mut left = MASK / PRICE - 20;
    while left > 0 {
        cable.mend();
        send(&mut cable, left.min(BATCH))?;
        left -= left.min(BATCH);
    }
    cable.finish_unaided()?;

    // Just the frames that take the count from 2^20 - 73 to 2^20 + 67 are lost.
    let mut payloads = 0;
    cable.rule(move |_, bytes| {
        let is_payload = payload(bytes).is_some();
        payloads += u32::from(is_payload);
        match is_payload && (11..=30).contains(&payloads) {
            true => Verdict::Drop,
            false => Verdict::Pass,
        }
    });
    cable.run(4_000)?;
    cable.node(1).readers[0].pace = Pace::Random(0.02);
    send(&mut cable, 200)?;
    cable.all_credit_returns()?;
    cable.some(&["cbfc_leaks"])?;
    cable.never(&["rx_no_room", "cbfc_excess"])?;
    let counts: Vec<_> = (cable.seen.borrow().iter())
        .filter_map(|seen| seen.tag().consumed(0).filter(|_| seen.from == 0))
        .collect();
    assert!(
        counts[0] > MASK - 200 && counts[counts.len() - 1] < 10_000,
        "{counts:?}"
    );
    Ok(())
}
