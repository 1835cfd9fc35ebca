//! The link layer: link-level retry and credit-based flow control, over either carrier.

pub mod types;
mod ue;

pub use ue::Ue;
