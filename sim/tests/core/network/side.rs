//! The side port.

use super::*;

when_sharing!(
    frames_of_any_length_pass_both_ways_beside_a_lossy_transport,
    frames_that_break_the_rules_are_dropped_alone,
    a_frame_that_is_never_finished_blocks_nothing,
    a_stalled_reader_loses_only_whole_side_frames,
    neither_stream_starves_the_other,
    the_rest_of_a_frame_that_a_reset_has_cut_is_not_passed_on,
    side_frames_wait_while_the_mac_is_down,
);

fn padded(mut frame: Vec<u8>) -> Vec<u8> {
    frame.resize(frame.len().max(64), 0);
    frame
}

fn frames_of_any_length_pass_both_ways_beside_a_lossy_transport(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    let mut dice = trial.rng.fork();
    rig.lab.wire.set_filter(move |_| match dice.u8(..20) {
        0 => Verdict::Drop,
        1 => Verdict::Spoil,
        _ => Verdict::Pass,
    });
    rig.exchange(trial, 0, 1, 25);
    let mut expected = [Vec::new(), Vec::new()];
    side(rig.node(0)).sender.pace = Pace::Random(0.5);
    for length in (6..=200).chain(1465..=1536) {
        for (from, to) in [(0, 1), (1, 0)] {
            let frame = foreign(trial, mac(to as u32 + 1), length);
            side(rig.node(from)).sender.send(0, frame.clone());
            expected[to].push(padded(frame));
        }
    }
    rig.run_until("the side frames", |rig| {
        (0..2).all(|core| side(rig.node(core)).frames.len() >= expected[core].len())
    })?;
    rig.finish_unbroken()?;
    for (core, expected) in expected.iter().enumerate() {
        assert!(side(rig.node(core)).frames == *expected, "core {core}");
        for counter in ["side_tx_frames", "side_rx_frames"] {
            assert_eq!(rig.read(core, counter)? as usize, expected.len());
        }
    }
    Ok(())
}

fn frames_that_break_the_rules_are_dropped_alone(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let [good, long, endless] = [100, 1537, 20_000].map(|size| foreign(trial, STRANGER, size));
    let last_beat = 99 / (trial.config.data_width / 8);
    let sender = &mut side(&mut script.lab.nodes[0]).sender;
    for (beat, keep) in [(0, 0x7f), (last_beat, 0b101), (last_beat, 0)] {
        sender.send_with_keep(0, good.clone(), beat, keep);
        sender.send(0, good.clone());
    }
    for bad in [long.clone(), endless.clone(), Vec::new()] {
        sender.send(0, bad);
        sender.send(0, good.clone());
    }
    script.lab.inject(0, good.clone(), true)?;
    let received = [long, vec![1], endless, good.clone()];
    script.lab.run(4000)?;
    assert_eq!(exchange(&mut script, received)?, vec![good.clone(); 6]);
    assert_eq!(side(&mut script.lab.nodes[0]).frames, [vec![1], good]);
    for (counter, count) in [
        ("side_tx_frames", 6),
        ("side_tx_malformed", 4),
        ("side_tx_oversize", 2),
        ("side_rx_frames", 2),
        ("side_rx_oversize", 2),
        ("side_rx_overflow", 0),
        ("rx_bad_fcs", 1),
    ] {
        assert_eq!(script.lab.read(0, counter)?, count, "{counter}");
    }
    Ok(())
}

fn a_frame_that_is_never_finished_blocks_nothing(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    let frame = foreign(trial, STRANGER, 1500);
    side(rig.node(0)).sender.send(0, frame.clone());
    rig.run_until("half", |rig| side(rig.node(0)).sender.bytes_taken() > 700)?;
    side(rig.node(0)).sender.pace = Pace::Never;
    rig.exchange(trial, 0, 1, 5);
    rig.finish_unbroken()?;
    assert!(rig.lab.wire.strays.is_empty());
    side(rig.node(0)).sender.pace = Pace::Always;
    rig.run(600)?;
    assert_eq!(rig.lab.wire.strays, [frame]);
    Ok(())
}

fn a_stalled_reader_loses_only_whole_side_frames(trial: &mut Trial) -> Result<()> {
    for pace in [Pace::Never, Pace::Random(0.05)] {
        let mut rig = Rig::new(trial, 2)?;
        side(rig.node(1)).read_pace = pace;
        let lengths: Vec<_> = (0..100).map(|_| trial.rng.usize(64..=1536)).collect();
        let sent: Vec<_> = (lengths.iter().map(|&size| foreign(trial, mac(2), size))).collect();
        (sent.iter()).for_each(|frame| side(rig.node(0)).sender.send(0, frame.clone()));
        rig.exchange(trial, 0, 1, 20);
        rig.run_until("the sender", |rig| side(rig.node(0)).sender.waiting() == 0)?;
        rig.finish_unbroken()?;
        side(rig.node(1)).read_pace = Pace::Always;
        rig.run(600)?;
        let read = std::mem::take(&mut side(rig.node(1)).frames);
        let mut in_order = sent.iter();
        assert!(read.iter().all(|frame| in_order.any(|sent| sent == frame)));
        let lost = rig.read(1, "side_rx_overflow")? as usize;
        assert!(read.len() >= 2 && lost > 0 && read.len() + lost == sent.len());

        rig.lab.inject(1, sent[0].clone(), false)?;
        rig.run(600)?;
        assert_eq!(side(rig.node(1)).frames, [sent[0].clone()]);
    }
    Ok(())
}

/// Both always have a frame. The shares are of the bytes on the wire.
fn neither_stream_starves_the_other(trial: &mut Trial) -> Result<()> {
    for (payload, side_bytes, shares) in [(64, 1536, 0.35..0.51), (1024, 64, 0.06..0.51)] {
        let mut rig = Rig::new(trial, 2)?;
        let frame = foreign(trial, STRANGER, side_bytes);
        (0..400).for_each(|_| rig.send(0, 1, 0, payload));
        rig.run_until("the link", |rig| rig.board.delivered(0, 1, 0) >= 10)?;
        (0..400).for_each(|_| side(rig.node(0)).sender.send(0, frame.clone()));
        rig.run_until("packets", |rig| rig.board.delivered(0, 1, 0) >= 310)?;
        let side = (rig.lab.wire.strays.len() * (side_bytes + 24)) as f64;
        let share = side / (side + (300 * (payload + 88)) as f64);
        assert!(shares.contains(&share), "{side_bytes} bytes: {share}");
    }
    Ok(())
}

fn the_rest_of_a_frame_that_a_reset_has_cut_is_not_passed_on(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let [cut, next] = [1536, 100].map(|size| foreign(trial, STRANGER, size));
    script.lab.inject(0, cut, false)?;
    script.lab.run(3)?;
    script.lab.nodes[0].reset();
    exchange(&mut script, [next.clone()])?;
    assert_eq!(side(&mut script.lab.nodes[0]).frames, [next]);
    Ok(())
}

fn side_frames_wait_while_the_mac_is_down(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let frame = foreign(trial, STRANGER, 100);
    script.lab.nodes[0].set_mac_down(true);
    side(&mut script.lab.nodes[0]).sender.send(0, frame.clone());
    assert_eq!(exchange(&mut script, [])?.len(), 0);
    script.lab.nodes[0].set_mac_down(false);
    assert_eq!(exchange(&mut script, [])?, [frame]);
    Ok(())
}
