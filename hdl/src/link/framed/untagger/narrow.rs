use ttpgen_spec::link::framed::{TAG_BYTES, TAG_OFFSET};

use super::Outcome;
use crate::build::constant;
use crate::prelude::*;
use crate::stream::Beat;

/// Removes a tag that is a whole number of beats. It starts, and ends, four bytes before the end of
/// one.
///
/// Latency 1. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct NarrowRemove<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, Bit>,
    pub received: Signal<In, Beat<W, K>>,
    /// The number of that beat in its frame.
    pub number: Signal<In, Bits<8>>,
    /// A tag starts in it.
    pub splits: Signal<In, Bit>,
    pub plain: Signal<Out, Beat<W, K>>,
    pub outcome: Signal<Out, Outcome>,
    beat: Reg<Beat<W, K>>,
    state: Reg<Outcome>,
    in_tag: Reg<Bit>,
    rejoins: Signal<Local, Bit>,
    rejoin_beat: Const<Bits<8>>,
}

impl<const W: usize, const K: usize> NarrowRemove<W, K> {
    pub fn new() -> Self {
        Self {
            beat: Reg::no_reset(),
            rejoin_beat: constant((TAG_OFFSET + TAG_BYTES) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for NarrowRemove<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, state, in_tag);
        self.rejoins.next = self.in_tag.q.val() && self.number.val() == self.rejoin_beat.val();
        self.state.d.next.valid = false;
        if self.valid.val() {
            self.beat.d.next = self.received.val();
            if self.in_tag.q.val() {
                self.beat.d.next.data = ((self.beat.q.val().data << 32) >> 32)
                    | ((self.received.val().data >> (W - 32) as u64) << (W - 32) as u64);
            }
            self.in_tag.d.next = (self.splits.val()
                || (self.in_tag.q.val() && !self.rejoins.val()))
                && !self.received.val().last;
            self.state.d.next.valid = !self.in_tag.d.val();
            self.state.d.next.cut_short = self.splits.val() || self.in_tag.q.val();
            self.state.d.next.had_tag =
                self.rejoins.val() || (self.state.q.val().had_tag && self.number.val().any());
        }
        self.plain.next = self.beat.q.val();
        self.outcome.next = self.state.q.val();
    }
}
