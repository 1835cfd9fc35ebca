//! The arithmetic of atomics and reducing writes.
//!
//! A [`Reducer`] has a lane for each 32 bits, and a lane has two pipelines: one for 32 bits, which
//! also serves the upper BF16, and one for the lower. Only floating-point sums need all the
//! stages. Any other result is ready after the first block, and passes the rest as itself plus zero.

mod adder;
mod atomic;
mod lane;
mod normalizer;
mod order;
mod reducer;
mod rounder;
mod types;

pub use atomic::AtomicUnit;
pub use reducer::Reducer;
