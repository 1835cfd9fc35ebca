//! The simulations of plain packets, on cores whose first VCs belong to the engine.

use std::fs;
use std::time::Duration;

use ttpgen_sim::harness::{Endpoints, MacTiming};
use ttpgen_sim::{cluster, replay, transfer};

use super::prelude::*;

#[test]
fn transfer_replay_and_incast_use_the_vc_that_is_left_or_say_that_none_is() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [input, output, pcap, replayed] =
        ["in", "out", "pcap", "replayed"].map(|name| folder.path().join(name));
    let content = Vec::from_iter((0..5_000_u32).flat_map(u32::to_le_bytes));
    fs::write(&input, &content)?;
    let config = with_engine("10g", &[]);

    let mut moving = transfer::Options::default();
    moving.pcap = Some(pcap.clone());
    transfer::run(&config, &input, &output, &moving)?;
    let mut replaying = replay::Options::default();
    replaying.output = Some(replayed.clone());
    replay::run(&config, &pcap, &replaying, |step| {
        assert!(!matches!(step, replay::Step::Delivered(vc, _) if vc != 2));
        Ok(())
    })?;
    assert!(fs::read(&output)? == content && fs::read(&replayed)? == content);

    let mut incast = cluster::Options::new(cluster::Pattern::Incast, &config);
    (incast.nodes, incast.settle, incast.duration) = (2, Duration::ZERO, Duration::from_micros(30));
    assert!(cluster::run(&config, &incast)?.payloads > 20);

    let config = with_engine("10g", &["vcs=2"]);
    let refusals = [
        transfer::run(&config, &input, &output, &moving).map(drop),
        cluster::run(&config, &incast).map(drop),
    ];
    for refusal in refusals {
        let error = format!("{:#}", refusal.unwrap_err());
        assert!(
            error.contains("none is left") && error.contains("vcs=3"),
            "{error}"
        );
    }
    Ok(())
}

#[test]
#[ignore = "slow: make test-slow"]
fn endpoints_have_the_engine_too_w128() -> Result<()> {
    let config = with_engine("25g", &[]);
    let timing = MacTiming::steady(&config, Duration::from_micros(1));
    let mut ends = Endpoints::new(&config, timing, 1)?;
    ends.nodes[0].keep_writes(&window(1).writes(0));
    ends.nodes[1].keep_writes(&region(1).writes(0));
    ends.stream(2, &[1_000; 20], |_, _| ())?;

    let bytes = Vec::from_iter(0..=255);
    let finish =
        |ends: &mut Endpoints| ends.run_until("the end", |it| it.nodes[0].memory().is_idle());
    ends.nodes[0].memory().manager.write(seen(1, 0), &bytes);
    finish(&mut ends)?;
    let Memory {
        manager, commands, ..
    } = ends.nodes[0].memory();
    manager.read(seen(1, 0), 256);
    commands.send(Command::read(at(1, 0), LOCAL, 256));
    commands.send(Command::fence());
    commands.send(Command::message(at(1, 0), LOCAL, 256));
    finish(&mut ends)?;
    assert_eq!(ends.nodes[0].memory().manager.loads[0].data, bytes);
    assert_eq!(ends.nodes[1].memory().messages.packets[0].data, bytes);
    Ok(())
}
