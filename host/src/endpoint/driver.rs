//! The thread between the engine and the carrier, and what it shares with the user's threads.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rustix::event::{EventfdFlags, eventfd};

use crate::carrier::{self, Batch, Carrier};
use crate::{Engine, Error};

/// No wait is longer, so that a flag or a carrier without a handle is noticed.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(50);
pub const POISONED: &str = "the engine has panicked in another thread";

pub struct State {
    pub engine: Engine,
    driver_sleeps: bool,
    pub ending: bool,
    pub failure: Option<String>,
}

pub struct Common {
    pub state: Mutex<State>,
    pub changed: Condvar,
    alarm: OwnedFd,
}

impl Common {
    pub fn new(engine: Engine) -> io::Result<Self> {
        Ok(Self {
            state: Mutex::new(State {
                engine,
                driver_sleeps: false,
                ending: false,
                failure: None,
            }),
            changed: Condvar::new(),
            alarm: eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?,
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(POISONED)
    }

    /// Wakes the driver, if it sleeps and has been given work.
    pub fn rouse(&self, state: &mut State) {
        if state.driver_sleeps && (state.ending || state.engine.is_stirred()) {
            state.driver_sleeps = false;
            // If this fails, the driver still wakes after its longest sleep.
            let _ = rustix::io::write(&self.alarm, &1_u64.to_ne_bytes());
        }
    }

    /// System calls are made without the lock, so the user's threads work meanwhile.
    pub fn drive(&self, mut carrier: impl Carrier) -> Result<(), Error> {
        let (mut arrived, mut leaving) = (Batch::default(), Batch::default());
        let start = Instant::now();
        loop {
            arrived.clear();
            leaving.clear();
            carrier.receive(&mut arrived)?;
            let (mut state, now) = (self.lock(), start.elapsed());
            (arrived.iter()).for_each(|frame| state.engine.accept(now, frame));
            state.engine.transmit(now, |frame| leaving.push(frame));
            let is_quiet = arrived.is_empty() && leaving.is_empty();
            let (timer, ending) = (state.engine.next_timer(), state.ending);
            state.driver_sleeps = is_quiet;
            drop(state);
            self.changed.notify_all();
            carrier.send(&leaving)?;
            if ending {
                return Ok(());
            } else if is_quiet {
                let sleep = timer.map_or(LONGEST_SLEEP, |timer| timer.saturating_sub(now));
                let handles = carrier.handle().into_iter().chain([self.alarm.as_fd()]);
                carrier::await_input(handles, sleep.min(LONGEST_SLEEP))?;
                let _ = rustix::io::read(&self.alarm, &mut [0; 8]);
            }
        }
    }
}
