//! A board image, simulated from its pins.

pub mod xaui;
