//! Where the rules for Tesla's module, taken literally, would break the delivery contract.

use super::talk::{PEER, PEER_LIFE, Talk};
use crate::support::EventKind::Up;
use crate::support::Opcode::*;
use crate::support::{Context, Result, Rig, TICK, Trial, Verdict};

at_both_widths!(
    only_ids_taken_in_this_life_are_acknowledged,
    no_open_ack_has_tx_id_zero,
    a_late_open_and_payload_deliver_nothing,
    marked_handshakes_wait_for_a_second_frame_age,
    a_simultaneous_start_survives_any_three_losses,
);

fn only_ids_taken_in_this_life_are_acknowledged(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    // A late OPEN moves the expected ID past the peer's next payload.
    talk.say(Open, 40, 20)?;
    assert_eq!(talk.say(Payload, 11, 0)?, [(NackNoLink, 0, 11)]);
    assert_eq!(talk.say(Payload, 41, 0)?, [(Ack, 0, 41)]);
    assert_eq!(talk.say(Payload, 40, 0)?, [(NackNoLink, 0, 40)]);
    assert_eq!(talk.taken(), [41]);
    Ok(())
}

fn no_open_ack_has_tx_id_zero(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    assert_eq!(talk.say(Open, 10, u32::MAX)?, [(OpenAck, 1, 10)]);
    assert_eq!(talk.offer(1)?, [(Payload, 1, 0)]);

    for start in [0, u32::MAX] {
        let mut talk = Talk::new(trial)?;
        talk.set("start_id", start)?;
        let [(Open, id, _)] = talk.offer(1)?[..] else {
            panic!("no OPEN")
        };
        assert!(id != 0 && id != u32::MAX);
        assert_eq!(talk.say(Open, 10, 20)?, [(OpenAck, id + 1, 10)]);
    }
    Ok(())
}

fn a_late_open_and_payload_deliver_nothing(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    let open = talk.frame(Open, 10, 10).lives(PEER_LIFE, 0);
    talk.feed(open.clone())?;
    let life = talk
        .expect(OpenAck)?
        .extension
        .context("no mark")?
        .sender_life;
    talk.lives = Some((PEER_LIFE, life));
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
    assert_eq!(talk.say(Close, 12, 10)?, [(CloseAck, 0, 12)]);
    assert_eq!((talk.taken(), talk.reports().len()), (vec![11], 2));

    // Both while the closed entry lingers, and after it has been released.
    for _ in 0..2 {
        assert_eq!(talk.say_frame(open.clone())?, [(OpenAck, 11, 10)]);
        assert_eq!(talk.say(Payload, 11, 0)?, [(NackNoLink, 0, 11)]);
        assert_eq!((talk.taken(), talk.reports()), (vec![], vec![]));
        talk.briefly("give_up", 1)?;
        talk.timeout()?;
        assert_eq!(talk.entry()?, None);
    }
    Ok(())
}

/// Answers to frames from before a reset can arrive until then, and fit the repeated start IDs.
fn marked_handshakes_wait_for_a_second_frame_age(trial: &mut Trial) -> Result<()> {
    const AGE: u64 = 300;
    let mut talk = Talk::new(trial)?;
    talk.lab.set_all("max_frame_age", AGE)?;
    talk.reset()?;
    talk.lab.run(AGE * TICK)?;
    talk.send(PEER, [1]);
    let life = talk.expect(Open)?.extension.context("no mark")?.sender_life;
    talk.lives = Some((PEER_LIFE, life));
    assert_eq!(talk.say(OpenAck, 5, 1)?, []);
    assert_eq!(talk.say(Open, 4, 4)?, []);
    assert_eq!((talk.reports(), talk.get("rx_after_reset")?), (vec![], 2));
    talk.lab.run(AGE * TICK)?;
    assert_eq!(talk.hear()?, [(Open, 1, 1)]);
    assert_eq!(talk.say(OpenAck, 5, 1)?, [(Ack, 0, 4), (Payload, 2, 0)]);
    assert_eq!(talk.reports(), [(Up, 0)]);
    Ok(())
}

fn a_simultaneous_start_survives_any_three_losses(trial: &mut Trial) -> Result<()> {
    for ends in [[true, true], [true, false], [false, false]] {
        let mut rig = Rig::of(trial, &ends)?;
        for losses in (0..1_u32 << 6).filter(|losses| losses.count_ones() <= 3) {
            let mut left = losses;
            rig.lab.wire.set_filter(move |_| {
                let lost = left & 1 != 0;
                left >>= 1;
                if lost { Verdict::Drop } else { Verdict::Pass }
            });
            rig.send(0, 1, 0, 8);
            rig.send(1, 0, 0, 8);
            rig.finish_whole()
                .with_context(|| format!("ends {ends:?}, losses {losses:#b}"))?;
            rig.close(0, 1, 0)?;
            rig.run(100 * TICK)?;
        }
    }
    Ok(())
}
