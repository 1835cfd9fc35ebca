use ttpgen_spec::memory::PAGE_BITS;

use crate::build::{Shift, constant, several};
use crate::memory::axi::{Axi, DECERR};
use crate::memory::types::Page;
use crate::prelude::*;
use crate::stream::Address;

/// A burst that is under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Burst {
    active: Bit,
    /// The memory has its page.
    present: Bit,
    /// That of its next beat.
    word: Address,
}

/// A beat on its way to the write port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Store<const W: usize, const K: usize> {
    word: Address,
    data: Bits<W>,
    strobes: Bits<K>,
}

/// What goes with a response.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Reply {
    valid: Bit,
    last: Bit,
    present: Bit,
}

/// Block RAM at address 0, for the core's `m_axi_mem` only: ID 0, INCR bursts of the full width
/// within a page, and responses that never wait. Any address past its end gets DECERR.
///
/// It reads and writes a beat a cycle, with a pause between bursts. After reset it clears itself, a
/// word a cycle, before it takes an address.
#[derive(Module, Default)]
pub struct BlockMemory<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub axi: Axi<W, K>,
    /// One for each byte lane.
    lanes: Vec<Ram<Bits<8>>>,
    cleared: Reg<Bit>,
    writing: Reg<Burst>,
    store: Reg<Store<W, K>>,
    written: Reg<Reply>,
    reading: Reg<Burst>,
    /// The beats of that burst after the next.
    beats_left: Reg<Bits<8>>,
    fetched: Reg<Reply>,
    answered: Reg<Reply>,
    answer: Reg<Bits<W>>,
    fetches: Signal<Local, Bit>,
    word: Signal<Local, Bits<W>>,
    pages: Const<Page>,
    last_word: Const<Address>,
    lane_bits: Const<Shift>,
}

impl<const W: usize, const K: usize> BlockMemory<W, K> {
    /// A memory of whole pages.
    pub fn new(bytes: usize) -> Self {
        let words = bytes / K;
        let widths = Widths::from([("word", clog2(words))]);
        Self {
            lanes: several(K, |_| Ram::new(words).block()),
            writing: Reg::default().fit(&widths),
            store: Reg::no_reset().fit(&widths),
            reading: Reg::default().fit(&widths),
            answer: Reg::no_reset(),
            pages: constant(bytes >> PAGE_BITS),
            last_word: constant(words - 1),
            lane_bits: constant(clog2(K)),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for BlockMemory<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cleared, writing, store, written);
        dff_setup!(self, clock, reading, beats_left, fetched, answered, answer);

        self.axi.awready.next = self.cleared.q.val() && !self.writing.q.val().active;
        self.axi.wready.next = self.writing.q.val().active;
        self.store.d.next.word = self.writing.q.val().word;
        self.store.d.next.data = self.axi.wdata.val();
        self.store.d.next.strobes = 0.into();
        self.written.d.next.valid = false;
        self.written.d.next.present = self.writing.q.val().present;
        if !self.cleared.q.val() {
            self.store.d.next.data = 0.into();
            self.store.d.next.strobes = !bits::<K>(0);
            self.writing.d.next.word = self.writing.q.val().word + 1;
            self.cleared.d.next = self.writing.q.val().word == self.last_word.val();
        } else if !self.writing.q.val().active {
            self.writing.d.next.active = self.axi.awvalid.val();
            self.writing.d.next.present =
                self.axi.awaddr.val().get_bits::<36>(PAGE_BITS) < self.pages.val();
            self.writing.d.next.word =
                bit_cast::<20, 48>(self.axi.awaddr.val() >> self.lane_bits.val());
        } else if self.axi.wvalid.val() {
            if self.writing.q.val().present {
                self.store.d.next.strobes = self.axi.wstrb.val();
            }
            self.writing.d.next.word = self.writing.q.val().word + 1;
            self.writing.d.next.active = !self.axi.wlast.val();
            self.written.d.next.valid = self.axi.wlast.val();
        }
        self.axi.bid.next = 0.into();
        self.axi.bvalid.next = self.written.q.val().valid;
        self.axi.bresp.next = 0.into();
        if !self.written.q.val().present {
            self.axi.bresp.next = DECERR.into();
        }

        self.axi.arready.next = self.cleared.q.val() && !self.reading.q.val().active;
        comment!("A block RAM cannot read the word that it is writing.");
        self.fetches.next = self.reading.q.val().active
            && !(self.store.q.val().strobes.any()
                && self.store.q.val().word == self.reading.q.val().word);
        if !self.reading.q.val().active {
            self.reading.d.next.active = self.cleared.q.val() && self.axi.arvalid.val();
            self.reading.d.next.present =
                self.axi.araddr.val().get_bits::<36>(PAGE_BITS) < self.pages.val();
            self.reading.d.next.word =
                bit_cast::<20, 48>(self.axi.araddr.val() >> self.lane_bits.val());
            self.beats_left.d.next = self.axi.arlen.val();
        } else if self.fetches.val() {
            self.reading.d.next.active = self.beats_left.q.val().any();
            self.reading.d.next.word = self.reading.q.val().word + 1;
            self.beats_left.d.next = self.beats_left.q.val() - 1;
        }
        self.fetched.d.next.valid = self.fetches.val();
        self.fetched.d.next.last = !self.beats_left.q.val().any();
        self.fetched.d.next.present = self.reading.q.val().present;

        self.word.next = 0.into();
        for lane in 0..K {
            clock!(self, clock, lanes[lane]);
            self.lanes[lane].write.next = self.store.q.val().strobes.get_bit(lane);
            self.lanes[lane].write_address.next = self.store.q.val().word;
            self.lanes[lane].write_data.next = self.store.q.val().data.get_bits::<8>(lane * 8);
            self.lanes[lane].read.next = self.reading.q.val().active;
            self.lanes[lane].read_address.next = self.reading.q.val().word;
            self.word.next = (self.word.val() >> 8)
                | (bit_cast::<W, 8>(self.lanes[lane].read_data.val()) << (W - 8) as u64);
        }
        self.answered.d.next = self.fetched.q.val();
        self.answer.d.next = 0.into();
        if self.fetched.q.val().present {
            self.answer.d.next = self.word.val();
        }
        self.axi.rid.next = 0.into();
        self.axi.rvalid.next = self.answered.q.val().valid;
        self.axi.rlast.next = self.answered.q.val().last;
        self.axi.rdata.next = self.answer.q.val();
        self.axi.rresp.next = 0.into();
        if !self.answered.q.val().present {
            self.axi.rresp.next = DECERR.into();
        }
    }
}
