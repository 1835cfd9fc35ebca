//! Rules D1 to D19: where Tesla's module departs from the specification.
//!
//! The frames expected are written out from the rules, and owe nothing to the state table.

use ttpgen_spec::states::State;

use super::talk::{PEER, Talk};
use crate::support::EventKind::{Closed, GivenUp, Reset, Up};
use crate::support::Opcode::*;
use crate::support::{Pace, Peer, Result, Trial};

at_both_widths!(
    d1_open_ack_with_tx_id_zero,
    d2_our_data_follows_the_opens_rx_id,
    d3_an_open_on_an_open_link,
    d4_no_open_follows_data,
    d5_crossing_opens,
    d6_acks_are_cumulative,
    d7_each_payload_gets_its_own_ack,
    d8_nacks_may_be_one_too_low,
    d9_a_slow_ack_restarts_the_peer,
    d10_a_lost_open_ack_is_made_good,
    d11_no_gap_is_skipped,
    d12_nack_nolink_drops_the_link,
    d13_close_without_ids_is_an_abort,
    d14_close_waits_for_our_data,
    d15_a_close_ends_with_spare_close_acks,
    d16_a_full_table,
    d17_a_link_starts_again_before_the_wrap,
    d18_one_links_loss_leaves_the_others,
    d19_frames_are_padded_bytes,
);

fn d1_open_ack_with_tx_id_zero(trial: &mut Trial) -> Result<()> {
    for (setting, first) in [(None, 2), (Some(70), 70)] {
        let mut talk = Talk::new(trial)?;
        if let Some(id) = setting {
            talk.set("plain_first_id", id)?;
        }
        assert_eq!(talk.offer(1)?, [(Open, 1, 1)]);
        assert_eq!(talk.say(OpenAck, 0, 1)?[0].0, Close);
        talk.say(CloseAck, 0, 0)?;
        let [(Open, id, _)] = talk.timeout()?[..] else {
            panic!("no second OPEN")
        };
        assert_eq!(talk.say(OpenAck, 0, id)?, [(Payload, id + 1, 0)]);
        assert_eq!(talk.say(Payload, first + 1, 0)?, [(Nack, 0, first)]);
        assert_eq!(talk.say(Payload, first, 0)?, [(Ack, 0, first)]);
        assert_eq!(talk.taken(), [first]);
    }
    Ok(())
}

fn d2_our_data_follows_the_opens_rx_id(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    assert_eq!(talk.say(Open, 5, 77)?, [(OpenAck, 78, 5)]);
    assert_eq!(talk.offer(2)?, [(Payload, 78, 0), (Payload, 79, 0)]);
    Ok(())
}

fn d3_an_open_on_an_open_link(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    assert_eq!(talk.say(Open, 40, 50)?, [(OpenAck, 21, 40)]);
    assert_eq!(talk.offer(1)?, [(Payload, 21, 0)]);
    assert_eq!(talk.say(Ack, 0, 21)?, []);
    assert_eq!(talk.say(Open, 40, 21)?, [(OpenAck, 22, 40)]);
    assert_eq!(talk.say(Payload, 41, 0)?, [(Ack, 0, 41)]);
    assert_eq!((talk.taken(), talk.reports()), (vec![41], vec![]));
    Ok(())
}

fn d4_no_open_follows_data(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.offer(1)?;
    assert_eq!(talk.say(OpenAck, 9, 1)?, [(Payload, 2, 0)]);
    for _ in 0..8 {
        assert_eq!(talk.timeout()?, [(Payload, 2, 0)]);
    }
    Ok(())
}

fn d5_crossing_opens(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.offer(1)?;
    assert_eq!(talk.say(Open, 30, 30)?, [(OpenAck, 2, 30)]);
    assert_eq!(talk.say(OpenAck, 0, 99)?, []);
    assert_eq!(talk.timeout()?, [(Open, 1, 1)]);
    assert_eq!(talk.say(OpenAck, 0, 1)?, [(Payload, 2, 0)]);
    assert_eq!(talk.say(Payload, 31, 0)?, [(Ack, 0, 31)]);
    Ok(())
}

fn d6_acks_are_cumulative(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(3)?;
    for outside in [20, 24, 19, 22 + (1 << 16), 22 + (1 << 31)] {
        assert_eq!(talk.say(Ack, 0, outside)?, []);
    }
    assert_eq!(talk.timeout()?, [21, 22, 23].map(|id| (Payload, id, 0)));
    assert_eq!(talk.say(Ack, 0, 22)?, []);
    assert_eq!(talk.timeout()?, [(Payload, 23, 0)]);
    Ok(())
}

fn d7_each_payload_gets_its_own_ack(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    let ids = [11, 12, 13, 12, 11, 13];
    for id in ids {
        let frame = talk.frame(Payload, id, 0);
        talk.feed(frame)?;
    }
    assert_eq!(talk.hear()?, ids.map(|id| (Ack, 0, id)));
    assert_eq!(talk.taken(), [11, 12, 13]);
    Ok(())
}

fn d8_nacks_may_be_one_too_low(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(3)?;
    let all = [21, 22, 23].map(|id| (Payload, id, 0));
    assert_eq!(talk.say(Nack, 0, 19)?, []);
    assert_eq!(talk.say(Nack, 0, 24)?, []);
    assert_eq!(talk.say(Nack, 0, 20)?, all);
    assert_eq!(talk.say(Nack, 0, 20)?, []);
    assert_eq!(talk.timeout()?, all);
    assert_eq!(talk.say(Nack, 0, 20)?, all);
    assert_eq!(talk.say(Nack, 0, 22)?, all[1..]);
    assert_eq!(talk.say(Payload, 13, 0)?, [(Nack, 0, 11)]);
    Ok(())
}

fn d9_a_slow_ack_restarts_the_peer(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.say(Payload, 11, 0)?;
    assert_eq!(talk.timeout()?, []);
    talk.offer(1)?;
    talk.say(Ack, 0, 21)?;
    // The timer first has to back off to `first_timeout`.
    (0..10).try_for_each(|_| talk.timeout().map(drop))?;
    for _ in 0..3 {
        assert_eq!(talk.timeout()?, [(Ack, 0, 11)]);
    }
    Ok(())
}

fn d10_a_lost_open_ack_is_made_good(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.say(Open, 10, 20)?;
    talk.offer(1)?;
    assert_eq!(
        talk.say(NackNoLink, 0, 0)?,
        [(OpenAck, 21, 10), (Payload, 21, 0)]
    );
    assert_eq!(talk.say(Ack, 0, 21)?, []);
    assert_eq!(talk.reports(), [(Up, 0)]);
    assert_eq!(talk.say(NackNoLink, 0, 0)?, []);
    assert_eq!(talk.reports(), [(Reset, 0)]);
    Ok(())
}

fn d11_no_gap_is_skipped(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.fill_receive_buffer()?;
    for id in [11, 11, 12] {
        assert_eq!(talk.say(Payload, id, 0)?, [(NackFull, 0, 0)]);
    }
    talk.set_reader(Pace::Always);
    talk.frames_during(100)?;
    for _ in 0..4 {
        assert_eq!(talk.say(Payload, 12, 0)?, [(Nack, 0, 11)]);
    }
    assert_eq!(talk.taken(), [0; 0]);
    Ok(())
}

fn d12_nack_nolink_drops_the_link(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(3)?;
    talk.say(Ack, 0, 21)?;
    assert_eq!(talk.say(NackNoLink, 0, 0)?, []);
    assert_eq!(talk.reports(), [(Reset, 2)]);
    assert_eq!(talk.timeout()?, []);
    assert!(matches!(talk.offer(1)?[..], [(Open, ..)]));
    assert_eq!(talk.say(Payload, 11, 0)?, []);
    assert_eq!(talk.taken(), [0; 0]);
    Ok(())
}

fn d13_close_without_ids_is_an_abort(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(2)?;
    assert_eq!(talk.say(Close, 0, 0)?, [(CloseAck, 0, 0)]);
    assert_eq!(talk.reports(), [(Closed, 2)]);
    assert_eq!(talk.timeout()?, []);
    Ok(())
}

fn d14_close_waits_for_our_data(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(2)?;
    assert_eq!(talk.close()?, []);
    assert_eq!(talk.say(Ack, 0, 21)?, []);
    assert_eq!(talk.say(Ack, 0, 22)?, [(Close, 23, 10)]);
    talk.say(CloseAck, 0, 12345)?;
    assert_eq!(talk.reports(), [(Closed, 0)]);
    Ok(())
}

fn d15_a_close_ends_with_spare_close_acks(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.briefly("idle_close", 1)?;
    assert_eq!(talk.hear()?, [(Close, 21, 10)]);
    assert_eq!(talk.say(CloseAck, 0, 10)?, [(CloseAck, 0, 11); 3]);
    assert_eq!(talk.say(CloseAck, 0, 10)?, []);
    Ok(())
}

fn d16_a_full_table(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.offer(2)?;
    talk.briefly("give_up", 1)?;
    assert_eq!(talk.reports(), [(GivenUp, 2)]);
    assert_eq!(talk.timeout()?, []);
    talk.fill_link_table()?;
    assert_eq!(talk.say(Open, 10, 20)?, [(OpenNack, 0, 10)]);
    Ok(())
}

fn d17_a_link_starts_again_before_the_wrap(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.say(Open, 10, 0xefff_fffe)?;
    talk.offer(2)?;
    assert_eq!(talk.say(Ack, 0, 0xefff_ffff)?, []);
    assert_eq!(talk.say(Ack, 0, 0xf000_0000)?, [(Close, 0xf000_0001, 10)]);
    assert_eq!(talk.offer(1)?, []);
    talk.say(CloseAck, 0, 10)?;
    assert!(matches!(talk.timeout()?[..], [(Open, ..0x1000_0000, _)]));
    assert_eq!(talk.reports(), [(Up, 0), (Closed, 0)]);
    Ok(())
}

fn d18_one_links_loss_leaves_the_others(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.peer = Peer { vc: 1, ..PEER };
    talk.say(Open, 30, 40)?;
    talk.say(Close, 0, 0)?;
    talk.peer = PEER;
    assert_eq!(talk.state()?, State::Open);
    talk.offer(1)?;
    talk.say(NackNoLink, 0, 0)?;
    assert_eq!(talk.reports(), [(Reset, 1)]);
    Ok(())
}

fn d19_frames_are_padded_bytes(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.set("extensions", 0)?;
    let peer = Peer { node: 2, vc: 0 };
    talk.send(peer, [0xab]);
    talk.lab.run(400)?;
    talk.feed(peer.frame(OpenAck).tx(2).rx(1))?;
    talk.lab.run(400)?;
    // An OPEN as Tesla's module sends it, and a payload of one byte.
    let mut open = *b"\x98\xed\x5c\0\0\x02\x98\xed\x5c\0\0\x01\x9a\xc6\x05\0\
        \0\x2e\0\0\0\0\0\0\0\0\0\0\0\0\0\0\
        \0\0\0\0\x01\0\0\x02\0\x1a\0\0\0\0\0\0\
        \0\0\0\0\0\0\0\x01\0\0\0\x01\0\0\0\0";
    assert_eq!(talk.lab.wire.strays[0], open);
    (open[17], open[41], open[42], open[55], open[59], open[60]) = (47, 27, 6, 2, 0, 0xab);
    assert_eq!(talk.lab.wire.strays[1], open);
    Ok(())
}
