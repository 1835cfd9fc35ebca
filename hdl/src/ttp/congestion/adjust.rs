use super::entry::*;
use crate::prelude::*;
use crate::ttp::types::{Count, Feedback};

/// Turns payloads into a [`Fixed`].
const SCALE: u64 = FRACTION_BITS as u64;
/// What a round without a cut adds: half a payload.
const STEP: u64 = 1 << (FRACTION_BITS - 1);
/// The rounds for which congestion stops a window from doubling.
const WARY_ROUNDS: u64 = 15;

/// The second half of a visit: the rules of `docs/reference/congestion.md`. Combinational.
#[derive(Module, Default)]
pub struct Adjust {
    pub first_window: Signal<In, Count>,
    pub feedback: Signal<In, Feedback>,
    pub signs: Signal<In, Signs>,
    pub old: Signal<In, Course>,
    pub updated: Signal<Out, Course>,
    /// The window, in whole payloads.
    pub allowance: Signal<Out, Allowance>,
    queued: Signal<Local, Bit>,
    lost: Signal<Local, Bit>,
    /// A loss now is put down to congestion.
    crowded: Signal<Local, Bit>,
    strike: Signal<Local, Bit>,
    cuts: Signal<Local, Bit>,
    /// No cut brings the round trip down, so the path is longer than it seemed.
    relearns: Signal<Local, Bit>,
    cut: Signal<Local, Fixed>,
    growth: Signal<Local, Fixed>,
}

impl Logic for Adjust {
    #[hdl_gen]
    fn update(&mut self) {
        self.queued.next = self.feedback.val().congested
            || self.signs.val().queued
            || (self.old.val().queued && !self.signs.val().timed);
        self.lost.next = self.feedback.val().nacked || self.feedback.val().timed_out;
        self.crowded.next = self.queued.val() || !self.old.val().measured;
        self.strike.next = self.signs.val().late && !self.old.val().held;
        self.cuts.next = self.lost.val()
            || self.strike.val()
            || (self.feedback.val().congested && !self.old.val().held);
        self.relearns.next = self.strike.val() && self.old.val().strikes.all();

        if self.feedback.val().timed_out {
            self.cut.next = self.old.val().window >> 1;
        } else if self.signs.val().very_late || (self.feedback.val().nacked && self.crowded.val()) {
            self.cut.next = self.old.val().window >> 2;
        } else {
            self.cut.next = self.old.val().window >> 3;
        }
        if !self.old.val().wary.any() && !self.queued.val() && !self.signs.val().late {
            self.growth.next = bit_cast::<19, 15>(self.feedback.val().gain) << SCALE;
        } else if self.signs.val().round_ends && !self.old.val().held {
            self.growth.next = STEP.into();
        } else {
            self.growth.next = 0.into();
        }

        self.updated.next = self.old.val();
        if self.feedback.val().fresh || self.feedback.val().begins {
            self.updated.next.window = bit_cast::<19, 15>(self.first_window.val()) << SCALE;
        } else if self.cuts.val() && self.signs.val().can_shrink {
            self.updated.next.window = self.old.val().window - self.cut.val();
        } else if !self.cuts.val() && self.signs.val().wanting {
            self.updated.next.window = self.old.val().window + self.growth.val();
        }
        self.allowance.next.window = self.updated.val().window.get_bits::<15>(FRACTION_BITS);

        comment!("Rounds.");
        self.updated.next.due = self.old.val().due - self.feedback.val().gain;
        if self.cuts.val() || self.signs.val().round_ends {
            self.updated.next.due = self.old.val().window.get_bits::<15>(FRACTION_BITS);
            self.updated.next.held = self.cuts.val();
        }
        if self.relearns.val() {
            self.updated.next.wary = 0.into();
        } else if self.strike.val() || (self.cuts.val() && self.crowded.val()) {
            self.updated.next.wary = WARY_ROUNDS.into();
        } else if self.signs.val().round_ends && self.old.val().wary.any() {
            self.updated.next.wary = self.old.val().wary - 1;
        }

        comment!(
            "The path. A latecomer finds a queue in place, and must not take it for distance."
        );
        self.updated.next.queued = self.queued.val();
        if self.signs.val().record || self.relearns.val() {
            self.updated.next.measured = true;
            self.updated.next.lowest = self.signs.val().lowest;
            self.updated.next.clear = self.signs.val().clear;
            self.updated.next.far_target = self.signs.val().far_target;
        }
        self.updated.next.far = self.relearns.val()
            || (self.signs.val().twice_target && !self.old.val().measured)
            || self.signs.val().far;
        comment!("A path as long as the target meets it now and then, which must not excuse it.");
        if self.strike.val() {
            self.updated.next.strikes = self.old.val().strikes + 1;
        } else if self.signs.val().timed
            && !self.signs.val().late
            && (self.signs.val().near || self.signs.val().far)
        {
            self.updated.next.strikes = 0.into();
        }
    }
}
