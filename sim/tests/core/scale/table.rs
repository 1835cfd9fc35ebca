//! The set-associative table.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::crowd::Crowd;
use crate::support::*;

on_large_cores!(
    consecutive_nodes_fill_all_but_the_other_vcs_reserve,
    the_link_used_least_recently_goes_first,
    a_stuck_vc_cannot_keep_another_out_of_a_set,
    many_peers_share_a_set_with_nothing_lost,
    each_set_keeps_an_entry_from_its_openers,
);

/// The ways of a set that one of three VCs may have.
const WAYS: usize = 30;

/// Nodes that all fall into the first set, since each has the same low digit twice.
fn in_one_set(trial: &Trial) -> impl Iterator<Item = u32> + use<> {
    let bits = trial.config.link_sets().ilog2();
    let fold = move |node: &u32| {
        (0..24)
            .step_by(bits as usize)
            .fold(0, |sum, at| sum ^ node >> at)
    };
    (100..).filter(move |node| fold(node) % (1 << bits) == 0)
}

/// Lets every link's timer run out, which makes it idle.
fn rest(trial: &Trial, crowd: &mut Crowd) -> Result<()> {
    crowd.run(MAX_TIMEOUT * TICK + 8 * trial.config.max_links as u64)
}

fn consecutive_nodes_fill_all_but_the_other_vcs_reserve(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    let links = (WAYS * trial.config.link_sets()) as u32;
    (4096..4096 + links).for_each(|peer| crowd.send((peer, 1), 10));
    crowd.finish()?;
    assert_eq!(crowd.lab.read(0, "stall_link_table")?, 0);
    crowd.send((4096 + links, 1), 10);
    crowd.finish()?;
    assert_eq!(crowd.lab.read(0, "links_evicted")?, 1);
    Ok(())
}

fn the_link_used_least_recently_goes_first(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    let mut nodes = in_one_set(trial);
    let mut by_age: Vec<_> = nodes.by_ref().take(WAYS).collect();
    for _ in 0..2 {
        trial.rng.shuffle(&mut by_age);
        for &peer in &by_age {
            crowd.send((peer, 0), 300);
            crowd.finish()?;
        }
    }
    rest(trial, &mut crowd)?;
    for peer in nodes.take(8) {
        crowd.send((peer, 0), 300);
        crowd.finish()?;
    }
    assert_eq!(crowd.closed, by_age[..8]);
    Ok(())
}

fn a_stuck_vc_cannot_keep_another_out_of_a_set(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    crowd
        .lab
        .wire
        .set_filter(|frame| match (frame.opcode, frame.vc) {
            (Opcode::Payload, 2) => Verdict::Drop,
            _ => Verdict::Pass,
        });
    in_one_set(trial)
        .take(WAYS + 2)
        .for_each(|peer| crowd.send((peer, 2), 10));
    crowd.run(3000)?;
    assert!(crowd.lab.nodes[0].senders[2].waiting() > 0);
    // VC 0 is left with one way, which its peers must take turns in.
    for peer in in_one_set(trial).take(3) {
        crowd.send((peer, 0), 10);
        crowd.run_until(|crowd| crowd.received((peer, 0)) == 1)?;
    }
    crowd.lab.wire.set_filter(|_| Verdict::Pass);
    crowd.finish()
}

/// Neither the links of other sets nor their standing count.
fn each_set_keeps_an_entry_from_its_openers(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    (in_one_set(trial).take(WAYS)).for_each(|peer| crowd.send((peer ^ 1, 0), 10));
    crowd.finish()?;
    rest(trial, &mut crowd)?;
    let opened = Rc::new(RefCell::new(BTreeSet::new()));
    let seen = opened.clone();
    crowd.lab.wire.set_filter(move |frame| {
        seen.borrow_mut().insert(frame.tx_id);
        Verdict::Drop
    });
    (in_one_set(trial).take(WAYS)).for_each(|peer| crowd.send((peer, 0), 10));
    rest(trial, &mut crowd)?;
    assert_eq!(opened.borrow().len(), WAYS - 1);
    crowd.lab.wire.set_filter(|_| Verdict::Pass);
    crowd.finish()
}

/// Several short packets for each peer, so that some are on their way when the first is refused.
fn many_peers_share_a_set_with_nothing_lost(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    let faults = Faults {
        loss: 0.02,
        duplicate: 0.02,
        ..Faults::default()
    };
    crowd.lab.wire.set_faults(faults);
    let peers: Vec<_> = in_one_set(trial).take(50).collect();
    for _ in 0..150 {
        let link = (peers[trial.rng.usize(..peers.len())], trial.rng.usize(..3));
        (0..trial.rng.usize(1..7)).for_each(|_| crowd.send(link, trial.rng.usize(..20)));
    }
    crowd.finish()?;
    assert!(crowd.lab.read(0, "links_evicted")? > 50);
    Ok(())
}

#[test]
#[ignore = "slow: make test-slow"]
fn the_largest_table_and_buffer_can_be_filled() {
    Trial::run(module_path!(), "10g", |trial| {
        (trial.config.max_links, trial.config.replay_buffer) = (1024, 4 << 20);
        let mut crowd = Crowd::new(trial)?;
        crowd.lab.wire.set_filter(|frame| match frame.opcode {
            Opcode::Payload => Verdict::Drop,
            _ => Verdict::Pass,
        });
        let (links, cells) = (WAYS as u32 * 32, 4096 - 2 * 8);
        (0..cells + 5).for_each(|packet| crowd.send((4096 + packet % links, 0), 20));
        crowd.run_until(|crowd| crowd.lab.nodes[0].senders[0].waiting() == 5)?;
        crowd.run(1000)?;
        assert_eq!(crowd.lab.nodes[0].senders[0].waiting(), 5);
        crowd.lab.wire.set_filter(|_| Verdict::Pass);
        crowd.finish()?;
        assert_eq!(crowd.lab.read(0, "links_evicted")?, 0);
        Ok(())
    });
}
