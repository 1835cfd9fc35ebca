//! The switch, and cores in a fabric.

mod chaos;
mod lossless;
mod paths;
mod support;
mod switch;
