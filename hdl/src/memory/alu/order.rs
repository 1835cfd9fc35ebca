use super::types::*;
use crate::prelude::*;

/// Turns any reduction into two terms of a floating-point sum, with one comparison. Latency 3.
#[derive(Module, Default)]
pub struct Order<const N: usize> {
    pub clock: Signal<In, Domain>,
    pub mode: Signal<In, Mode>,
    pub start: Signal<In, Bit>,
    pub old: Signal<In, Bits<N>>,
    pub fresh: Signal<In, Bits<N>>,
    pub done: Signal<Out, Bit>,
    pub terms: Signal<Out, Terms<N>>,
    busy: Reg<Bits<3>>,
    held_mode: Reg<Mode>,
    left: Reg<Bits<N>>,
    right: Reg<Bits<N>>,
    /// `right` in a sum of integers, and otherwise 0.
    addend: Reg<Bits<N>>,
    unsorted: Reg<Terms<N>>,
    swap: Reg<Bit>,
    sorted: Reg<Terms<N>>,
    left_negative: Signal<Local, Bit>,
    opposite: Signal<Local, Bit>,
    /// Its exponent is that of an infinity or a NaN.
    left_special: Signal<Local, Bit>,
    right_special: Signal<Local, Bit>,
    /// `left` has the smaller magnitude.
    smaller: Signal<Local, Bit>,
    float_sum: Signal<Local, Bit>,
}

impl<const N: usize> Order<N> {
    pub fn new() -> Self {
        Self {
            held_mode: Reg::no_reset(),
            left: Reg::no_reset(),
            right: Reg::no_reset(),
            addend: Reg::no_reset(),
            unsorted: Reg::no_reset(),
            swap: Reg::no_reset(),
            sorted: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const N: usize> Logic for Order<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy, held_mode, left, right, addend);
        dff_setup!(self, clock, unsorted, swap, sorted);
        self.busy.d.next = (self.busy.q.val() << 1).replace_bit(0, self.start.val());
        self.done.next = self.busy.q.val().get_bit(2);
        self.terms.next = self.sorted.q.val();

        self.held_mode.d.next = self.mode.val();
        self.left.d.next = self.old.val();
        self.right.d.next = self.fresh.val();
        if self.mode.val().halved {
            self.left.d.next = (self.old.val() >> 16) << 16;
            self.right.d.next = (self.fresh.val() >> 16) << 16;
        }
        self.addend.d.next = 0.into();
        if self.mode.val().sum && !self.mode.val().floating {
            self.addend.d.next = self.fresh.val();
        }

        self.left_negative.next = self.left.q.val().get_bit(N - 1);
        self.opposite.next = self.left_negative.val() ^ self.right.q.val().get_bit(N - 1);
        self.left_special.next = self.left.q.val().get_bits::<8>(N - HEAD_BITS).all();
        self.right_special.next = self.right.q.val().get_bits::<8>(N - HEAD_BITS).all();
        comment!("Of equal magnitudes the positive one counts as larger, so x - x is +0.");
        self.smaller.next = (self.left.q.val() << 1)
            < (self.right.q.val() << 1).replace_bit(0, self.left_negative.val());
        self.float_sum.next = self.held_mode.q.val().sum && self.held_mode.q.val().floating;
        if self.busy.q.val().get_bit(0) {
            self.unsorted.d.next.major = self.left.q.val() + self.addend.q.val();
            self.unsorted.d.next.minor = self.right.q.val();
            self.unsorted.d.next.subtract = self.float_sum.val() && self.opposite.val();
            self.unsorted.d.next.infinite =
                self.float_sum.val() && (self.left_special.val() || self.right_special.val());
            self.unsorted.d.next.nan = self.held_mode.q.val().floating
                && ((self.left_special.val() && (self.left.q.val() << HEAD_BITS as u64).any())
                    || (self.right_special.val()
                        && (self.right.q.val() << HEAD_BITS as u64).any())
                    || (self.float_sum.val()
                        && self.opposite.val()
                        && self.left_special.val()
                        && self.right_special.val()));
            if self.held_mode.q.val().sum {
                self.swap.d.next = self.held_mode.q.val().floating && self.smaller.val();
            } else if self.opposite.val() {
                self.swap.d.next = self.held_mode.q.val().min ^ self.left_negative.val();
            } else {
                self.swap.d.next = self.held_mode.q.val().min
                    ^ self.smaller.val()
                    ^ (self.held_mode.q.val().floating && self.left_negative.val());
            }
        }

        if self.busy.q.val().get_bit(1) {
            self.sorted.d.next = self.unsorted.q.val();
            if self.swap.q.val() {
                self.sorted.d.next.major = self.unsorted.q.val().minor;
                self.sorted.d.next.minor = self.unsorted.q.val().major;
            }
            if !self.float_sum.val() {
                self.sorted.d.next.minor = 0.into();
            }
        }
    }
}
