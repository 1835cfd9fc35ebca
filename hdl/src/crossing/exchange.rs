use super::Synchronizer;
use crate::build::constant;
use crate::prelude::*;

type Cycles = Bits<16>;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    /// Until the far side has reset its state.
    Clearing,
    /// Until it has let go again.
    Releasing,
    Running,
}

/// Swaps two records between two clocks, over and over, and keeps the state behind them in step.
///
/// The near side holds a record still and toggles `request`. The far side takes it, holds its own
/// and toggles `answer`. A round takes up to four cycles of each clock.
///
/// A reset of either side, or a far clock that stops, ends the session: both sides are told to
/// clear their state, and neither hears of the other again until both have.
#[derive(Module, Default)]
pub struct Exchange<Near: Synth, Far: Synth> {
    /// The near clock.
    pub clock: Signal<In, Domain>,
    /// Ends the session, and holds off the next.
    pub restart: Signal<In, Bit>,
    /// While this is low, hold the near state in reset and ignore `received`.
    pub up: Signal<Out, Bit>,
    /// For the far side.
    pub sent: Signal<In, Near>,
    /// From the far side.
    pub received: Signal<Out, Far>,
    /// The far clock.
    pub far_clock: Signal<In, Domain>,
    /// The session is ending: begin nothing new.
    pub far_stopping: Signal<Out, Bit>,
    /// Puts off `far_down`, to finish what has begun.
    pub far_busy: Signal<In, Bit>,
    /// While this is high, hold the far state in reset.
    pub far_down: Signal<Out, Bit>,
    /// For the near side.
    pub far_sent: Signal<In, Far>,
    /// From the near side. A session starts with zeros.
    pub far_received: Signal<Out, Near>,

    phase: Reg<Phase>,
    waited: Reg<Cycles>,
    clear: Reg<Bit>,
    request: Reg<Bit>,
    cdc_held_request: Reg<Near>,
    cleared_seen: Synchronizer<Bit>,
    answer_seen: Synchronizer<Bit>,
    answered: Reg<Bit>,
    near_copy: Reg<Far>,
    live: Reg<Bit>,

    clear_seen: Synchronizer<Bit>,
    request_seen: Synchronizer<Bit>,
    /// The far side was reset, and the near side has not cleared it since.
    halted: Reg<Bit>,
    stopping: Reg<Bit>,
    down: Reg<Bit>,
    cleared: Reg<Bit>,
    answer: Reg<Bit>,
    cdc_held_answer: Reg<Far>,
    cdc_held_live: Reg<Bit>,
    far_copy: Reg<Near>,

    patience: Const<Cycles>,
    blank: Const<Near>,
}

impl<Near: Clip, Far: Clip> Exchange<Near, Far> {
    /// The far clock counts as stopped after `patience` near cycles without an answer.
    pub fn new(widths: &Widths, patience: usize) -> Self {
        Self {
            waited: Reg::default().narrow(clog2(patience + 1)),
            clear: Reg::reset_to(true),
            cdc_held_request: Reg::no_reset().fit(widths),
            near_copy: Reg::no_reset().fit(widths),
            halted: Reg::reset_to(true),
            stopping: Reg::reset_to(true),
            down: Reg::reset_to(true),
            cleared: Reg::reset_to(true),
            // The far side answers even in reset, since a jump of `answer` would pass for one.
            answer: Reg::no_reset(),
            cdc_held_answer: Reg::no_reset().fit(widths),
            cdc_held_live: Reg::no_reset(),
            far_copy: Reg::no_reset().fit(widths),
            patience: constant(patience),
            ..Self::default()
        }
    }
}

impl<Near: Synth, Far: Synth> Logic for Exchange<Near, Far> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, clear, request, cdc_held_request);
        dff_setup!(self, clock, near_copy, live);
        clock!(self, clock, waited, answered, cleared_seen, answer_seen);
        self.cleared_seen.foreign.next = self.cleared.q.val();
        self.answer_seen.foreign.next = self.answer.q.val();
        self.up.next = self.live.q.val();
        self.received.next = self.near_copy.q.val();

        self.waited.d.next = self.waited.q.val() + 1;
        self.answered.d.next = false;
        match self.phase.q.val() {
            Phase::Clearing => {
                comment!("After a short reset, `cleared_seen` is at first older than `clear`.");
                if self.cleared_seen.settled.val()
                    && self.waited.q.val().get_bit(2)
                    && !self.restart.val()
                {
                    self.clear.d.next = false;
                    self.phase.d.next = Phase::Releasing;
                }
            }
            Phase::Releasing => {
                self.waited.d.next = 0.into();
                if !self.cleared_seen.settled.val() && !self.answer_seen.settled.val() {
                    self.cdc_held_request.d.next = self.sent.val();
                    self.request.d.next = true;
                    self.phase.d.next = Phase::Running;
                }
            }
            Phase::Running => {
                if self.answer_seen.settled.val() == self.request.q.val() {
                    self.near_copy.d.next = self.cdc_held_answer.q.val();
                    self.live.d.next = self.cdc_held_live.q.val();
                    self.answered.d.next = true;
                    self.cdc_held_request.d.next = self.sent.val();
                    self.request.d.next = !self.request.q.val();
                    self.waited.d.next = 0.into();
                }
                if self.restart.val()
                    || self.waited.q.val() == self.patience.val()
                    || (self.answered.q.val() && !self.live.q.val())
                {
                    self.live.d.next = false;
                    self.request.d.next = false;
                    self.clear.d.next = true;
                    self.phase.d.next = Phase::Clearing;
                }
            }
        }

        dff_setup!(self, far_clock, cdc_held_answer, cdc_held_live, far_copy);
        clock!(self, far_clock, clear_seen, request_seen, answer);
        clock!(self, far_clock, halted, stopping, down, cleared);
        self.clear_seen.foreign.next = self.clear.q.val();
        self.request_seen.foreign.next = self.request.q.val();
        self.far_stopping.next = self.stopping.q.val();
        self.far_down.next = self.down.q.val();
        self.far_received.next = self.far_copy.q.val();

        self.halted.d.next = self.halted.q.val() && !self.clear_seen.settled.val();
        self.stopping.d.next = self.halted.q.val() || self.clear_seen.settled.val();
        self.down.d.next = self.stopping.q.val() && !self.far_busy.val();
        self.cleared.d.next = self.clear_seen.settled.val() && self.down.q.val();
        self.answer.d.next = self.request_seen.settled.val();
        if self.request_seen.settled.val() != self.answer.q.val() {
            self.cdc_held_live.d.next = false;
            if !self.stopping.q.val() && !self.down.q.val() {
                self.cdc_held_live.d.next = true;
                self.cdc_held_answer.d.next = self.far_sent.val();
                self.far_copy.d.next = self.cdc_held_request.q.val();
            }
        }
        if self.down.q.val() {
            self.far_copy.d.next = self.blank.val();
        }
    }
}
