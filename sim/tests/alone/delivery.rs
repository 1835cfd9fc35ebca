//! Frames arrive as they were sent, or are refused and counted.

use anyhow::Result;
use ttpgen_spec::config::Carrier;
use ttpgen_spec::registers::*;

use crate::frames::{EXPERIMENT, Frame, LONGEST, any_length};
use crate::pair::{MANY_VCS, Pair, UE, WIDE, WIDEST};

#[test]
fn errors_and_slow_readers_lose_nothing() -> Result<()> {
    for (settings, frames) in [(WIDE, 200), (WIDEST, 600), (UE, 200), (MANY_VCS, 30)] {
        let mut pair = Pair::new(settings, 1)?;
        for end in 0..2 {
            pair.cables[end].error_rate = 0.001;
            for vc in 0..pair.plan.vcs {
                pair.send_some(end, vc, frames, any_length);
                pair.channels[end][vc].send_pace = [1.0, 0.7][vc % 2];
                if pair.plan.lossless >> vc & 1 == 1 {
                    pair.channels[end][vc].read_pace = [0.0, 0.1, 0.6][(vc + end) % 3];
                }
            }
        }
        pair.run(60_000);
        pair.finish()?;
        let total = frames * pair.plan.vcs;
        for end in 0..2 {
            assert!(pair.read(end, LLR_TX_REPLAY)? > 10);
            let counts = [(CHANNEL_TX_FRAMES, total), (CHANNEL_RX_FRAMES, total)];
            pair.assert_counts(end, &counts)?;
            pair.assert_counts(end, &[(CHANNEL_RX_OVERFLOW, 0), (LLR_FLUSHES, 0)])?;
        }
    }
    Ok(())
}

#[test]
fn every_short_length_is_padded_and_every_long_one_refused() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 2)?;
        let lengths = (1..=130).chain(LONGEST - 20..LONGEST + 20);
        for length in lengths.chain([5000, 70_000, 60]) {
            let frame = Frame::new(&mut pair.rng, &EXPERIMENT, length);
            match length {
                ..=LONGEST => pair.send(0, 0, frame),
                _ => pair.channels[0][0].send(&frame),
            }
        }
        pair.finish()?;
        pair.assert_counts(0, &[(CHANNEL_TX_OVERSIZE, 21), (CHANNEL_TX_FRAMES, 152)])?;
    }
    Ok(())
}

#[test]
fn a_hole_in_tkeep_and_a_forged_cc_update_are_refused() -> Result<()> {
    let mut pair = Pair::new(WIDE, 3)?;
    for (from_end, keep) in [(1, 0b1101), (1, 0), (2, 0xFF)] {
        pair.channels[0][0].send(&Frame::new(&mut pair.rng, &EXPERIMENT, 100));
        let beats = &mut pair.channels[0][0].to_send;
        let index = beats.len() - from_end;
        beats[index].keep = keep;
        pair.send_some(0, 0, 1, any_length);
    }
    let update = [0x88, 0x08, 0xFF, 0xFE, 0xFA, 0x7A, 0xCB, 0x01];
    pair.channels[0][0].send(&Frame::new(&mut pair.rng, &update, 60));
    pair.finish()?;
    pair.assert_counts(0, &[(CHANNEL_TX_MALFORMED, 4)])
}

#[test]
fn a_poisoned_frame_arrives_marked_and_is_not_replayed() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 4)?;
        for index in 0..120 {
            let length = any_length(&mut pair.rng);
            let mut frame = Frame::on(&mut pair.rng, index % 4, length);
            frame.poisoned = index % 3 == 0;
            pair.send(0, index % 4, frame);
        }
        pair.finish()?;
        pair.assert_counts(0, &[(LLR_TX_POISONED, 40), (LLR_TX_REPLAY, 0)])?;
        pair.assert_counts(1, &[(CHANNEL_RX_POISONED, 40), (CHANNEL_RX_BAD, 0)])?;
    }
    Ok(())
}

#[test]
fn without_llr_a_damaged_frame_is_dropped_and_counted() -> Result<()> {
    let mut pair = Pair::new(UE, 5)?;
    pair.write_both(LAYER_ENABLE, 0)?;
    pair.settle();
    pair.cables[0].error_rate = 0.002;
    pair.send_some(0, 3, 100, |_| 1000);
    pair.settle();
    let (got, sent) = (&pair.channels[1][3].received, &pair.expected[1][3]);
    assert!(got.iter().all(|frame| sent.contains(frame)));
    let lost = sent.len() - got.len();
    assert!(lost > 5, "{lost}");
    pair.assert_counts(1, &[(CHANNEL_RX_BAD, lost)])
}

/// A frame takes three cycles more than its beats, so the shortest cannot.
#[test]
fn long_frames_fill_a_100g_wire() -> Result<()> {
    let mut pair = Pair::new(WIDEST, 7)?;
    let rate = pair.config.line_rate_bps as f64 / 8.0 / pair.config.clock_hz as f64;
    for length in [(|_| 321) as fn(&mut _) -> _, |_| LONGEST] {
        pair.send_some(0, 1, 2000, length);
        let bytes = 2000 * (length(&mut pair.rng) + 40);
        let share = bytes as f64 / rate / pair.settle() as f64;
        assert!(share > 0.97, "{bytes} bytes: {share:.3}");
    }
    pair.finish()
}

#[test]
fn busy_vcs_take_equal_turns() -> Result<()> {
    let mut pair = Pair::new(crate::pair::WIDE, 9)?;
    (0..4).for_each(|vc| pair.send_some(0, vc, 100, |_| 300));
    let received =
        |pair: &Pair| Vec::from_iter(pair.channels[1].iter().map(|it| it.received.len()));
    pair.run(2_000);
    let before = received(&pair);
    pair.run(5_000);
    let counts = Vec::from_iter(
        received(&pair)
            .iter()
            .zip(before)
            .map(|(now, then)| now - then),
    );
    assert!(
        counts.iter().all(|count| count.abs_diff(counts[0]) <= 3),
        "{counts:?}"
    );
    assert!((20..90).contains(&counts[0]), "{counts:?}");
    pair.finish()
}

#[test]
fn one_vc_fills_the_wire_with_frames_of_any_size() -> Result<()> {
    for settings in [WIDE, UE] {
        let mut pair = Pair::new(settings, 6)?;
        let framing = if pair.config.link_carrier == Carrier::Ue {
            24
        } else {
            40
        };
        let rate = pair.config.line_rate_bps as f64 / 8.0 / pair.config.clock_hz as f64;
        for (count, length) in [
            (2000, (|_| 60) as fn(&mut _) -> _),
            (500, any_length),
            (200, |_| LONGEST),
        ] {
            pair.send_some(0, 1, count, length);
            let frames = pair.expected[1][1].iter().rev().take(count);
            let bytes: usize = frames.map(|frame| frame.bytes.len() + framing).sum();
            let share = bytes as f64 / rate / pair.settle() as f64;
            assert!(share > 0.97, "{settings:?}, {count} frames: {share:.3}");
        }
        pair.finish()?;
    }
    Ok(())
}
