//! Coming up, going down, and one end starting before the other.

use anyhow::Result;
use ttpgen_spec::registers::*;

use crate::frames::{LONGEST, any_length};
use crate::pair::{Pair, WIDE};

/// Longer than the search for a peer, and than LLR waits for a cable that is out.
const LONG: usize = 30_000;

#[test]
fn link_up_rises_once_and_not_before_the_peer_has_answered() -> Result<()> {
    let mut pair = Pair::out_of_reset(WIDE, 1)?;
    let mut levels = Vec::new();
    for _ in 0..LONG {
        pair.run(1);
        levels.push(pair.is_up(0)?);
    }
    assert!(levels.is_sorted(), "link_up fell");
    let rise = levels.partition_point(|&is_up| !is_up);
    assert!(
        (2 * crate::cable::DELAY_CYCLES..LONG).contains(&rise),
        "{rise}"
    );
    Ok(())
}

#[test]
fn frames_wait_while_the_cable_is_out() -> Result<()> {
    let mut pair = Pair::new(WIDE, 2)?;
    for is_out in [true, false] {
        for end in 0..2 {
            pair.pins(end).port("mac_down")?.drive(is_out);
        }
        pair.run(LONG);
        assert_eq!([pair.is_up(0)?, pair.is_up(1)?], [!is_out; 2]);
        // The last VC is best-effort, so it is not the lack of credit that holds it.
        for vc in [0, 3] {
            pair.send_some(0, vc, 10, any_length);
        }
        pair.run(2_000);
    }
    pair.finish()
}

#[test]
fn the_tail_of_a_frame_is_not_delivered_after_reset() -> Result<()> {
    let mut pair = Pair::new(WIDE, 3)?;
    // Without LLR, no sequence number can be what stops it.
    pair.write_both(LAYER_ENABLE, 0)?;
    pair.run(LONG);
    for delay in (300..420).step_by(7) {
        pair.send_some(0, 3, 4, |_| LONGEST);
        pair.channels[1][3].read_pace = 0.0;
        pair.run(delay);
        pair.pins(1).port("rst")?.drive(true);
        pair.run(16);
        pair.pins(1).port("rst")?.drive(false);
        pair.channels[1][3].read_pace = 1.0;
        pair.run(1_000);
    }
    let got: Vec<_> = pair.channels[1]
        .iter()
        .flat_map(|vc| &vc.received)
        .collect();
    assert!(got.len() > 10, "{}", got.len());
    assert!(got.iter().all(|frame| pair.expected[1][3].contains(frame)));
    Ok(())
}

#[test]
fn frames_stored_before_cbfc_is_agreed_take_up_credit() -> Result<()> {
    let mut pair = Pair::new(WIDE, 4)?;
    let both = pair.read(0, LAYER_ENABLE)?;
    pair.write(0, LAYER_ENABLE, 0)?;
    pair.run(LONG);
    pair.channels[1][0].read_pace = 0.0;
    let nearly_full = pair.plan.credit_limit / pair.plan.max_cost() - 1;
    pair.send_some(0, 0, nearly_full, |_| LONGEST);
    pair.settle();
    pair.write(0, LAYER_ENABLE, both)?;
    pair.run(LONG);
    pair.send_some(0, 0, nearly_full, |_| LONGEST);
    pair.settle();
    pair.channels[1][0].read_pace = 1.0;
    pair.settle();
    assert!(pair.channels[1][0].received == pair.expected[1][0]);
    pair.assert_counts(1, &[(CHANNEL_RX_OVERFLOW, 0)])
}
