//! The tables, against the walk.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ttpgen_fabric::{Attachment, Channel, Fabric};

use crate::walk::{Model, Output, Walk, all_pairs, home, program, walk};
use crate::{fabric, refusal, text};

const RING: &str = "topology = 'ring'; switches = 6; nodes_per_switch = 1";
const LEAF_SPINE: &str = "topology = 'leaf-spine'; leaves = 3; spines = 2; nodes_per_switch = 2";

fn small_topologies() -> Vec<String> {
    let mut all = Vec::new();
    let mut add = |keys: String, nodes: usize, cables: usize| {
        all.push(format!(
            "topology = {keys}; nodes_per_switch = {nodes}; cables = {cables}"
        ));
    };
    for n in 1..=5 {
        add(format!("'full-mesh'; switches = {n}"), 2, 1 + n % 2);
        for size in [n + 2, n + 7] {
            add(format!("'ring'; switches = {size}"), 1 + n % 2, 1 + n / 5);
        }
        for m in 1..=3 {
            let cables = 1 + usize::from(n == 2);
            add(
                format!("'mesh'; columns = {n}; rows = {m}"),
                1 + usize::from(n < 3),
                cables,
            );
            add(
                format!("'torus'; columns = {}; rows = {}", n + 2, m + 2),
                1,
                cables,
            );
            add(
                format!("'leaf-spine'; leaves = {n}; spines = {m}"),
                2,
                cables,
            );
            add(
                format!("'dragonfly'; groups = {}; switches_per_group = {m}", n + m),
                1,
                cables,
            );
            let pod = format!("leaves = {m}; spines = 2; cores_per_spine = {}", 4 - m);
            add(format!("'leaf-spine'; pods = {}; {pod}", n + 1), 1, cables);
        }
    }
    all
}

/// Holds a fabric to all that it claims.
fn check(fabric: &Fabric) -> Walk {
    let (models, nodes) = (program(fabric), fabric.nodes());
    for (index, model) in models.iter().enumerate() {
        assert_eq!(model.ports.len(), fabric.switch_ports());
        assert!(model.table[nodes..].iter().all(|&entry| entry == 0));
        // A notice can start at any switch.
        assert!(
            model.table[..nodes]
                .iter()
                .all(|&entry| entry & 0xFFFF != 0)
        );
        for (port, &to) in model.ports.iter().enumerate() {
            if let Attachment::Switch {
                index: other,
                port: back,
            } = to
            {
                assert_eq!(
                    models[other].ports[back],
                    Attachment::Switch { index, port }
                );
            }
        }
    }
    let walk = walk(&models, all_pairs(nodes));
    let allowed = all_pairs(nodes).filter(|&(a, b)| fabric.may_talk(a, b));
    assert_eq!(walk.arrivals, allowed.collect());
    assert_eq!(walk.longest, fabric.longest_route());
    assert!(!walk.can_deadlock());
    walk
}

#[test]
fn every_pair_arrives_without_a_loop_or_a_cycle_at_the_load_calculated() {
    for keys in small_topologies() {
        let has_dimensions = keys.contains("ring") || keys.contains("columns");
        for routing in &["auto", "up-down", "dimension-order"][..2 + usize::from(has_dimensions)] {
            println!("{keys}: {routing}");
            let fabric = fabric(&format!("{keys}; routing = '{routing}'"));
            let (walk, nodes) = (check(&fabric), fabric.nodes());
            assert_eq!(walk.arrivals.len(), nodes * (nodes - 1));
            assert_eq!(walk.lost_notices, 0);
            for switch in 0..fabric.switches().len() {
                for port in 0..fabric.switch_ports() {
                    let frames = walk.frames.get(&(switch, port)).unwrap_or(&0.0);
                    let load = fabric.uniform_load(Channel::Output {
                        plane: 0,
                        switch,
                        port,
                    });
                    assert!((load - frames / (nodes - 1) as f64).abs() < 1e-9);
                }
            }
        }
    }
}

/// The same cables with tables of every shortest hop, by relaxation.
fn shortest(fabric: &Fabric) -> Vec<Model> {
    let mut models = program(fabric);
    for node in 0..fabric.nodes() as u32 {
        let beyond = |distances: &[usize], to: &Attachment| match *to {
            Attachment::Switch { index, .. } => distances[index],
            _ if *to == Attachment::Node(node) => 0,
            _ => 99,
        };
        let mut distances = vec![99; models.len()];
        for _ in 0..models.len() {
            for (index, model) in models.iter().enumerate() {
                distances[index] = 1 + model
                    .ports
                    .iter()
                    .map(|to| beyond(&distances, to))
                    .min()
                    .unwrap();
            }
        }
        for (model, distance) in models.iter_mut().zip(&distances) {
            let ports = model.ports.iter().enumerate();
            let closer = ports.filter(|(_, to)| beyond(&distances, to) < *distance);
            model.table[node as usize] =
                closer.fold(0xFFFF_0000, |mask, (port, _)| mask | 1 << port);
        }
    }
    models
}

/// Checks each line of the cycle that `error` names, and counts them.
fn check_cycle(error: &str, fabric: &Fabric, models: &[Model]) -> usize {
    let find = |name: &str| {
        fabric
            .switches()
            .iter()
            .position(|s| s.name == name)
            .unwrap()
    };
    let step = |line: &str| -> (Output, u32, Output) {
        let words: Vec<_> = line
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .collect();
        let output = |name: usize, port: usize| (find(words[name]), words[port].parse().unwrap());
        (output(0, 2), words[9].parse().unwrap(), output(4, 13))
    };
    let steps: Vec<_> = error
        .lines()
        .filter(|line| line.contains("wait for port"))
        .map(step)
        .collect();
    assert!(
        error.contains(&format!("each of these {} channels", steps.len())),
        "{error}"
    );
    for (index, &(held, node, wanted)) in steps.iter().enumerate() {
        assert_eq!(wanted, steps[(index + 1) % steps.len()].0, "{error}");
        let pairs = all_pairs(fabric.nodes()).filter(|pair| pair.1 == node);
        assert!(
            walk(models, pairs).waits.contains(&(held, wanted)),
            "{error}"
        );
    }
    steps.len()
}

#[test]
fn shortest_routes_are_refused_exactly_when_they_have_a_cycle_and_the_one_named_is_real() {
    let mut verdicts = BTreeSet::new();
    for keys in small_topologies() {
        let safe = fabric(&keys);
        let models = shortest(&safe);
        let is_cyclic = walk(&models, all_pairs(safe.nodes())).can_deadlock();
        verdicts.insert(is_cyclic);
        match Fabric::parse(&text(&format!("{keys}; routing = 'shortest'")), "f.toml") {
            Ok(fabric) => {
                assert!(!is_cyclic, "{keys}");
                for made in [program(&fabric), program(&safe)] {
                    assert!(
                        made.iter().zip(&models).all(|(a, b)| a.table == b.table),
                        "{keys}"
                    );
                }
            }
            Err(error) => {
                assert!(is_cyclic && check_cycle(&error.to_string(), &safe, &models) >= 3)
            }
        }
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn a_cycle_is_named_with_its_place_and_remedy() {
    let expected = "\
the routes can deadlock, because each of these 6 channels can wait for the next:
    s0 port 1 -> s1, where frames for node 2 wait for port 2
    s1 port 2 -> s2, where frames for node 3 wait for port 2
    s2 port 2 -> s3, where frames for node 4 wait for port 2
    s3 port 2 -> s4, where frames for node 0 wait for port 2
    s4 port 2 -> s5, where frames for node 0 wait for port 2
    s5 port 2 -> s0, where frames for node 1 wait for port 1
      at: f.toml:4
  remedy: set routing to \"auto\", which takes routes without a cycle";
    assert_eq!(refusal(&format!("{RING}; routing = 'shortest'")), expected);
}

#[test]
fn any_one_route_by_hand_is_taken_or_refused_as_the_walk_says() {
    let mut verdicts = BTreeSet::new();
    let mesh = "topology = 'mesh'; columns = 3; rows = 2; nodes_per_switch = 1";
    for keys in [RING, mesh] {
        let base = fabric(keys);
        for (index, switch) in base.switches().iter().enumerate() {
            let is_trunk = |&port: &usize| matches!(switch.ports[port], Attachment::Switch { .. });
            for port in (0..base.switch_ports()).filter(is_trunk) {
                for node in 0..base.nodes() {
                    let mut models = program(&base);
                    models[index].table[node] = 0xFFFF_0000 | 1 << port;
                    let route = format!("switch = '{}'; nodes = {node}; via = {port}", switch.name);
                    let verdict =
                        match Fabric::parse(&text(&format!("{keys}; [[route]]; {route}")), "f") {
                            Ok(fabric) => {
                                check(&fabric);
                                assert!(
                                    program(&fabric)
                                        .iter()
                                        .zip(&models)
                                        .all(|(a, b)| a.table == b.table)
                                );
                                "safe"
                            }
                            Err(error) if error.to_string().contains("deadlock") => {
                                check_cycle(&error.to_string(), &base, &models);
                                "cycle"
                            }
                            Err(error) => {
                                assert!(error.to_string().contains("round a loop"), "{error}");
                                let arrive =
                                    || walk(&models, all_pairs(base.nodes())).arrivals.len();
                                assert!(
                                    !std::panic::catch_unwind(arrive)
                                        .is_ok_and(|pairs| pairs == 30)
                                );
                                "loop"
                            }
                        };
                    verdicts.insert(verdict);
                }
            }
        }
    }
    assert_eq!(verdicts.len(), 3);
}

#[test]
fn a_cycle_is_found_through_any_of_several_next_hops() {
    // The sink's port is the lowest of the two in one case, and the highest in the other.
    for [a, b, c, sink] in [[1, 2, 3, 0], [0, 1, 2, 3]] {
        let route = |switch, node, via: &str| {
            format!("; [[route]]; switch = 's{switch}'; nodes = {node}; via = '{via}'")
        };
        let keys = "topology = 'full-mesh'; switches = 4; nodes_per_switch = 1".to_owned()
            + &route(b, a, &format!("s{c}"))
            + &route(c, b, &format!("s{a}"))
            + &route(a, sink, &format!("s{sink}, s{b}"));
        check(&fabric(&keys));
        let error = refusal(&(keys + &route(b, sink, &format!("s{sink}, s{c}"))));
        assert!(error.contains("each of these 3 channels"), "{error}");
    }
}

#[test]
fn a_neighbours_name_stands_for_all_cables_to_it() {
    let route = "[[route]]; switch = 'leaf0'; nodes = '2-3'; via = ['spine1', 2]";
    let fabric = fabric(&format!("{LEAF_SPINE}; cables = 2; {route}"));
    check(&fabric);
    let hops: Vec<_> = program(&fabric)[0].table[..6]
        .iter()
        .map(|entry| entry & 0xFFFF)
        .collect();
    assert_eq!(hops, [1, 2, 0b11_0100, 0b11_0100, 0b11_1100, 0b11_1100]);
}

#[test]
fn partitions_keep_tenants_apart_and_shut_unused_ports() {
    let red = "[[partition]]; name = 'red'; nodes = [0, '4-5']";
    let blue = "[[partition]]; name = 'blue'; nodes = '1-3, 5'";
    let fabric = fabric(&format!("{LEAF_SPINE}; switch_ports = 8; {red}; {blue}"));
    let arrivals = check(&fabric).arrivals;
    let from = |source| {
        Vec::from_iter(
            arrivals
                .iter()
                .filter(|pair| pair.0 == source)
                .map(|pair| pair.1),
        )
    };
    assert_eq!(
        [0, 1, 5].map(from),
        [vec![4, 5], vec![2, 3, 5], vec![0, 1, 2, 3, 4]]
    );
    assert_eq!(
        program(&fabric)[0].port_partitions,
        [1, 2, 0xFFFF, 0xFFFF, 0, 0, 0, 0]
    );
    assert!(!fabric.may_talk(0, 0) && !fabric.may_talk(5, 6));
    // Half of what two nodes send, and a third of what three do.
    let to_node_5 = Channel::Output {
        plane: 0,
        switch: 2,
        port: 1,
    };
    assert!((fabric.uniform_load(to_node_5) - 2.0).abs() < 1e-9);
}

/// With the same `hash_shift`, each spine would pass all its frames to one core.
#[test]
fn the_switches_own_choice_uses_every_cable_of_three_tiers() {
    let pod = "leaves = 2; spines = 2; cores_per_spine = 2; nodes_per_switch = 2";
    let fabric = fabric(&format!("topology = 'leaf-spine'; pods = 4; {pod}"));
    let (models, mut used) = (program(&fabric), BTreeSet::new());
    for (source, node) in all_pairs(fabric.nodes()) {
        let mut at = Some(home(&models, source));
        while let Some((switch, input)) = at {
            let (model, ways) = (&models[switch], models[switch].ways(input, node));
            let way = ways[((node + 2 * source) >> model.hash_shift) as usize % ways.len()];
            used.insert((switch, way));
            at = match model.ports[way] {
                Attachment::Switch { index, port } => Some((index, port)),
                _ => None,
            };
        }
    }
    assert_eq!(used.len(), 4 * models.len());
}

#[test]
fn tables_for_1024_nodes_are_made_and_checked_in_under_10_seconds() {
    for keys in [
        "'torus'; columns = 32; rows = 32; nodes_per_switch = 1",
        "'torus'; columns = 32; rows = 32; nodes_per_switch = 1; cables = 3",
        "'dragonfly'; groups = 32; switches_per_group = 8; nodes_per_switch = 4",
        "'leaf-spine'; pods = 16; leaves = 8; spines = 8; cores_per_spine = 8; nodes_per_switch = 8",
    ] {
        let start = Instant::now();
        let fabric = fabric(&format!("topology = {keys}"));
        println!("{keys}: {:?}", start.elapsed());
        assert!(start.elapsed() < Duration::from_secs(10), "{keys}");
        assert_eq!(fabric.nodes(), 1024);
        let sample = (0..1024).map(|node| ((node * 389 + 511) % 1024, node));
        let walk = walk(&program(&fabric), sample);
        assert_eq!((walk.arrivals.len(), walk.lost_notices), (1024, 0));
        assert!(walk.longest <= fabric.longest_route() && !walk.can_deadlock());
    }
}
