//! The payloads of one flow. Both ends draw them from the same random stream.

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::Packet;

pub(crate) struct Payloads {
    pub delivered: u64,
    sending: Rng,
    expecting: Rng,
    size: usize,
}

impl Payloads {
    pub fn new(rng: Rng, size: usize) -> Self {
        Self {
            delivered: 0,
            expecting: rng.clone(),
            sending: rng,
            size,
        }
    }

    /// The next one to send.
    pub fn draw(&mut self) -> Vec<u8> {
        draw(&mut self.sending, self.size)
    }

    /// Fails unless what node `id` has read is the next one.
    pub fn check(&mut self, packet: &Packet, id: u32) -> Result<()> {
        ensure!(
            packet.data == draw(&mut self.expecting, self.size),
            "payload {} from node {} to node {id} was missing, repeated or damaged",
            self.delivered,
            packet.peer
        );
        self.delivered += 1;
        Ok(())
    }
}

fn draw(rng: &mut Rng, size: usize) -> Vec<u8> {
    let mut payload = vec![0; size];
    rng.fill(&mut payload);
    payload
}
