use ttpgen_spec::link::framed::{TAG_BYTES, TAG_OFFSET};

use crate::build::constant;
use crate::prelude::*;
use crate::stream::{Beat, Image, ImageBeat};

/// Inserts a tag that is a whole number of beats, so that no byte changes its lane: the beat that
/// it splits is held while the tag goes by.
///
/// Combinational. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct NarrowInsert<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub plain: Signal<In, Beat<W, K>>,
    /// The frame gets a tag.
    pub tags: Signal<In, Bit>,
    /// The tag in its place, among zeros.
    pub tag: Signal<In, Image>,
    pub formed: Signal<Out, Beat<W, K>>,
    /// `plain` is needed for the next beat too.
    pub holds: Signal<Out, Bit>,
    /// `formed` is taken.
    pub moves: Signal<In, Bit>,
    slice: ImageBeat<W, K>,
    /// Counts the beats sent, until the tag has gone.
    beat: Reg<Bits<8>>,
    past_tag: Reg<Bit>,
    split_beat: Const<Bits<8>>,
    rejoin_beat: Const<Bits<8>>,
}

impl<const W: usize, const K: usize> NarrowInsert<W, K> {
    pub fn new() -> Self {
        Self {
            beat: Reg::default().narrow(2),
            split_beat: constant(TAG_OFFSET / K),
            rejoin_beat: constant((TAG_OFFSET + TAG_BYTES) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for NarrowInsert<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, past_tag);
        self.slice.image.next = self.tag.val();
        self.slice.beat.next = self.beat.q.val();
        self.formed.next = self.plain.val();
        self.holds.next = false;
        if self.tags.val() && !self.past_tag.q.val() {
            if self.beat.q.val() == self.split_beat.val() {
                self.formed.next.data =
                    self.slice.data.val() | ((self.plain.val().data << 32) >> 32);
                self.holds.next = true;
            } else if self.beat.q.val() == self.rejoin_beat.val() {
                self.formed.next.data = self.slice.data.val()
                    | ((self.plain.val().data >> (W - 32) as u64) << (W - 32) as u64);
            } else if self.beat.q.val() > self.split_beat.val() {
                self.formed.next.data = self.slice.data.val();
                self.holds.next = true;
            }
        }
        if self.moves.val() {
            self.beat.d.next = self.beat.q.val() + 1;
            if self.beat.q.val() == self.rejoin_beat.val() {
                self.past_tag.d.next = true;
            }
            if self.plain.val().last {
                self.past_tag.d.next = false;
                self.beat.d.next = 0.into();
            }
        }
    }
}
