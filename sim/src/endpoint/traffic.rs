//! Numbered packets between the two ends, checked as they arrive.

use anyhow::{Result, ensure};

use super::Endpoints;

fn content(number: usize, size: usize) -> impl Iterator<Item = u8> {
    (0..size).map(move |at| (number + 7 * at) as u8)
}

impl Endpoints {
    /// Sends a packet of each size, back to back, from each of the first `senders` ends, and lets
    /// the links drain. `arrived` is told the number of each that the second end gets.
    pub fn stream(
        &mut self,
        senders: usize,
        sizes: &[usize],
        mut arrived: impl FnMut(&Self, usize),
    ) -> Result<()> {
        let vc = self.nodes[0].senders.vcs().start;
        let (mut sent, mut received) = (vec![0; senders], vec![0; senders]);
        while received.iter().any(|&count| count < sizes.len()) {
            self.run_until("a packet", |endpoints| {
                for (from, sent) in sent.iter_mut().enumerate() {
                    let peer = endpoints.nodes[1 - from].id();
                    let sender = &mut endpoints.nodes[from].senders[vc];
                    if let Some(&size) = sizes.get(*sent).filter(|_| sender.waiting() == 0) {
                        sender.send(peer, content(*sent, size).collect::<Vec<_>>());
                        *sent += 1;
                    }
                }
                (endpoints.nodes.iter()).any(|node| !node.readers[vc].packets.is_empty())
            })?;
            for (from, number) in received.iter_mut().enumerate() {
                if let Some(packet) = self.nodes[1 - from].readers[vc].packets.pop_front() {
                    let expected = sizes.get(*number).map(|&size| content(*number, size));
                    ensure!(
                        expected.is_some_and(|bytes| bytes.eq(packet.data)),
                        "packet {number} from end {from} arrived damaged"
                    );
                    if from == 0 {
                        arrived(self, *number);
                    }
                    *number += 1;
                }
            }
        }
        self.run_until("the links to drain", |endpoints| {
            endpoints.nodes.iter().all(|node| node.has_sent_all())
        })
    }

    /// The sum of these counters at both ends.
    pub fn count(&mut self, counters: &[&str]) -> Result<u32> {
        let places = counters.iter().flat_map(|name| [(0, name), (1, name)]);
        places.map(|(end, name)| self.read(end, name)).sum()
    }
}
