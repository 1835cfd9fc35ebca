use ttpgen_spec::link::framed::{TAG_BYTES, TAG_OFFSET};

use super::super::format::{ADDRESS_BITS, TAG_BITS};
use super::Outcome;
use crate::prelude::*;
use crate::stream::Beat;

/// Removes a tag that is part of the first beat. Later bytes move down, so each beat waits for the
/// next to fill it up.
///
/// A frame ends a cycle after it does on `received`. Reset forgets the frame under way.
#[derive(Module, Default)]
pub struct WideRemove<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, Bit>,
    pub received: Signal<In, Beat<W, K>>,
    /// It is its frame's first beat.
    pub first: Signal<In, Bit>,
    /// A tag starts in it.
    pub splits: Signal<In, Bit>,
    pub plain: Signal<Out, Beat<W, K>>,
    pub outcome: Signal<Out, Outcome>,
    waiting: Reg<Beat<W, K>>,
    /// `waiting` is the end of its frame, and leaves now.
    ending: Reg<Bit>,
    had_tag: Reg<Bit>,
    cut_short: Reg<Bit>,
    /// `waiting`, filled up.
    filled: Signal<Local, Bits<W>>,
    /// All that `received` has goes into that.
    absorbed: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize> WideRemove<W, K> {
    pub fn new() -> Self {
        Self {
            waiting: Reg::no_reset().fit(&Widths::from([("last", 0)])),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for WideRemove<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, had_tag, cut_short);
        clock!(self, clock, ending);
        self.filled.next = self.waiting.q.val().data;
        if self.had_tag.q.val() && !self.ending.q.val() {
            self.filled.next = ((self.waiting.q.val().data << TAG_BITS as u64) >> TAG_BITS as u64)
                | (self.received.val().data << (W - TAG_BITS) as u64);
        }
        self.absorbed.next = self.had_tag.q.val()
            && self.received.val().last
            && !(self.received.val().keep >> TAG_BYTES as u64).get_bit(0);
        self.ending.d.next = self.valid.val() && self.received.val().last;
        if self.valid.val() {
            self.waiting.d.next = self.received.val();
            self.cut_short.d.next = self.splits.val()
                && !(self.received.val().keep >> (TAG_OFFSET + TAG_BYTES) as u64).get_bit(0);
            if self.first.val() {
                self.had_tag.d.next = self.splits.val();
            }
            if self.splits.val() {
                self.waiting.d.next.data = bit_cast::<W, ADDRESS_BITS>(
                    self.received.val().data.get_bits::<ADDRESS_BITS>(0),
                ) | ((self.received.val().data
                    >> (ADDRESS_BITS + TAG_BITS) as u64)
                    << ADDRESS_BITS as u64);
                self.waiting.d.next.keep = (self.received.val().keep >> TAG_BYTES as u64) | 1;
            } else if self.absorbed.val() && !self.first.val() {
                self.waiting.d.next.data = self.filled.val();
                self.waiting.d.next.keep = !((!self.received.val().keep) << (K - TAG_BYTES) as u64);
            } else if self.had_tag.q.val() && !self.first.val() {
                self.waiting.d.next.data = self.received.val().data >> TAG_BITS as u64;
                self.waiting.d.next.keep = self.received.val().keep >> TAG_BYTES as u64;
            }
        }

        self.plain.next.data = self.filled.val();
        self.plain.next.keep = !bits::<K>(0);
        if self.ending.q.val() {
            self.plain.next.keep = self.waiting.q.val().keep;
        }
        self.plain.next.last = self.ending.q.val();
        self.outcome.next.valid =
            self.ending.q.val() || (self.valid.val() && !self.first.val() && !self.absorbed.val());
        self.outcome.next.had_tag = self.had_tag.q.val() && !self.cut_short.q.val();
        self.outcome.next.cut_short = self.cut_short.q.val();
    }
}
