//! User logic that reads the packets of one virtual channel.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::stream::{Output, Pace};
use crate::model::{Pins, Port};
use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

/// A packet, or a piece of a long one, as the core delivered it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packet {
    /// The sender's node.
    pub peer: u32,
    /// The payload.
    pub data: Vec<u8>,
    /// More pieces follow.
    pub more: bool,
    /// It is the first of its link's life.
    pub first_of_life: bool,
    /// The cycle in which its first beat was read.
    pub cycle: u64,
}

/// Drains `m_axis_vcN`, or `m_axis_message`.
pub struct Reader {
    /// When a beat may be taken.
    pub pace: Pace,
    /// Whole packets, oldest first.
    pub packets: VecDeque<Packet>,
    output: Output,
    id: Port,
    user: Port,
    partial: Option<Packet>,
}

impl Reader {
    pub(super) fn new(pins: &Pins, vc: usize) -> Result<Self> {
        Self::on(pins, format!("m_axis_vc{vc}"))
    }

    pub(crate) fn on(pins: &Pins, name: String) -> Result<Self> {
        Ok(Self {
            pace: Pace::Always,
            packets: VecDeque::new(),
            id: pins.port(&format!("{name}_tid"))?,
            user: pins.port(&format!("{name}_tuser"))?,
            output: Output::new(pins, name)?,
            partial: None,
        })
    }

    /// Whether the core is offering a beat, or is part of the way through a packet.
    pub fn is_busy(&self) -> bool {
        self.partial.is_some() || self.output.lanes.valid.is_high()
    }

    pub(crate) fn reset(&mut self) {
        self.output.reset();
        self.partial = None;
    }

    #[inline]
    pub(crate) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        self.output.ready.drive(self.pace.allows(cycle, rng));
    }

    #[inline]
    pub(crate) fn sample(&mut self, cycle: u64) -> Result<()> {
        let sideband = || (self.id.get() << 2 | self.user.get()) as u64;
        let Some(beat) = self.output.take(sideband)? else {
            return Ok(());
        };
        let (peer, user) = (self.id.get() as u32, self.user.get());
        let (more, first_of_life) = (user & 1 != 0, user & 2 != 0);
        let packet = self.partial.get_or_insert_with(|| Packet {
            peer,
            data: Vec::with_capacity(MAX_PAYLOAD_BYTES),
            more,
            first_of_life,
            cycle,
        });
        beat.append_to(&mut packet.data);

        let name = &self.output.name;
        ensure!(
            (packet.peer, packet.more, packet.first_of_life) == (peer, more, first_of_life),
            "{name} changed tid or tuser inside a packet"
        );
        ensure!(
            packet.data.len() <= MAX_PAYLOAD_BYTES,
            "{name} gave a packet of over {MAX_PAYLOAD_BYTES} bytes"
        );
        if beat.last {
            self.packets.extend(self.partial.take());
        }
        Ok(())
    }
}
