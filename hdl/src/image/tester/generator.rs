use ttpgen_spec::registers::TESTER_HEADER_BYTES;

use super::pattern::*;
use crate::build::{constant, several};
use crate::image::types::{Node, Outbound};
use crate::prelude::*;
use crate::stream::{KeepMask, Source};

type Size = Bits<11>;

/// What to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Run {
    /// A run starts when this rises, and stops after the packet in which it falls.
    pub wanted: Bit,
    pub peer: Node,
    pub min_size: Length,
    pub max_size: Length,
    /// 0 means no end.
    pub count: Number,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    /// The comparisons catch up with the last packet.
    Rest,
    Decide,
    Send,
}

/// Makes the tester's packets: a beat a cycle, with two idle cycles between packets, which is less
/// than their frames' headers take. Reset starts the run again.
#[derive(Module, Default)]
pub struct Generator<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub run: Signal<In, Run>,
    pub packets: Source<Outbound<W, K>>,
    /// The run has packets left.
    pub running: Signal<Out, Bit>,
    /// A packet has gone.
    pub sent: Signal<Out, Bit>,
    phase: Reg<Phase>,
    /// The run that `number` and `size` belong to is still wanted.
    current: Reg<Bit>,
    exhausted: Reg<Bit>,
    number: Reg<Number>,
    size: Reg<Size>,
    smallest: Reg<Size>,
    at_largest: Reg<Bit>,
    /// The beat's lowest word.
    word: Reg<Word>,
    /// The place of the packet's last byte, counted from this beat.
    last_byte: Reg<Size>,
    successors: Vec<Successor>,
    last_keep: KeepMask<K>,
    data: Signal<Local, Bits<W>>,
    beat_bytes: Const<Size>,
    floor: Const<Size>,
    ceiling: Const<Size>,
}

impl<const W: usize, const K: usize> Generator<W, K> {
    pub fn new(max_payload: usize) -> Self {
        Self {
            smallest: Reg::no_reset(),
            word: Reg::no_reset(),
            successors: several(W / 64, |_| Successor::default()),
            beat_bytes: constant(K),
            floor: constant(TESTER_HEADER_BYTES),
            ceiling: constant(max_payload),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Generator<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, current, number, size, word, last_byte);
        clock!(self, clock, exhausted, smallest, at_largest);
        self.smallest.d.next = self.run.val().min_size.get_bits::<11>(0);
        if self.run.val().min_size < bit_cast::<16, 11>(self.floor.val()) {
            self.smallest.d.next = self.floor.val();
        } else if self.run.val().min_size > bit_cast::<16, 11>(self.ceiling.val()) {
            self.smallest.d.next = self.ceiling.val();
        }
        self.at_largest.d.next = self.size.q.val() == self.ceiling.val()
            || bit_cast::<16, 11>(self.size.q.val()) >= self.run.val().max_size;
        self.exhausted.d.next =
            self.run.val().count.any() && self.number.q.val() >= self.run.val().count;
        self.running.next = self.current.q.val() && !self.exhausted.q.val();

        self.successors[0].word.next = self.word.q.val();
        self.data.next = bit_cast::<W, 64>(self.word.q.val());
        for lane in 1..self.successors.len() {
            self.successors[lane].word.next = self.successors[lane - 1].following.val();
            self.data.next = self.data.val()
                | (bit_cast::<W, 64>(self.successors[lane - 1].following.val()) << 64);
        }
        self.last_keep.top.next =
            (self.last_byte.q.val() & (self.beat_bytes.val() - 1)).get_bits::<6>(0);
        self.packets.data.next.data = self.data.val();
        self.packets.data.next.node = self.run.val().peer;
        self.packets.data.next.last = self.last_byte.q.val() < self.beat_bytes.val();
        self.packets.data.next.keep = !bits::<K>(0);
        if self.packets.data.val().last {
            self.packets.data.next.keep = self.last_keep.keep.val();
        }
        self.packets.valid.next = self.phase.q.val() == Phase::Send;
        self.sent.next =
            self.packets.valid.val() && self.packets.ready.val() && self.packets.data.val().last;

        match self.phase.q.val() {
            Phase::Rest => self.phase.d.next = Phase::Decide,
            Phase::Decide => {
                self.word.d.next = bit_cast::<64, 32>(self.number.q.val())
                    | (bit_cast::<64, 11>(self.size.q.val()) << LENGTH_BIT)
                    | (bits::<64>(MARK) << MARK_BIT);
                self.last_byte.d.next = self.size.q.val() - 1;
                if !self.current.q.val() {
                    self.number.d.next = 0.into();
                    self.size.d.next = self.smallest.q.val();
                    self.current.d.next = true;
                    self.phase.d.next = Phase::Rest;
                } else if self.run.val().wanted && !self.exhausted.q.val() {
                    self.phase.d.next = Phase::Send;
                }
            }
            Phase::Send => {
                if self.packets.ready.val() {
                    self.word.d.next = self.successors[self.successors.len() - 1].following.val();
                    self.last_byte.d.next = self.last_byte.q.val() - self.beat_bytes.val();
                }
                if self.sent.val() {
                    self.number.d.next = self.number.q.val() + 1;
                    self.size.d.next = self.size.q.val() + 1;
                    if self.at_largest.q.val() {
                        self.size.d.next = self.smallest.q.val();
                    }
                    self.phase.d.next = Phase::Rest;
                }
            }
        }
        if !self.run.val().wanted {
            self.current.d.next = false;
        }
    }
}
