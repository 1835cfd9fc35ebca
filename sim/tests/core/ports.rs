//! The promises of single ports.

use crate::support::*;

at_both_widths!(
    data_flows_with_the_optional_inputs_tied_to_zero,
    unread_events_are_counted_and_stall_nothing,
    tx_idle_is_low_while_a_packet_is_outstanding,
    a_sparse_tkeep_after_the_first_piece_aborts_the_link,
    reading_the_link_table_disturbs_no_traffic,
    a_sparse_tkeep_is_counted_and_harms_no_other_packet,
);
crate::wide::when_wide!(a_sparse_tkeep_is_counted_and_harms_no_other_packet);

/// No register is ever written, so this also runs on the real tick.
fn data_flows_with_the_optional_inputs_tied_to_zero(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(2);
    let lab = Lab::untouched(trial, &setup)?;
    let mut rig = Rig::around(trial, lab, &[true; 2]);
    (0..2).for_each(|core| rig.node(core).event_pace = Pace::Never);
    rig.exchange(trial, 0, 1, 20);
    let silence = rig.lab.cycles_in(trial.config.max_frame_age);
    rig.run(silence)?;
    assert_eq!(rig.lab.wire.counts().sent, 0);
    rig.run(silence)?;
    rig.finish_whole()
}

fn unread_events_are_counted_and_stall_nothing(trial: &mut Trial) -> Result<()> {
    const LIVES: usize = 140;
    let mut rig = Rig::new(trial, 2)?;
    assert!(!rig.node(0).irq());
    rig.node(0).event_pace = Pace::Never;
    for life in 1..=LIVES {
        rig.send(0, 1, 0, 40);
        rig.finish_whole()?;
        rig.close(1, 0, 0)?;
        rig.run_until("the close", |rig| {
            rig.board.count(1, EventKind::Closed) == life
        })?;
    }
    assert!(rig.node(0).irq());
    rig.node(0).event_pace = Pace::Random(0.3);
    rig.run(2_000)?;
    let read = rig.board.count(0, EventKind::Up) + rig.board.count(0, EventKind::Closed);
    let lost = rig.lab.read(0, "events_dropped")? as usize;
    assert!(read > 0 && lost > 0);
    assert_eq!(read + lost, 2 * LIVES);
    Ok(())
}

fn tx_idle_is_low_while_a_packet_is_outstanding(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    // Each VC twice: before its link is open, and after.
    for (vc, length) in [(0, 1), (1, 3000), (2, 64), (0, 3000), (1, 1), (2, 64)] {
        let idle = |rig: &mut Rig| [0, 1, 2].map(|vc| rig.node(0).tx_idle(vc));
        assert_eq!(idle(&mut rig), [true; 3]);
        rig.lab.wire.set_faults_from(
            1,
            Faults {
                loss: 1.0,
                ..Faults::default()
            },
        );
        rig.send(0, 1, vc, length);
        let begun = rig.node(0).senders[vc].begun();
        rig.run_until("the first beat", |rig| {
            rig.node(0).senders[vc].begun() > begun
        })?;
        for cycle in 0..3_000 {
            assert_eq!(
                idle(&mut rig),
                [0, 1, 2].map(|other| other != vc),
                "{cycle} cycles after the first beat"
            );
            rig.run(1)?;
        }
        rig.lab.wire.set_faults(Faults::default());
        rig.finish_unbroken()?;
    }
    Ok(())
}

fn a_sparse_tkeep_is_counted_and_harms_no_other_packet(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(2);
    let mut lab = Lab::hurried(trial, &setup)?;
    let width = trial.config.data_width / 8;
    let cases = [(0, !2), (1, !2), (1, 1), (1, 0), (3, 0b101), (3, 0)];
    for (count, (beat, keep)) in (1..).zip(cases) {
        let (odd, next) = (trial.bytes(4 * width), trial.bytes(100));
        lab.nodes[0].senders[0].send_with_keep(2, odd, beat, keep);
        lab.nodes[0].senders[0].send(2, next.clone());
        lab.run_until("both packets", 30_000, |network| {
            network.nodes[0].has_sent_all()
        })?;
        lab.run(200)?;
        let delivered: Vec<_> = lab.nodes[1].readers[0]
            .packets
            .drain(..)
            .map(|packet| packet.data)
            .collect();
        assert_eq!(delivered, [next], "tkeep {keep:#b} in beat {beat}");
        assert_eq!(lab.read(0, "tx_malformed")?, count);
    }
    Ok(())
}

fn a_sparse_tkeep_after_the_first_piece_aborts_the_link(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(2);
    let mut lab = Lab::hurried(trial, &setup)?;
    lab.wake()?;
    let beat = 2_500 / (trial.config.data_width / 8);
    lab.nodes[0].senders[0].send_with_keep(2, trial.bytes(4_000), beat, 1);
    lab.run(4_000)?;
    lab.nodes[0].senders[0].send(2, [7; 10]);
    lab.run(4_000)?;

    let reports = lab.nodes[0]
        .events
        .iter()
        .map(|event| (event.kind, event.unknown));
    assert_eq!(
        Vec::from_iter(reports),
        [
            (EventKind::Up, 0),
            (EventKind::Reset, 1),
            (EventKind::Up, 0)
        ]
    );
    let pieces = &mut lab.nodes[1].readers[0].packets;
    let last = pieces.pop_back().context("nothing came")?;
    assert!(last.data == [7; 10] && last.first_of_life);
    assert!(!pieces.is_empty() && pieces.iter().all(|piece| piece.more));
    assert_eq!(lab.read(0, "tx_malformed")?, 1);
    Ok(())
}

fn reading_the_link_table_disturbs_no_traffic(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 3)?;
    rig.lab.set_all("min_timeout", MAX_TIMEOUT)?;
    for packet in 0..1_500 {
        rig.send(0, 1 + packet % 2, packet % 3, trial.rng.usize(4..300));
    }
    for slot in 0..2_500 {
        rig.node(0).post("link_select", slot)?;
        rig.run(trial.rng.u64(10..14))?;
    }
    rig.finish_unbroken()?;
    assert_eq!(rig.read(0, "tx_replays")?, 0);
    Ok(())
}
