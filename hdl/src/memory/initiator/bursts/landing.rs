use ttpgen_spec::memory::load_beats;

use crate::build::{Shift, constant, several};
use crate::memory::local::{Extent, JOBS, WritePort};
use crate::prelude::*;
use crate::stream::{Address, Queue};

/// The memory in which the data of loads waits for its turn.
///
/// A chunk is written as it comes, and a read takes a cycle. Reset forgets the extents under way.
#[derive(Module, Default)]
pub struct Landing<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// An extent's `mark` says that it is the first of its load. The others start with a word.
    pub port: WritePort<W, K>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Address>,
    pub read_data: Signal<Out, Bits<W>>,
    extents: Queue<Extent>,
    /// The chunk's place in its extent.
    beat: Reg<Address>,
    words: Vec<Ram<Bits<64>>>,
    /// The word is at or after the chunk's first byte, or nothing of its load comes before.
    written: Signal<Local, Bit>,
    lane_bits: Const<Shift>,
}

impl<const W: usize, const K: usize> Landing<W, K> {
    pub fn new() -> Self {
        let depth = load_beats(K);
        let widths = Widths::from([("address", clog2(depth * K)), ("last", 0)]);
        Self {
            extents: Queue::new(JOBS, |extents| extents.fit(&widths)),
            beat: Reg::default().narrow(8),
            words: several(K / 8, |_| Ram::new(depth).block()),
            lane_bits: constant(clog2(K)),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Landing<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat);
        clock!(self, clock, extents);
        self.port.extents.ready.next = true;
        self.extents.push.next = self.port.extents.valid.val();
        self.extents.item.next = self.port.extents.data.val();
        self.port.chunks.ready.next = true;
        self.port.stored.next.valid =
            self.port.chunks.valid.val() && self.port.chunks.data.val().last;
        self.port.stored.next.fault = false;
        self.port.stored.next.cut = self.port.chunks.data.val().cut;
        self.extents.source.ready.next = self.port.stored.val().valid;
        if self.port.stored.val().valid {
            self.beat.d.next = 0.into();
        } else if self.port.chunks.valid.val() {
            self.beat.d.next = self.beat.q.val() + 1;
        }

        self.written.next = self.extents.source.data.val().mark;
        self.read_data.next = 0.into();
        for word in 0..self.words.len() {
            clock!(self, clock, words[word]);
            self.written.next =
                self.written.val() || self.port.chunks.data.val().keep.get_bit(8 * word);
            self.words[word].write.next = self.port.chunks.valid.val() && self.written.val();
            self.words[word].write_address.next =
                (self.extents.source.data.val().address >> self.lane_bits.val()).get_bits::<20>(0)
                    + self.beat.q.val();
            self.words[word].write_data.next =
                self.port.chunks.data.val().data.get_bits::<64>(64 * word);
            self.words[word].read.next = self.read.val();
            self.words[word].read_address.next = self.read_address.val();
            self.read_data.next = self.read_data.val()
                | (bit_cast::<W, 64>(self.words[word].read_data.val()) << (64 * word) as u64);
        }
    }
}
