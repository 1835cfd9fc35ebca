//! Flows between the cores of a rack. Every payload that arrives must be the next of its flow.

use std::collections::{BTreeMap, HashMap, VecDeque};

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use ttpgen_spec::fabric::LANE_SHIFT;

use super::Rack;
use crate::node::Payloads;

/// The payloads of one link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    /// The sender's core.
    pub from: usize,
    /// The receiver's.
    pub to: usize,
    /// The virtual channel.
    pub vc: usize,
    /// The lane.
    pub lane: u32,
    /// Bytes in each payload, up to `max_payload`.
    pub size: usize,
    /// How many there are; `u64::MAX` for no end.
    pub payloads: u64,
    /// The cycles from one payload's turn to the next's. One that is late does not put the others off.
    pub interval: f64,
}

impl Flow {
    /// On VC 0 and lane 0, as fast as the core takes it.
    pub fn new(from: usize, to: usize, size: usize, payloads: u64) -> Self {
        Self {
            from,
            to,
            vc: 0,
            lane: 0,
            size,
            payloads,
            interval: 0.0,
        }
    }

    /// What `tdest` or `tid` calls the node at its other end.
    pub(crate) fn name_of(&self, core: usize) -> u32 {
        self.lane << LANE_SHIFT | core as u32
    }
}

struct Running {
    flow: Flow,
    payloads: Payloads,
    sent: u64,
    /// The cycle of its first turn.
    start: Option<u64>,
    arrivals: Vec<u64>,
}

impl Running {
    fn is_due(&mut self, now: u64) -> bool {
        let waited = now - *self.start.get_or_insert(now);
        self.sent < self.flow.payloads && waited as f64 >= self.sent as f64 * self.flow.interval
    }
}

/// Feeds the senders, and takes all packets and events from the cores.
pub struct Traffic {
    flows: Vec<Running>,
    /// The flows of each (core, VC), the one whose turn it is first.
    turns: BTreeMap<(usize, usize), VecDeque<usize>>,
    /// The flow of each (core, VC, `tid`).
    readers: HashMap<(usize, usize, u32), usize>,
    delivered: u64,
    rng: Rng,
}

impl Traffic {
    /// It has no flows yet. The seed decides the payloads.
    pub fn new(seed: u64) -> Self {
        Self {
            flows: Vec::new(),
            turns: BTreeMap::new(),
            readers: HashMap::new(),
            delivered: 0,
            rng: Rng::with_seed(seed),
        }
    }

    /// Starts a flow in the next step, and returns its number. Those of one sender and VC take turns.
    ///
    /// # Panics
    /// If its link has a flow already.
    pub fn add(&mut self, flow: Flow) -> usize {
        let number = self.flows.len();
        let link = (flow.to, flow.vc, flow.name_of(flow.from));
        let before = self.readers.insert(link, number);
        assert!(before.is_none(), "{flow:?} shares its link");
        (self.turns.entry((flow.from, flow.vc)).or_default()).push_back(number);
        self.flows.push(Running {
            flow,
            payloads: Payloads::new(self.rng.fork(), flow.size),
            sent: 0,
            start: None,
            arrivals: Vec::new(),
        });
        number
    }

    /// Ends every flow with what it has given to its sender.
    pub fn stop(&mut self) {
        (self.flows.iter_mut()).for_each(|it| it.flow.payloads = it.sent);
    }

    /// The cycle in which each payload of a flow began to be read.
    pub fn arrivals(&self, flow: usize) -> &[u64] {
        &self.flows[flow].arrivals
    }

    /// Payloads that a flow has given to its sender.
    pub fn sent(&self, flow: usize) -> u64 {
        self.flows[flow].sent
    }

    /// Payloads delivered in all flows.
    pub fn delivered(&self) -> u64 {
        self.delivered
    }

    /// The first flow that has more to deliver.
    fn unfinished(&self) -> Option<&Running> {
        (self.flows.iter()).find(|it| it.payloads.delivered < it.flow.payloads)
    }

    /// Whether every payload has arrived.
    pub fn is_through(&self) -> bool {
        self.unfinished().is_none()
    }

    /// Runs one cycle. It fails on a payload out of turn, and on a link that ends with any outstanding.
    pub fn step(&mut self, rack: &mut Rack) -> Result<()> {
        self.feed(rack);
        rack.step()?;
        self.check(rack)
    }

    /// Runs for some cycles.
    pub fn run(&mut self, rack: &mut Rack, cycles: u64) -> Result<()> {
        (0..cycles).try_for_each(|_| self.step(rack))
    }

    /// Runs until all has arrived and is acknowledged. It fails after `patience` cycles with no delivery.
    pub fn finish(&mut self, rack: &mut Rack, patience: u64) -> Result<()> {
        self.finish_with(rack, patience, |_, _| ())
    }

    /// The same, calling `watch` before each cycle.
    pub fn finish_with(
        &mut self,
        rack: &mut Rack,
        patience: u64,
        mut watch: impl FnMut(&Self, &mut Rack),
    ) -> Result<()> {
        let mut latest = (self.delivered, rack.cycle());
        while !(self.is_through() && rack.nodes.iter().all(|node| node.has_sent_all())) {
            watch(self, rack);
            self.step(rack)?;
            if self.delivered > latest.0 {
                latest = (self.delivered, rack.cycle());
            } else if rack.cycle() > latest.1 + patience {
                let what = self.unfinished().map_or("the last ACKs".to_owned(), |it| {
                    let (Flow { from, to, .. }, next) = (it.flow, it.payloads.delivered);
                    format!("payload {next} from node {from} to node {to}")
                });
                bail!("waited {patience} cycles in vain for {what}");
            }
        }
        Ok(())
    }

    fn feed(&mut self, rack: &mut Rack) {
        let now = rack.cycle();
        for (&(core, vc), turns) in &mut self.turns {
            let sender = &mut rack.nodes[core].senders[vc];
            if sender.waiting() > 0 {
                continue;
            }
            if let Some(at) = turns.iter().position(|&it| self.flows[it].is_due(now)) {
                let due = &mut self.flows[turns[at]];
                sender.send(due.flow.name_of(due.flow.to), due.payloads.draw());
                due.sent += 1;
                turns.rotate_left(at + 1);
            }
        }
    }

    fn check(&mut self, rack: &mut Rack) -> Result<()> {
        for (to, node) in rack.nodes.iter_mut().enumerate() {
            for vc in node.readers.vcs() {
                while let Some(packet) = node.readers[vc].packets.pop_front() {
                    let peer = packet.peer;
                    let &flow = self.readers.get(&(to, vc, peer)).with_context(|| {
                        format!("node {to} got a payload that node {peer} never sent")
                    })?;
                    self.flows[flow].payloads.check(&packet, to as u32)?;
                    self.flows[flow].arrivals.push(packet.cycle);
                    self.delivered += 1;
                }
            }
            node.ensure_nothing_unknown()?;
        }
        Ok(())
    }
}
