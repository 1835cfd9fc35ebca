//! The parts that the Verilog backend knows by name: registers, memories and constants.

mod clip;
mod constant;
pub mod derive_support;
mod note;
mod ram;
mod reg;

pub use clip::{Clip, Widths};
pub use constant::Const;
pub use ram::{AsyncRam, Ram};
pub use reg::Reg;

use crate::prelude::*;

/// A clock with its reset, so that one assignment wires both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Domain {
    /// Registers and memories act on the rising edge.
    pub clk: Bit,
    /// Synchronous, active high.
    pub rst: Bit,
}

/// Finds the rising edges of a clock in simulation.
#[derive(Default)]
struct Edge {
    was_high: bool,
}

impl Edge {
    fn rose(&mut self, domain: Domain) -> bool {
        !std::mem::replace(&mut self.was_high, domain.clk) && domain.clk
    }
}

/// `dff_setup!(self, clock, a, b)` clocks registers `a` and `b` and makes them hold their values.
#[doc(hidden)]
#[macro_export]
macro_rules! dff_setup {
    ($block:ident, $clock:ident, $($register:ident),+ $(,)?) => {
        $(
            $block.$register.clock.next = $block.$clock.val();
            $block.$register.d.next = $block.$register.q.val();
        )+
    };
}

/// `comment!("Why.")` in a kernel puts a comment before the statements that follow in the Verilog.
#[doc(hidden)]
#[macro_export]
macro_rules! comment {
    ($text:literal) => {};
}

/// Implements `Block` for a primitive, given its signals and a method `describe` that posts the rest.
macro_rules! primitive_block {
    ($primitive:ident: $($signal:ident),+) => {
        impl<T: Synth> Block for $primitive<T> {
            fn connect_all(&mut self) {
                self.connect();
            }

            fn update_all(&mut self) {
                self.update();
                $(self.$signal.update_all();)+
            }

            fn has_changed(&self) -> bool {
                $(self.$signal.has_changed())||+
            }

            fn accept(&self, name: &str, probe: &mut dyn Probe) {
                probe.visit_start_scope(name, self);
                self.describe(probe);
                $(self.$signal.accept(stringify!($signal), probe);)+
                probe.visit_end_scope(name, self);
            }
        }
    };
}
use primitive_block;
