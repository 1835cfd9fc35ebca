//! The only ways from one clock to another, beside `TwoClockRam`.
//!
//! Timing constraints find every crossing by the names of two kinds of register, so no other
//! register's name may start with `cdc_`.

mod exchange;
mod gray;
mod synchronizer;

pub use exchange::Exchange;
pub use gray::GrayCounter;
pub use synchronizer::Synchronizer;

/// How the name of a synchroniser's first register starts.
pub const SYNCHRONIZER_REGISTER: &str = "cdc_sync_q";
/// How the name of a register starts that stands still while another clock reads it.
pub const HELD_REGISTER: &str = "cdc_held_";
