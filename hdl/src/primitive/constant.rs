//! A value fixed when the block is built.

use crate::prelude::*;

/// A value fixed when the block is built: a `localparam` in Verilog.
#[derive(Clone, Copy, Debug, Default)]
pub struct Const<T: Synth>(T);

impl<T: Synth> Const<T> {
    /// A constant of this value.
    pub fn new(value: T) -> Self {
        Self(value)
    }

    /// The value.
    pub fn val(&self) -> T {
        self.0
    }
}

impl<T: Synth> Logic for Const<T> {
    fn update(&mut self) {}
}

impl<T: Synth> Block for Const<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        Constant::new(self.0).accept(name, probe);
    }
}
