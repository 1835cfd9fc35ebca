//! All that a hardware block needs: rust-hdl's prelude, our derives and the primitives.

pub use rust_hdl_core::prelude::*;
pub use ttpgen_macros::{LogicState, Module, Record, hdl_gen};

pub use crate::primitive::{
    AsyncRam, Clip, Const, Domain, Maybe, Ram, Reg, TwoClockRam, Widths, derive_support, logic,
};
pub use crate::{clock, comment, dff_setup, mirror_enum};
