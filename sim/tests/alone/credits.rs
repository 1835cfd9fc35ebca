//! A reader that stops.

use std::collections::BTreeSet;

use anyhow::Result;

use ttpgen_sim::tagged::Tagged;

use ttpgen_spec::link::PAUSE_FRAMES_HELD;
use ttpgen_spec::registers::*;

use crate::frames::{Frame, LONGEST, PFC, any_length};
use crate::pair::{MANY_VCS, Pair, UE, WIDE, WIDEST};

#[test]
fn a_vc_out_of_credit_holds_up_no_other() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 1)?;
        pair.channels[1][0].read_pace = 0.0;
        pair.channels[1][1].read_pace = 0.0;
        pair.send_some(0, 0, 60, |_| LONGEST);
        pair.send_some(0, 1, 1000, |_| 60);
        pair.send_some(0, 2, 200, any_length);
        pair.send_some(0, 3, 200, any_length);
        pair.settle();
        for vc in 0..2 {
            assert!(!pair.channels[0][vc].to_send.is_empty());
            let (in_use, _) = pair.credits(0, vc)?;
            let reserve = (pair.plan.frames_in_hand + 1) * pair.plan.max_cost();
            let limit = pair.plan.credit_limit;
            assert!((limit - reserve..=limit).contains(&in_use), "{in_use}");
            assert_eq!(pair.credits(1, vc)?, (0, in_use));
            assert_eq!(pair.channels[1][vc + 2].received.len(), 200);
        }
        pair.finish()?;
    }
    Ok(())
}

#[test]
fn a_shared_limit_covers_all_lossless_vcs_together() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 2)?;
        let limit = pair.plan.credit_limit;
        pair.write_both(CBFC_LIMIT, limit as u32 | 1 << 15)?;
        pair.run(50_000);
        for vc in 0..4 {
            pair.channels[1][vc].read_pace = if vc < 3 { 0.0 } else { 1.0 };
            pair.send_some(0, vc, 60, any_length);
        }
        pair.settle();
        let held = (0..3)
            .map(|vc| Ok(pair.credits(1, vc)?.1))
            .sum::<Result<usize>>()?;
        assert!((limit / 2..=limit).contains(&held), "{held}");
        assert_eq!(pair.channels[1][3].received.len(), 60);
        pair.finish()?;
    }
    Ok(())
}

#[test]
fn a_best_effort_vc_drops_whole_frames() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 3)?;
        pair.channels[1][3].read_pace = 0.2;
        pair.send_some(0, 3, 400, any_length);
        pair.settle();
        let got = pair.channels[1][3].received.clone();
        let mut sent = pair.expected[1][3].iter();
        assert!(got.iter().all(|frame| sent.any(|other| other == frame)));
        assert!((100..380).contains(&got.len()), "{}", got.len());
        let counts = [
            (CHANNEL_RX_FRAMES, got.len()),
            (CHANNEL_RX_OVERFLOW, 400 - got.len()),
        ];
        pair.assert_counts(1, &counts)?;
        pair.expected[1][3] = got;
        pair.finish()?;
    }
    Ok(())
}

#[test]
fn frames_beyond_a_buffer_give_their_credits_back() -> Result<()> {
    let mut pair = Pair::new(WIDE, 4)?;
    pair.write_both(CBFC_LIMIT, 4 * pair.plan.credit_limit as u32)?;
    pair.run(50_000);
    pair.channels[1][0].read_pace = 0.0;
    pair.send_some(0, 0, 30, |_| LONGEST);
    pair.settle();
    let kept = pair.plan.receive_bytes / LONGEST;
    pair.expected[1][0].truncate(kept);
    pair.finish()?;
    pair.assert_counts(1, &[(CHANNEL_RX_OVERFLOW, 30 - kept)])
}

#[test]
fn pause_frames_need_no_credit_and_take_no_credited_room() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 5)?;
        pair.channels[1][0].read_pace = 0.0;
        for index in 0..300 {
            let frame = Frame::new(&mut pair.rng, &PFC, 60);
            pair.channels[0][3].send(&frame);
            pair.expected[1][0].extend((index < PAUSE_FRAMES_HELD).then_some(frame));
        }
        pair.settle();
        assert_eq!((pair.credits(0, 0)?, pair.credits(1, 0)?), ((0, 0), (0, 0)));
        pair.send_some(0, 0, 400, |_| 60);
        pair.settle();
        pair.finish()?;
        pair.assert_counts(1, &[(CHANNEL_RX_OVERFLOW, 300 - PAUSE_FRAMES_HELD)])?;

        for _ in 0..20 {
            let frame = Frame::new(&mut pair.rng, &PFC, 60);
            pair.send(0, 0, frame);
        }
        pair.finish()?;
        // CC_Updates are sequenced too.
        let sequenced = pair.read(0, LLR_TX_OK)? - pair.read(0, CBFC_TX_CC_UPDATE)?;
        assert!(sequenced <= 400, "{sequenced}");
    }
    Ok(())
}

#[test]
fn many_vcs_share_a_limit_whichever_are_lossless() -> Result<()> {
    for lossless in [0x3_FFFF, 0x2_AAAA] {
        let mut pair = Pair::new(MANY_VCS, 6)?;
        pair.write_both(CBFC_CC_TIMER, 1_500)?;
        pair.write_both(CBFC_LOSSLESS, lossless)?;
        pair.write_both(CBFC_LIMIT, pair.plan.credit_limit as u32 | 1 << 15)?;
        pair.run(20_000);
        // Each VC consumes another amount, and VCs 16 and 17 have a CC_Update of their own.
        (0..pair.plan.vcs).for_each(|vc| pair.send_some(0, vc, 3 + vc, any_length));
        pair.finish()?;

        pair.cables[0].tap = Some(Vec::new());
        pair.run(4_000);
        let frames = pair.cables[0].tap.take().unwrap();
        let highest_count = |tag: Tagged| (0..16).rfind(|&vc| tag.consumed(vc).unwrap_or(0) != 0);
        let highest = frames
            .iter()
            .filter_map(|it| highest_count(Tagged::new(it)?));
        assert_eq!(BTreeSet::from_iter(highest), [1, 15].into());
    }
    Ok(())
}
