//! ttpgen's hardware, described in rust-hdl.

#[doc(hidden)]
pub mod prelude;
mod primitive;
