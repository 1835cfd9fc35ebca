//! ACKs that are put off, and that ride on payloads.

use ttpgen_spec::header::{ACKS_BIT, FEATURE_INCARNATIONS, FEATURES, FLAGS, PATIENT_BIT};

use super::watch::{Watch, real_time};
use crate::support::*;

at_both_widths!(
    a_stream_draws_one_ack_for_four_payloads,
    the_shortest_packets_fill_the_wire,
    what_is_acknowledged_during_a_replay_is_not_sent_again,
    acks_ride_on_payloads,
    an_ack_waits_no_longer_than_ack_delay,
    no_ack_waits_for_a_peer_without_the_feature_or_with_no_delay,
);

fn open(trial: &mut Trial) -> Result<(Rig, Watch)> {
    let mut rig = Rig::new(trial, 2)?;
    real_time(trial, &mut rig.lab)?;
    let watch = Watch::new(&mut rig.lab);
    rig.send(0, 1, 0, 10);
    rig.finish_unbroken()?;
    watch.take();
    Ok((rig, watch))
}

fn a_stream_draws_one_ack_for_four_payloads(trial: &mut Trial) -> Result<()> {
    let (mut rig, watch) = open(trial)?;
    (0..400).for_each(|_| rig.send(0, 1, 0, 64));
    rig.finish_unbroken()?;
    let acks = watch.count(1, Opcode::Ack);
    assert!((100..120).contains(&acks), "{acks}");
    assert_eq!(watch.count(0, Opcode::Payload), 400);
    Ok(())
}

fn acks_ride_on_payloads(trial: &mut Trial) -> Result<()> {
    let (mut rig, watch) = open(trial)?;
    for (from, to) in [(0, 1), (1, 0)] {
        (0..400).for_each(|_| rig.send(from, to, 0, 300));
    }
    rig.finish_unbroken()?;
    for core in 0..2 {
        assert_eq!(watch.count(core, Opcode::Payload), 400);
        assert!(
            watch.count(core, Opcode::Ack) < 30,
            "{}",
            watch.count(core, Opcode::Ack)
        );
    }
    Ok(())
}

fn an_ack_waits_no_longer_than_ack_delay(trial: &mut Trial) -> Result<()> {
    let (mut rig, _) = open(trial)?;
    // The payload promises another, which never comes.
    let watch = Watch::judging(&mut rig.lab, |seen| {
        FLAGS.write(&mut seen.bytes, 1 << PATIENT_BIT);
        Verdict::Pass
    });
    let tick = u64::from(rig.read(1, "tick_cycles")?);
    for delay in [4, 12] {
        rig.node(1).post("ack_delay", delay)?;
        watch.take();
        rig.send(0, 1, 0, 10);
        rig.run_until("the payload", |_| watch.count(0, Opcode::Payload) == 1)?;
        let start = rig.lab.cycle();
        rig.run_until("its ACK", |_| watch.count(1, Opcode::Ack) == 1)?;
        let ticks = (rig.lab.cycle() - start + tick / 2) / tick;
        assert!(
            ticks.abs_diff(delay.into()) <= 1,
            "{ticks} ticks, not {delay}"
        );
        rig.finish_unbroken()?;
    }
    assert_eq!(rig.read(0, "tx_replays")?, 0);
    Ok(())
}

fn no_ack_waits_for_a_peer_without_the_feature_or_with_no_delay(trial: &mut Trial) -> Result<()> {
    for has_feature in [false, true] {
        let mut rig = Rig::new(trial, 2)?;
        real_time(trial, &mut rig.lab)?;
        if has_feature {
            rig.lab.set_all("ack_delay", 0)?;
        }
        let watch = Watch::judging(&mut rig.lab, move |seen| {
            if !has_feature {
                FEATURES.write(&mut seen.bytes, FEATURE_INCARNATIONS);
            }
            Verdict::Pass
        });
        rig.send(0, 1, 0, 10);
        rig.finish_unbroken()?;
        watch.take();
        for (from, to) in [(0, 1), (1, 0)] {
            (0..100).for_each(|_| rig.send(from, to, 0, 300));
        }
        rig.finish_unbroken()?;
        assert_eq!([0, 1].map(|core| watch.count(core, Opcode::Ack)), [100; 2]);
        assert_eq!(
            watch.take().iter().any(|seen| seen.has(ACKS_BIT)),
            has_feature
        );
    }
    Ok(())
}

fn the_shortest_packets_fill_the_wire(trial: &mut Trial) -> Result<()> {
    const SLOT_BITS: u64 = 8 * 88;
    let (mut rig, watch) = open(trial)?;
    (0..1_500).for_each(|_| rig.send(0, 1, 0, 4));
    rig.run(1_000)?;
    watch.take();
    let cycles = 800 * SLOT_BITS * trial.config.clock_hz / trial.config.line_rate_bps;
    rig.run(cycles)?;
    let payloads = watch.count(0, Opcode::Payload);
    assert!(payloads >= 795, "{payloads} of 800");
    rig.finish_unbroken()
}

/// In rounds, so that the payloads wait in each of the runway's places.
fn what_is_acknowledged_during_a_replay_is_not_sent_again(trial: &mut Trial) -> Result<()> {
    const PEER: Peer = Peer { node: 7, vc: 0 };
    let mut script = Script::new(trial)?;
    script.lab.set_all("min_timeout", MAX_TIMEOUT)?;
    script.feed(PEER.frame(Opcode::Open))?;
    script.expect(Opcode::OpenAck)?;
    let (mut retired, mut stragglers) = (0, Vec::new());
    for packets in [6, 7, 7, 7, 7, 6, 6, 6] {
        (0..packets).for_each(|_| script.send(PEER, [0; 1024]));
        script.frames_during(100)?;
        script.feed(PEER.frame(Opcode::Nack).rx(retired + 1))?;
        script.expect(Opcode::Payload)?;
        retired += packets;
        script.feed(PEER.frame(Opcode::Ack).rx(retired))?;
        let frames = script.frames_during(60)?;
        stragglers.push(
            frames
                .iter()
                .filter(|it| it.opcode == Opcode::Payload)
                .count(),
        );
    }
    // Those that the framer already had.
    assert!(
        stragglers[0] <= 2 && stragglers.iter().all(|&it| it == stragglers[0]),
        "{stragglers:?}"
    );
    Ok(())
}
