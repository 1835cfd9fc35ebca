use super::columns::Columns;
use super::deleter::IdleDeleter;
use crate::crossing::{GrayCounter, Synchronizer};
use crate::mac::xgmii::{FAULT_CONTROL, IDLES, LOCAL_FAULTS, Word};
use crate::prelude::*;

const DEPTH: usize = 32;
/// Levels, in words as the reader sees them. Under `EMPTY` there is just time to stop before a
/// stale word leaves.
const EMPTY: u64 = 3;
const LOW: u64 = 6;
const HIGH: u64 = 12;
const FULL: u64 = 20;

/// Moves XGMII from the recovered clock to the local one, by deleting and inserting idle columns.
///
/// It puts out Local Fault until it has filled. If it runs empty or full, it does so again at once,
/// which ends a frame under way as a bad one, and then starts afresh. Latency about 18.
#[derive(Module, Default)]
pub struct ElasticBuffer {
    pub line_clock: Signal<In, Domain>,
    pub arriving: Signal<In, Columns>,
    /// Straight from a register that `line_clock`'s reset clears.
    pub aligned: Signal<In, Bit>,
    /// One column was deleted. On `line_clock`.
    pub deleted: Signal<Out, Bit>,
    pub clock: Signal<In, Domain>,
    pub word: Signal<Out, Word>,
    pub running: Signal<Out, Bit>,
    /// Two columns were inserted. That happens at most once in 16 cycles.
    pub inserted: Signal<Out, Bit>,
    /// It ran empty or full.
    pub slipped: Signal<Out, Bit>,
    deleter: IdleDeleter,
    high_seen: Synchronizer<Bit>,
    written: GrayCounter<5>,
    words: TwoClockRam<Columns>,
    aligned_seen: Synchronizer<Bit>,
    read_address: Reg<Bits<5>>,
    level: Reg<Bits<5>>,
    is_low: Reg<Bit>,
    is_high: Reg<Bit>,
    is_out_of_range: Reg<Bit>,
    /// A one is shifted in for each cycle since it was emptied, until the level shows that.
    emptied: Reg<Bits<5>>,
    is_running: Reg<Bit>,
    /// A one is shifted in for each cycle of running, until the first word reaches `older`.
    primed: Reg<Bits<3>>,
    has_slipped: Reg<Bit>,
    /// Cycles since the last insertion, up to 16.
    rest: Reg<Bits<5>>,
    /// Idles leave, and all else stands still.
    inserting: Reg<Bit>,
    newer: Reg<Columns>,
    older: Reg<Columns>,
    out: Reg<Word>,
}

impl ElasticBuffer {
    pub fn new() -> Self {
        Self {
            deleter: IdleDeleter::new(),
            words: TwoClockRam::new(DEPTH),
            newer: Reg::no_reset(),
            older: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for ElasticBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, line_clock, deleter, high_seen, written);
        self.high_seen.foreign.next = self.is_high.q.val();
        self.deleter.arriving.next = self.arriving.val();
        self.deleter.wanted.next = self.high_seen.settled.val();
        self.deleted.next = self.deleter.deleted.val();
        self.written.step.next = self.deleter.valid.val();
        self.words.write_clock.next = self.line_clock.val();
        self.words.write.next = self.deleter.valid.val();
        self.words.write_address.next = bit_cast::<20, 5>(self.written.count.val());
        self.words.write_data.next = self.deleter.columns.val();

        dff_setup!(
            self,
            clock,
            read_address,
            level,
            is_low,
            is_high,
            is_out_of_range
        );
        dff_setup!(self, clock, emptied, is_running, primed, has_slipped);
        dff_setup!(self, clock, rest, inserting, newer, older, out);
        clock!(self, clock, aligned_seen);
        self.aligned_seen.foreign.next = self.aligned.val();
        self.written.far_clock.next = self.clock.val();
        self.level.d.next = self.written.seen.val() - self.read_address.q.val();
        self.is_low.d.next = self.level.q.val() < LOW;
        self.is_high.d.next = self.level.q.val() >= HIGH && self.is_running.q.val();
        self.is_out_of_range.d.next = self.level.q.val() < EMPTY || self.level.q.val() >= FULL;

        self.emptied.d.next = (self.emptied.q.val() << 1) | 1;
        self.primed.d.next = (self.primed.q.val() << 1).replace_bit(0, self.is_running.q.val());
        self.has_slipped.d.next = self.is_running.q.val()
            && self.is_out_of_range.q.val()
            && self.aligned_seen.settled.val();
        if !self.aligned_seen.settled.val()
            || (self.is_running.q.val() && self.is_out_of_range.q.val())
        {
            self.emptied.d.next = 0.into();
            self.is_running.d.next = false;
            self.primed.d.next = 0.into();
        } else if self.emptied.q.val().get_bit(4) && !self.is_low.q.val() {
            self.is_running.d.next = true;
        }
        comment!("Emptying takes two cycles, since in the first after reset the count is still 0.");
        if !self.emptied.q.val().get_bit(1) {
            self.read_address.d.next = self.written.seen.val();
        } else if self.is_running.q.val() && !self.inserting.q.val() {
            self.read_address.d.next = self.read_address.q.val() + 1;
        }

        self.inserting.d.next = self.is_low.q.val()
            && self.rest.q.val().get_bit(4)
            && !self.inserting.q.val()
            && (self.older.q.val().idle.get_bit(1) || self.newer.q.val().idle.get_bit(0));
        if self.inserting.q.val() || !self.is_running.q.val() {
            self.rest.d.next = 0.into();
        } else if !self.rest.q.val().get_bit(4) {
            self.rest.d.next = self.rest.q.val() + 1;
        }

        self.words.read_clock.next = self.clock.val();
        self.words.read.next = !self.inserting.q.val();
        self.words.read_address.next = bit_cast::<20, 5>(self.read_address.q.val());
        if !self.inserting.q.val() {
            self.newer.d.next = self.words.read_data.val();
            self.older.d.next = self.newer.q.val();
        }
        if !self.primed.q.val().get_bit(2) {
            self.out.d.next.data = LOCAL_FAULTS.into();
            self.out.d.next.control = FAULT_CONTROL.into();
        } else if self.inserting.q.val() {
            self.out.d.next.data = IDLES.into();
            self.out.d.next.control = 0xFF.into();
        } else {
            self.out.d.next.data = self.older.q.val().data;
            self.out.d.next.control = self.older.q.val().control;
        }
        self.word.next = self.out.q.val();
        self.running.next = self.is_running.q.val();
        self.inserted.next = self.inserting.q.val();
        self.slipped.next = self.has_slipped.q.val();
    }
}
