use ttpgen_spec::link::Plan;

use crate::build::{Shift, constant};
use crate::bus::Value;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Address, Skid, Source};

/// Words that can be written before `has_room` falls.
const LAG: usize = 4;

/// LLR's replay buffer: a ring of the frames that await an ACK.
///
/// A replay starts three cycles after it is asked for, and never pauses. Reset empties the ring.
#[derive(Module, Default)]
pub struct Store<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub flit: Signal<In, Flit<W, K>>,
    pub data_max: Signal<In, Value>,
    /// The longest frame would fit, and fewer than `data_max` bytes are stored.
    pub has_room: Signal<Out, Bit>,
    /// With `free`, a cycle later: forget the frames up to this one.
    pub free_seq: Signal<In, Sequence>,
    pub free: Signal<In, Bit>,
    pub clear: Signal<In, Bit>,
    /// Send all the frames again. Nothing may be pushed until `replaying` has fallen.
    pub replay: Signal<In, Bit>,
    pub replaying: Signal<Out, Bit>,
    /// Only the fields up to `last`, and `poisoned`, are kept.
    pub source: Source<Flit<W, K>>,
    words: Ram<Flit<W, K>>,
    /// For each frame, where the next one starts.
    ends: Ram<Address>,
    exit: Skid<Flit<W, K>>,
    tail: Reg<Address>,
    head: Reg<Address>,
    cursor: Reg<Address>,
    reading: Reg<Bit>,
    fetched: Reg<Bit>,
    level: Reg<Address>,
    roomy: Reg<Bit>,
    limit: Const<Address>,
    beat_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Store<W, K> {
    pub fn new(plan: &Plan) -> Self {
        let depth = plan.replay_bytes / K;
        let pointer = || Reg::default().narrow(clog2(depth) + 1);
        let kept = Widths::from([("charged", 0), ("vc", 0), ("eligible", 0), ("seq", 0)]);
        Self {
            words: Ram::new(depth).fit(&kept).block(),
            ends: Ram::new(plan.replay_frames())
                .narrow(clog2(depth) + 1)
                .block(),
            exit: Skid::new(&kept),
            tail: pointer(),
            head: pointer(),
            cursor: pointer(),
            level: pointer(),
            limit: constant(depth - plan.max_frame.div_ceil(K) - LAG),
            beat_shift: constant(clog2(K)),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Store<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, tail, head, cursor, reading, fetched, level, roomy
        );
        clock!(self, clock, words, ends, exit);
        self.words.write.next = self.push.val();
        self.words.write_address.next = self.tail.q.val();
        self.words.write_data.next = self.flit.val();
        self.ends.write.next = self.push.val() && self.flit.val().last;
        self.ends.write_address.next = self.flit.val().seq;
        self.ends.write_data.next = self.tail.q.val() + 1;
        if self.push.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }

        self.ends.read.next = true;
        self.ends.read_address.next = self.free_seq.val();
        if self.clear.val() {
            self.head.d.next = self.tail.q.val();
        } else if self.free.val() {
            self.head.d.next = self.ends.read_data.val();
        }
        self.level.d.next = self.tail.q.val() - self.head.q.val();
        self.roomy.d.next = self.level.q.val() <= self.limit.val()
            && (bit_cast::<32, 20>(self.level.q.val()) << self.beat_shift.val())
                < self.data_max.val();
        self.has_room.next = self.roomy.q.val();

        self.words.read.next = false;
        self.words.read_address.next = self.cursor.q.val();
        if !self.fetched.q.val() || self.exit.sink.ready.val() {
            self.reading.d.next = self.reading.q.val() && self.cursor.q.val() != self.tail.q.val();
            self.fetched.d.next = false;
            if self.reading.q.val() && self.cursor.q.val() != self.tail.q.val() {
                self.words.read.next = true;
                self.fetched.d.next = true;
                self.cursor.d.next = self.cursor.q.val() + 1;
            }
        }
        if self.replay.val() {
            self.cursor.d.next = self.head.q.val();
            self.reading.d.next = true;
        }
        self.exit.sink.data.next = self.words.read_data.val();
        self.exit.sink.valid.next = self.fetched.q.val();
        Source::<Flit<W, K>>::link(&mut self.source, &mut self.exit.source);
        self.replaying.next =
            self.reading.q.val() || self.fetched.q.val() || self.exit.source.valid.val();
    }
}
