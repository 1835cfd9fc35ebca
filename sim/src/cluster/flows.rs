//! Keeps every sender busy, and checks all that arrives.

use anyhow::{Context, Result};
use fastrand::Rng;

use super::{Options, Pattern};
use crate::network::Network;
use crate::node::Payloads;

pub(super) struct Flows {
    /// The cores that have started are the first ones.
    pub senders: usize,
    /// The cores that receive are the first ones.
    pub receivers: usize,
    /// By sender, then by receiver.
    flows: Vec<Vec<Option<Payloads>>>,
    /// The receiver that each core served last.
    turns: Vec<usize>,
    vc: usize,
}

impl Flows {
    pub fn new(options: &Options, vc: usize) -> Self {
        let receivers = match options.pattern {
            Pattern::Incast => 1,
            Pattern::AllToAll => options.nodes,
        };
        let mut rng = Rng::with_seed(options.seed);
        let mut flow = || Payloads::new(rng.fork(), options.size);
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
                network.nodes[from].senders[self.vc].send(peer, flow.draw());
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
                flow.check(&packet, id)?;
            }
            node.ensure_nothing_unknown()?;
        }
        Ok(())
    }
}
