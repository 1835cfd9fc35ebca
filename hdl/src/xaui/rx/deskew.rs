use crate::prelude::*;
use crate::xaui::LANES;

/// How long each step takes, in cycles less one.
const SHORTEN: u64 = 31;
const QUIET: u64 = 3;
const MOST_SKEW: u64 = 7;
const SETTLE: u64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Shorten,
    /// Waits until no lane has had /A/ for a while, so as not to begin halfway through a column.
    Quiet,
    Gather,
    Settle,
    Confirm,
    Aligned,
}

/// Lines the lanes up on ||A||, and watches that they stay so: IEEE 802.3 figure 48-8.
///
/// Each lane stops at its /A/, and all go on together. Three more whole ||A|| give alignment. Then each
/// broken ||A|| is a strike, each whole one takes one back, and the fourth strike ends it.
#[derive(Module, Default)]
pub struct Deskew {
    pub clock: Signal<In, Domain>,
    pub all_in_sync: Signal<In, Bit>,
    pub stopped: Signal<In, Bits<LANES>>,
    /// For each column, the lanes that have /A/.
    pub aligns: [Signal<In, Bits<LANES>>; 2],
    pub shorten: Signal<Out, Bit>,
    pub gather: Signal<Out, Bit>,
    pub aligned: Signal<Out, Bit>,
    step: Reg<Step>,
    timer: Reg<Bits<5>>,
    whole: Reg<Bit>,
    broken: Reg<Bit>,
    /// A one is shifted in for each whole ||A||, and later for each strike.
    tally: Reg<Bits<3>>,
    shortening: Reg<Bit>,
    gathering: Reg<Bit>,
    is_aligned: Reg<Bit>,
}

impl Logic for Deskew {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, timer, whole, broken, tally);
        dff_setup!(self, clock, shortening, gathering, is_aligned);
        self.whole.d.next = self.aligns[0].val().all() || self.aligns[1].val().all();
        self.broken.d.next = (self.aligns[0].val().any() && !self.aligns[0].val().all())
            || (self.aligns[1].val().any() && !self.aligns[1].val().all());

        self.timer.d.next = self.timer.q.val() + 1;
        match self.step.q.val() {
            Step::Shorten => {
                if self.timer.q.val() == SHORTEN {
                    self.step.d.next = Step::Quiet;
                }
            }
            Step::Quiet => {
                if self.whole.q.val() || self.broken.q.val() {
                    self.timer.d.next = 0.into();
                } else if self.timer.q.val() == QUIET {
                    self.step.d.next = Step::Gather;
                    self.timer.d.next = 0.into();
                }
            }
            Step::Gather => {
                if self.stopped.val().all() {
                    self.step.d.next = Step::Settle;
                    self.timer.d.next = 0.into();
                } else if !self.stopped.val().any() {
                    self.timer.d.next = 0.into();
                } else if self.timer.q.val() == MOST_SKEW {
                    self.step.d.next = Step::Shorten;
                }
            }
            Step::Settle => {
                self.tally.d.next = 0.into();
                if self.timer.q.val() == SETTLE {
                    self.step.d.next = Step::Confirm;
                }
            }
            Step::Confirm => {
                self.timer.d.next = 0.into();
                if self.broken.q.val() {
                    self.step.d.next = Step::Shorten;
                } else if self.tally.q.val().get_bit(2) {
                    self.step.d.next = Step::Aligned;
                    self.tally.d.next = 0.into();
                } else if self.whole.q.val() {
                    self.tally.d.next = (self.tally.q.val() << 1) | 1;
                }
            }
            Step::Aligned => {
                self.timer.d.next = 0.into();
                if self.broken.q.val() {
                    self.tally.d.next = (self.tally.q.val() << 1) | 1;
                    if self.tally.q.val().get_bit(2) {
                        self.step.d.next = Step::Shorten;
                    }
                } else if self.whole.q.val() {
                    self.tally.d.next = self.tally.q.val() >> 1;
                }
            }
        }
        if !self.all_in_sync.val() {
            self.step.d.next = Step::Shorten;
            self.timer.d.next = 0.into();
        }

        self.shortening.d.next = self.step.q.val() == Step::Shorten;
        self.gathering.d.next = self.step.q.val() == Step::Gather && !self.stopped.val().all();
        self.is_aligned.d.next = self.step.q.val() == Step::Aligned;
        self.shorten.next = self.shortening.q.val();
        self.gather.next = self.gathering.q.val();
        self.aligned.next = self.is_aligned.q.val();
    }
}
