//! Reads a topology file, and makes a fabric of it or says why not.

mod sizes;

use ttpgen_spec::config::{Cell, ConfigError, Sheet};
use ttpgen_spec::fabric::MAX_CORE_PORTS;

use crate::by_hand::ByHand;
use crate::partitions::Partitions;
use crate::routing::Routing;
use crate::survey::{Flaw, survey};
use crate::switch::Switch;
use crate::{Fabric, deadlock};
use sizes::{Sizes, count};

pub(crate) fn build(mut sheet: Sheet, name: &str) -> Result<Fabric, ConfigError> {
    let sizes = Sizes::read(&mut sheet)?;
    let planes = count(&mut sheet, "planes", 1, MAX_CORE_PORTS)?.unwrap_or(1);
    let key = sheet.take("routing");
    let partitions = entries(&mut sheet, "partition")?;
    let routes = entries(&mut sheet, "route")?;
    sheet.finish()?;

    let (shape, nodes) = (sizes.shape, sizes.nodes());
    let mut switches = sizes.wire(&sheet)?;
    let partitions = Partitions::read(partitions, nodes, name)?;
    let by_hand = ByHand::read(routes, &switches, nodes)?;
    let chosen = key.as_ref().map(|key| read_routing(key, &sizes));

    // `auto` looks at the topology alone, so that a route by hand never changes the others.
    let (routing, surveyed) = match chosen.transpose()?.flatten() {
        Some(routing) => {
            routing.fill(shape, &mut switches, nodes);
            (routing, None)
        }
        None => (Routing::ALL
            .into_iter()
            .filter(|routing| routing.suits(shape)))
        .find_map(|routing| {
            routing.fill(shape, &mut switches, nodes);
            Some((routing, Some(survey(&switches, &partitions).ok()?)))
        })
        .expect("up-down routes have no cycle"),
    };
    by_hand.apply(&mut switches);
    let survey = match surveyed.filter(|_| by_hand.is_empty()) {
        Some(survey) => survey,
        None => survey(&switches, &partitions).map_err(|flaw| {
            let place = key.as_ref().map_or(name, Cell::place);
            refuse(&flaw, &switches, &by_hand, place)
        })?,
    };
    for switch in &mut switches {
        partitions.apply(switch);
    }
    Ok(Fabric {
        name: name.to_owned(),
        kind: sizes.kind(),
        shape,
        planes,
        routing,
        routes_by_hand: by_hand.len(),
        switches,
        partitions,
        survey,
    })
}

fn entries(sheet: &mut Sheet, key: &'static str) -> Result<Vec<Sheet>, ConfigError> {
    match sheet.take(key) {
        Some(cell) => cell.sheets(),
        None if sheet.has_table(key) => Err(sheet.refuse(
            &format!("[{key}] is one table, not a list of them"),
            &format!("start each entry with a line [[{key}]]"),
        )),
        None => Ok(Vec::new()),
    }
}

/// `None` for `auto`.
fn read_routing(key: &Cell, sizes: &Sizes) -> Result<Option<Routing>, ConfigError> {
    let word = key.choice(Routing::WORDS)?;
    match Routing::ALL
        .into_iter()
        .find(|routing| routing.word() == word)
    {
        Some(routing) if !routing.suits(sizes.shape) => {
            let problem = format!("is not for a {}", sizes.kind());
            Err((key.refuse(&problem, "set routing to \"auto\""))
                .limit("a ring, a mesh or a torus"))
        }
        routing => Ok(routing),
    }
}

/// The error points at the routes by hand that take part, or else at `place`.
fn refuse(flaw: &Flaw, switches: &[Switch], by_hand: &ByHand, place: &str) -> ConfigError {
    let (problem, places) = match flaw {
        Flaw::Loop {
            node,
            switches: round,
        } => {
            let names = round.iter().chain(&round[..1]);
            let names: Vec<_> = names.map(|&index| switches[index].name.as_str()).collect();
            let problem = format!(
                "frames for node {node} can go round a loop: {}",
                names.join(" -> ")
            );
            (
                problem,
                by_hand.places(round.iter().map(|&switch| (switch, *node))),
            )
        }
        Flaw::Cycle(cycle) => {
            let problem = format!(
                "the routes can deadlock, because each of these {} channels can wait for the next:{}",
                cycle.len(),
                deadlock::describe(cycle, switches)
            );
            let steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
            let entries =
                steps.flat_map(|(wait, next)| [(wait.switch, wait.node), (next.switch, wait.node)]);
            (problem, by_hand.places(entries))
        }
    };
    let remedy = match (places.is_empty(), by_hand.is_empty()) {
        (true, true) => "set routing to \"auto\", which takes routes without a cycle",
        (true, false) => {
            "set routing to \"auto\", or change the [[route]] entries that lead frames there"
        }
        (false, _) => "change or remove the [[route]] at one of these places",
    };
    let places = if places.is_empty() {
        vec![place]
    } else {
        places
    };
    (places.into_iter()).fold(ConfigError::new(problem, remedy), ConfigError::at)
}

/// The nodes that a list of numbers and ranges names, each once.
pub(crate) fn node_list(cell: &Cell, nodes: usize) -> Result<Vec<usize>, ConfigError> {
    let example = "write numbers and rising ranges, such as [0, 2, \"4-7\"]";
    let limit = || format!("nodes 0 to {}", nodes - 1);
    let mut named = vec![false; nodes];
    for word in cell.words() {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let (problem, remedy) = match (first.parse::<usize>(), last.parse()) {
            (Ok(first), Ok(last)) if first <= last && last < nodes => {
                named[first..=last].fill(true);
                continue;
            }
            (Ok(first), Ok(last)) if first <= last => (
                "goes beyond the last node",
                "count the nodes from 0, or make the topology larger",
            ),
            _ => ("is neither a node nor a range", example),
        };
        return Err(cell.refuse_word(word, problem, remedy).limit(limit()));
    }
    match named.contains(&true) {
        true => Ok((0..nodes).filter(|&node| named[node]).collect()),
        false => Err(cell.refuse("names no node", example).limit(limit())),
    }
}
