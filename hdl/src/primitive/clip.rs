//! Storing fewer bits than a type has, so that sizes can come from the configuration.

use super::note::Note;
use crate::prelude::*;

/// How many low bits to store of each record field that has one of these names.
#[derive(Clone, Debug, Default)]
pub struct Widths(Vec<(&'static str, usize)>);

impl Widths {
    /// These and some more.
    pub fn with<const N: usize>(mut self, fields: [(&'static str, usize); N]) -> Self {
        self.0.extend(fields);
        self
    }

    /// The most bits that a field of this name keeps.
    pub fn limit(&self, field: &str) -> usize {
        let listed = self.0.iter().filter(|(name, _)| *name == field);
        listed.map(|&(_, bits)| bits).min().unwrap_or(usize::MAX)
    }
}

impl<const N: usize> From<[(&'static str, usize); N]> for Widths {
    fn from(fields: [(&'static str, usize); N]) -> Self {
        Self(fields.into())
    }
}

/// A value that a register or memory can narrow. An empty `impl` keeps every bit.
pub trait Clip: Synth {
    /// The bits kept of each field, if a number may keep `_bits` and a record fits `_widths`.
    fn kept(_bits: usize, _widths: &Widths) -> Vec<usize> {
        vec![Self::BITS]
    }

    /// The value with all but the kept bits of each field cleared.
    fn clip(self, _kept: &[usize]) -> Self {
        self
    }
}

impl Clip for Bit {
    fn kept(bits: usize, _: &Widths) -> Vec<usize> {
        vec![bits.min(1)]
    }

    fn clip(self, kept: &[usize]) -> Self {
        self && kept[0] > 0
    }
}

impl<const N: usize> Clip for Bits<N> {
    fn kept(bits: usize, _: &Widths) -> Vec<usize> {
        vec![bits.min(N)]
    }

    fn clip(self, kept: &[usize]) -> Self {
        match N - kept[0] {
            0 => self,
            dropped => self & (Self::mask() >> dropped as u64),
        }
    }
}

/// The narrowing that one register or memory applies.
pub(super) struct Narrowing<T> {
    /// Bits per field; empty while nothing is narrowed.
    kept: Vec<usize>,
    clip: fn(T, &[usize]) -> T,
}

impl<T> Default for Narrowing<T> {
    fn default() -> Self {
        Self {
            kept: Vec::new(),
            clip: |value, _| value,
        }
    }
}

impl<T> Narrowing<T> {
    pub(super) fn tighten(&mut self, bits: usize, widths: &Widths)
    where
        T: Clip,
    {
        let mut kept = T::kept(bits, widths);
        for (now, &before) in kept.iter_mut().zip(&self.kept) {
            *now = before.min(*now);
        }
        *self = Self {
            kept,
            clip: T::clip,
        };
    }

    pub(super) fn apply(&self, value: T) -> T {
        (self.clip)(value, &self.kept)
    }

    pub(super) fn describe(&self, block: &dyn Block, probe: &mut dyn Probe) {
        for &bits in &self.kept {
            Note::Kept(bits).post(block, probe);
        }
    }
}

/// The chainable narrowing methods of a primitive that has a `narrowing` field.
macro_rules! narrowing_methods {
    () => {
        /// Stores only the low `bits` bits of a number, which reads back zero-extended.
        pub fn narrow(mut self, bits: usize) -> Self {
            self.narrowing.tighten(bits, &Widths::default());
            self
        }

        /// Narrows each field of a record that `widths` lists.
        pub fn fit(mut self, widths: &Widths) -> Self {
            self.narrowing.tighten(usize::MAX, widths);
            self
        }
    };
}
pub(super) use narrowing_methods;
