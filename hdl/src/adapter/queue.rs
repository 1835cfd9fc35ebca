use ttpgen_spec::adapter::LONGEST_FRAME_BYTES;

use super::writer::{Fate, QueueWriter};
use crate::prelude::*;
use crate::stream::{Address, Beat};

/// How far one end of a queue has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Progress {
    pub place: Address,
}

/// The bits that `place` needs in a queue of `bytes`, with words of `K`.
pub fn place_widths<const K: usize>(bytes: usize) -> Widths {
    Widths::from([("place", clog2(bytes / K) + 1)])
}

/// A queue of whole frames between two clocks. Its owner carries `committed` across to `readable`,
/// and `head` back to `freed`.
///
/// A frame shows two cycles after `readable` has passed it, and then has no gap.
#[derive(Module, Default)]
pub struct FrameQueue<const W: usize, const K: usize> {
    pub write_clock: Signal<In, Domain>,
    /// Empties the writer's end, and drops the frame under way.
    pub write_down: Signal<In, Bit>,
    pub push: Signal<In, Bit>,
    pub beat: Signal<In, Beat<W, K>>,
    pub bad: Signal<In, Bit>,
    pub has_room: Signal<Out, Bit>,
    pub fate: Signal<Out, Fate>,
    pub committed: Signal<Out, Address>,
    pub freed: Signal<In, Address>,
    /// Its reset empties the reader's end.
    pub read_clock: Signal<In, Domain>,
    pub readable: Signal<In, Address>,
    pub head: Signal<Out, Address>,
    /// Replaces `word`, whether it is valid or not.
    pub advance: Signal<In, Bit>,
    pub word: Signal<Out, Beat<W, K>>,
    pub word_valid: Signal<Out, Bit>,
    writer: QueueWriter,
    /// The first byte is always in use, and without its bit a word fits the width of block RAM.
    words: TwoClockRam<Beat<W, K>>,
    next_read: Reg<Address>,
    fetched: Reg<Bit>,
    /// Block RAM is slow to drive its output, so no logic comes before this.
    landing: Reg<Beat<W, K>>,
    landed: Reg<Bit>,
}

impl<const W: usize, const K: usize> FrameQueue<W, K> {
    pub fn new(bytes: usize) -> Self {
        let depth = bytes / K;
        let stored = Widths::from([("keep", K - 1)]);
        Self {
            writer: QueueWriter::new(depth, LONGEST_FRAME_BYTES / K),
            words: TwoClockRam::new(depth).fit(&stored),
            next_read: Reg::default().narrow(clog2(depth) + 1),
            landing: Reg::no_reset().fit(&stored),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for FrameQueue<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, write_clock, writer);
        self.writer.down.next = self.write_down.val();
        self.writer.push.next = self.push.val();
        self.writer.last.next = self.beat.val().last;
        self.writer.bad.next = self.bad.val();
        self.writer.freed.next = self.freed.val();
        self.has_room.next = self.writer.has_room.val();
        self.fate.next = self.writer.fate.val();
        self.committed.next = self.writer.committed.val();
        self.words.write_clock.next = self.write_clock.val();
        self.words.write.next = self.writer.write.val();
        self.words.write_address.next = self.writer.address.val();
        self.words.write_data.next = self.beat.val();
        self.words.write_data.next.keep = self.beat.val().keep >> 1;

        dff_setup!(self, read_clock, next_read, fetched, landing, landed);
        self.words.read_clock.next = self.read_clock.val();
        self.words.read.next = self.advance.val();
        self.words.read_address.next = self.next_read.q.val();
        if self.advance.val() {
            self.fetched.d.next = false;
            if self.next_read.q.val() != self.readable.val() {
                self.fetched.d.next = true;
                self.next_read.d.next = self.next_read.q.val() + 1;
            }
            self.landing.d.next = self.words.read_data.val();
            self.landed.d.next = self.fetched.q.val();
        }
        self.head.next = self.next_read.q.val();
        self.word.next = self.landing.q.val();
        self.word.next.keep = (self.landing.q.val().keep << 1) | 1;
        self.word_valid.next = self.landed.q.val();
    }
}
