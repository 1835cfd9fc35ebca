//! Ultra Ethernet's four rules for CBFC over LLR.

use super::*;

at_both_widths!(
    a_replay_costs_nothing_and_holds_cc_updates_back,
    the_discard_window_drops_cc_updates_and_obeys_cf_updates,
    cc_updates_need_no_credit,
);
crate::wide::when_wide!(with_link_layer: a_replay_costs_nothing_and_holds_cc_updates_back);

const OFTEN: (&str, u32) = ("cbfc_cc_timer", 400);

/// Rules 1 and 3: each new CC_Update counts every frame before it once, and none is inside a replay.
fn a_replay_costs_nothing_and_holds_cc_updates_back(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::with(trial, BOTH, &[OFTEN, ("min_timeout", 200)])?;
    cable.unhurry()?;
    cable.node(1).readers[0].pace = Pace::Random(0.25);
    cable.rule(spoiling(trial, 0.04));
    cable.exchange(trial, 0, 1, 100);
    cable.finish_unaided()?;

    let (mut consumed, mut updates, mut replayed) = ([0; 3], 0, 0);
    let (mut newest, mut in_replay) = (None, false);
    for seen in cable.seen.borrow().iter().filter(|seen| seen.from == 0) {
        let tag = seen.tag();
        if let Some(number) = tag.sequence() {
            let is_new = newest.is_none_or(|newest| precedes(newest, number));
            in_replay = !is_new && Some(number) != newest;
            if !is_new {
                replayed += 1;
                continue;
            }
            newest = Some(number);
        }
        if let Some(frame) = payload(&seen.sent) {
            consumed[usize::from(frame.vc)] += cost(frame.payload.len());
        } else if tag.consumed(0).is_some() {
            assert!(!in_replay, "a CC_Update was sent during a replay");
            assert_eq!([0, 1, 2].map(|vc| tag.consumed(vc)), consumed.map(Some));
            updates += 1;
        }
    }
    assert!(
        updates > 20 && replayed > 20,
        "{updates} updates, {replayed} replayed"
    );
    Ok(())
}

/// Rule 2. Core 1's payloads never arrive, so core 0 awaits a replay all the while.
fn the_discard_window_drops_cc_updates_and_obeys_cf_updates(trial: &mut Trial) -> Result<()> {
    let patient = [OFTEN, ("llr_replay_ct_max", 255), ("min_timeout", 256)];
    let mut cable = Cable::with(trial, BOTH, &patient)?;
    cable.unhurry()?;
    cable.stream(1, 0, 1);
    cable.node(1).readers[0].pace = Pace::Never;
    cable.stream(0, 0, 4);
    cable.run(3_000)?;
    assert_eq!(cable.credits(0, 0)?.0, 4 * cost(1024));

    cable.rule(|from, bytes| match payload(bytes) {
        Some(_) if from == 1 => Verdict::Spoil,
        _ => Verdict::Pass,
    });
    cable.stream(1, 0, 1);
    cable.run(1_000)?;
    let obeyed = cable.read(0, "cbfc_rx_cc_update")?;
    cable.node(1).readers[0].pace = Pace::Always;
    cable.run(5_000)?;
    assert_eq!(cable.credits(0, 0)?.0, 0, "CF_Updates were ignored");
    assert_eq!(cable.read(0, "cbfc_rx_cc_update")?, obeyed);
    assert!(cable.read(0, "cbfc_rx_cc_dropped")? > 0);
    assert_eq!(cable.credits(1, 0)?.0, cost(1024), "credit came back early");
    cable.mend();
    cable.finish_unaided()
}

/// Rule 4: they are best-effort. LLR may cover them, because it covers every payload.
fn cc_updates_need_no_credit(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::with(trial, BOTH, &[OFTEN])?;
    cable.unhurry()?;
    for vc in 0..cable.plan.vcs {
        cable.node(1).readers[vc].pace = Pace::Never;
        cable.stream(0, vc, 20);
    }
    cable.run(10_000)?;
    let before = (cable.credits(0, 0)?, cable.read(1, "cbfc_rx_cc_update")?);
    cable.mend();
    cable.run(4_000)?;
    assert_eq!(cable.count(|seen| payload(&seen.sent).is_some()), 0);
    assert_eq!(cable.credits(0, 0)?, before.0);
    assert!(cable.read(1, "cbfc_rx_cc_update")? >= before.1 + 8);
    cable.mend();
    (cable.node(1).readers.iter_mut()).for_each(|reader| reader.pace = Pace::Always);
    cable.finish_unbroken()?;
    let is_bare = |seen: &Seen| !seen.tag().has(framed::CONTROL) && seen.tag().sequence().is_none();
    assert_eq!(cable.count(is_bare), 0);
    Ok(())
}
