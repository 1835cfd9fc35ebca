//! Signals that ask a command to end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use ttpgen_host::tools::is_ignored;

/// The time to clean up. `timeout` and a closing terminal both send two signals at once.
const GRACE: Duration = Duration::from_secs(1);

/// A flag that SIGINT, SIGTERM or SIGHUP raises. Another, after a grace, ends the process at once.
pub fn interruption() -> Result<Arc<AtomicBool>> {
    let (flag, is_overdue) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register_conditional_default(signal, is_overdue.clone())?;
        signal_hook::flag::register(signal, flag.clone())?;
    }
    let watched = flag.clone();
    thread::Builder::new().spawn(move || {
        while !watched.load(Ordering::Relaxed) {
            thread::sleep(GRACE / 4);
        }
        thread::sleep(GRACE);
        is_overdue.store(true, Ordering::Relaxed);
    })?;
    Ok(flag)
}
