use super::types::*;
use crate::build::several;
use crate::prelude::*;

/// Splits a number, and shows its hidden bit. Combinational.
#[derive(Module, Default)]
struct Unpack<const N: usize, const S: usize> {
    number: Signal<In, Bits<N>>,
    exponent: Signal<Out, Exponent>,
    significand: Signal<Out, Bits<S>>,
    normal: Signal<Local, Bit>,
}

impl<const N: usize, const S: usize> Logic for Unpack<N, S> {
    #[hdl_gen]
    fn update(&mut self) {
        self.exponent.next = self.number.val().get_bits::<8>(N - HEAD_BITS);
        self.normal.next = self.exponent.val().any();
        self.exponent.next = (self.exponent.val())
            .replace_bit(0, self.exponent.val().get_bit(0) || !self.normal.val());
        self.significand.next = bit_cast::<S, N>(self.number.val() << 3)
            .replace_bit(S - 2, self.normal.val())
            .replace_bit(S - 1, false);
    }
}

/// The minor term, on its way to the major one's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Minor<const S: usize> {
    significand: Bits<S>,
    /// How far right it must move.
    distance: Exponent,
    subtract: Bit,
}

/// Brings two terms to one scale, and adds or subtracts their significands. Latency 4.
#[derive(Module, Default)]
pub struct Adder<const N: usize, const S: usize> {
    pub clock: Signal<In, Domain>,
    pub start: Signal<In, Bit>,
    pub terms: Signal<In, Terms<N>>,
    pub done: Signal<Out, Bit>,
    pub sum: Signal<Out, Unrounded<S>>,
    unpack_major: Unpack<N, S>,
    unpack_minor: Unpack<N, S>,
    busy: Reg<Bits<4>>,
    major: Vec<Reg<Unrounded<S>>>,
    minor: Vec<Reg<Minor<S>>>,
    total: Reg<Unrounded<S>>,
    /// The minor term after moves of 8 and 16 places, and after those of 1, 2 and 4.
    coarse: Signal<Local, Bits<32>>,
    fine: Signal<Local, Bits<32>>,
}

impl<const N: usize, const S: usize> Adder<N, S> {
    pub fn new() -> Self {
        Self {
            major: several(3, |_| Reg::no_reset()),
            minor: several(3, |_| Reg::no_reset()),
            total: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const N: usize, const S: usize> Logic for Adder<N, S> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy, total);
        for stage in 0..3 {
            dff_setup!(self, clock, major[stage], minor[stage]);
        }
        self.busy.d.next = (self.busy.q.val() << 1).replace_bit(0, self.start.val());
        self.done.next = self.busy.q.val().get_bit(3);
        self.sum.next = self.total.q.val();

        self.unpack_major.number.next = self.terms.val().major;
        self.unpack_minor.number.next = self.terms.val().minor;
        if self.start.val() {
            self.major[0].d.next.sign = self.terms.val().major.get_bit(N - 1);
            self.major[0].d.next.exponent = self.unpack_major.exponent.val();
            self.major[0].d.next.significand = self.unpack_major.significand.val();
            self.major[0].d.next.shift = 0.into();
            self.major[0].d.next.at_limit = !(self.unpack_major.exponent.val() >> 5).any();
            self.major[0].d.next.infinite = self.terms.val().infinite;
            self.major[0].d.next.nan = self.terms.val().nan;
            self.minor[0].d.next.significand = self.unpack_minor.significand.val();
            self.minor[0].d.next.distance =
                self.unpack_major.exponent.val() - self.unpack_minor.exponent.val();
            self.minor[0].d.next.subtract = self.terms.val().subtract;
        }

        self.coarse.next = bit_cast::<32, S>(self.minor[0].q.val().significand);
        for place in 3..5 {
            if self.minor[0].q.val().distance.get_bit(place) {
                self.coarse.next = (self.coarse.val() >> (1 << place))
                    .replace_bit(0, (self.coarse.val() << (31 - (1 << place))).any());
            }
        }
        if self.busy.q.val().get_bit(0) {
            self.major[1].d.next = self.major[0].q.val();
            self.minor[1].d.next = self.minor[0].q.val();
            self.minor[1].d.next.significand = bit_cast::<S, 32>(self.coarse.val());
            comment!("A term this small cannot move the sum to another number.");
            if (self.minor[0].q.val().distance >> 5).any() {
                self.minor[1].d.next.significand = 0.into();
            }
        }

        self.fine.next = bit_cast::<32, S>(self.minor[1].q.val().significand);
        for place in 0..3 {
            if self.minor[1].q.val().distance.get_bit(place) {
                self.fine.next = (self.fine.val() >> (1 << place))
                    .replace_bit(0, (self.fine.val() << (31 - (1 << place))).any());
            }
        }
        if self.busy.q.val().get_bit(1) {
            self.major[2].d.next = self.major[1].q.val();
            self.minor[2].d.next = self.minor[1].q.val();
            self.minor[2].d.next.significand = bit_cast::<S, 32>(self.fine.val());
            if self.minor[1].q.val().subtract {
                self.minor[2].d.next.significand = !bit_cast::<S, 32>(self.fine.val());
            }
        }

        if self.busy.q.val().get_bit(2) {
            self.total.d.next = self.major[2].q.val();
            self.total.d.next.significand = self.major[2].q.val().significand
                + self.minor[2].q.val().significand
                + self.minor[2].q.val().subtract;
        }
    }
}
