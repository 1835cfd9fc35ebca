//! The parts that the Verilog backend knows by name: registers, memories and constants.

mod clip;
mod constant;
pub mod derive_support;
mod maybe;
mod note;
mod ram;
mod reg;
mod two_clock_ram;

pub use clip::{Clip, Widths};
pub use constant::Const;
pub use maybe::{Maybe, logic};
pub use ram::{AsyncRam, Ram};
pub use reg::Reg;
pub use two_clock_ram::TwoClockRam;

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
    ($block:ident, $clock:ident, $($register:ident $([$index:expr])*),+ $(,)?) => {
        $(
            $block.$register$([$index])*.clock.next = $block.$clock.val();
            $block.$register$([$index])*.d.next = $block.$register$([$index])*.q.val();
        )+
    };
}

/// `clock!(self, clock, a, b[i])` clocks the children or memories `a` and `b[i]`.
#[doc(hidden)]
#[macro_export]
macro_rules! clock {
    ($block:ident, $clock:ident, $($child:ident $([$index:expr])*),+ $(,)?) => {
        $($block.$child$([$index])*.clock.next = $block.$clock.val();)+
    };
}

/// `mirror_enum! { pub enum Opcode: 8 = spec::Opcode { Open, Ack } }` declares an 8-bit enum for
/// signals, with the codes of another crate's enum and a `From` that fails to compile if one is missed.
#[doc(hidden)]
#[macro_export]
macro_rules! mirror_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident: $bits:literal = $original:ty { $($variant:ident),+ $(,)? }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, LogicState)]
        #[bits($bits)]
        $visibility enum $name {
            $(#[doc = stringify!($variant)] $variant = <$original>::$variant as isize),+
        }

        impl From<$original> for $name {
            fn from(original: $original) -> Self {
                type Original = $original;
                match original {
                    $(Original::$variant => Self::$variant),+
                }
            }
        }
    };
}

/// `comment!("Why.")` in a kernel puts a comment before the next statement in the Verilog.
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
