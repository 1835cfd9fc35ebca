//! Readers and senders that stop.

use crate::support::*;

at_both_widths!(
    a_stalled_vc_with_table_and_buffer_exhausted_blocks_no_other,
    freed_cells_go_to_the_vc_that_holds_the_fewest,
    a_flood_of_tiny_packets_meets_a_stalled_reader,
    a_released_reader_is_served_promptly,
    a_sender_that_stops_inside_a_packet_blocks_no_other,
    a_link_is_not_idle_while_its_peer_is_inside_a_packet,
    a_flood_of_acknowledgements_lets_payloads_through,
);
crate::wide::when_wide!(a_flood_of_tiny_packets_meets_a_stalled_reader);

/// No peer reads VC 0 or 1. In core 0 the first takes the table, and the second the replay buffer.
fn a_stalled_vc_with_table_and_buffer_exhausted_blocks_no_other(trial: &mut Trial) -> Result<()> {
    // Shorter than usual, because ten of them pass in many cores.
    const GIVE_UP: u64 = 512;
    let peers = trial.config.max_links;
    let mut rig = Rig::new(trial, peers + 1)?;
    rig.lab.set_all("max_timeout", GIVE_UP / 4)?;
    rig.lab.set_all("give_up", GIVE_UP)?;
    // Filled by its neighbour, a peer refuses all that core 0 sends, so those links are never idle.
    for peer in 1..=peers {
        (rig.node(peer).readers.iter_mut())
            .take(2)
            .for_each(|reader| reader.pace = Pace::Never);
        (0..=trial.config.receive_buffer / 1024)
            .for_each(|_| rig.send(peer % peers + 1, peer, 0, 1024));
    }
    rig.run(3_000)?;
    (1..=peers).for_each(|peer| (0..2).for_each(|_| rig.send(0, peer, 0, 1024)));
    rig.run(6_000)?;
    (0..2 * trial.config.replay_buffer / 1024).for_each(|_| rig.send(0, 1, 1, 1024));

    rig.run(25_000)?;
    let waiting = |rig: &mut Rig| [0, 1].map(|vc| rig.node(0).senders[vc].waiting());
    let stalled = waiting(&mut rig);
    assert!(!stalled.contains(&0), "an input has not stalled");

    for peer in 1..=10 {
        let end = rig.lab.cycle() + GIVE_UP * TICK;
        // Either end may be the one that opens the link.
        let (first, second) = if peer % 2 == 0 { (0, peer) } else { (peer, 0) };
        for (from, to) in [(first, second), (second, first)] {
            (0..3).for_each(|_| rig.send(from, to, 2, 2000));
            rig.run_until("the third VC", |rig| rig.board.delivered(from, to, 2) == 3)?;
        }
        rig.run(end.saturating_sub(rig.lab.cycle()))?;
    }
    assert_eq!(waiting(&mut rig), stalled);
    for node in &mut rig.lab.nodes {
        node.readers
            .iter_mut()
            .for_each(|reader| reader.pace = Pace::Always);
    }
    rig.finish_whole()?;
    assert!(
        rig.lab.read(0, "stall_link_table")? > 0 && rig.lab.read(0, "stall_replay_buffer")? > 0
    );
    Ok(())
}

fn a_flood_of_tiny_packets_meets_a_stalled_reader(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 3)?;
    rig.node(0).readers[2].pace = Pace::Never;
    for from in [1, 2].repeat(2_500) {
        rig.send(from, 0, 2, trial.rng.usize(1..4));
    }
    rig.run(2 * GIVE_UP * TICK)?;
    assert!(rig.node(1).senders[2].waiting() > 0 && !rig.node(1).tx_idle(2));
    rig.node(0).readers[2].pace = Pace::Always;
    rig.finish_unbroken()
}

/// The sender has backed off to its longest timeout, and must not have to wait it out.
fn a_released_reader_is_served_promptly(trial: &mut Trial) -> Result<()> {
    const PACKETS: usize = 40;
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.set_all("max_timeout", GIVE_UP / 4)?;
    for round in 1..=4 {
        rig.node(1).readers[0].pace = Pace::Never;
        (0..PACKETS).for_each(|_| rig.send(0, 1, 0, 1024));
        rig.run(GIVE_UP * TICK + trial.rng.u64(..GIVE_UP * TICK / 4))?;
        rig.node(1).readers[0].pace = Pace::Always;
        let released = rig.lab.cycle();
        rig.run_until("the backlog", |rig| {
            rig.board.delivered(0, 1, 0) == round * PACKETS
        })?;
        let (took, at_line_rate) = (
            rig.lab.cycle() - released,
            rig.lab.cycles_in(std::time::Duration::from_nanos(887)) * PACKETS as u64,
        );
        assert!(
            took < at_line_rate * 5 / 4,
            "the backlog took {took} cycles, not about {at_line_rate}"
        );
    }
    rig.finish_unbroken()
}

fn a_sender_that_stops_inside_a_packet_blocks_no_other(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    for beats in [3, 200] {
        rig.send(0, 1, 0, 5000);
        let begun = rig.node(0).senders[0].begun();
        rig.run_until("the first beat", |rig| {
            rig.node(0).senders[0].begun() > begun
        })?;
        rig.run(beats)?;
        rig.node(0).senders[0].pace = Pace::Never;
        let before = rig.board.delivered(0, 1, 1);
        (0..20).for_each(|_| rig.send(0, 1, 1, 700));
        rig.run_until("the other VC", |rig| {
            rig.board.delivered(0, 1, 1) == before + 20
        })?;
        rig.run(GIVE_UP * TICK * 5 / 4)?;
        rig.node(0).senders[0].pace = Pace::Always;
        rig.finish_unbroken()?;
    }
    Ok(())
}

/// A close would keep the other direction waiting for the end of that packet.
fn a_link_is_not_idle_while_its_peer_is_inside_a_packet(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.write(1, "idle_close", 100)?;
    rig.send(0, 1, 0, 50_000);
    while rig.lab.read(1, "rx_payloads")? == 0 {
        rig.run(100)?;
    }
    rig.node(0).senders[0].pace = Pace::Never;
    rig.run(GIVE_UP * TICK * 5 / 4)?;
    rig.send(1, 0, 0, 64);
    rig.run_until("the other direction", |rig| {
        rig.board.delivered(1, 0, 0) == 1
    })?;
    rig.lab.write(1, "idle_close", 0)?;
    rig.node(0).senders[0].pace = Pace::Always;
    rig.finish_unbroken()
}

/// An ACK is as long as the shortest payload frame, so the ACKs for those fill the wire.
fn a_flood_of_acknowledgements_lets_payloads_through(trial: &mut Trial) -> Result<()> {
    const FLOOD: usize = 4_000;
    let mut rig = Rig::new(trial, 2)?;
    (0..FLOOD).for_each(|_| rig.send(0, 1, 0, 1));
    rig.run_until("the flood", |rig| rig.board.delivered(0, 1, 0) > 200)?;
    (0..10).for_each(|_| rig.send(1, 0, 1, 1024));
    rig.run_until("the other direction", |rig| {
        rig.board.delivered(1, 0, 1) == 10
    })?;
    assert!(rig.board.delivered(0, 1, 0) < FLOOD / 2);
    rig.finish_unbroken()
}

fn freed_cells_go_to_the_vc_that_holds_the_fewest(trial: &mut Trial) -> Result<()> {
    for (rich, poor) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
        let mut script = Script::new(trial)?;
        for vc in [rich, poor] {
            let peer = Peer { node: 7, vc };
            script.feed(peer.frame(Opcode::Open))?;
            script.expect(Opcode::OpenAck)?;
            (0..100).for_each(|_| script.send(peer, [0]));
            script.frames_during(80)?;
        }
        let taken =
            |script: &Script| [rich, poor].map(|vc| script.lab.nodes[0].senders[vc.into()].begun());
        let before = taken(&script);
        for id in 1..=10 {
            script.feed(Peer { node: 7, vc: rich }.frame(Opcode::Ack).rx(id))?;
            script.answers()?;
        }
        assert_eq!(
            taken(&script),
            [before[0], before[1] + 10],
            "VCs {rich} and {poor}"
        );
    }
    Ok(())
}
