use super::adder::Adder;
use super::normalizer::Normalizer;
use super::order::Order;
use super::rounder::Rounder;
use super::types::Mode;
use crate::prelude::*;

/// Combines two numbers of `N` bits in every cycle. Latency 12.
#[derive(Module, Default)]
struct Combiner<const N: usize, const S: usize> {
    clock: Signal<In, Domain>,
    mode: Signal<In, Mode>,
    start: Signal<In, Bit>,
    old: Signal<In, Bits<N>>,
    fresh: Signal<In, Bits<N>>,
    done: Signal<Out, Bit>,
    combined: Signal<Out, Bits<N>>,
    order: Order<N>,
    adder: Adder<N, S>,
    normalizer: Normalizer<S>,
    rounder: Rounder<N, S>,
}

impl<const N: usize, const S: usize> Combiner<N, S> {
    fn new() -> Self {
        Self {
            order: Order::new(),
            adder: Adder::new(),
            normalizer: Normalizer::new(),
            rounder: Rounder::new(),
            ..Self::default()
        }
    }
}

impl<const N: usize, const S: usize> Logic for Combiner<N, S> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, order, adder, normalizer, rounder);
        self.order.mode.next = self.mode.val();
        self.order.start.next = self.start.val();
        self.order.old.next = self.old.val();
        self.order.fresh.next = self.fresh.val();
        self.adder.start.next = self.order.done.val();
        self.adder.terms.next = self.order.terms.val();
        self.normalizer.start.next = self.adder.done.val();
        self.normalizer.sum.next = self.adder.sum.val();
        self.rounder.halved.next = self.mode.val().halved;
        self.rounder.start.next = self.normalizer.done.val();
        self.rounder.sum.next = self.normalizer.normal.val();
        self.done.next = self.rounder.done.val();
        self.combined.next = self.rounder.number.val();
    }
}

/// Reduces 32 bits of a beat: one int32, one FP32 or two BF16s.
///
/// Latency 12, and it never stalls. Reset empties it.
#[derive(Module, Default)]
pub struct ReducerLane {
    pub clock: Signal<In, Domain>,
    /// Stable from `start` to `done`.
    pub mode: Signal<In, Mode>,
    pub start: Signal<In, Bit>,
    pub old: Signal<In, Bits<32>>,
    pub fresh: Signal<In, Bits<32>>,
    pub done: Signal<Out, Bit>,
    pub combined: Signal<Out, Bits<32>>,
    whole: Combiner<32, 28>,
    lower: Combiner<16, 12>,
}

impl ReducerLane {
    pub fn new() -> Self {
        Self {
            whole: Combiner::new(),
            lower: Combiner::new(),
            ..Self::default()
        }
    }
}

impl Logic for ReducerLane {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, whole, lower);
        self.whole.mode.next = self.mode.val();
        self.whole.start.next = self.start.val();
        self.whole.old.next = self.old.val();
        self.whole.fresh.next = self.fresh.val();

        self.lower.mode.next = self.mode.val();
        self.lower.mode.next.floating = true;
        self.lower.mode.next.halved = false;
        self.lower.start.next = self.start.val() && self.mode.val().halved;
        self.lower.old.next = bit_cast::<16, 32>(self.old.val());
        self.lower.fresh.next = bit_cast::<16, 32>(self.fresh.val());

        self.done.next = self.whole.done.val();
        self.combined.next = self.whole.combined.val();
        if self.lower.done.val() {
            self.combined.next = (self.whole.combined.val() & 0xFFFF_0000)
                | bit_cast::<32, 16>(self.lower.combined.val());
        }
    }
}
