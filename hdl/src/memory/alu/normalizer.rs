use super::types::*;
use crate::build::constant;
use crate::prelude::*;

/// The exponent of the largest finite numbers.
const HIGHEST: u64 = 254;

/// Decides one bit of a sum's `shift`, and moves the significand by it. Combinational.
#[derive(Module, Default)]
struct Lift<const S: usize> {
    sum: Signal<In, Unrounded<S>>,
    lifted: Signal<Out, Unrounded<S>>,
    /// The bits that the move would lose.
    top: Const<Bits<S>>,
    /// The exponent has the bit that is being decided.
    affordable: Signal<Local, Bit>,
    _place: usize,
}

impl<const S: usize> Lift<S> {
    fn new(place: usize) -> Self {
        let all = (1 << S) - 1;
        Self {
            top: constant(all & !(all >> (1 << place))),
            _place: place,
            ..Self::default()
        }
    }
}

impl<const S: usize> Logic for Lift<S> {
    #[hdl_gen]
    fn update(&mut self) {
        self.affordable.next = self.sum.val().exponent.get_bit(self._place);
        self.lifted.next = self.sum.val();
        if (self.sum.val().significand & self.top.val()).any() {
            self.lifted.next.at_limit = self.sum.val().at_limit && !self.affordable.val();
        } else if self.affordable.val() || !self.sum.val().at_limit {
            self.lifted.next.significand = self.sum.val().significand << (1 << self._place);
            self.lifted.next.shift = self.sum.val().shift.replace_bit(self._place, true);
        }
    }
}

/// Moves a sum's leading one to the top of its significand, or as far as its exponent allows, which
/// leaves it subnormal. Latency 3.
#[derive(Module, Default)]
pub struct Normalizer<const S: usize> {
    pub clock: Signal<In, Domain>,
    pub start: Signal<In, Bit>,
    pub sum: Signal<In, Unrounded<S>>,
    pub done: Signal<Out, Bit>,
    pub normal: Signal<Out, Unrounded<S>>,
    by_16: Lift<S>,
    by_8: Lift<S>,
    by_4: Lift<S>,
    by_2: Lift<S>,
    by_1: Lift<S>,
    busy: Reg<Bits<3>>,
    after_16: Reg<Unrounded<S>>,
    after_4: Reg<Unrounded<S>>,
    after_1: Reg<Unrounded<S>>,
}

impl<const S: usize> Normalizer<S> {
    pub fn new() -> Self {
        Self {
            by_16: Lift::new(4),
            by_8: Lift::new(3),
            by_4: Lift::new(2),
            by_2: Lift::new(1),
            by_1: Lift::new(0),
            after_16: Reg::no_reset(),
            after_4: Reg::no_reset(),
            after_1: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const S: usize> Logic for Normalizer<S> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy, after_16, after_4, after_1);
        self.busy.d.next = (self.busy.q.val() << 1).replace_bit(0, self.start.val());
        self.done.next = self.busy.q.val().get_bit(2);
        self.normal.next = self.after_1.q.val();

        self.by_16.sum.next = self.sum.val();
        self.by_8.sum.next = self.after_16.q.val();
        self.by_4.sum.next = self.by_8.lifted.val();
        self.by_2.sum.next = self.after_4.q.val();
        self.by_1.sum.next = self.by_2.lifted.val();
        if self.start.val() {
            self.after_16.d.next = self.by_16.lifted.val();
            if self.sum.val().exponent == HIGHEST && self.sum.val().significand.get_bit(S - 1) {
                self.after_16.d.next.infinite = true;
            }
        }
        if self.busy.q.val().get_bit(0) {
            self.after_4.d.next = self.by_4.lifted.val();
        }
        if self.busy.q.val().get_bit(1) {
            self.after_1.d.next = self.by_1.lifted.val();
        }
    }
}
