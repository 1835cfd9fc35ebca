//! Takes a SerDes out of reset in the order that it needs, and does so again whenever it loses lock.

use super::LANES;
use crate::build::several;
use crate::crossing::Synchronizer;
use crate::prelude::*;

/// The resets and alarms of the SerDes. The alarms may be on any clock.
#[derive(LogicInterface, Default)]
pub struct SerdesControl {
    /// Resets all of it.
    pub dual_reset: Signal<Out, Bit>,
    /// Resets the transmit PLLs.
    pub pll_reset: Signal<Out, Bit>,
    /// A bit for each transmit PLL.
    pub pll_unlocked: Signal<In, Bits<2>>,
    /// Resets the logic of the four transmitters.
    pub tx_reset: Signal<Out, Bit>,
    /// A bit for each lane, as in the ports that follow.
    pub no_signal: Signal<In, Bits<LANES>>,
    /// Resets a receiver's clock recovery.
    pub cdr_reset: Signal<Out, Bits<LANES>>,
    /// A receiver has not recovered a clock.
    pub cdr_unlocked: Signal<In, Bits<LANES>>,
    /// Resets a receiver's logic.
    pub rx_reset: Signal<Out, Bits<LANES>>,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Reset,
    Locking,
    Running,
}

/// Starts one loop, a PLL or a receiver's clock recovery, and then the logic on its clock.
///
/// Reset, and then lock, must each last a whole tick. It starts again if lock is lost, or after 512
/// ticks without success. The signal is only watched out of reset, since the reset may hide it.
#[derive(Module, Default)]
struct LoopStarter {
    pub clock: Signal<In, Domain>,
    pub tick: Signal<In, Bit>,
    pub allowed: Signal<In, Bit>,
    /// The loop has something to lock to.
    pub has_signal: Signal<In, Bit>,
    pub locked: Signal<In, Bit>,
    /// The logic does its job, so the loop has not locked to a wrong frequency.
    pub works: Signal<In, Bit>,
    pub loop_reset: Signal<Out, Bit>,
    pub logic_reset: Signal<Out, Bit>,
    step: Reg<Step>,
    /// What this step waits for has held since the last tick.
    steady: Reg<Bit>,
    failed_ticks: Reg<Bits<10>>,
    had_signal: Reg<Bit>,
    /// This try has already been started again for a signal that appeared.
    greeted: Reg<Bit>,
    holds: Signal<Local, Bit>,
    greets: Signal<Local, Bit>,
    resets_loop: Reg<Bit>,
    resets_logic: Reg<Bit>,
}

impl LoopStarter {
    fn new() -> Self {
        Self {
            resets_loop: Reg::reset_to(true),
            resets_logic: Reg::reset_to(true),
            ..Self::default()
        }
    }
}

impl Logic for LoopStarter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            step,
            steady,
            failed_ticks,
            resets_loop,
            resets_logic
        );
        dff_setup!(self, clock, had_signal, greeted);
        self.holds.next = self.locked.val() && self.has_signal.val();
        comment!(
            "A loop that ran without a signal may have drifted. Once only, or it could go on for ever."
        );
        self.had_signal.d.next = self.has_signal.val();
        self.greets.next = self.step.q.val() == Step::Locking
            && self.has_signal.val()
            && !self.had_signal.q.val()
            && !self.greeted.q.val();
        if self.greets.val() {
            self.greeted.d.next = true;
        } else if self.step.q.val() == Step::Running || self.failed_ticks.q.val().get_bit(9) {
            self.greeted.d.next = false;
        }
        if self.tick.val() {
            self.steady.d.next = true;
            self.failed_ticks.d.next = self.failed_ticks.q.val() + 1;
        }
        match self.step.q.val() {
            Step::Reset => {
                self.failed_ticks.d.next = 0.into();
                if self.tick.val() && self.steady.q.val() {
                    self.step.d.next = Step::Locking;
                }
            }
            Step::Locking => {
                if !self.holds.val() {
                    self.steady.d.next = false;
                } else if self.tick.val() && self.steady.q.val() {
                    self.step.d.next = Step::Running;
                }
            }
            Step::Running => {
                if self.works.val() {
                    self.failed_ticks.d.next = 0.into();
                }
            }
        }
        if !self.allowed.val()
            || self.greets.val()
            || self.failed_ticks.q.val().get_bit(9)
            || (self.step.q.val() == Step::Running && !self.holds.val())
        {
            self.step.d.next = Step::Reset;
            self.steady.d.next = false;
        }
        self.resets_loop.d.next = self.step.q.val() == Step::Reset;
        self.resets_logic.d.next = self.step.q.val() != Step::Running;
        self.loop_reset.next = self.resets_loop.q.val();
        self.logic_reset.next = self.resets_logic.q.val();
    }
}

/// The reset sequence, on a clock that always runs. Its tick is 1,024 cycles.
///
/// The transmitters do not wait for the receivers, or two such ends would wait for each other. Each
/// receiver starts by itself, so that the status shows which lane is missing.
#[derive(Module, Default)]
pub struct SerdesStarter {
    pub clock: Signal<In, Domain>,
    pub serdes: SerdesControl,
    /// A bit for each lane.
    pub in_sync: Signal<In, Bits<LANES>>,
    /// A bit for each lane.
    pub has_signal: Signal<Out, Bits<LANES>>,
    pll_unlocked: Synchronizer<Bits<2>>,
    no_signal: Synchronizer<Bits<LANES>>,
    cdr_unlocked: Synchronizer<Bits<LANES>>,
    cycles: Reg<Bits<10>>,
    tick: Reg<Bit>,
    resets_dual: Reg<Bit>,
    pll: LoopStarter,
    receiver: Vec<LoopStarter>,
}

impl SerdesStarter {
    pub fn new() -> Self {
        Self {
            resets_dual: Reg::reset_to(true),
            pll: LoopStarter::new(),
            receiver: several(LANES, |_| LoopStarter::new()),
            ..Self::default()
        }
    }
}

impl Logic for SerdesStarter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles, tick, resets_dual);
        clock!(self, clock, pll_unlocked, no_signal, cdr_unlocked, pll);
        self.pll_unlocked.foreign.next = self.serdes.pll_unlocked.val();
        self.no_signal.foreign.next = self.serdes.no_signal.val();
        self.cdr_unlocked.foreign.next = self.serdes.cdr_unlocked.val();
        self.has_signal.next = !self.no_signal.settled.val();
        self.cycles.d.next = self.cycles.q.val() + 1;
        self.tick.d.next = self.cycles.q.val().all();
        if self.tick.q.val() {
            self.resets_dual.d.next = false;
        }

        self.pll.tick.next = self.tick.q.val();
        self.pll.allowed.next = !self.resets_dual.q.val();
        self.pll.locked.next = !self.pll_unlocked.settled.val().any();
        self.pll.has_signal.next = true;
        self.pll.works.next = true;
        self.serdes.dual_reset.next = self.resets_dual.q.val();
        self.serdes.pll_reset.next = self.pll.loop_reset.val();
        self.serdes.tx_reset.next = self.pll.logic_reset.val();

        self.serdes.cdr_reset.next = 0.into();
        self.serdes.rx_reset.next = 0.into();
        for lane in 0..LANES {
            clock!(self, clock, receiver[lane]);
            self.receiver[lane].tick.next = self.tick.q.val();
            self.receiver[lane].allowed.next = !self.pll.logic_reset.val();
            self.receiver[lane].has_signal.next = self.has_signal.val().get_bit(lane);
            self.receiver[lane].locked.next = !self.cdr_unlocked.settled.val().get_bit(lane);
            self.receiver[lane].works.next = self.in_sync.val().get_bit(lane);
            self.serdes.cdr_reset.next = self
                .serdes
                .cdr_reset
                .val()
                .replace_bit(lane, self.receiver[lane].loop_reset.val());
            self.serdes.rx_reset.next = self
                .serdes
                .rx_reset
                .val()
                .replace_bit(lane, self.receiver[lane].logic_reset.val());
        }
    }
}
