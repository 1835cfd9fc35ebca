use ttpgen_spec::memory::collective::{GRAIN_BITS, SLICE_BITS};

use super::types::*;
use crate::memory::types::Place;
use crate::prelude::*;
use crate::stream::Source;

/// The bits of the dividend: the last byte's number, less those bits that the smallest share spans.
const DIGITS: usize = 31 - GRAIN_BITS - SLICE_BITS;
const LAST_DIGIT: u64 = DIGITS as u64 - 1;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Load,
    Divide,
    Round,
    Walk,
    Measure,
    Clip,
    Offer,
}

/// Cuts the buffer into a share for each member, and lists their slices: first those of our own
/// share, and then of each before it, round and round. Slices past the buffer's end are empty.
///
/// The first takes 27 cycles and one for each member, and the others 3. Reset starts again.
#[derive(Module, Default)]
pub struct Carver {
    pub clock: Signal<In, Domain>,
    /// While this is low, it starts again.
    pub enabled: Signal<In, Bit>,
    pub plan: Signal<In, Plan>,
    /// The successor's buffer. `slices` follows it a cycle later.
    pub remote: Signal<In, Place>,
    pub slices: Source<Slice>,
    phase: Reg<Phase>,
    count: Reg<Rank>,
    /// The dividend leaves at the top as the quotient comes in.
    digits: Reg<Bits<DIGITS>>,
    remainder: Reg<Bits<11>>,
    /// The bytes of a whole slice.
    size: Reg<Word>,
    /// Where the last share starts, and this one, and the next to be sent.
    last_share: Reg<Word>,
    share: Reg<Word>,
    next_share: Reg<Word>,
    part: Reg<Bits<SLICE_BITS>>,
    offset: Reg<Word>,
    /// The bytes from there on. The top bit says that there are less than none.
    rest: Reg<Bits<33>>,
    slice: Reg<Slice>,
    trial: Signal<Local, Bits<11>>,
    fits: Signal<Local, Bit>,
    share_size: Signal<Local, Word>,
}

impl Logic for Carver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, count, digits, remainder, size);
        dff_setup!(self, clock, last_share, share, part, offset, slice);
        clock!(self, clock, next_share, rest);
        self.trial.next =
            (self.remainder.q.val() << 1).replace_bit(0, self.digits.q.val().get_bit(DIGITS - 1));
        self.fits.next = self.trial.val() > bit_cast::<11, 10>(self.plan.val().last_rank);
        self.share_size.next = self.size.q.val() << (SLICE_BITS as u64);
        self.next_share.d.next = self.share.q.val() - self.share_size.val();
        if !self.share.q.val().any() {
            self.next_share.d.next = self.last_share.q.val();
        }
        self.rest.d.next =
            bit_cast::<33, 32>(self.plan.val().length) - bit_cast::<33, 32>(self.offset.q.val());
        self.slice.d.next.local = self.plan.val().local + bit_cast::<48, 32>(self.offset.q.val());
        self.slice.d.next.remote = self.remote.val() + bit_cast::<48, 32>(self.offset.q.val());

        match self.phase.q.val() {
            Phase::Load => {
                self.digits.d.next =
                    (self.plan.val().length - 1).get_bits::<DIGITS>(GRAIN_BITS + SLICE_BITS);
                self.remainder.d.next = 0.into();
                self.count.d.next = 0.into();
                self.phase.d.next = Phase::Divide;
            }
            Phase::Divide => {
                self.digits.d.next = (self.digits.q.val() << 1).replace_bit(0, self.fits.val());
                self.remainder.d.next = self.trial.val();
                if self.fits.val() {
                    self.remainder.d.next =
                        self.trial.val() + !bit_cast::<11, 10>(self.plan.val().last_rank);
                }
                self.count.d.next = self.count.q.val() + 1;
                if self.count.q.val() == LAST_DIGIT {
                    self.phase.d.next = Phase::Round;
                }
            }
            Phase::Round => {
                self.size.d.next =
                    (bit_cast::<32, DIGITS>(self.digits.q.val()) + 1) << (GRAIN_BITS as u64);
                self.last_share.d.next = 0.into();
                self.count.d.next = 0.into();
                self.part.d.next = 0.into();
                self.phase.d.next = Phase::Walk;
            }
            Phase::Walk => {
                self.count.d.next = self.count.q.val() + 1;
                if self.count.q.val() == self.plan.val().rank {
                    self.share.d.next = self.last_share.q.val();
                    self.offset.d.next = self.last_share.q.val();
                }
                if self.count.q.val() == self.plan.val().last_rank {
                    self.phase.d.next = Phase::Measure;
                } else {
                    self.last_share.d.next = self.last_share.q.val() + self.share_size.val();
                }
            }
            Phase::Measure => self.phase.d.next = Phase::Clip,
            Phase::Clip => {
                self.slice.d.next.length = self.size.q.val();
                if self.rest.q.val().get_bit(32) {
                    self.slice.d.next.length = 0.into();
                } else if self.rest.q.val().get_bits::<32>(0) < self.size.q.val() {
                    self.slice.d.next.length = self.rest.q.val().get_bits::<32>(0);
                }
                self.phase.d.next = Phase::Offer;
            }
            Phase::Offer => {
                if self.slices.ready.val() {
                    self.part.d.next = self.part.q.val() + 1;
                    self.offset.d.next = self.offset.q.val() + self.size.q.val();
                    if self.part.q.val().all() {
                        self.share.d.next = self.next_share.q.val();
                        self.offset.d.next = self.next_share.q.val();
                    }
                    self.phase.d.next = Phase::Measure;
                }
            }
        }
        if !self.enabled.val() {
            self.phase.d.next = Phase::Load;
        }
        self.slices.valid.next = self.phase.q.val() == Phase::Offer;
        self.slices.data.next = self.slice.q.val();
    }
}
