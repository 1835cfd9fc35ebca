//! Many peers, slow peers and dead peers.

use std::collections::VecDeque;

use crate::faults::HOSTILE;
use crate::support::*;

at_both_widths!(
    everyone_talks_to_everyone,
    many_senders_overload_one_receiver,
    more_peers_than_table_entries,
    a_linux_peer_20_ms_away_needs_no_settings,
    a_peer_that_never_answers_is_given_up,
    a_peer_that_dies_is_given_up_and_can_return,
    a_dead_peer_leaves_other_links_running,
    a_path_that_drops_long_frames_fails_in_bounded_time,
    a_path_of_1500_bytes_passes_every_packet,
    registers_show_what_a_stuck_link_waits_for,
);

fn everyone_talks_to_everyone(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 4)?;
    rig.lab.wire.set_faults(HOSTILE);
    rig.stall_at_random();
    for _ in 0..1200 {
        let from = trial.rng.usize(..4);
        let (to, vc) = (
            (from + trial.rng.usize(1..4)) % 4,
            trial.rng.usize(..trial.config.vcs),
        );
        rig.send(from, to, vc, trial.length());
    }
    rig.finish_unbroken()
}

fn many_senders_overload_one_receiver(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 5)?;
    (1..5)
        .cycle()
        .take(400)
        .for_each(|from| rig.send(from, 0, 0, 1024));
    rig.finish_unbroken()?;
    assert!(rig.lab.wire.counts().overflowed > 0);
    Ok(())
}

/// A hub and seven spokes need 21 links, so the hub must close idle ones, for either role.
fn more_peers_than_table_entries(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 8)?;
    let mut links: Vec<_> = (1..8)
        .flat_map(|spoke| (0..3).map(move |vc| (spoke, vc)))
        .collect();
    assert!(links.len() > trial.config.max_links);
    for (outward, inward, loss) in [(2, 0, 0.0), (0, 2, 0.0), (2, 2, 0.0), (2, 2, 0.03)] {
        rig.lab.wire.set_faults(Faults {
            loss,
            ..Faults::default()
        });
        trial.rng.shuffle(&mut links);
        for &(spoke, vc) in &links {
            (0..outward).for_each(|_| rig.send(0, spoke, vc, trial.length()));
            (0..inward).for_each(|_| rig.send(spoke, 0, vc, trial.length()));
        }
        rig.finish_whole()
            .with_context(|| format!("{outward} out, {inward} in, loss {loss}"))?;
    }
    assert!(rig.board.count(0, EventKind::Closed) >= links.len() - trial.config.max_links);
    Ok(())
}

/// The receiving half of Tesla's module.
#[derive(Default)]
struct LinuxReceiver {
    last_accepted: Option<u32>,
    received: Vec<Vec<u8>>,
    payload_frames: usize,
}

impl LinuxReceiver {
    fn answer(&mut self, peer: Peer, frame: Frame) -> Option<Frame> {
        self.payload_frames += usize::from(frame.opcode == Opcode::Payload);
        let (opcode, id) = match (frame.opcode, self.last_accepted) {
            (Opcode::Open, _) => (Opcode::OpenAck, *self.last_accepted.insert(frame.tx_id)),
            (Opcode::Close, _) => {
                self.last_accepted = None;
                (Opcode::CloseAck, frame.rx_id)
            }
            (Opcode::Payload, None) => (Opcode::NackNoLink, frame.rx_id),
            (Opcode::Payload, Some(last)) if frame.tx_id == last.wrapping_add(1) => {
                self.received.push(frame.payload);
                (Opcode::Ack, *self.last_accepted.insert(frame.tx_id))
            }
            (Opcode::Payload, Some(last)) if frame.tx_id <= last => (Opcode::Ack, last),
            (Opcode::Payload, Some(last)) => (Opcode::Nack, last),
            _ => return None,
        };
        Some(peer.frame(opcode).rx(id))
    }
}

/// Only the tick is shortened, so every timer has its default.
fn a_linux_peer_20_ms_away_needs_no_settings(trial: &mut Trial) -> Result<()> {
    const ROUND_TRIP: u64 = 20_000 * TICK;
    let setup = trial.setup(1);
    let mut script = Script {
        lab: Lab::untouched(trial, &setup)?,
    };
    script.lab.set_all("tick_cycles", TICK)?;
    let peer = Peer {
        node: 0x0a0b0c,
        vc: 2,
    };
    let (mut linux, mut replies, mut sent) =
        (LinuxReceiver::default(), VecDeque::new(), Vec::new());
    let mut frames_in_round = 0;
    for _ in 0..4 {
        for _ in 0..5 {
            sent.push(trial.bytes(700));
            script.send(peer, sent[sent.len() - 1].clone());
        }
        let deadline = script.lab.cycle() + 6 * ROUND_TRIP;
        while !script.lab.nodes[0].has_sent_all() {
            let now = script.lab.cycle();
            ensure!(
                now < deadline,
                "{} of {} packets arrived in time",
                linux.received.len(),
                sent.len()
            );
            let reply = script
                .next_frame(1)?
                .and_then(|frame| linux.answer(peer, frame));
            replies.extend(reply.map(|reply| (now + ROUND_TRIP, reply)));
            if let Some((_, reply)) = replies.pop_front_if(|(due, _)| *due <= now) {
                script.feed(reply)?;
            }
        }
        frames_in_round = std::mem::take(&mut linux.payload_frames);
    }
    assert!(linux.received == sent);
    assert_eq!(frames_in_round, 5, "the timeout has not adapted");
    assert!(script.events().iter().all(|event| event.unknown == 0));
    Ok(())
}

/// Runs until core 0 gives up, and checks that it took the give-up time, no less and little more.
fn await_give_up(rig: &mut Rig) -> Result<()> {
    let start = rig.lab.cycle();
    rig.run_until("the give-up", |rig| {
        rig.board.count(0, EventKind::GivenUp) > 0
    })?;
    let ticks = (rig.lab.cycle() - start) / TICK;
    ensure!(
        (GIVE_UP - 2..GIVE_UP + 2 * MAX_TIMEOUT).contains(&ticks),
        "it gave up after {ticks} ticks"
    );
    Ok(())
}

fn a_peer_that_never_answers_is_given_up(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 1)?;
    [10, 3000, 1024]
        .into_iter()
        .for_each(|length| rig.send(0, 9, 1, length));
    await_give_up(&mut rig)?;
    let tries = rig.lab.wire.strays.len() as u64;
    assert!(
        (4..GIVE_UP / MAX_TIMEOUT + 8).contains(&tries),
        "{tries} tries are no back-off"
    );
    assert_eq!((rig.finish()?, rig.board.unknown()), (3, 3));
    Ok(())
}

fn a_peer_that_dies_is_given_up_and_can_return(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.send(0, 1, 0, 100);
    rig.finish_unbroken()?;
    // Idle time must not count towards the give-up.
    rig.run(GIVE_UP * TICK / 2)?;
    rig.lab.wire.set_cut(1, true);
    // The last is still half outside the core when the link dies.
    for length in [1, 2500, 500, 2 * trial.config.replay_buffer] {
        rig.send(0, 1, 0, length);
    }
    await_give_up(&mut rig)?;
    rig.lab.wire.set_cut(1, false);
    rig.send(0, 1, 0, 200);
    assert_eq!((rig.finish()?, rig.board.unknown()), (4, 4));
    assert_eq!(
        (rig.board.delivered(0, 1, 0), rig.board.lives(0, 1, 0)),
        (2, 2)
    );
    Ok(())
}

fn a_dead_peer_leaves_other_links_running(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    (0..3).for_each(|_| rig.send(0, 9, 0, 1024));
    (0..50).for_each(|_| rig.send(0, 1, 0, 1024));
    (0..200).for_each(|_| rig.send(0, 8, 1, 1024));
    (0..50).for_each(|_| rig.send(0, 1, 2, 1024));
    rig.run_until("the live links", |rig| {
        [0, 2].map(|vc| rig.board.delivered(0, 1, vc)) == [50, 50]
    })?;
    assert_eq!(
        rig.board.unknown(),
        0,
        "the live links waited for a give-up"
    );
    assert_eq!(rig.finish()?, 203);
    Ok(())
}

fn a_path_that_drops_long_frames_fails_in_bounded_time(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.lab.wire.set_filter(|frame| {
        if frame.payload.len() > 500 {
            Verdict::Drop
        } else {
            Verdict::Pass
        }
    });
    [100, 1000]
        .into_iter()
        .for_each(|length| rig.send(0, 1, 0, length));
    assert_eq!(
        (rig.finish()?, rig.board.count(0, EventKind::GivenUp)),
        (1, 1)
    );
    rig.send(0, 1, 0, 100);
    assert_eq!((rig.finish()?, rig.board.delivered(0, 1, 0)), (1, 2));
    Ok(())
}

fn a_path_of_1500_bytes_passes_every_packet(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    let fits = |bytes: &[u8]| {
        if bytes.len() > 1500 {
            Verdict::Drop
        } else {
            Verdict::Pass
        }
    };
    rig.lab.wire.set_tap(move |_, bytes| fits(bytes));
    [1_500, 9_000, 65_536]
        .into_iter()
        .for_each(|length| rig.send(0, 1, 0, length));
    rig.finish_unbroken()?;
    assert_eq!(rig.lab.wire.counts().lost, 0);
    Ok(())
}

fn registers_show_what_a_stuck_link_waits_for(trial: &mut Trial) -> Result<()> {
    const WRONG_NODE: usize = 8;
    let mut rig = Rig::new(trial, 3)?;
    rig.send(0, WRONG_NODE, 0, 100);
    rig.node(2).readers[0].pace = Pace::Never;
    (0..12).for_each(|_| rig.send(0, 2, 0, 1024));
    (0..100).for_each(|_| rig.send(0, 1, 0, 500));
    rig.run_until("the sound link", |rig| rig.board.delivered(0, 1, 0) == 100)?;
    rig.run(400)?;

    // Each node's state, whether it has no room, and whether payloads wait.
    let mut dump = Vec::new();
    for slot in 0..trial.config.max_links as u32 {
        rig.node(0).post("link_select", slot)?;
        let (peer, status) = (rig.read(0, "link_peer")?, rig.read(0, "link_status")?);
        let waits = rig.read(0, "link_payloads")? != 0;
        let state = ttpgen_spec::states::State::ALL[status as usize & 7];
        dump.extend(
            (peer >> 31 == 1)
                .then(|| format!("{:x} {state:?} {} {waits}", peer as u16, status >> 4 & 1)),
        );
    }
    dump.sort();
    assert_eq!(
        dump,
        ["2 Open 0 false", "3 Open 1 true", "9 OpenSent 0 true"]
    );
    Ok(())
}
