//! The register.

use super::clip::{Narrowing, narrowing_methods};
use super::note::Note;
use super::{Edge, primitive_block};
use crate::prelude::*;

/// A register. By default it resets, synchronously, to `T::default()`.
pub struct Reg<T: Synth> {
    /// The clock and reset.
    pub clock: Signal<In, Domain>,
    /// The value after the next clock edge.
    pub d: Signal<In, T>,
    /// The value now.
    pub q: Signal<Out, T>,
    reset: Option<T>,
    metastable: bool,
    narrowing: Narrowing<T>,
    edge: Edge,
}

impl<T: Synth> Default for Reg<T> {
    fn default() -> Self {
        Self::reset_to(T::default())
    }
}

impl<T: Synth> Reg<T> {
    /// A register that resets to `value`.
    pub fn reset_to(value: T) -> Self {
        Self {
            reset: Some(value),
            ..Self::no_reset()
        }
    }

    /// A register that ignores reset, and is unknown until it is first written.
    pub fn no_reset() -> Self {
        Self {
            clock: Signal::default(),
            d: Signal::default(),
            q: Signal::default(),
            reset: None,
            metastable: false,
            narrowing: Narrowing::default(),
            edge: Edge::default(),
        }
    }

    /// A stage of a synchroniser, which synthesis must keep as it is.
    pub(crate) fn metastable() -> Self {
        Self {
            metastable: true,
            ..Self::no_reset()
        }
    }

    fn describe(&self, probe: &mut dyn Probe) {
        Note::Register.post(self, probe);
        if self.metastable {
            Note::Metastable.post(self, probe);
        }
        self.narrowing.describe(self, probe);
        if let Some(value) = self.reset {
            Const::new(value).accept("reset", probe);
        }
    }
}

impl<T: Clip> Reg<T> {
    narrowing_methods!();
}

impl<T: Synth> Logic for Reg<T> {
    fn update(&mut self) {
        let domain = self.clock.val();
        if self.edge.rose(domain) {
            let reset = self.reset.filter(|_| domain.rst);
            self.q.next = self.narrowing.apply(reset.unwrap_or(self.d.val()));
        }
    }

    fn connect(&mut self) {
        self.q.connect();
    }
}

primitive_block!(Reg: clock, d, q);
