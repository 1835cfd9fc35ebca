//! The VLAN tag.

use super::*;

when_sharing!(
    every_length_has_its_tag_and_priority,
    a_tag_leaves_the_wire_full,
    only_our_vlan_is_heard,
);
on_cores!([w64: "10g", [&ELSEWHERE[..], &SHARING].concat();] a_vcs_share_counts_its_tags);
on_cores!([#[ignore = "slow: make test-slow"] w256: "dojo", [&UDP[..], &SHARING[..1], &WIDE, &["data_width=256", "line_rate=50 Gb/s"]].concat();]
    every_length_passes_without_a_side_port);

fn every_length_passes_without_a_side_port(trial: &mut Trial) -> Result<()> {
    every_length_has_its_tag_and_priority(trial)?;
    let mut script = Script::new(trial)?;
    let frames = [None, Some(1)].map(|tag| Frame {
        tag,
        ..probe(&trial.config, 2)
    });
    exchange(&mut script, frames.map(|frame| frame.to_bytes()))?;
    assert_eq!(script.lab.counters(0)?, [("rx_other_vlan", 2)]);
    Ok(())
}

fn every_length_has_its_tag_and_priority(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::of(trial, &[false, false])?;
    let frames = overhear(&mut rig);
    for length in (1..=200).chain(950..=1024) {
        rig.send(0, 1, length % 3, length);
        rig.send(1, 0, length % 2, length);
    }
    rig.finish_unbroken()?;
    let frames = Vec::from_iter(frames.try_iter());
    assert!(frames.len() > 2 * 275);
    for bytes in frames {
        let frame = Frame::parse(&bytes).context("not TTPoE")?;
        let used = tag::TAG_BYTES + 60 + frame.payload.len();
        let expected = frame.on_network(&trial.config).to_bytes();
        assert_eq!(bytes.len(), expected.len());
        assert_eq!(bytes[..used], expected[..used]);
    }
    Ok(())
}

fn a_tag_leaves_the_wire_full(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    for length in [64, 65, 68, 69, 1024] {
        let before = rig.board.delivered(0, 1, 0);
        (0..300).for_each(|_| rig.send(0, 1, 0, length));
        let mut cycle_at = |count| -> Result<u64> {
            rig.run_until("packets", |rig| {
                rig.board.delivered(0, 1, 0) >= before + count
            })?;
            Ok(rig.lab.cycle())
        };
        let (start, end) = (cycle_at(50)?, cycle_at(300)?);
        let bits = 250.0 * 8.0 * (length + 60 + 4 + 24) as f64;
        let least = bits / trial.config.line_rate_bps as f64 * trial.config.clock_hz as f64;
        let share = least / (end - start) as f64;
        assert!((0.99..1.01).contains(&share), "{length} bytes: {share}");
    }
    rig.finish_unbroken()
}

/// Without their tags, the short frames would get 3% more.
fn a_vcs_share_counts_its_tags(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    (0..3_000).for_each(|_| rig.send(0, 1, 0, 32));
    (0..340).for_each(|_| rig.send(0, 1, 1, 1024));
    let mut short_at = |long| -> Result<usize> {
        rig.run_until("packets", |rig| rig.board.delivered(0, 1, 1) >= long)?;
        Ok(rig.board.delivered(0, 1, 0))
    };
    let (start, end) = (short_at(20)?, short_at(300)?);
    let on_wire = |count: usize, length: usize| (count * (length + 60 + 4 + 24)) as f64;
    let ratio = on_wire(end - start, 32) / on_wire(280, 1024);
    assert!((0.99..1.01).contains(&ratio), "{ratio}");
    rig.finish_unbroken()
}

fn only_our_vlan_is_heard(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    script.lab.write(0, "vlan_priorities", 0x003)?;
    for (own, tag, is_heard) in [
        (7, Some(0xf007), true),
        (7, Some(0x0807), false),
        (7, Some(0), false),
        (7, None, false),
        (0, Some(0x2000), true),
        (0, None, true),
        (0, Some(7), false),
    ] {
        script.lab.write(0, "vlan_id", own.into())?;
        let frame = Frame {
            tag,
            ..probe(&trial.config, 2)
        };
        let sent = exchange(&mut script, [frame.to_bytes()])?;
        let tags: Vec<_> = sent.iter().map(|bytes| tag::control(bytes)).collect();
        assert_eq!(tags, Vec::from_iter(is_heard.then_some(Some(0x6000 | own))));
        let passed_on = side(&mut script.lab.nodes[0]).frames.pop_front();
        assert_eq!(passed_on, (!is_heard).then(|| frame.to_bytes()));
    }
    Ok(())
}
