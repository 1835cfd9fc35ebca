//! Who gets the wire.

use ttpgen_spec::config::Window;

use super::crowd::{Crowd, Link};
use super::watch::{Watch, real_time};
use crate::support::*;

on_large_cores!(
    vcs_share_the_wire_by_weight_whatever_their_sizes,
    priority_is_strict_and_starves_no_link_to_death,
    a_short_packet_waits_for_one_frame_at_most,
    links_take_equal_turns,
    a_link_keeps_to_its_rate_and_slows_no_other,
    a_rate_outlasts_its_link,
    a_rate_needs_an_entry,
);

const PEER: u32 = 7;

fn on_wire(payload: usize) -> u64 {
    payload as u64 + 84
}

/// The cycles in which the wire carries so many of the longest frames.
fn frame_times(trial: &Trial, frames: u64) -> u64 {
    frames * 8 * on_wire(1024) * trial.config.clock_hz / trial.config.line_rate_bps
}

/// Keeps a packet of each (link, size) waiting for `cycles`, and returns how many arrive meanwhile.
fn saturate<const N: usize>(
    crowd: &mut Crowd,
    flows: [(Link, usize); N],
    cycles: u64,
) -> Result<[u32; N]> {
    let before = flows.map(|(link, _)| crowd.received(link));
    for _ in 0..cycles {
        for (link, size) in flows {
            if crowd.lab.nodes[0].senders[link.1].waiting() == 0 {
                crowd.send(link, size);
            }
        }
        crowd.run(1)?;
    }
    Ok(std::array::from_fn(|flow| {
        crowd.received(flows[flow].0) - before[flow]
    }))
}

fn crowd_in_real_time(trial: &mut Trial) -> Result<Crowd> {
    let mut crowd = Crowd::new(trial)?;
    real_time(trial, &mut crowd.lab)?;
    Ok(crowd)
}

fn vcs_share_the_wire_by_weight_whatever_their_sizes(trial: &mut Trial) -> Result<()> {
    let mut crowd = crowd_in_real_time(trial)?;
    let flows = [((PEER, 0), 1024), ((PEER, 1), 200), ((PEER, 2), 700)];
    for weights in [[1, 1, 1], [5, 1, 2], [2, 1, 6]] {
        for (vc, weight) in weights.into_iter().enumerate() {
            crowd.lab.write(0, &format!("weight{vc}"), weight)?;
        }
        saturate(&mut crowd, flows, frame_times(trial, 400))?;
        let packets = saturate(&mut crowd, flows, frame_times(trial, 400))?;
        for vc in 0..3 {
            let share =
                f64::from(packets[vc]) * on_wire(flows[vc].1) as f64 / (400 * on_wire(1024)) as f64;
            let due = f64::from(weights[vc]) / f64::from(weights.iter().sum::<u32>());
            ensure!(
                (share - due).abs() < 0.03,
                "with {weights:?}, VC {vc} got {share:.3} of the wire"
            );
        }
    }
    crowd.finish()
}

fn priority_is_strict_and_starves_no_link_to_death(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    if trial.config.congestion_window == Window::Adaptive {
        // The short tick would make every round trip look long.
        crowd.lab.write(0, "adaptive_window", 0)?;
    }
    let give_up = 4 * MAX_TIMEOUT + trial.config.max_links as u64;
    crowd.lab.write(0, "strict_priority", 1)?;
    crowd.lab.write(0, "give_up", give_up as u32)?;
    let flows = [((PEER, 1), 600), ((PEER, 2), 1024)];
    saturate(&mut crowd, flows, frame_times(trial, 300))?;
    let [high, low] = saturate(&mut crowd, flows, 3 * give_up * TICK)?;
    assert!(high > 100 && low == 0, "{high} and {low}");
    crowd.finish()?;
    assert_eq!(crowd.lab.read(0, "links_given_up")?, 0);
    Ok(())
}

fn a_short_packet_waits_for_one_frame_at_most(trial: &mut Trial) -> Result<()> {
    let mut crowd = crowd_in_real_time(trial)?;
    let (short, long) = ((PEER, 1), ((PEER, 2), 1024));
    crowd.send(short, 64);
    crowd.finish()?;
    let watch = Watch::new(&mut crowd.lab);
    saturate(&mut crowd, [long], frame_times(trial, 200))?;
    let mut waits = Vec::new();
    for phase in 0..40 {
        saturate(
            &mut crowd,
            [long],
            frame_times(trial, 5) + phase * frame_times(trial, 1) / 20,
        )?;
        let begun = crowd.lab.nodes[0].senders[1].begun();
        crowd.send(short, 64);
        saturate(&mut crowd, [long], 3)?;
        assert!(
            crowd.lab.nodes[0].senders[1].begun() > begun,
            "it waited for the write port"
        );
        // Its way to the wire takes this long even on an idle core.
        saturate(&mut crowd, [long], 18)?;
        watch.take();
        saturate(&mut crowd, [long], frame_times(trial, 4))?;
        let payloads = watch
            .take()
            .into_iter()
            .filter(|seen| seen.is(0, Opcode::Payload));
        let vcs: Vec<_> = payloads.map(|seen| seen.frame.vc).collect();
        waits.extend(vcs.iter().position(|&vc| vc == 1));
    }
    assert_eq!(waits.iter().max(), Some(&1), "{waits:?}");
    crowd.finish()
}

fn links_take_equal_turns(trial: &mut Trial) -> Result<()> {
    let mut crowd = crowd_in_real_time(trial)?;
    (10..14).for_each(|peer| crowd.send((peer, 1), 10));
    crowd.finish()?;
    // One link's packets come after the other's, while a higher VC keeps them all from the wire.
    crowd.lab.write(0, "strict_priority", 1)?;
    let higher = [((PEER, 0), 600)];
    saturate(&mut crowd, higher, frame_times(trial, 100))?;
    let watch = Watch::new(&mut crowd.lab);
    (10..14).for_each(|peer| (0..5).for_each(|_| crowd.send((peer, 1), 60)));
    while crowd.lab.nodes[0].senders[1].waiting() > 0 {
        saturate(&mut crowd, higher, 100)?;
    }
    crowd.finish()?;
    let mut frames = watch.take();
    frames.retain(|seen| seen.is(0, Opcode::Payload) && seen.frame.vc == 1);
    let order: Vec<_> = frames.iter().map(|seen| seen.frame.source_node()).collect();
    for round in order.chunks(4) {
        assert!((10..14).all(|peer| round.contains(&peer)), "{order:?}");
    }
    Ok(())
}

fn limit(crowd: &mut Crowd, (peer, vc): Link, megabits: u32) -> Result<bool> {
    crowd.lab.write(0, "next_rate", megabits)?;
    crowd.lab.write(0, "link_limit", (vc as u32) << 24 | peer)?;
    Ok(crowd.lab.read(0, "limit_refused")? == 0)
}

/// What each flow carries in 200 us, in Mb/s of the wire.
fn rates<const N: usize>(
    trial: &Trial,
    crowd: &mut Crowd,
    flows: [(Link, usize); N],
) -> Result<[f64; N]> {
    let microsecond = trial.config.clock_hz.div_ceil(1_000_000);
    saturate(crowd, flows, 60 * microsecond)?;
    let packets = saturate(crowd, flows, 200 * microsecond)?;
    Ok(std::array::from_fn(|flow| {
        f64::from(packets[flow]) * 8.0 * on_wire(flows[flow].1) as f64 / 200.0
    }))
}

fn a_link_keeps_to_its_rate_and_slows_no_other(trial: &mut Trial) -> Result<()> {
    let mut crowd = crowd_in_real_time(trial)?;
    let line = (trial.config.line_rate_bps / 1_000_000) as u32;
    let flows = [((PEER, 0), 500), ((PEER, 1), 100), ((PEER, 2), 1024)];
    assert!(limit(&mut crowd, flows[0].0, line / 10)? && limit(&mut crowd, flows[1].0, line / 4)?);
    for (common, third) in [(0, 0.65), (line / 5, 0.2)] {
        crowd.lab.write(0, "common_rate", common)?;
        let shares = rates(trial, &mut crowd, flows)?.map(|rate| rate / f64::from(line));
        for (share, due) in shares.into_iter().zip([0.1, 0.25, third]) {
            // A limited link sends once for each round of the timer scan, which blurs both ends of the run.
            ensure!(
                (share / due - 1.0).abs() < 0.07,
                "the shares were {shares:?}"
            );
        }
    }
    crowd.lab.write(0, "common_rate", 0)?;
    assert!(limit(&mut crowd, flows[0].0, 0)? && limit(&mut crowd, flows[1].0, 0)?);
    crowd.finish()
}

fn a_rate_outlasts_its_link(trial: &mut Trial) -> Result<()> {
    let mut crowd = crowd_in_real_time(trial)?;
    let (link, due) = (
        (PEER, 0),
        (trial.config.line_rate_bps / 1_000_000) as u32 / 10 * 7,
    );
    assert!(limit(&mut crowd, link, due)?);
    crowd.send(link, 10);
    crowd.finish()?;
    crowd.lab.write(0, "link_close", PEER)?;
    crowd.lab.write(0, "tick_cycles", TICK as u32)?;
    crowd.run(4 * MAX_TIMEOUT * TICK)?;
    assert_eq!(crowd.closed, [PEER]);
    real_time(trial, &mut crowd.lab)?;
    // The first run empties the bucket.
    rates(trial, &mut crowd, [(link, 1024)])?;
    let [rate] = rates(trial, &mut crowd, [(link, 1024)])?;
    ensure!(
        (rate / f64::from(due) - 1.0).abs() < 0.05,
        "{rate} Mb/s, not {due}"
    );
    crowd.finish()
}

fn a_rate_needs_an_entry(trial: &mut Trial) -> Result<()> {
    let mut crowd = Crowd::new(trial)?;
    let room = 30 * trial.config.link_sets() as u32;
    for peer in 4096..4096 + room {
        assert!(limit(&mut crowd, (peer, 0), 100)?);
    }
    assert!(!limit(&mut crowd, (4096 + room, 0), 100)?);
    (4096..4096 + 16).try_for_each(|peer| limit(&mut crowd, (peer, 0), 0).map(drop))?;
    crowd.run(4 * MAX_TIMEOUT * TICK)?;
    assert!(limit(&mut crowd, (4096 + room, 0), 100)?);
    Ok(())
}
