//! Watches the user's side of every core, and holds each flow to the delivery contract.

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result, ensure};
use ttpgen_sim::harness::Node;
use ttpgen_spec::config::Config;
use ttpgen_spec::event::{Event, EventKind};
use ttpgen_spec::link::Plan;

use super::flow::Flow;

/// `tx_idle` is believed once it has been high this long, by when any event has come too.
const IDLE_CYCLES: u64 = 32;
/// What a core may hold for its reader outside the receive buffer.
const OUTPUT_STAGE_BYTES: usize = 128;

/// Cores are numbered from 0, and a number past the last is a peer that does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub from: usize,
    pub to: usize,
    pub vc: usize,
}

#[derive(Default)]
struct Input {
    offered: VecDeque<(usize, Vec<u8>)>,
    begun: u64,
    /// The peer of the packet whose first piece is coming in.
    joining: Option<usize>,
    idle_for: u64,
}

pub struct Scoreboard {
    /// Every event so far, with the core that reported it.
    pub events: Vec<(usize, Event)>,
    /// The last cycle in which a piece was delivered or a packet reported.
    pub last_progress: u64,
    /// Passes over the pieces and events of nodes that are no core.
    pub ignores_strangers: bool,
    config: Config,
    /// Whether each core has its extensions on.
    extended: Vec<bool>,
    inputs: Vec<Vec<Input>>,
    flows: BTreeMap<Route, Flow>,
}

impl Scoreboard {
    pub fn new(config: &Config, extended: &[bool]) -> Self {
        let inputs = |_| (0..config.vcs).map(|_| Input::default()).collect();
        Self {
            events: Vec::new(),
            last_progress: 0,
            ignores_strangers: false,
            config: config.clone(),
            extended: extended.to_vec(),
            inputs: extended.iter().map(inputs).collect(),
            flows: BTreeMap::new(),
        }
    }

    pub fn offer(&mut self, route: Route, data: Vec<u8>) {
        self.inputs[route.from][route.vc]
            .offered
            .push_back((route.to, data));
    }

    /// Takes in what happened in one cycle.
    pub fn watch(&mut self, nodes: &mut [Node], cycle: u64) -> Result<()> {
        for (core, node) in nodes.iter_mut().enumerate() {
            for vc in node.senders.vcs() {
                self.watch_input(core, vc, node);
                let piece = node.readers[vc].packets.pop_front();
                if let Some(piece) = piece.filter(|piece| self.heeds(piece.peer)) {
                    let route = Route {
                        from: self.core_of(piece.peer)?,
                        to: core,
                        vc,
                    };
                    let marks_pieces = self.extended[route.from] && self.extended[core];
                    let flow = self.flows.entry(route).or_default();
                    (flow.deliver(&piece, self.config.max_payload, marks_pieces))
                        .with_context(|| format!("{route:?} in cycle {cycle}"))?;
                    self.last_progress = cycle;
                }
            }
            if let Some(event) = node
                .events
                .pop_front()
                .filter(|event| self.heeds(event.node))
            {
                self.take_event(core, event, cycle)
                    .with_context(|| format!("core {core} reported {event:?} in cycle {cycle}"))?;
            }
        }
        Ok(())
    }

    fn heeds(&self, node: u32) -> bool {
        !self.ignores_strangers || (1..=self.extended.len()).contains(&(node as usize))
    }

    fn watch_input(&mut self, from: usize, vc: usize, node: &Node) {
        let input = &mut self.inputs[from][vc];
        input.idle_for = if node.tx_idle(vc) {
            input.idle_for + 1
        } else {
            0
        };
        if node.senders[vc].begun() > input.begun {
            let (to, data) = input
                .offered
                .pop_front()
                .expect("every packet goes through the rig");
            self.flows
                .entry(Route { from, to, vc })
                .or_default()
                .accept(data);
            input.begun += 1;
            input.idle_for = 0;
            input.joining = Some(to);
        }
        let in_first_piece = (1..self.config.max_payload).contains(&node.senders[vc].bytes_taken());
        if let Some(to) = input.joining.take_if(|_| !in_first_piece) {
            self.flows.entry(Route { from, to, vc }).or_default().join();
        }
        if input.idle_for == IDLE_CYCLES {
            let flows = self
                .flows
                .iter_mut()
                .filter(|(route, _)| (route.from, route.vc) == (from, vc));
            flows.for_each(|(_, flow)| flow.idle());
        }
    }

    fn take_event(&mut self, core: usize, event: Event, cycle: u64) -> Result<()> {
        self.events.push((core, event));
        if event.kind == EventKind::Up {
            ensure!(event.unknown == 0, "a link that comes up has lost nothing");
            return Ok(());
        }
        let (peer, vc) = (event.node.wrapping_sub(1) as usize, event.vc.into());
        self.flows
            .entry(Route {
                from: peer,
                to: core,
                vc,
            })
            .or_default()
            .end();
        let flow = self
            .flows
            .entry(Route {
                from: core,
                to: peer,
                vc,
            })
            .or_default();
        flow.end();
        if event.unknown > 0 {
            flow.report(event.unknown as usize)?;
            self.last_progress = cycle;
        }
        Ok(())
    }

    fn core_of(&self, node: u32) -> Result<usize> {
        let core = (node as usize)
            .checked_sub(1)
            .filter(|&core| core < self.extended.len());
        core.with_context(|| format!("a packet came from node {node:06x}, which does not exist"))
    }

    pub fn reset(&mut self, core: usize) {
        for (route, flow) in &mut self.flows {
            if route.from == core {
                flow.reset_sender();
            }
            if route.to == core {
                flow.reset_receiver(Plan::new(&self.config).receive_bytes + OUTPUT_STAGE_BYTES);
            }
        }
    }

    /// Once all is quiet: checks every flow, and returns how many packets were rightly lost.
    pub fn close_books(&self) -> Result<usize> {
        (self.flows.iter())
            .map(|(route, flow)| flow.close_books().with_context(|| format!("{route:?}")))
            .sum()
    }

    /// Whole packets delivered on a route.
    pub fn delivered(&self, from: usize, to: usize, vc: usize) -> usize {
        self.flows
            .get(&Route { from, to, vc })
            .map_or(0, Flow::delivered)
    }

    /// Packets marked as the first of a life on a route.
    pub fn lives(&self, from: usize, to: usize, vc: usize) -> usize {
        self.flows
            .get(&Route { from, to, vc })
            .map_or(0, |flow| flow.lives)
    }

    /// How many events of a kind a core has reported.
    pub fn count(&self, core: usize, kind: EventKind) -> usize {
        self.events
            .iter()
            .filter(|(by, event)| (*by, event.kind) == (core, kind))
            .count()
    }

    /// Packets reported as unknown, by all cores.
    pub fn unknown(&self) -> usize {
        self.events
            .iter()
            .map(|(_, event)| event.unknown as usize)
            .sum()
    }
}
