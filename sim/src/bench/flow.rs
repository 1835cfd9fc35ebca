//! Packets for one or many peers, each of which is checked as it arrives.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::network::Network;

/// What one of two cores sends on one VC: packets of one size, to each peer in turn.
pub(super) struct Flow {
    /// The core that sends.
    pub from: usize,
    /// How many packets to send. It may be changed on the way.
    pub packets: u64,
    pub sent: u64,
    pub arrived: u64,
    vc: usize,
    size: usize,
    peers: Range<u32>,
    /// The packets that have come through each peer's link.
    turns: Vec<u64>,
}

impl Flow {
    /// A flow from core 0. More than one peer takes a wire that mirrors.
    pub fn new(vc: usize, peers: Range<u32>, size: usize, packets: u64) -> Self {
        Self {
            from: 0,
            packets,
            sent: 0,
            arrived: 0,
            vc,
            size,
            turns: vec![0; peers.len()],
            peers,
        }
    }

    /// A flow to the other core, under its own name.
    pub fn across(network: &Network, from: usize, vc: usize, size: usize, packets: u64) -> Self {
        let peer = network.nodes[1 - from].id();
        Self {
            from,
            ..Self::new(vc, peer..peer + 1, size, packets)
        }
    }

    pub fn is_through(&self) -> bool {
        self.arrived >= self.packets
    }

    /// Offers the next packet, once the core has taken the last.
    pub fn feed(&mut self, network: &mut Network) {
        let sender = &mut network.nodes[self.from].senders[self.vc];
        if sender.waiting() == 0 && self.sent < self.packets {
            let link = self.sent % self.turns.len() as u64;
            sender.send(self.peers.start + link as u32, self.content(self.sent));
            self.sent += 1;
        }
    }

    /// Checks a packet that has arrived, if any has, and gives the cycle of its first beat.
    pub fn take(&mut self, network: &mut Network) -> Result<Option<u64>> {
        let reader = &mut network.nodes[1 - self.from].readers[self.vc];
        let Some(packet) = reader.packets.pop_front() else {
            return Ok(None);
        };
        let (peer, size, links) = (packet.peer, self.size, self.turns.len());
        let link = match links {
            1 => Some(0),
            _ => self.peers.contains(&peer).then(|| peer - self.peers.start),
        };
        let link = link.with_context(|| format!("a packet came from a stranger, {peer:06x}"))?;
        let turn = self.turns[link as usize];
        let number = turn * links as u64 + u64::from(link);
        ensure!(
            number < self.sent && packet.data == self.content(number),
            "packet {turn} from {peer:06x}, of {size} bytes, is damaged, repeated or out of order"
        );
        self.turns[link as usize] += 1;
        self.arrived += 1;
        Ok(Some(packet.cycle))
    }

    fn content(&self, number: u64) -> Vec<u8> {
        let mut bytes = vec![0; self.size];
        Rng::with_seed(number << 3 | (self.vc << 1 | self.from) as u64).fill(&mut bytes);
        bytes
    }
}
