//! AXI4 bursts: the bytes that they cover, and the rules that they must keep.

use std::ops::Range;

use ttpgen_spec::memory::PAGE_BITS;

use crate::node::low_lanes;

pub const PAGE_BYTES: u64 = 1 << PAGE_BITS;
const MAX_BEATS: u64 = 256;
const MAX_FIXED_BEATS: usize = 16;

/// `AxBURST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BurstKind {
    Fixed,
    Incr,
    Wrap,
    Reserved,
}

impl BurstKind {
    pub(super) const ALL: [Self; 4] = [Self::Fixed, Self::Incr, Self::Wrap, Self::Reserved];
}

/// `BRESP` and `RRESP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    Okay,
    ExOkay,
    SlvErr,
    DecErr,
}

impl Response {
    pub(super) const ALL: [Self; 4] = [Self::Okay, Self::ExOkay, Self::SlvErr, Self::DecErr];
}

/// What AW or AR carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Burst {
    pub id: u8,
    pub address: u64,
    /// Its beats, less one.
    pub len: u8,
    /// A beat has 2 to this power bytes.
    pub size: u8,
    pub kind: BurstKind,
}

impl Burst {
    /// The shortest INCR burst with beats of `beat_bytes` that covers `length` bytes.
    ///
    /// # Panics
    /// If that takes no beat, or too many.
    pub fn covering(address: u64, length: usize, beat_bytes: usize) -> Self {
        let beat_bytes = beat_bytes as u64;
        let beats = (address % beat_bytes + length as u64).div_ceil(beat_bytes);
        assert!(
            length > 0 && beats <= MAX_BEATS,
            "no burst has {length} bytes from {address:#x}, in beats of {beat_bytes}"
        );
        Self {
            id: 0,
            address,
            len: (beats - 1) as u8,
            size: beat_bytes.ilog2() as u8,
            kind: BurstKind::Incr,
        }
    }

    pub fn beats(&self) -> usize {
        usize::from(self.len) + 1
    }

    /// The addresses of one beat.
    pub fn beat(&self, number: usize) -> Range<u64> {
        let step = 1 << self.size;
        let onward = self.address / step * step + number as u64 * step;
        let start = match self.kind {
            _ if number == 0 => self.address,
            BurstKind::Fixed => self.address,
            BurstKind::Wrap => {
                let span = step * self.beats() as u64;
                self.address / span * span + onward % span
            }
            BurstKind::Incr | BurstKind::Reserved => onward,
        };
        start..(start / step + 1) * step
    }

    /// The address of every byte, beat by beat.
    pub fn addresses(self) -> impl Iterator<Item = u64> {
        (0..self.beats()).flat_map(move |number| self.beat(number))
    }

    /// The lanes that a beat may use, on a bus of `width` bytes.
    pub(super) fn lanes(&self, number: usize, width: usize) -> u64 {
        let Range { start, end } = self.beat(number);
        let first = start as usize % width;
        low_lanes((first + (end - start) as usize).min(width)) & !low_lanes(first)
    }

    /// How it breaks AXI's rules on a bus of `width` bytes, if it does.
    pub fn flaw(&self, width: usize) -> Option<&'static str> {
        let (step, beats) = (1 << self.size, self.beats());
        let last_page = self.beat(beats - 1).start / PAGE_BYTES;
        Some(match self.kind {
            _ if step > width as u64 => "is wider than the bus",
            BurstKind::Reserved => "has the reserved type",
            BurstKind::Fixed if beats > MAX_FIXED_BEATS => "is FIXED for over 16 beats",
            BurstKind::Wrap if ![2, 4, 8, 16].contains(&beats) => "wraps at an illegal length",
            BurstKind::Wrap if !self.address.is_multiple_of(step) => "wraps, but is not aligned",
            _ if last_page != self.address / PAGE_BYTES => "crosses 4 KiB",
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{BurstKind::*, *};

    fn burst(kind: BurstKind, address: u64, len: u8, size: u8) -> Burst {
        Burst {
            id: 0,
            address,
            len,
            size,
            kind,
        }
    }

    #[test]
    fn each_type_covers_the_bytes_that_axi_gives_it() {
        let beats = |burst: Burst| Vec::from_iter((0..burst.beats()).map(|at| burst.beat(at)));
        assert_eq!(beats(burst(Incr, 7, 2, 2)), [7..8, 8..12, 12..16]);
        assert_eq!(beats(burst(Fixed, 5, 1, 2)), [5..8, 5..8]);
        assert_eq!(
            beats(burst(Wrap, 24, 3, 2)),
            [24..28, 28..32, 16..20, 20..24]
        );
        assert_eq!(burst(Incr, 13, 1, 2).lanes(0, 8), 0b1110_0000);
        assert_eq!(burst(Incr, 13, 1, 2).lanes(1, 8), 0b0000_1111);
    }

    #[test]
    fn the_rules_allow_all_up_to_their_limits() {
        for (legal, illegal) in [
            (burst(Incr, 0, 0, 3), burst(Incr, 0, 0, 4)),
            (burst(Incr, 0, 0, 3), burst(Reserved, 0, 0, 3)),
            (burst(Incr, 0xff7, 1, 3), burst(Incr, 0xff8, 1, 3)),
            (burst(Fixed, 0xfff, 15, 3), burst(Fixed, 0, 16, 3)),
            (burst(Wrap, 0xff8, 15, 3), burst(Wrap, 0, 2, 3)),
            (burst(Wrap, 4, 1, 2), burst(Wrap, 4, 1, 3)),
        ] {
            assert_eq!(legal.flaw(8), None, "{legal:?}");
            assert!(illegal.flaw(8).is_some(), "{illegal:?}");
        }
    }
}
