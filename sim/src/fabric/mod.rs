//! A fabric of simulated cores and switches.

pub(crate) mod rack;
