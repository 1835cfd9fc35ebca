//! Rules H1 to H11: what the specification leaves open.
//!
//! The frames expected are written out from the rules, and owe nothing to the state table.

use super::talk::Talk;
use crate::support::EventKind::{Closed, GivenUp, Reset, Up};
use crate::support::Opcode::*;
use crate::support::{Result, Trial};

at_both_widths!(
    h1_a_close_waits_for_data_both_ways,
    h1_crossing_closes,
    h2_a_third_stale_open_is_a_reboot,
    h3_an_old_link_is_cleared_first,
    h4_nothing_is_sent_into_a_second_life,
    h5_every_wait_is_bounded,
    h6_one_ack_frees_a_window,
    h7_a_full_peer_is_probed,
    h7_a_full_core_still_acks_repeats,
    h8_a_new_life_has_new_ids,
    h8_an_abort_is_followed_by_a_pause,
    h9_data_during_a_close,
    h10_an_unused_link_closes,
    h11_a_bad_fcs_leaves_no_trace,
);

fn h1_a_close_waits_for_data_both_ways(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(2)?;
    assert_eq!(talk.say(Close, 12, 21)?, [(CloseNack, 22, 12)]);
    assert_eq!(talk.timeout()?, [(Payload, 22, 0)]);
    assert_eq!(talk.say(Ack, 0, 22)?, []);
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11), (CloseAck, 0, 12)]);
    assert_eq!(
        (talk.taken(), talk.reports()),
        (vec![11], vec![(Closed, 0)])
    );
    Ok(())
}

fn h1_crossing_closes(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    assert_eq!(talk.close()?, [(Close, 21, 10)]);
    assert_eq!(talk.say(Close, 12, 20)?, [(CloseNack, 20, 12)]);
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
    assert_eq!(talk.say(Close, 12, 20)?, [(CloseAck, 0, 12)]);
    assert_eq!(talk.reports(), [(Closed, 0)]);
    Ok(())
}

fn h2_a_third_stale_open_is_a_reboot(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.say(Payload, 11, 0)?;
    talk.offer(1)?;
    assert_eq!(talk.say(Open, 11, 20)?, [(OpenAck, 21, 11)]);
    for id in [12, 13] {
        assert_eq!(talk.say(Open, 10, 20)?, []);
        assert_eq!(talk.say(Open, 10, 20)?, []);
        assert_eq!(talk.say(Payload, id, 0)?, [(Ack, 0, id)]);
    }
    assert_eq!(talk.say(Open, 1, 1)?, []);
    assert_eq!(talk.say(Open, 1, 1)?, []);
    assert_eq!(talk.reports(), []);
    assert_eq!(talk.say(Open, 1, 1)?, [(OpenAck, 2, 1)]);
    assert_eq!(talk.reports(), [(Reset, 1), (Up, 0)]);
    assert_eq!(talk.say(Payload, 2, 0)?, [(Ack, 0, 2)]);
    let firsts: Vec<_> = talk
        .delivered(0)
        .iter()
        .map(|packet| packet.first_of_life)
        .collect();
    assert_eq!(firsts, [true, false, false, true]);
    Ok(())
}

fn h3_an_old_link_is_cleared_first(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.offer(1)?;
    assert_eq!(talk.say(OpenAck, 0, 1)?, [(Close, 2, 1)]);
    assert_eq!(talk.timeout()?, [(Close, 2, 1)]);
    // What the old link still sends is neither taken nor acknowledged.
    for id in [1, 2, 50] {
        assert!(talk.say(Payload, id, 0)?.iter().all(|said| said.0 != Ack));
    }
    talk.say(CloseAck, 0, 1)?;
    let [(Open, id, _)] = talk.timeout()?[..] else {
        panic!("no second OPEN")
    };
    assert_eq!(talk.say(OpenAck, 0, id)?, [(Payload, id + 1, 0)]);
    assert_eq!((talk.taken(), talk.reports()), (vec![], vec![(Up, 0)]));
    Ok(())
}

fn h4_nothing_is_sent_into_a_second_life(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(1)?;
    // The peer took the payload, lost the link, and opens another.
    assert_eq!(talk.say(Open, 40, 40)?, []);
    assert_eq!(talk.say(Open, 40, 40)?, []);
    assert_eq!(talk.say(Open, 40, 40)?, [(OpenAck, 41, 40)]);
    assert_eq!(talk.reports(), [(Reset, 1), (Up, 0)]);
    assert_eq!(talk.timeout()?, []);
    Ok(())
}

fn h5_every_wait_is_bounded(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.set("give_up", 200)?;
    assert_eq!(talk.frames_during(400)?, []);
    talk.offer(1)?;
    for _ in 0..12 {
        talk.say(NackFull, 0, 0)?;
    }
    assert_eq!(talk.reports(), []);
    // An ACK that frees nothing is no sign of progress.
    for _ in 0..9 {
        talk.say(Ack, 0, 20)?;
    }
    assert_eq!(talk.reports(), [(GivenUp, 1)]);

    let mut talk = Talk::open(trial)?;
    talk.set("give_up", 200)?;
    talk.close()?;
    talk.frames_during(200)?;
    assert_eq!(talk.reports(), [(GivenUp, 0)]);
    Ok(())
}

fn h6_one_ack_frees_a_window(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    assert_eq!(talk.offer(16)?.len(), 16);
    assert!(!talk.lab.nodes[0].tx_idle(0));
    talk.say(Ack, 0, 36)?;
    assert!(talk.lab.nodes[0].tx_idle(0));
    Ok(())
}

fn h7_a_full_peer_is_probed(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(3)?;
    for _ in 0..2 {
        assert_eq!(talk.say(NackFull, 0, 0)?, []);
        assert_eq!(talk.timeout()?, [(Payload, 21, 0)]);
    }
    assert_eq!(talk.say(Ack, 0, 21)?, [(Payload, 22, 0), (Payload, 23, 0)]);
    Ok(())
}

fn h7_a_full_core_still_acks_repeats(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.say(Payload, 11, 0)?;
    talk.fill_receive_buffer()?;
    assert_eq!(talk.say(Payload, 12, 0)?, [(NackFull, 0, 0)]);
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
    Ok(())
}

fn h8_a_new_life_has_new_ids(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    let mut opens = talk.offer(1)?;
    for _ in 0..8 {
        let refused = opens[opens.len() - 1].1;
        assert_eq!(talk.say(OpenNack, 0, refused)?, []);
        let [open @ (Open, ..)] = talk.timeout()?[..] else {
            panic!("no new OPEN")
        };
        assert!(opens.iter().all(|old| old.1.abs_diff(open.1) >= 4096));
        opens.push(open);
    }
    Ok(())
}

fn h8_an_abort_is_followed_by_a_pause(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.ask("link_abort")?;
    talk.hear()?;
    assert_eq!(talk.say(Open, 10, 20)?, []);
    talk.timeout()?;
    assert_eq!(talk.say(Open, 10, 20)?, [(OpenAck, 21, 10)]);
    Ok(())
}

fn h9_data_during_a_close(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.close()?;
    assert_eq!(talk.say(Payload, 11, 0)?, [(NackFull, 0, 0)]);
    assert_eq!(talk.say(CloseNack, 11, 21)?, [(Nack, 0, 11)]);
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);

    let mut talk = Talk::open(trial)?;
    talk.offer(1)?;
    talk.say(Close, 12, 20)?;
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
    assert_eq!(talk.say(Payload, 12, 0)?, [(NackNoLink, 0, 12)]);
    assert_eq!(talk.taken(), [11]);
    Ok(())
}

fn h10_an_unused_link_closes(trial: &mut Trial) -> Result<()> {
    assert_eq!(Talk::open(trial)?.close()?, [(Close, 21, 10)]);
    assert_eq!(Talk::open(trial)?.say(Close, 11, 20)?, [(CloseAck, 0, 11)]);
    Ok(())
}

fn h11_a_bad_fcs_leaves_no_trace(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    let spoiled = talk.frame(Payload, 11, 0).payload([0xee; 1024]);
    talk.lab.inject(0, spoiled.to_bytes(), true)?;
    assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
    assert_eq!(talk.taken(), [11]);
    Ok(())
}
