//! User logic on the side port.

use std::collections::VecDeque;

use anyhow::Result;
use fastrand::Rng;

use super::Sender;
use super::stream::{Output, Pace};
use crate::model::Pins;

/// Feeds `s_axis_side0`, and drains `m_axis_side0`.
pub struct Side {
    /// Its packets are whole frames, and their peer means nothing.
    pub sender: Sender,
    /// When a beat may be taken.
    pub read_pace: Pace,
    /// Whole frames read, oldest first.
    pub frames: VecDeque<Vec<u8>>,
    output: Output,
    partial: Vec<u8>,
}

impl Side {
    pub(super) fn new(pins: &Pins) -> Result<Self> {
        Ok(Self {
            sender: Sender::on(pins, "s_axis_side0", None)?,
            read_pace: Pace::Always,
            frames: VecDeque::new(),
            output: Output::new(pins, "m_axis_side0".to_owned())?,
            partial: Vec::new(),
        })
    }

    pub(super) fn reset(&mut self) {
        self.sender.reset();
        self.output.reset();
        self.partial.clear();
    }

    pub(super) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        self.sender.drive(cycle, rng);
        self.output.ready.drive(self.read_pace.allows(cycle, rng));
    }

    pub(super) fn sample(&mut self) -> Result<()> {
        self.sender.sample();
        if let Some(beat) = self.output.take(|| 0)? {
            beat.append_to(&mut self.partial);
            self.frames
                .extend(beat.last.then(|| std::mem::take(&mut self.partial)));
        }
        Ok(())
    }
}
