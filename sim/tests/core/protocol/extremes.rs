//! The lowest and highest value of every field of a good frame.

use ttpgen_spec::header;

use super::talk::{PEER, Talk};
use crate::support::Opcode::*;
use crate::support::{Context, Peer, Result, Trial};

at_both_widths!(
    any_node_and_vc,
    any_ids,
    any_incarnation,
    unused_bytes_are_ignored,
    only_a_whole_mark_counts
);

fn any_node_and_vc(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    for node in [0, 0x80_0000, 0xff_ffff] {
        for vc in 0..3 {
            talk.peer = Peer { node, vc };
            assert_eq!(talk.say(Open, 10, 20)?, [(OpenAck, 21, 10)]);
            assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
            assert_eq!(talk.offer(1)?, [(Payload, 21, 0)]);
            assert_eq!((talk.taken(), talk.reports().len()), (vec![11], 1));
        }
    }
    Ok(())
}

fn any_ids(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    for (node, start) in (2..).zip([0, 0x7fff_fffe, 0x8000_0000, u32::MAX - 2, u32::MAX - 1]) {
        talk.peer.node = node;
        let id = |offset| start.wrapping_add(offset);
        assert_eq!(talk.say(Open, start, start)?, [(OpenAck, id(1), start)]);
        assert_eq!(talk.offer(3)?, [1, 2, 3].map(|n| (Payload, id(n), 0)));
        for n in 1..=3 {
            assert_eq!(talk.say(Payload, id(n + 1), 0)?, [(Nack, 0, id(n))]);
            assert_eq!(talk.say(Payload, id(n), u32::MAX)?, [(Ack, 0, id(n))]);
            assert_eq!(talk.say(Payload, id(1), 0)?, [(Ack, 0, id(1))]);
        }
        assert_eq!(talk.say(Nack, u32::MAX, id(3))?, [(Payload, id(3), 0)]);
        assert_eq!(talk.say(Ack, u32::MAX, id(3))?, []);
        assert_eq!(talk.say(Close, id(4), id(3))?, [(CloseAck, 0, id(4))]);
        assert_eq!(talk.taken(), [1, 2, 3].map(id));
    }
    Ok(())
}

fn any_incarnation(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    for (node, own) in (2..).zip([0, u16::MAX]) {
        talk.peer.node = node;
        let open = talk.frame(Open, 10, 20).lives(own, own);
        talk.feed(open)?;
        let lives = talk.expect(OpenAck)?.extension.context("no mark")?;
        assert_eq!(lives.receiver_life, own);
        for bit in 0..16 {
            for wrong in [
                (own ^ 1 << bit, lives.sender_life),
                (own, lives.sender_life ^ 1 << bit),
            ] {
                talk.lives = Some(wrong);
                assert_eq!(talk.say(Payload, 11, 0)?, [(NackNoLink, 0, 11)]);
            }
        }
        talk.lives = Some((own, lives.sender_life));
        assert_eq!(talk.say(Payload, 11, 0)?, [(Ack, 0, 11)]);
        assert_eq!(talk.taken(), [11]);
    }
    Ok(())
}

fn unused_bytes_are_ignored(trial: &mut Trial) -> Result<()> {
    for fill in [0, 0xff] {
        let mut talk = Talk::new(trial)?;
        for (opcode, tx_id, answer) in [(Open, 10, (OpenAck, 21, 10)), (Payload, 11, (Ack, 0, 11))]
        {
            let mut bytes = talk.frame(opcode, tx_id, 20).to_bytes();
            for unused in [14..15, 16..40, 44..52] {
                bytes[unused].fill(fill);
            }
            bytes[header::GATEWAY.offset] = fill & 0x7f;
            bytes[header::OPCODE.offset] |= fill & 0xc0;
            talk.lab.inject(0, bytes, false)?;
            assert_eq!(talk.hear()?, [answer]);
        }
        let packets = talk.delivered(0);
        assert_eq!((packets[0].peer, packets[0].more), (PEER.node, false));
    }
    Ok(())
}

fn only_a_whole_mark_counts(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    let mark = header::MARK.offset;
    let features = header::FEATURES.offset;
    // The byte to change, the bits to flip, and whether the frame is still marked.
    let flips = [
        (mark, 0x80, false),
        (mark + 1, 1, false),
        (mark + 2, 1, false),
        (mark + 3, 1, false),
        (features, 1, false),
        (features, 0xfe, true),
    ];
    for (node, (offset, bits, marked)) in (2..).zip(flips) {
        talk.peer.node = node;
        let mut bytes = talk.frame(Open, 10, 20).lives(1, 0).to_bytes();
        bytes[offset] ^= bits;
        talk.lab.inject(0, bytes, false)?;
        assert_eq!(
            talk.expect(OpenAck)?.extension.is_some(),
            marked,
            "byte {offset}"
        );
    }
    talk.set("extensions", 0)?;
    talk.feed(Peer { node: 20, vc: 0 }.frame(Open).lives(1, 0))?;
    assert_eq!(talk.expect(OpenAck)?.extension, None);
    Ok(())
}
