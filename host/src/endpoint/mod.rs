//! The engine behind calls that wait. A thread serves the carrier, so the user may pause for ever.

mod driver;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::carrier::Carrier;
use crate::{Counters, Engine, Error, Incoming, Link, Settings, VCS};
use driver::{Common, LONGEST_SLEEP, POISONED};

/// The time that links get to close in order when the endpoint is dropped.
const PARTING: Duration = Duration::from_secs(1);

/// A TTPoE endpoint. Any number of threads may share it.
///
/// Dropping it closes the links that have nothing outstanding, and aborts the others.
pub struct Endpoint {
    common: Arc<Common>,
    last_node: u32,
    stop: Arc<AtomicBool>,
    turn: Mutex<()>,
    driver: Option<JoinHandle<()>>,
}

impl Endpoint {
    /// Starts to serve `carrier`, with this MAC address.
    pub fn start(carrier: impl Carrier, address: u64, settings: Settings) -> Result<Self, Error> {
        let cannot_start = |cause: std::io::Error| Error::carrier("cannot start a thread", cause);
        let engine = Engine::new(address, settings, fastrand::u64(..))?;
        let common = Arc::new(Common::new(engine).map_err(cannot_start)?);
        let (theirs, last_node) = (common.clone(), carrier.last_node());
        let driver = thread::Builder::new().name("ttpoe".into()).spawn(move || {
            let failure = theirs.drive(carrier).err();
            theirs.lock().failure = failure.map(|error| error.to_string());
            theirs.changed.notify_all();
        });
        Ok(Self {
            common,
            last_node,
            stop: Arc::default(),
            turn: Mutex::default(),
            driver: Some(driver.map_err(cannot_start)?),
        })
    }

    /// Makes calls fail with [`Error::Interrupted`] once `flag` is raised, by a signal for instance.
    pub fn stop_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop = flag;
        self
    }

    /// Queues a packet, waiting for room. After [`Error::Lost`], this packet has not been taken.
    pub fn send(&self, link: Link, packet: &[u8]) -> Result<(), Error> {
        self.check_reach(link.node)?;
        let attempt = |engine: &mut Engine| match engine.send(link, packet) {
            Err(Error::Full) => None,
            outcome => Some(outcome),
        };
        self.wait_for(attempt)?
    }

    /// Waits until the peer has acknowledged every packet of the link.
    pub fn flush(&self, link: Link) -> Result<(), Error> {
        let outcome = |engine: &mut Engine| match engine.take_loss(link) {
            Some(event) => Some(Err(Error::Lost(event))),
            None => (engine.held(link) == 0).then_some(Ok(())),
        };
        self.wait_for(outcome)?
    }

    /// The next piece or event of a VC, or `None` after `timeout`.
    pub fn receive(&self, vc: u8, timeout: Duration) -> Result<Option<Incoming>, Error> {
        match vc < VCS {
            true => self.wait(timeout, |engine| engine.receive(vc)),
            false => Err(Error::Channel(vc)),
        }
    }

    /// Begins to close a link, once its packets are through.
    pub fn close(&self, link: Link) {
        self.act(|engine| engine.close(link));
    }

    /// Ends a link at once, and reports its packets as unknown.
    pub fn abort(&self, link: Link) {
        self.act(|engine| engine.abort(link));
    }

    /// What has happened so far.
    pub fn counters(&self) -> Counters {
        self.act(|engine| engine.counters())
    }

    pub(crate) fn check_reach(&self, node: u32) -> Result<(), Error> {
        match node > self.last_node {
            true => Err(Error::Peer(node)),
            false => Ok(()),
        }
    }

    /// Keeps threads from taking each other's responses.
    pub(crate) fn take_turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn stop_flag(&self) -> Arc<AtomicBool> {
        self.stop.clone()
    }

    pub(crate) fn act<T>(&self, action: impl FnOnce(&mut Engine) -> T) -> T {
        let mut state = self.common.lock();
        let outcome = action(&mut state.engine);
        self.common.rouse(&mut state);
        outcome
    }

    /// Tries `attempt` whenever the engine has run, until it gives something.
    pub(crate) fn wait_for<T>(
        &self,
        mut attempt: impl FnMut(&mut Engine) -> Option<T>,
    ) -> Result<T, Error> {
        loop {
            if let Some(outcome) = self.wait(Duration::MAX, &mut attempt)? {
                return Ok(outcome);
            }
        }
    }

    /// The same, but only until `timeout` is over.
    pub(crate) fn wait<T>(
        &self,
        timeout: Duration,
        mut attempt: impl FnMut(&mut Engine) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let unless_stopped = |engine: &mut Engine| match self.stop.load(Ordering::Relaxed) {
            true => Some(Err(Error::Interrupted)),
            false => attempt(engine).map(Ok),
        };
        self.wait_regardless(timeout, unless_stopped)?.transpose()
    }

    /// Gives the engine a moment to finish something, even after an interruption.
    pub(crate) fn linger(&self, is_done: impl Fn(&Engine) -> bool) {
        // With a failed carrier there is nobody to say goodbye to.
        let _ = self.wait_regardless(PARTING, |engine| is_done(engine).then_some(()));
    }

    fn wait_regardless<T>(
        &self,
        timeout: Duration,
        mut attempt: impl FnMut(&mut Engine) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let mut started = None;
        let mut state = self.common.lock();
        loop {
            if let Some(failure) = &state.failure {
                return Err(Error::Carrier(failure.clone()));
            }
            let outcome = attempt(&mut state.engine);
            self.common.rouse(&mut state);
            if outcome.is_some() {
                return Ok(outcome);
            }
            let waited = started.get_or_insert_with(Instant::now).elapsed();
            let Some(left) = timeout.checked_sub(waited) else {
                return Ok(None);
            };
            let woken = (self.common.changed).wait_timeout(state, left.min(LONGEST_SLEEP));
            state = woken.expect(POISONED).0;
        }
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        if self.common.state.is_poisoned() {
            return;
        }
        self.act(|engine| {
            for link in engine.links() {
                match engine.held(link) {
                    0 => engine.close(link),
                    _ => engine.abort(link),
                }
            }
        });
        self.linger(|engine| engine.links().is_empty());
        let mut state = self.common.lock();
        (state.engine.links().into_iter()).for_each(|link| state.engine.abort(link));
        state.ending = true;
        self.common.rouse(&mut state);
        drop(state);
        self.driver.take().map(JoinHandle::join);
    }
}
