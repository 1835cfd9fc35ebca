use super::pattern::*;
use crate::build::several;
use crate::bus::Value;
use crate::prelude::*;
use crate::stream::{Beat, KeepTop};

/// What one beat showed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Finding<const K: usize> {
    valid: Bit,
    first: Bit,
    last: Bit,
    /// A bit for each byte that differs from the pattern.
    wrong: Bits<K>,
    bytes: Bits<6>,
    /// If it is the first: it has no header.
    unmarked: Bit,
    /// If it is the first: the length in the header.
    claimed: Length,
}

/// Checks the bytes and the length of each packet. It takes a beat in every cycle, and rules two
/// cycles after the last. Reset clears its count.
#[derive(Module, Default)]
pub struct ContentChecker<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub beat: Signal<In, Beat<W, K>>,
    pub valid: Signal<In, Bit>,
    /// The beat starts a packet.
    pub first: Signal<In, Bit>,
    /// It starts with a tester's header.
    pub marked: Signal<In, Bit>,
    pub checked: Signal<Out, Bit>,
    pub wrong_byte: Signal<Out, Bit>,
    pub wrong_length: Signal<Out, Bit>,
    pub bytes: Signal<Out, Value>,
    /// The last beat's highest word.
    previous: Reg<Word>,
    finding: Reg<Finding<K>>,
    ended: Reg<Bit>,
    damaged: Reg<Bit>,
    foreign: Reg<Bit>,
    /// The length in the header, less the bytes that have come.
    missing: Reg<Length>,
    total: Reg<Value>,
    successors: Vec<Successor>,
    keep: KeepTop<K>,
    wrong: Signal<Local, Bits<K>>,
    owed: Signal<Local, Length>,
}

impl<const W: usize, const K: usize> ContentChecker<W, K> {
    pub fn new() -> Self {
        Self {
            previous: Reg::no_reset(),
            successors: several(W / 64, |_| Successor::default()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for ContentChecker<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, previous, finding, ended);
        dff_setup!(self, clock, damaged, foreign, missing, total);
        self.successors[0].word.next = self.previous.q.val();
        for lane in 1..self.successors.len() {
            self.successors[lane].word.next = self.beat.val().data.get_bits::<64>(64 * (lane - 1));
        }
        if self.valid.val() {
            self.previous.d.next = self.beat.val().data.get_bits::<64>(W - 64);
        }
        self.wrong.next = 0.into();
        for lane in 0..self.successors.len() {
            for byte in 0..8 {
                self.wrong.next = self.wrong.val().replace_bit(
                    8 * lane + byte,
                    self.beat.val().data.get_bits::<8>(64 * lane + 8 * byte)
                        != self.successors[lane]
                            .following
                            .val()
                            .get_bits::<8>(8 * byte),
                );
            }
        }
        if self.first.val() {
            self.wrong.next = self.wrong.val() & !bits::<K>(0xFF);
        }
        self.keep.keep.next = self.beat.val().keep;
        self.finding.d.next.valid = self.valid.val();
        self.finding.d.next.first = self.first.val();
        self.finding.d.next.last = self.beat.val().last;
        self.finding.d.next.wrong = self.wrong.val() & self.beat.val().keep;
        self.finding.d.next.bytes = self.keep.top.val() + 1;
        self.finding.d.next.unmarked = !self.marked.val();
        self.finding.d.next.claimed = (self.beat.val().data >> LENGTH_BIT).get_bits::<16>(0);

        self.owed.next = self.missing.q.val();
        if self.finding.q.val().first {
            self.owed.next = self.finding.q.val().claimed;
        }
        self.ended.d.next = self.finding.q.val().valid && self.finding.q.val().last;
        if self.finding.q.val().valid {
            self.missing.d.next = self.owed.val() - bit_cast::<16, 6>(self.finding.q.val().bytes);
            self.total.d.next = self.total.q.val() + bit_cast::<32, 6>(self.finding.q.val().bytes);
            self.damaged.d.next = self.finding.q.val().wrong.any()
                || (self.damaged.q.val() && !self.finding.q.val().first);
            if self.finding.q.val().first {
                self.foreign.d.next = self.finding.q.val().unmarked;
            }
        }

        self.checked.next = self.ended.q.val();
        self.wrong_byte.next = self.ended.q.val() && (self.damaged.q.val() || self.foreign.q.val());
        self.wrong_length.next =
            self.ended.q.val() && !self.foreign.q.val() && self.missing.q.val().any();
        self.bytes.next = self.total.q.val();
    }
}
