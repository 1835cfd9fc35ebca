use super::types::*;
use crate::prelude::*;

/// The lowest bit that a halved FP32 keeps.
const HALF: usize = 16;
/// The bits of a normalized significand that are below the fraction.
const SPARE: usize = 4;

/// Rounds a normalized sum to nearest even, and packs it. Latency 2.
#[derive(Module, Default)]
pub struct Rounder<const N: usize, const S: usize> {
    pub clock: Signal<In, Domain>,
    /// Round to the upper half of the number.
    pub halved: Signal<In, Bit>,
    pub start: Signal<In, Bit>,
    pub sum: Signal<In, Unrounded<S>>,
    pub done: Signal<Out, Bit>,
    pub number: Signal<Out, Bits<N>>,
    busy: Reg<Bits<2>>,
    /// The number without its hidden bit, and rounded toward zero.
    truncated: Reg<Bits<N>>,
    /// The hidden bit counts as one in the exponent, and rounding may carry into that too.
    increment: Reg<Bits<N>>,
    rounded: Reg<Bits<N>>,
    significand: Signal<Local, Bits<32>>,
    /// The significand has its leading one at the top.
    normal: Signal<Local, Bit>,
    exponent: Signal<Local, Exponent>,
    fraction: Signal<Local, Bits<N>>,
    step: Signal<Local, Bits<32>>,
}

impl<const N: usize, const S: usize> Rounder<N, S> {
    pub fn new() -> Self {
        Self {
            truncated: Reg::no_reset(),
            increment: Reg::no_reset(),
            rounded: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const N: usize, const S: usize> Logic for Rounder<N, S> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy, truncated, increment, rounded);
        self.busy.d.next = (self.busy.q.val() << 1).replace_bit(0, self.start.val());
        self.done.next = self.busy.q.val().get_bit(1);
        self.number.next = self.rounded.q.val();

        self.significand.next = bit_cast::<32, S>(self.sum.val().significand);
        self.normal.next = self.significand.val().get_bit(S - 1);
        self.fraction.next =
            bit_cast::<N, 32>(self.significand.val().replace_bit(S - 1, false) >> SPARE as u64);
        self.exponent.next = 0.into();
        if self.normal.val() {
            self.exponent.next = self.sum.val().exponent - bit_cast::<8, 5>(self.sum.val().shift);
        }

        comment!("Up if the first bit to go is set, and so is one below it or the last to stay.");
        self.step.next = bits::<32>(0).replace_bit(N - HEAD_BITS, self.normal.val());
        if self.halved.val() {
            self.step.next = self.step.val().replace_bit(
                HALF,
                self.significand.val().get_bit(HALF + SPARE - 1)
                    && (self.significand.val() & 0x17_FFFF).any(),
            );
        } else {
            self.step.next = self.step.val().replace_bit(
                0,
                self.significand.val().get_bit(SPARE - 1) && (self.significand.val() & 0x17).any(),
            );
        }

        if self.sum.val().infinite || self.sum.val().nan {
            self.exponent.next = 0xFF.into();
            self.fraction.next = bits::<N>(0).replace_bit(N - HEAD_BITS - 1, self.sum.val().nan);
            self.step.next = 0.into();
        }
        if self.start.val() {
            self.truncated.d.next = (self.fraction.val()
                | (bit_cast::<N, 8>(self.exponent.val()) << (N - HEAD_BITS) as u64))
                .replace_bit(N - 1, self.sum.val().sign && !self.sum.val().nan);
            self.increment.d.next = bit_cast::<N, 32>(self.step.val());
        }
        if self.busy.q.val().get_bit(0) {
            self.rounded.d.next = self.truncated.q.val() + self.increment.q.val();
        }
    }
}
