//! Two cores on a mirror, of which the second plays all the peers of the first.

use std::collections::BTreeMap;

use crate::support::*;

const PATIENCE_CYCLES: u64 = 400_000;

/// A peer's node, and a VC.
pub type Link = (u32, usize);

pub struct Crowd {
    pub lab: Lab,
    /// Packets sent and received on each link. Each carries its number.
    counts: BTreeMap<Link, (u32, u32)>,
    /// The peers whose link the first core has closed, in order.
    pub closed: Vec<u32>,
}

impl Crowd {
    pub fn new(trial: &mut Trial) -> Result<Self> {
        let setup = trial.setup(2);
        let mut lab = Lab::hurried(trial, &setup)?;
        lab.wire.set_mirror();
        // A tick of a few cycles would be shorter than a large table's scan.
        lab.set_all("give_up", 64 * GIVE_UP)?;
        lab.wake()?;
        Ok(Self {
            lab,
            counts: BTreeMap::new(),
            closed: Vec::new(),
        })
    }

    pub fn send(&mut self, (peer, vc): Link, length: usize) {
        let (sent, _) = self.counts.entry((peer, vc)).or_default();
        let mut data = sent.to_le_bytes().to_vec();
        data.resize(length.max(4), peer as u8);
        *sent += 1;
        self.lab.nodes[0].senders[vc].send(peer, data);
    }

    pub fn received(&self, link: Link) -> u32 {
        self.counts.get(&link).map_or(0, |&(_, received)| received)
    }

    /// Runs a cycle, and returns whether a packet came.
    fn step(&mut self) -> Result<bool> {
        self.lab.step()?;
        let mut came = false;
        for (vc, reader) in self.lab.nodes[1].readers.iter_mut().enumerate() {
            for packet in reader.packets.drain(..) {
                let (_, received) = self
                    .counts
                    .get_mut(&(packet.peer, vc))
                    .context("a stranger's packet")?;
                ensure!(
                    packet.data[..4] == received.to_le_bytes()
                        && packet.data[4..]
                            .iter()
                            .all(|&byte| byte == packet.peer as u8),
                    "packet {received} of node {} on VC {vc} was due, not {:?}",
                    packet.peer,
                    packet.data
                );
                *received += 1;
                came = true;
            }
        }
        for event in self.lab.nodes[0].events.drain(..) {
            ensure!(event.unknown == 0, "{event:?}");
            self.closed
                .extend((event.kind == EventKind::Closed).then_some(event.node));
        }
        Ok(came)
    }

    pub fn run(&mut self, cycles: u64) -> Result<()> {
        (0..cycles).try_for_each(|_| self.step().map(drop))
    }

    /// Runs until `done`, for as long as packets come.
    pub fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) -> Result<()> {
        let mut quiet = 0;
        while !done(self) {
            quiet = if self.step()? { 0 } else { quiet + 1 };
            ensure!(
                quiet < PATIENCE_CYCLES,
                "no packet has come for {quiet} cycles"
            );
        }
        Ok(())
    }

    /// Runs until every packet has arrived and is acknowledged.
    pub fn finish(&mut self) -> Result<()> {
        self.run_until(|crowd| crowd.lab.nodes[0].has_sent_all())?;
        self.run(500)?;
        let short = self
            .counts
            .iter()
            .find(|(_, (sent, received))| sent != received);
        ensure!(short.is_none(), "(link, (sent, received)) {short:?}");
        Ok(())
    }
}
