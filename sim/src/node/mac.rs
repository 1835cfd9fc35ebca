//! The core's two MAC ports.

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
    /// Bytes so far of the frame that is going out.
    length: usize,
    sizes: RangeInclusive<usize>,
}

impl Mac {
    pub(super) fn new(pins: &Pins, config: &Config) -> Result<Self> {
        Ok(Self {
            transmit: Output::new(pins, "m_axis_mac".to_owned())?,
            receive: Lanes::new(pins, "s_axis_mac")?,
            bad: pins.input("s_axis_mac_tuser")?,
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
    pub(super) fn sample(&mut self) -> Result<Option<Beat>> {
        let length = self.length;
        ensure!(
            length == 0 || self.transmit.lanes.valid.is_high(),
            "m_axis_mac paused {length} bytes into a frame"
        );
        let Some(beat) = self.transmit.take(|| 0)? else {
            return Ok(None);
        };
        let length = length + beat.len();
        ensure!(
            length <= *self.sizes.end() && (length >= *self.sizes.start() || !beat.last),
            "m_axis_mac sent a frame of {length} bytes"
        );
        self.length = if beat.last { 0 } else { length };
        Ok(Some(beat))
    }
}
