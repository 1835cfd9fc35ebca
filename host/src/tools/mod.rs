//! What `ttpgen host` does.

pub mod bench;
pub mod console;
mod note;
pub mod ping;
mod records;
pub mod recv;
pub mod respond;
pub mod send;
pub mod stats;
mod talk;

use std::time::Duration;

pub use talk::Peer;

fn megabits_per_second(bytes: u64, time: Duration) -> f64 {
    8e-6 * bytes as f64 / time.as_secs_f64().max(1e-6)
}
