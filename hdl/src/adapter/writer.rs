use crate::build::constant;
use crate::prelude::*;
use crate::stream::Address;

/// Words that can be written before `has_room` shows the first of them.
const HEADROOM: usize = 4;

/// What became of a frame. Each frame raises one flag, for one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Fate {
    pub kept: Bit,
    /// Part of it came while the queue was down.
    pub missed: Bit,
    pub bad: Bit,
    pub oversize: Bit,
    pub overflow: Bit,
}

/// Decides where each word of a frame goes in a queue, and whether the frame stays there.
///
/// `committed` passes a frame in the cycle after its last word. The sender must share the reset.
#[derive(Module, Default)]
pub struct QueueWriter {
    pub clock: Signal<In, Domain>,
    /// Empties the queue, and drops the frame under way up to its end.
    pub down: Signal<In, Bit>,
    pub push: Signal<In, Bit>,
    pub last: Signal<In, Bit>,
    /// With `last`: drop the frame.
    pub bad: Signal<In, Bit>,
    /// A word that is pushed without this drops its frame.
    pub has_room: Signal<Out, Bit>,
    /// How far the reader has come.
    pub freed: Signal<In, Address>,
    /// Where the last whole frame ends.
    pub committed: Signal<Out, Address>,
    pub write: Signal<Out, Bit>,
    pub address: Signal<Out, Address>,
    pub fate: Signal<Out, Fate>,
    tail: Reg<Address>,
    frames_end: Reg<Address>,
    level: Reg<Address>,
    roomy: Reg<Bit>,
    length: Reg<Address>,
    at_longest: Reg<Bit>,
    mid_frame: Reg<Bit>,
    dropping: Reg<Bit>,
    verdict: Reg<Fate>,
    fullest: Const<Address>,
    before_longest: Const<Address>,
    undecided: Const<Fate>,
}

impl QueueWriter {
    /// For a queue of `depth` words, a power of two, and frames of up to `longest`.
    pub fn new(depth: usize, longest: usize) -> Self {
        assert!(longest + HEADROOM < depth);
        let pointer = || Reg::no_reset().narrow(clog2(depth) + 1);
        Self {
            tail: pointer(),
            frames_end: pointer(),
            level: pointer(),
            length: Reg::default().narrow(clog2(longest + 1)),
            fullest: constant(depth - HEADROOM),
            before_longest: constant(longest - 1),
            ..Self::default()
        }
    }
}

impl Logic for QueueWriter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tail, frames_end, length, at_longest);
        dff_setup!(self, clock, mid_frame, dropping);
        clock!(self, clock, level, roomy, verdict);
        self.has_room.next = self.roomy.q.val();
        self.committed.next = self.frames_end.q.val();
        self.address.next = self.tail.q.val();
        self.fate.next = self.verdict.q.val();
        self.level.d.next = self.tail.q.val() - self.freed.val();
        self.roomy.d.next = self.level.q.val() < self.fullest.val();

        self.write.next = false;
        self.verdict.d.next = self.undecided.val();
        if self.dropping.q.val() {
            self.tail.d.next = self.frames_end.q.val();
        } else if self.down.val() {
            self.dropping.d.next = self.push.val() || self.mid_frame.q.val();
            self.verdict.d.next.missed = self.push.val() || self.mid_frame.q.val();
        } else if self.push.val() {
            if self.at_longest.q.val() || !self.roomy.q.val() {
                self.tail.d.next = self.frames_end.q.val();
                self.dropping.d.next = true;
                self.verdict.d.next.oversize = self.at_longest.q.val();
                self.verdict.d.next.overflow = !self.at_longest.q.val();
            } else if self.last.val() && self.bad.val() {
                self.tail.d.next = self.frames_end.q.val();
                self.verdict.d.next.bad = true;
            } else {
                self.write.next = true;
                self.tail.d.next = self.tail.q.val() + 1;
                if self.last.val() {
                    self.frames_end.d.next = self.tail.q.val() + 1;
                    self.verdict.d.next.kept = true;
                }
            }
        }

        if self.push.val() {
            self.mid_frame.d.next = !self.last.val();
            self.length.d.next = self.length.q.val() + 1;
            self.at_longest.d.next = self.length.q.val() == self.before_longest.val();
            if self.last.val() {
                self.length.d.next = 0.into();
                self.at_longest.d.next = false;
                self.dropping.d.next = false;
            }
        }
        if self.down.val() {
            self.tail.d.next = 0.into();
            self.frames_end.d.next = 0.into();
            self.level.d.next = 0.into();
        }
    }
}
