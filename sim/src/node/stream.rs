//! Both ends of an AXI4-Stream, and the rules that the core's outputs must keep.

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::model::{Pins, Port, WIDEST_PORT};

/// When user logic is willing to move a beat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pace {
    /// In every cycle.
    #[default]
    Always,
    /// Not at all.
    Never,
    /// In this share of the cycles, at random.
    Random(f32),
    /// For `on` cycles, then not for `off`.
    Bursts {
        /// Cycles of work.
        on: u64,
        /// Cycles of rest.
        off: u64,
    },
}

impl Pace {
    #[inline]
    pub(crate) fn allows(self, cycle: u64, rng: &mut Rng) -> bool {
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Random(share) => rng.f32() < share,
            Self::Bursts { on, off } => cycle % (on + off) < on,
        }
    }
}

/// One transfer on a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Beat {
    pub data: [u8; WIDEST_PORT],
    pub keep: u64,
    pub last: bool,
}

impl Beat {
    /// A beat of `bytes`, with `filler` in the lanes that they leave free.
    pub fn new(bytes: &[u8], last: bool, filler: u8) -> Self {
        let mut data = [filler; WIDEST_PORT];
        data[..bytes.len()].copy_from_slice(bytes);
        Self {
            data,
            keep: low_lanes(bytes.len()),
            last,
        }
    }

    pub fn len(&self) -> usize {
        self.keep.count_ones() as usize
    }

    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.data[..self.len()]);
    }

    /// Inverts the bits of `mask`, whose lowest byte goes to `lane`.
    pub fn flip(&mut self, lane: usize, mask: u64) {
        (self.data[lane..].iter_mut().zip(mask.to_le_bytes())).for_each(|(byte, by)| *byte ^= by);
    }
}

/// The `tkeep` of so many bytes.
pub(crate) fn low_lanes(bytes: usize) -> u64 {
    !u64::MAX.unbounded_shl(bytes as u32)
}

/// The signals that every packet and frame stream has.
pub(super) struct Lanes {
    data: Port,
    keep: Port,
    last: Port,
    pub valid: Port,
}

impl Lanes {
    pub fn new(pins: &Pins, stream: &str) -> Result<Self> {
        let port = |signal| pins.port(&format!("{stream}_{signal}"));
        Ok(Self {
            data: port("tdata")?,
            keep: port("tkeep")?,
            last: port("tlast")?,
            valid: port("tvalid")?,
        })
    }

    pub fn width(&self) -> usize {
        self.data.bytes()
    }

    /// Offers a beat to the core.
    pub fn put(&self, beat: Beat) {
        self.data.set_lanes(&beat.data);
        self.keep.set(beat.keep.into());
        self.last.drive(beat.last);
        self.valid.drive(true);
    }

    fn get(&self) -> Beat {
        Beat {
            data: self.data.lanes(),
            keep: self.keep.get() as u64,
            last: self.last.is_high(),
        }
    }
}

/// Checks that an output, once offered, stays as it is until it is taken.
pub(crate) struct Steady<T>(Option<T>);

impl<T> Default for Steady<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy + PartialEq + std::fmt::Debug> Steady<T> {
    pub fn new() -> Self {
        Self(None)
    }

    /// Whether an offer of the last cycle still stands.
    pub fn holds(&self) -> bool {
        self.0.is_some()
    }

    /// Returns what is taken in this cycle.
    #[inline]
    pub fn take(&mut self, stream: &str, offered: Option<T>, ready: bool) -> Result<Option<T>> {
        if let Some(held) = &self.0 {
            ensure!(
                offered.as_ref() == Some(held),
                "{stream} changed from {held:x?} to {offered:x?} while it was stalled"
            );
        }
        if ready {
            self.0 = None;
            return Ok(offered);
        }
        self.0 = offered;
        Ok(None)
    }
}

/// A stream that comes out of the core.
pub(super) struct Output {
    pub name: String,
    pub lanes: Lanes,
    pub ready: Port,
    steady: Steady<(Beat, u64)>,
}

impl Output {
    pub fn new(pins: &Pins, name: String) -> Result<Self> {
        Ok(Self {
            lanes: Lanes::new(pins, &name)?,
            ready: pins.input(&format!("{name}_tready"))?,
            steady: Steady::new(),
            name,
        })
    }

    pub fn reset(&mut self) {
        self.steady = Steady::new();
    }

    /// The beat taken in this cycle. `sideband` gives the stream's other signals.
    #[inline]
    pub fn take(&mut self, sideband: impl FnOnce() -> u64) -> Result<Option<Beat>> {
        let valid = self.lanes.valid.is_high();
        if !valid && self.steady.0.is_none() {
            return Ok(None);
        }
        let offered = valid.then(|| (self.lanes.get(), sideband()));
        let Some((beat, _)) = self
            .steady
            .take(&self.name, offered, self.ready.is_high())?
        else {
            return Ok(None);
        };
        check_keep(&self.name, beat, self.lanes.width())?;
        Ok(Some(beat))
    }
}

fn check_keep(stream: &str, beat: Beat, width: usize) -> Result<()> {
    let Beat { keep, last, .. } = beat;
    let packed = keep != 0 && keep == low_lanes(beat.len());
    ensure!(
        packed && (last || beat.len() == width),
        "{stream} has tkeep {keep:#b} with tlast {}",
        u8::from(last)
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_output_may_neither_change_nor_leave() {
        for (next, allowed) in [(Some(1), true), (Some(2), false), (None, false)] {
            let mut steady = Steady::new();
            assert_eq!(steady.take("s", Some(1), false).unwrap(), None);
            assert_eq!(steady.take("s", next, true).is_ok(), allowed);
        }
    }

    #[test]
    fn only_a_last_beat_may_be_short_and_none_sparse() {
        let allowed = |keep, last| {
            check_keep(
                "s",
                Beat {
                    data: [0; WIDEST_PORT],
                    keep,
                    last,
                },
                8,
            )
            .is_ok()
        };
        assert!(allowed(0xff, false) && allowed(0xff, true) && allowed(0x01, true));
        assert!(!allowed(0x7f, false) && !allowed(0x05, true) && !allowed(0, true));
    }
}
