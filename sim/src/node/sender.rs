//! User logic that sends packets on one virtual channel.

use std::collections::VecDeque;

use anyhow::Result;
use fastrand::Rng;

use super::stream::{Beat, Lanes, Pace, low_lanes};
use crate::frame::NODE_MASK;
use crate::model::{Pins, Port};

struct Outgoing {
    peer: u32,
    data: Vec<u8>,
    /// A beat's number, and the `tkeep` that replaces its own.
    odd_keep: Option<(usize, u64)>,
}

/// Feeds `s_axis_vcN`. What the core must ignore (spare lanes, `tdest` after the first beat) is noise.
pub struct Sender {
    /// When a new beat may be offered.
    pub pace: Pace,
    lanes: Lanes,
    ready: Port,
    dest: Option<Port>,
    queue: VecDeque<Outgoing>,
    offset: usize,
    offering: bool,
    begun: u64,
}

impl Sender {
    pub(super) fn new(pins: &Pins, vc: usize) -> Result<Self> {
        let name = format!("s_axis_vc{vc}");
        Self::on(pins, &name, Some(pins.port(&format!("{name}_tdest"))?))
    }

    pub(super) fn on(pins: &Pins, name: &str, dest: Option<Port>) -> Result<Self> {
        Ok(Self {
            pace: Pace::Always,
            lanes: Lanes::new(pins, name)?,
            ready: pins.port(&format!("{name}_tready"))?,
            dest,
            queue: VecDeque::new(),
            offset: 0,
            offering: false,
            begun: 0,
        })
    }

    /// Queues a packet for the node `peer`. An empty one is a single beat with no lane kept.
    pub fn send(&mut self, peer: u32, data: impl Into<Vec<u8>>) {
        self.queue.push_back(Outgoing {
            peer,
            data: data.into(),
            odd_keep: None,
        });
    }

    /// Queues a packet that breaks the rules: beat number `beat` has `keep` for its `tkeep`.
    pub fn send_with_keep(&mut self, peer: u32, data: impl Into<Vec<u8>>, beat: usize, keep: u64) {
        let keep = keep & low_lanes(self.lanes.width());
        self.queue.push_back(Outgoing {
            peer,
            data: data.into(),
            odd_keep: Some((beat, keep)),
        });
    }

    /// Packets that the core has not wholly accepted.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    /// Packets whose first beat the core has ever accepted.
    pub fn begun(&self) -> u64 {
        self.begun
    }

    /// How much the core has accepted of a packet that it has not accepted wholly.
    pub fn bytes_taken(&self) -> usize {
        self.offset
    }

    /// User logic is reset with the core, and so forgets a packet that it had begun.
    pub(super) fn reset(&mut self) {
        if self.offset > 0 {
            self.queue.pop_front();
        }
        self.offset = 0;
        self.offering = false;
        self.lanes.valid.drive(false);
    }

    #[inline]
    pub(super) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        if self.offering {
            return;
        }
        let Some(packet) = self.queue.front().filter(|_| self.pace.allows(cycle, rng)) else {
            return self.lanes.valid.drive(false);
        };
        let (width, noise) = (self.lanes.width(), rng.u32(..));
        let rest = &packet.data[self.offset..];
        let mut beat = Beat::new(
            &rest[..rest.len().min(width)],
            rest.len() <= width,
            noise as u8,
        );
        if let Some((_, keep)) = packet.odd_keep.filter(|&(at, _)| at * width == self.offset) {
            beat.keep = keep;
        }
        self.lanes.put(beat);
        let dest = if self.offset == 0 { packet.peer } else { noise };
        if let Some(port) = &self.dest {
            port.set((dest & NODE_MASK).into());
        }
        self.offering = true;
    }

    #[inline]
    pub(super) fn sample(&mut self) {
        if !(self.offering && self.ready.is_high()) {
            return;
        }
        self.offering = false;
        self.begun += u64::from(self.offset == 0);
        self.offset += self.lanes.width();
        if self.offset >= self.queue[0].data.len() {
            self.queue.pop_front();
            self.offset = 0;
        }
    }
}
