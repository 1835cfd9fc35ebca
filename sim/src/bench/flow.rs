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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use ttpgen_spec::config::Config;

    use super::*;
    use crate::bench::pair::Pair;
    use crate::node::Packet;

    #[test]
    fn a_packet_that_is_changed_repeated_or_from_another_peer_is_noticed() -> Result<()> {
        let config = Config::preset("10g")?;
        let mut pair = Pair::new(&config, Duration::ZERO)?;
        let network = &mut pair.network;
        network.wire.set_mirror();
        let flow = || Flow::new(0, 10..12, 64, 4);
        let mut sender = flow();
        network.run_until("four packets", 10_000, |network| {
            sender.feed(network);
            network.nodes[1].readers[0].packets.len() == 4
        })?;
        let mut arrived = Vec::from(network.nodes[1].readers[0].packets.clone());
        arrived.sort_by_key(|packet| packet.peer);
        let mut passes = |fault: fn(&mut Vec<Packet>)| {
            let (mut packets, mut flow) = (arrived.clone(), Flow { sent: 4, ..flow() });
            fault(&mut packets);
            let count = packets.len();
            network.nodes[1].readers[0].packets = packets.into();
            (0..count).all(|_| flow.take(network).is_ok()) && flow.is_through()
        };
        assert!(passes(|_| ()));
        assert!(!passes(|packets| packets[3].data[63] ^= 1));
        assert!(!passes(|packets| packets.push(packets[3].clone())));
        assert!(!passes(|packets| packets.swap(0, 1)));
        assert!(!passes(|packets| packets.truncate(3)));
        assert!(!passes(|packets| packets[0].peer = 11));
        assert!(!passes(|packets| packets[0].peer = 12));
        Ok(())
    }
}
