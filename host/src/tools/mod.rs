//! What `ttpgen host` does.

pub mod bench;
pub mod console;
pub mod memory;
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

/// Whether this process was told to ignore a signal, as `nohup` does.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid action, and without a new one the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn megabits_per_second(bytes: u64, time: Duration) -> f64 {
    8e-6 * bytes as f64 / time.as_secs_f64().max(1e-6)
}
