//! Two cores with a link layer, and the cable between them.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::time::Duration;

use ttpgen_spec::link::Plan;

use super::*;

/// Bits of `layer_enable`.
pub const LLR: u32 = 1;
pub const CBFC: u32 = 2;
pub const BOTH: u32 = LLR | CBFC;

/// States of LLR's transmitter.
pub const INIT: u32 = 1;
pub const FLUSH: u32 = 4;

/// Ten metres, and the two ends' MACs and PHYs.
const DELAY: Duration = Duration::from_nanos(350);
/// Longer than the time between two CC_Updates, and an answer.
const SETTLING: Duration = Duration::from_micros(400);
const POLL_CYCLES: u64 = 100;

/// `layer_status`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    pub present: bool,
    pub agreed: u32,
    pub mismatch: bool,
    pub up: bool,
    pub in_step: bool,
    pub transmitter: u32,
}

pub struct Cable {
    rig: Rig,
    pub plan: Plan,
    /// The frames since the last [`Self::rule`].
    pub seen: Rc<RefCell<Vec<Seen>>>,
}

pub fn add_link_layer(trial: &mut Trial) {
    (trial.config.link_llr, trial.config.link_cbfc) = (true, true);
}

impl Cable {
    /// A link that is up with these options. The transport's timers are hurried.
    pub fn new(trial: &mut Trial, options: u32) -> Result<Self> {
        Self::with(trial, options, &[])
    }

    /// The same, with registers set at both ends.
    pub fn with(trial: &mut Trial, options: u32, settings: &[(&str, u32)]) -> Result<Self> {
        let mut cable = Self::in_reset(trial, true)?;
        cable.set("layer_enable", options)?;
        for &(register, value) in settings {
            cable.set(register, value)?;
        }
        cable.lab.wake()?;
        cable.agree([options; 2])?;
        Ok(cable)
    }

    pub fn in_reset(trial: &mut Trial, extended: bool) -> Result<Self> {
        add_link_layer(trial);
        let setup = trial.setup(2);
        let mut lab = Lab::hurried(trial, &setup)?;
        lab.set_all("extensions", extended.into())?;
        Ok(Self::around(trial, lab, extended))
    }

    pub fn around(trial: &mut Trial, mut lab: Lab, extended: bool) -> Self {
        let delay = lab.cycles_in(DELAY);
        lab.wire.set_faults(Faults {
            delay,
            ..Faults::default()
        });
        let mut cable = Self {
            rig: Rig::around(trial, lab, &[extended; 2]),
            plan: Plan::new(&trial.config),
            seen: Rc::default(),
        };
        cable.mend();
        cable
    }

    /// Keeps a setting at both ends.
    pub fn set(&mut self, register: &str, value: u32) -> Result<()> {
        self.lab.set_all(register, value.into())
    }

    /// Gives the tick its true length, so that the transport's timers are in proportion to LLR's.
    pub fn unhurry(&mut self) -> Result<()> {
        self.set("tick_cycles", self.plan.microsecond as u32)
    }

    /// Lets `rule` judge and change each frame, and starts a new record.
    pub fn rule(&mut self, mut rule: impl FnMut(usize, &mut Vec<u8>) -> Verdict + 'static) {
        self.seen = Rc::default();
        let seen = self.seen.clone();
        self.lab.wire.set_tap(move |from, bytes| {
            let sent = bytes.clone();
            let verdict = rule(from, bytes);
            let changed = (*bytes != sent).then(|| bytes.clone());
            seen.borrow_mut().push(Seen {
                from,
                sent,
                changed,
                verdict,
            });
            verdict
        });
    }

    /// Lets every frame pass, and starts a new record.
    pub fn mend(&mut self) {
        self.rule(|_, _| Verdict::Pass);
    }

    /// How many frames in the record are like this.
    pub fn count(&self, like: impl Fn(&Seen) -> bool) -> usize {
        self.seen.borrow().iter().filter(|seen| like(seen)).count()
    }

    pub fn run_replay_timeouts(&mut self, count: usize) -> Result<()> {
        self.rig.run((count * self.plan.replay_timeout) as u64)
    }

    /// Queues full packets.
    pub fn stream(&mut self, from: usize, vc: usize, packets: usize) {
        (0..packets).for_each(|_| self.send(from, 1 - from, vc, 1024));
    }

    pub fn total(&mut self, counter: &str) -> Result<u32> {
        Ok(self.read(0, counter)? + self.read(1, counter)?)
    }

    /// Fails if either end has counted any of these.
    pub fn never(&mut self, counters: &[&str]) -> Result<()> {
        for counter in counters {
            let count = self.total(counter)?;
            ensure!(count == 0, "{counter} is {count}");
        }
        Ok(())
    }

    /// Fails unless some end has counted each of these.
    pub fn some(&mut self, counters: &[&str]) -> Result<()> {
        for counter in counters {
            ensure!(self.total(counter)? > 0, "{counter} is 0");
        }
        Ok(())
    }

    pub fn status(&mut self, core: usize) -> Result<Status> {
        let bits = self.read(core, "layer_status")?;
        let bit = |place: u32| bits >> place & 1 != 0;
        Ok(Status {
            present: bit(0),
            agreed: bits >> 1 & BOTH,
            mismatch: bit(3),
            up: bit(4),
            in_step: bit(5),
            transmitter: bits >> 8 & 7,
        })
    }

    /// Runs until what `look` finds is `good`, for as long as a link may take to settle.
    pub fn settle<T: std::fmt::Debug>(
        &mut self,
        what: &str,
        look: impl Fn(&mut Self) -> Result<T>,
        good: impl Fn(&T) -> bool,
    ) -> Result<()> {
        let deadline = self.lab.cycle() + self.lab.cycles_in(SETTLING);
        loop {
            let found = look(self)?;
            if good(&found) {
                return Ok(());
            }
            ensure!(
                self.lab.cycle() < deadline,
                "waited in vain for {what}: {found:?}"
            );
            self.run(POLL_CYCLES)?;
        }
    }

    /// Waits until both ends use just what both want, and show whether that is all.
    pub fn agree(&mut self, [a, b]: [u32; 2]) -> Result<()> {
        let is_right = |end: &Status| {
            (end.present, end.agreed, end.mismatch) == (true, a & b, a != b)
                && (end.up || a & b & LLR == 0)
                && (end.in_step || a & b & CBFC == 0)
        };
        self.settle(
            &format!("ends that want {a} and {b} to agree"),
            |cable| Ok([cable.status(0)?, cable.status(1)?]),
            |ends| ends.iter().all(is_right),
        )
    }

    /// The credits that `core` has in use on a VC, and those that its receive buffer holds.
    pub fn credits(&mut self, core: usize, vc: usize) -> Result<(u32, u32)> {
        self.node(core).post("cbfc_select", vc as u32)?;
        self.run(8)?;
        let in_use = self.read(core, "cbfc_in_use")? & 0x7fff;
        Ok((in_use, self.read(core, "cbfc_held")?))
    }

    /// Waits until no credit is in use or held.
    pub fn all_credit_returns(&mut self) -> Result<()> {
        let vcs = self.plan.vcs;
        self.settle(
            "all credit, as (in use, held) by core and VC",
            |cable| {
                (0..2 * vcs)
                    .map(|at| cable.credits(at / vcs, at % vcs))
                    .collect()
            },
            |credits: &Vec<_>| credits.iter().all(|&credits| credits == (0, 0)),
        )
    }

    /// Ends traffic that the link layer should have carried with no help from the transport.
    pub fn finish_unaided(&mut self) -> Result<()> {
        self.finish_unbroken()?;
        self.all_credit_returns()?;
        self.never(&[
            "tx_replays",
            "tx_timeouts",
            "rx_out_of_order",
            "rx_duplicates",
            "rx_no_room",
            "llr_flushes",
            "cbfc_leaks",
            "cbfc_excess",
        ])
    }
}

impl Deref for Cable {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl DerefMut for Cable {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}
