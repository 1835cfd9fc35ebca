use ttpgen_spec::memory::Atomic;

use crate::memory::types::{Chunk, Number, Parcel};
use crate::prelude::*;
use crate::stream::{Sink, Source};

const ADD: u64 = Atomic::Add.code() as u64;
const COMPARE_SWAP: u64 = Atomic::CompareSwap.code() as u64;
const MIN: u64 = Atomic::Min.code() as u64;
const MAX: u64 = Atomic::Max.code() as u64;
const AND: u64 = Atomic::And.code() as u64;
const OR: u64 = Atomic::Or.code() as u64;
const XOR: u64 = Atomic::Xor.code() as u64;
const MIN_UNSIGNED: u64 = Atomic::MinUnsigned.code() as u64;
const MAX_UNSIGNED: u64 = Atomic::MaxUnsigned.code() as u64;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Fetch,
    CompareLow,
    CompareHigh,
    Choose,
    Mix,
    Add,
    Offer,
}

/// What the operand and the old number give, bit by bit.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Mixture {
    Operand,
    And,
    Or,
    Xor,
}

/// Changes one number of 4 or 8 bytes in a beat from memory.
///
/// Latency 6, one at a time. Reset abandons it.
#[derive(Module, Default)]
pub struct AtomicUnit<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// A valid request, stable from when `old` is offered until `changed` has been taken.
    pub parcel: Signal<In, Parcel>,
    /// The beat that holds the number.
    pub old: Sink<Bits<W>>,
    /// Keeps the new number's bytes, or none if a compare-and-swap fails.
    pub changed: Source<Chunk<W, K>>,
    /// What memory held, from `changed.valid` until the next `old` is taken.
    pub found: Signal<Out, Number>,
    step: Reg<Step>,
    prior: Reg<Number>,
    /// In the halves compared so far: the old number is below the operand, as unsigned numbers.
    below: Reg<Bit>,
    /// The same for being equal to the comparand.
    equal: Reg<Bit>,
    /// They are signed numbers, and their signs differ.
    reversed: Reg<Bit>,
    mixture: Reg<Mixture>,
    /// The old number wins a min or a max.
    stays: Reg<Bit>,
    /// The new number is the sum of these two.
    mixed: Reg<Number>,
    addend: Reg<Number>,
    /// The new number, twice if it has 4 bytes.
    result: Reg<Number>,
    keep: Reg<Bits<K>>,
    wide: Signal<Local, Bit>,
    /// The lane of the number's first byte.
    lane: Signal<Local, Bits<6>>,
    word: Signal<Local, Number>,
    differences: Signal<Local, Number>,
    sum: Signal<Local, Number>,
    beat: Signal<Local, Bits<W>>,
    _words: usize,
}

impl<const W: usize, const K: usize> AtomicUnit<W, K> {
    pub fn new() -> Self {
        Self {
            prior: Reg::no_reset(),
            mixed: Reg::no_reset(),
            addend: Reg::no_reset(),
            result: Reg::no_reset(),
            keep: Reg::no_reset(),
            _words: W / 64,
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for AtomicUnit<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, prior, below, equal, reversed, mixture);
        dff_setup!(self, clock, stays, mixed, addend, result, keep);
        self.wide.next = self.parcel.val().last.get_bit(2);
        self.lane.next = bit_cast::<6, 48>(self.parcel.val().address) & (K - 4) as u64;
        self.word.next = 0.into();
        self.beat.next = 0.into();
        for word in 0..self._words {
            if self.lane.val() >> 3 == word as u64 {
                self.word.next = self.old.data.val().get_bits::<64>(word * 64);
            }
            self.beat.next = (self.beat.val() << 64) | bit_cast::<W, 64>(self.result.q.val());
        }
        self.differences.next = self.prior.q.val() ^ self.parcel.val().second;
        self.sum.next = self.mixed.q.val() + self.addend.q.val();

        self.old.ready.next = self.step.q.val() == Step::Fetch;
        self.found.next = self.prior.q.val();
        self.changed.valid.next = self.step.q.val() == Step::Offer;
        self.changed.data.next.data = self.beat.val();
        self.changed.data.next.keep = self.keep.q.val();
        self.changed.data.next.last = true;
        self.changed.data.next.cut = false;

        match self.step.q.val() {
            Step::Fetch => {
                if self.old.valid.val() {
                    self.prior.d.next = self.word.val();
                    if self.lane.val().get_bit(2) {
                        self.prior.d.next = self.word.val() >> 32;
                    } else if !self.wide.val() {
                        self.prior.d.next = self.word.val() & 0xFFFF_FFFF;
                    }
                    self.step.d.next = Step::CompareLow;
                }
            }
            Step::CompareLow => {
                self.below.d.next = self.prior.q.val().get_bits::<32>(0)
                    < self.parcel.val().operand.get_bits::<32>(0);
                self.equal.d.next = !self.differences.val().get_bits::<32>(0).any();
                self.reversed.d.next =
                    self.prior.q.val().get_bit(31) ^ self.parcel.val().operand.get_bit(31);
                self.step.d.next = Step::CompareHigh;
            }
            Step::CompareHigh => {
                if self.wide.val() {
                    self.below.d.next = self.prior.q.val().get_bits::<33>(31).replace_bit(0, false)
                        < (self.parcel.val().operand.get_bits::<33>(31))
                            .replace_bit(0, self.below.q.val());
                    self.equal.d.next = self.equal.q.val() && !(self.differences.val() >> 32).any();
                    self.reversed.d.next =
                        self.prior.q.val().get_bit(63) ^ self.parcel.val().operand.get_bit(63);
                }
                self.step.d.next = Step::Choose;
            }
            Step::Choose => {
                self.mixture.d.next = Mixture::Operand;
                self.stays.d.next = false;
                if self.parcel.val().detail == AND {
                    self.mixture.d.next = Mixture::And;
                } else if self.parcel.val().detail == OR {
                    self.mixture.d.next = Mixture::Or;
                } else if self.parcel.val().detail == XOR {
                    self.mixture.d.next = Mixture::Xor;
                } else if self.parcel.val().detail == MIN {
                    self.stays.d.next = self.below.q.val() ^ self.reversed.q.val();
                } else if self.parcel.val().detail == MAX {
                    self.stays.d.next = self.below.q.val() == self.reversed.q.val();
                } else if self.parcel.val().detail == MIN_UNSIGNED {
                    self.stays.d.next = self.below.q.val();
                } else if self.parcel.val().detail == MAX_UNSIGNED {
                    self.stays.d.next = !self.below.q.val();
                }
                self.step.d.next = Step::Mix;
            }
            Step::Mix => {
                match self.mixture.q.val() {
                    Mixture::Operand => self.mixed.d.next = self.parcel.val().operand,
                    Mixture::And => {
                        self.mixed.d.next = self.prior.q.val() & self.parcel.val().operand;
                    }
                    Mixture::Or => {
                        self.mixed.d.next = self.prior.q.val() | self.parcel.val().operand;
                    }
                    Mixture::Xor => {
                        self.mixed.d.next = self.prior.q.val() ^ self.parcel.val().operand;
                    }
                }
                if self.stays.q.val() {
                    self.mixed.d.next = 0.into();
                }
                self.addend.d.next = 0.into();
                if self.stays.q.val() || self.parcel.val().detail == ADD {
                    self.addend.d.next = self.prior.q.val();
                }
                self.step.d.next = Step::Add;
            }
            Step::Add => {
                if self.wide.val() {
                    self.result.d.next = self.sum.val();
                    self.keep.d.next = bits::<K>(0xFF) << (self.lane.val() & 0x38);
                } else {
                    self.result.d.next = (self.sum.val() << 32) | (self.sum.val() & 0xFFFF_FFFF);
                    self.keep.d.next = bits::<K>(0xF) << self.lane.val();
                }
                if self.parcel.val().detail == COMPARE_SWAP && !self.equal.q.val() {
                    self.keep.d.next = 0.into();
                }
                self.step.d.next = Step::Offer;
            }
            Step::Offer => {
                if self.changed.ready.val() {
                    self.step.d.next = Step::Fetch;
                }
            }
        }
    }
}
