//! A cable pulled under full load, and the time until its flows arrive by another path.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ttpgen_fabric::Fabric;
use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::NOTICE_OPCODE;
use ttpgen_spec::header;

use super::{FEW_PORTS, PATIENCE_CYCLES, SEED, node};
use crate::bench::row::{Goal, Row};
use crate::bench::side_by_side;
use crate::fabric::rack::{End, Flow, Rack, Traffic};
use crate::frame::{Frame, Opcode};
use crate::tagged::Tagged;
use crate::wire::Verdict;

/// Each pull has a run of its own. Together they span the time between two ACKs, out of step with the frames.
const PULLS: u32 = 6;
const FIRST_PULL: Duration = Duration::from_micros(80);
const BETWEEN_PULLS: Duration = Duration::from_nanos(1_030);
/// How long the senders go on after a pull.
const AFTERMATH: Duration = Duration::from_micros(100);
/// A frame that ends within so many cycles of a pull is taken to have got across.
const DOUBT_CYCLES: u64 = 2;

#[derive(Clone)]
struct Scene {
    name: &'static str,
    what: &'static str,
    topology: String,
    core: Config,
    /// Together they fill all the `cables`.
    flows: [Flow; 2],
    /// The sending ends of cables, one of which each payload takes. The first flow's is pulled.
    cables: [End; 2],
    /// Ports whose notices are lost.
    muted: Vec<End>,
}

/// A payload on one of a scene's cables.
struct Crossing {
    cable: End,
    /// Its sender, with the lane.
    source: u32,
    id: u32,
    /// When its end gets across.
    cycle: u64,
}

pub(super) fn rows() -> Result<Vec<Row>> {
    let rows = side_by_side(&scenes()?, |scene| {
        let (mut flowing, mut delivering) = (0.0, 0.0);
        for pull in 0..PULLS {
            let at = FIRST_PULL + pull * BETWEEN_PULLS;
            let times = (scene.play(at)).with_context(|| format!("{}, at {at:?}", scene.what))?;
            (flowing, delivering) = (times.0.max(flowing), times.1.max(delivering));
        }
        let goal = scene.muted.is_empty().then_some(Goal::AtMost(10.0));
        let note = format!("{}; worst of {PULLS}; nothing lost or repeated", scene.what);
        Ok([
            Row::new(format!("failover-{}", scene.name), flowing, "us", goal).note(note),
            Row::new(
                format!("failover-{}-delivery", scene.name),
                delivering,
                "us",
                None,
            )
            .note("until the reader has the first payload that was lost"),
        ])
    })?;
    Ok(rows.concat())
}

fn scenes() -> Result<[Scene; 4]> {
    let core = node(&[])?;
    let flow = |from, to| Flow::new(from, to, core.max_payload, u64::MAX);
    let sender = Scene {
        name: "sender",
        what: "the sender's cable",
        topology: format!(
            "topology = 'full-mesh'\nswitches = 1\nnodes_per_switch = 2\nplanes = 2\nswitch_ports = {FEW_PORTS}"
        ),
        core: node(&["ports=2", "data_width=256"])?,
        flows: [0, 1].map(|lane| Flow { lane, ..flow(0, 1) }),
        cables: [0, 1].map(|plane| End::core(0, plane)),
        muted: Vec::new(),
    };
    let receiver = Scene {
        name: "receiver",
        what: "the receiver's cable",
        cables: [0, 1].map(|plane| End::switch(plane, 1)),
        ..sender.clone()
    };
    let unnoticed = Scene {
        name: "unnoticed",
        what: "the receiver's cable, with every notice lost",
        muted: vec![End::switch(0, 0), End::switch(1, 0)],
        ..receiver.clone()
    };
    let spine = Scene {
        name: "spine",
        what: "a spine's cable to the receiver's leaf",
        topology: "topology = 'leaf-spine'\nleaves = 2\nspines = 2\nnodes_per_switch = 2".into(),
        flows: [flow(0, 2), flow(1, 3)],
        // The spines come after the leaves.
        cables: [2, 3].map(|spine| End::switch(spine, 1)),
        muted: Vec::new(),
        core: core.clone(),
    };
    Ok([sender, receiver, spine, unnoticed])
}

impl Scene {
    /// In microseconds: from the pull until each of that cable's flows has had a whole payload get
    /// across the other cable, and until each has delivered one that had not got across before.
    fn play(&self, at: Duration) -> Result<(f64, f64)> {
        let mut rack = Rack::of(&Fabric::parse(&self.topology, self.name)?, &self.core, SEED)?;
        rack.wake()?;
        let watched = self.watch(&mut rack);
        (self.muted.iter()).for_each(|&end| rack.set_tap(end, |_, bytes| spoil_notice(bytes)));
        let mut traffic = Traffic::new(SEED);
        let flows = self.flows.map(|flow| traffic.add(flow));
        let [before, after] = [at, AFTERMATH].map(|time| rack.cycles_in(time));
        traffic.run(&mut rack, before)?;

        let pulled = rack.cycle();
        let mut crossings = watched.take();
        crossings.retain(|crossing| crossing.cycle <= pulled + DOUBT_CYCLES);
        let places = [
            place(&crossings, self.flows[0])?,
            place(&crossings, self.flows[1])?,
        ];
        let cable = places[0].0;
        rack.pull(cable);
        traffic.run(&mut rack, after)?;
        traffic.stop();
        traffic.finish(&mut rack, PATIENCE_CYCLES)?;
        ensure!(
            self.muted.is_empty() || rack.total("path_notices")? == 0,
            "a notice got through"
        );

        let (mut flowing, mut delivering, later) = (0, 0, watched.take());
        for (number, (taken, across)) in flows.into_iter().zip(places) {
            if taken == cable {
                let flow = self.flows[number];
                let is_moved =
                    |it: &&Crossing| it.source == flow.name_of(flow.from) && it.cable != cable;
                let first = later.iter().find(is_moved).context("a flow did not move")?;
                flowing = flowing.max(first.cycle - pulled);
                let next =
                    (traffic.arrivals(number).get(across)).and_then(|it| it.checked_sub(pulled));
                delivering = delivering.max(next.context("no payload was held up by the pull")?);
            }
        }
        Ok((rack.microseconds(flowing), rack.microseconds(delivering)))
    }

    /// Notes the payloads that pass from now on.
    fn watch(&self, rack: &mut Rack) -> Rc<RefCell<Vec<Crossing>>> {
        let crossings: Rc<RefCell<Vec<_>>> = Rc::default();
        for cable in self.cables {
            let (crossings, delay) = (crossings.clone(), rack.faults(cable).delay);
            rack.set_tap(cable, move |cycle, bytes| {
                let frame = Tagged::new(bytes).and_then(|tagged| Frame::parse(&tagged.inner()));
                let payload = frame.filter(|frame| frame.opcode == Opcode::Payload);
                crossings.borrow_mut().extend(payload.map(|frame| Crossing {
                    cable,
                    source: frame.source_node(),
                    id: frame.tx_id,
                    cycle: cycle + delay,
                }));
                Verdict::Pass
            });
        }
        crossings
    }
}

/// The cable that a flow took last, and how many of its payloads have got across.
fn place(crossings: &[Crossing], flow: Flow) -> Result<(End, usize)> {
    let own = || (crossings.iter()).filter(|it| it.source == flow.name_of(flow.from));
    let (first, last) = (own().next().zip(own().next_back())).context("a flow did not start")?;
    let furthest = own()
        .map(|it| it.id.wrapping_sub(first.id))
        .fold(0, u32::max);
    Ok((last.cable, furthest as usize + 1))
}

/// Gives a notice a foreign address. If it were dropped, LLR would send it again.
fn spoil_notice(bytes: &mut [u8]) -> Verdict {
    let inner = Tagged::new(bytes).map(Tagged::inner);
    if inner
        .is_some_and(|it| crate::frame::is_ttpoe(&it) && header::OPCODE.read(&it) == NOTICE_OPCODE)
    {
        bytes[header::DESTINATION.offset + 1] ^= u8::MAX;
    }
    Verdict::Pass
}
