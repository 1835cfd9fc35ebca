//! A board image, simulated from its pins.
