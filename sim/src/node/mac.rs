//! The streams to and from one MAC.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::stream::{Beat, Lanes, Output};
use crate::model::{Pins, Port};
use ttpgen_spec::config::Config;
use ttpgen_spec::header::{MAX_FRAME_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::link::CC_UPDATE_BYTES;
use ttpgen_spec::link::framed::TAG_BYTES;

pub(crate) struct Mac {
    transmit: Output,
    receive: Lanes,
    bad: Port,
    down: Port,
    /// Bytes so far of the frame that is going out.
    length: usize,
    sizes: RangeInclusive<usize>,
}

impl Mac {
    /// One for each port. Only several have numbers in their names.
    pub(super) fn all(pins: &Pins, config: &Config) -> Result<Vec<Self>> {
        let new = |port: usize| match config.ports {
            1 => Self::new(pins, config, ""),
            _ => Self::new(pins, config, &port.to_string()),
        };
        (0..config.ports).map(new).collect()
    }

    fn new(pins: &Pins, config: &Config, number: &str) -> Result<Self> {
        Ok(Self {
            transmit: Output::new(pins, format!("m_axis_mac{number}"))?,
            receive: Lanes::new(pins, &format!("s_axis_mac{number}"))?,
            bad: pins.input(&format!("s_axis_mac{number}_tuser"))?,
            down: pins.input(&format!("mac_down{number}"))?,
            length: 0,
            sizes: match config.has_link_layer() {
                true => CC_UPDATE_BYTES..=MAX_FRAME_BYTES + TAG_BYTES,
                false => MIN_FRAME_BYTES..=MAX_FRAME_BYTES,
            },
        })
    }

    pub(super) fn reset(&mut self) {
        self.transmit.reset();
        self.length = 0;
    }

    pub fn set_down(&self, down: bool) {
        self.down.drive(down);
    }

    /// `arriving` is a beat for the core, and whether it ends a bad frame.
    #[inline]
    pub fn drive(&self, ready: bool, arriving: Option<(Beat, bool)>) {
        self.transmit.ready.drive(ready);
        match arriving {
            Some((beat, bad)) => {
                self.receive.put(beat);
                self.bad.drive(bad);
            }
            None => self.receive.valid.drive(false),
        }
    }

    /// The beat that leaves the core in this cycle.
    #[inline]
    fn sample(&mut self) -> Result<Option<Beat>> {
        let length = self.length;
        ensure!(
            length == 0 || self.transmit.lanes.valid.is_high(),
            "{} paused {length} bytes into a frame",
            self.transmit.name
        );
        let Some(beat) = self.transmit.take(|| 0)? else {
            return Ok(None);
        };
        let length = length + beat.len();
        ensure!(
            length <= *self.sizes.end() && (length >= *self.sizes.start() || !beat.last),
            "{} sent a frame of {length} bytes",
            self.transmit.name
        );
        self.length = if beat.last { 0 } else { length };
        Ok(Some(beat))
    }
}

/// Gives `sent` each beat that leaves in this cycle, with its port.
#[inline]
pub(super) fn sample(macs: &mut [Mac], mut sent: impl FnMut(usize, Beat)) -> Result<()> {
    for (port, mac) in macs.iter_mut().enumerate() {
        if let Some(beat) = mac.sample()? {
            sent(port, beat);
        }
    }
    Ok(())
}
