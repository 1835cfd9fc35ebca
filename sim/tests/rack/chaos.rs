//! Random traffic, while cables come and go and switches are reset.

use anyhow::Result;
use fastrand::Rng;
use ttpgen_fabric::Fabric;
use ttpgen_sim::harness::{End, Flow, Pace, Rack, Traffic};
use ttpgen_spec::config::Config;

use crate::support::*;

const NODES: usize = 4;

/// Two leaves and two spines in each plane. Every payload must arrive once and in order.
fn survives(core: &Config, rounds: usize, seed: u64) -> Result<()> {
    let topology = format!(
        "topology = 'leaf-spine'\nleaves = 2\nspines = 2\nnodes_per_switch = 2\nplanes = {}",
        core.ports
    );
    let mut rack = Rack::of(&Fabric::parse(&topology, "chaos")?, core, seed)?;
    rack.wake()?;
    for (register, ticks) in [("first_timeout", 40), ("max_timeout", 100)] {
        rack.write_all(&rack.cores(), register, ticks)?;
    }
    rack.change_faults(|faults| (faults.loss, faults.corrupt) = (0.003, 0.003));
    let (mut traffic, mut rng) = (Traffic::new(seed), Rng::with_seed(seed));
    for from in 0..NODES {
        for (step, lane) in [(1, 0), (2, 0), (2, 1), (2, 3), (3, 2)] {
            let size = [FULL, rng.usize(1..FULL), rng.usize(1..70)][rng.usize(..3)];
            traffic.add(Flow {
                vc: rng.usize(..3),
                interval: [0.0, 700.0, 3000.0][rng.usize(..3)],
                ..on_lane(lane, Flow::new(from, (from + step) % NODES, size, ENDLESS))
            });
        }
    }

    let mut out: Vec<End> = Vec::new();
    for _ in 0..rounds {
        let switch = rng.choice(rack.switches()).unwrap();
        let end =
            switch.port(rng.usize(..2 + 2 * usize::from(rack.peer(switch.port(2)).is_some())));
        match rng.usize(..10) {
            0 => rack.reset(switch),
            1 => rack.cut(end),
            2 => {
                let pace = [Pace::Always, Pace::Random(0.2), Pace::Never][rng.usize(..3)];
                rack.nodes[rng.usize(..NODES)].readers[rng.usize(..3)].pace = pace;
            }
            _ => rack.pull(end),
        }
        out.push(end);
        traffic.run(&mut rack, rng.u64(..15 * US))?;
        while out.len() > rng.usize(..3) {
            rack.restore(out.swap_remove(rng.usize(..out.len())));
        }
        traffic.run(&mut rack, rng.u64(..20 * US))?;
    }
    out.into_iter().for_each(|end| rack.restore(end));
    (rack
        .nodes
        .iter_mut()
        .flat_map(|node| node.readers.iter_mut()))
    .for_each(|it| it.pace = Pace::Always);
    traffic.stop();
    traffic.finish(&mut rack, PATIENCE)?;
    assert!(
        traffic.delivered() > 10 * rounds as u64,
        "{}",
        traffic.delivered()
    );
    assert!(rack.total("moved_by_notice")? > 0);
    for counter in ["switch_rx_foreign", "port_rx_overflow", "rx_malformed"] {
        assert_eq!(rack.total(counter)?, 0, "{counter}");
    }
    assert_recovered(&mut rack)
}

/// No cell or credit has leaked: each switch holds nothing, and every link layer is up.
fn assert_recovered(rack: &mut Rack) -> Result<()> {
    rack.change_faults(|faults| (faults.loss, faults.corrupt) = (0.0, 0.0));
    rack.wait_for_links()?;
    rack.run(50 * US)?;
    let ends: Vec<_> = (rack.switches().into_iter())
        .flat_map(|switch| (0..4).map(move |port| switch.port(port)))
        .collect();
    for vc in 0..3 {
        (ends.iter()).try_for_each(|&end| rack.write_port(end, "cbfc_select", vc))?;
        assert_eq!(rack.read_ports(&ends, "cbfc_held")?, vec![0; ends.len()]);
    }
    Ok(())
}

#[test]
fn one_port() -> Result<()> {
    survives(&core(), 40, seed())
}

#[test]
fn two_planes() -> Result<()> {
    survives(&two_ports(), 40, seed())
}

#[test]
fn three_planes_with_the_compact_header() -> Result<()> {
    survives(&three_ports(), 40, seed())
}

mod long_run {
    use super::*;

    #[test]
    #[ignore = "takes several minutes"]
    fn many_seeds() -> Result<()> {
        for seed in seed()..seed() + 5 {
            for core in [core(), two_ports(), three_ports()] {
                survives(&core, 200, seed)?;
            }
        }
        Ok(())
    }
}
