//! Keeps every sender busy, and checks all that arrives.

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::{Options, Pattern};
use crate::network::Network;

/// The payloads from one core to another. Both ends draw them from the same random stream.
struct Flow {
    sending: Rng,
    expecting: Rng,
    delivered: u64,
}

pub(super) struct Flows {
    /// The cores that have started are the first ones.
    pub senders: usize,
    /// The cores that receive are the first ones.
    pub receivers: usize,
    /// By sender, then by receiver.
    flows: Vec<Vec<Option<Flow>>>,
    /// The receiver that each core served last.
    turns: Vec<usize>,
    size: usize,
    vc: usize,
}

impl Flows {
    pub fn new(options: &Options, vc: usize) -> Self {
        let receivers = match options.pattern {
            Pattern::Incast => 1,
            Pattern::AllToAll => options.nodes,
        };
        let mut rng = Rng::with_seed(options.seed);
        let mut flow = || {
            let sending = rng.fork();
            Flow {
                expecting: sending.clone(),
                sending,
                delivered: 0,
            }
        };
        let from = |from| {
            (0..receivers)
                .map(|to| (to != from).then(&mut flow))
                .collect()
        };
        Self {
            senders: options.nodes - 1,
            receivers,
            flows: (0..options.nodes).map(from).collect(),
            turns: (0..options.nodes).collect(),
            size: options.size,
            vc,
        }
    }

    /// Payloads delivered so far in each flow, by sender and then by receiver.
    pub fn delivered(&self) -> Vec<u64> {
        let flows = self.flows.iter().flatten().flatten();
        flows.map(|flow| flow.delivered).collect()
    }

    pub fn feed(&mut self, network: &mut Network) {
        for from in 0..self.senders {
            if network.nodes[from].senders[self.vc].waiting() > 0 {
                continue;
            }
            let to = (self.turns[from] + 1) % self.receivers;
            self.turns[from] = to;
            if let Some(flow) = &mut self.flows[from][to] {
                let peer = network.nodes[to].id();
                network.nodes[from].senders[self.vc].send(peer, draw(&mut flow.sending, self.size));
            }
        }
    }

    /// Fails on a payload that is not the next of its flow, and on a link that ends with any.
    pub fn check(&mut self, network: &mut Network) -> Result<()> {
        for (to, node) in network.nodes.iter_mut().enumerate() {
            let id = node.id();
            while let Some(packet) = node.readers[self.vc].packets.pop_front() {
                let peer = packet.peer;
                let from = (peer as usize).wrapping_sub(1);
                let flow = (self.flows.get_mut(from))
                    .and_then(|flows| flows.get_mut(to)?.as_mut())
                    .with_context(|| {
                        format!("node {id} got a payload that node {peer} never sent")
                    })?;
                ensure!(
                    packet.data == draw(&mut flow.expecting, self.size),
                    "payload {} from node {peer} to node {id} was missing, repeated or damaged",
                    flow.delivered
                );
                flow.delivered += 1;
            }
            if let Some(event) = node.events.pop_front().filter(|event| event.unknown > 0) {
                let (peer, unknown) = (event.node, event.unknown);
                bail!(
                    "the link from node {id} to node {peer} ended, leaving the outcome of {unknown} packets unknown"
                );
            }
        }
        Ok(())
    }
}

fn draw(rng: &mut Rng, size: usize) -> Vec<u8> {
    let mut payload = vec![0; size];
    rng.fill(&mut payload);
    payload
}
