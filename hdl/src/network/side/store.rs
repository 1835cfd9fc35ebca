use ttpgen_spec::header::MAX_FRAME_BYTES;

use crate::build::constant;
use crate::prelude::*;
use crate::stream::{Beat, Fifo, Source};

/// Room for two of the longest frames.
const QUEUE_BYTES: usize = 4096;
/// Beats that can be pushed after `has_room` should have fallen.
const HEADROOM: usize = 6;

/// What became of a frame. One flag is high with its last beat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outcome {
    pub kept: Bit,
    pub oversize: Bit,
    pub spoiled: Bit,
}

/// A queue of whole frames: one shows only once it has ended, and then has no pause.
///
/// Reset empties it, and takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct SideStore<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub beat: Signal<In, Beat<W, K>>,
    /// With `push`: drop this beat's frame.
    pub spoil: Signal<In, Bit>,
    pub has_room: Signal<Out, Bit>,
    pub outcome: Signal<Out, Outcome>,
    pub source: Source<Beat<W, K>>,
    beats: Fifo<Beat<W, K>>,
    /// Beats so far, up to the most that a frame may have.
    length: Reg<Bits<8>>,
    spoiled: Reg<Bit>,
    too_long: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    longest: Const<Bits<8>>,
}

impl<const W: usize, const K: usize> SideStore<W, K> {
    pub fn new() -> Self {
        Self {
            beats: Fifo::new(QUEUE_BYTES / K, HEADROOM, &Widths::default()),
            longest: constant(MAX_FRAME_BYTES / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for SideStore<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, length, spoiled);
        clock!(self, clock, beats);
        self.too_long.next = self.length.q.val() == self.longest.val();
        self.ends.next = self.push.val() && self.beat.val().last;
        self.beats.item.next = self.beat.val();
        self.beats.restart.next = !self.length.q.val().any();
        self.beats.push.next =
            self.push.val() && !self.spoil.val() && !self.spoiled.q.val() && !self.too_long.val();
        self.outcome.next.kept = self.ends.val() && self.beats.push.val();
        self.outcome.next.oversize = self.ends.val() && self.too_long.val();
        self.outcome.next.spoiled =
            self.ends.val() && !self.beats.push.val() && !self.too_long.val();
        self.beats.commit.next = self.outcome.val().kept;
        self.has_room.next = self.beats.has_room.val();
        Source::<Beat<W, K>>::link(&mut self.source, &mut self.beats.source);

        if self.ends.val() {
            self.length.d.next = 0.into();
            self.spoiled.d.next = false;
        } else if self.push.val() && !self.too_long.val() {
            self.length.d.next = self.length.q.val() + 1;
            self.spoiled.d.next = self.spoiled.q.val() || self.spoil.val();
        }
    }
}
