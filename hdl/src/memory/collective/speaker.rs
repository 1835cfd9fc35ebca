use ttpgen_spec::memory as spec;
use ttpgen_spec::memory::collective::CALL_MARK;

use super::types::*;
use crate::memory::format::{Call, CallWriter, Command};
use crate::prelude::*;
use crate::stream::{Gauge, Sink, Source};

const WRITE: u64 = spec::Operation::Write as u64;
const IMMEDIATE: u64 = spec::Operation::WriteImmediate as u64;
const REDUCE: u64 = spec::Operation::Reduce as u64;
const FENCE: u64 = spec::Operation::Fence as u64;
/// More commands than the engine can hold.
pub const UNDER_WAY: usize = 4096;

/// Gives a collective's commands: a Fence, the calls to the neighbours, and the slices.
///
/// A command every other cycle. Reset drops the one on offer, and starts again.
#[derive(Module, Default)]
pub struct Speaker {
    pub clock: Signal<In, Domain>,
    /// While this is low, it starts again. It must fall in the cycle after `ended`.
    pub running: Signal<In, Bit>,
    pub plan: Signal<In, Plan>,
    pub serial: Signal<In, Serial>,
    pub news: Signal<In, News>,
    pub slices: Sink<Slice>,
    /// One of our commands has completed.
    pub completes: Signal<In, Bit>,
    /// Our slices that are known to be in the successor's memory.
    pub applied: Signal<In, Count>,
    pub failed: Signal<In, Bit>,
    /// What to tell the neighbours of that.
    pub excuse: Signal<In, Word>,
    pub commands: Source<Command>,
    /// All has been said and heard, and no command is under way.
    pub ended: Signal<Out, Bit>,
    writer: CallWriter,
    under_way: Gauge,
    offering: Reg<Bit>,
    operation: Reg<Bits<8>>,
    call: Reg<Call>,
    /// What has been given.
    fenced: Reg<Bit>,
    prompted: Reg<Bit>,
    asked: Reg<Bit>,
    offered: Reg<Bits<3>>,
    withdrawn: Reg<Bit>,
    quit: Reg<Bit>,
    sent: Reg<Count>,
    told: Reg<Count>,
    /// The slices whose data is ready in our memory.
    ripe: Reg<Count>,
    may_send: Reg<Bit>,
    reduces: Reg<Bit>,
    has_news: Reg<Bit>,
    finished: Reg<Bit>,
    is_slice: Signal<Local, Bit>,
}

impl Speaker {
    pub fn new() -> Self {
        Self {
            under_way: Gauge::new(UNDER_WAY),
            ..Self::default()
        }
    }
}

impl Logic for Speaker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, offering, operation, call, fenced, prompted);
        dff_setup!(self, clock, asked, offered, withdrawn, quit, sent, told);
        clock!(self, clock, under_way, ripe, may_send, reduces);
        clock!(self, clock, has_news, finished);
        self.ripe.d.next = self.news.val().received + self.plan.val().lead;
        self.may_send.d.next = self.news.val().paired
            && self.sent.q.val() < self.ripe.q.val()
            && self.sent.q.val() != self.plan.val().slices;
        self.reduces.d.next = self.sent.q.val() < self.plan.val().reducing;
        self.has_news.d.next = self.applied.val() != self.told.q.val();
        self.finished.d.next = self.told.q.val() == self.plan.val().slices
            && self.news.val().received == self.plan.val().slices;
        self.ended.next = !self.offering.q.val()
            && self.under_way.empty.val()
            && (self.quit.q.val() || (self.finished.q.val() && !self.failed.val()));

        if self.offering.q.val() {
            self.offering.d.next = !self.commands.ready.val();
        } else if self.running.val() {
            self.offering.d.next = true;
            self.operation.d.next = IMMEDIATE.into();
            self.call.d.next.word = 0.into();
            self.call.d.next.index = 0.into();
            self.call.d.next.serial = self.serial.val();
            if !self.fenced.q.val() {
                self.fenced.d.next = true;
                self.operation.d.next = FENCE.into();
            } else if self.failed.val() {
                self.call.d.next.word = self.excuse.val();
                self.withdrawn.d.next = true;
                if self.news.val().asked && !self.withdrawn.q.val() {
                    self.call.d.next.cue = WITHDRAW.into();
                    self.call.d.next.serial = self.news.val().serial;
                } else {
                    self.call.d.next.cue = QUIT.into();
                    self.quit.d.next = true;
                    self.offering.d.next = !self.quit.q.val();
                }
            } else if !self.asked.q.val() && !self.news.val().paired {
                self.asked.d.next = true;
                self.call.d.next.cue = ASK.into();
            } else if self.news.val().asked && !self.offered.q.val().get_bit(2) {
                self.offered.d.next = self.offered.q.val() + 1;
                self.call.d.next.cue = OFFER.into();
                self.call.d.next.serial = self.news.val().serial;
                self.call.d.next.index = self.offered.q.val().get_bits::<2>(0);
                match self.offered.q.val().index() {
                    0 => self.call.d.next.word = self.plan.val().length,
                    1 => self.call.d.next.word = self.plan.val().local.get_bits::<32>(0),
                    2 => {
                        self.call.d.next.word =
                            bit_cast::<32, 16>(self.plan.val().local.get_bits::<16>(32))
                                | (bit_cast::<32, 16>(self.plan.val().tag) << 16)
                    }
                    _ => self.call.d.next.word = self.plan.val().shape,
                }
            } else if !self.prompted.q.val() && !self.news.val().asked {
                self.prompted.d.next = true;
                self.call.d.next.cue = PROMPT.into();
            } else if self.has_news.q.val() {
                self.told.d.next = self.applied.val();
                self.call.d.next.cue = PROGRESS.into();
                self.call.d.next.index = self.plan.val().collective;
                self.call.d.next.word = bit_cast::<32, 14>(self.applied.val());
            } else if self.may_send.q.val() && self.slices.valid.val() {
                self.sent.d.next = self.sent.q.val() + 1;
                self.operation.d.next = WRITE.into();
                if self.reduces.q.val() {
                    self.operation.d.next = REDUCE.into();
                }
            } else {
                self.offering.d.next = false;
            }
        }
        if self.news.val().prompted {
            self.asked.d.next = false;
        }
        if !self.running.val() {
            self.fenced.d.next = false;
            self.prompted.d.next = false;
            self.asked.d.next = false;
            self.offered.d.next = 0.into();
            self.withdrawn.d.next = false;
            self.quit.d.next = false;
            self.sent.d.next = 0.into();
            self.told.d.next = 0.into();
        }

        self.is_slice.next = self.operation.q.val() == WRITE || self.operation.q.val() == REDUCE;
        self.under_way.up.next = self.offering.q.val() && self.commands.ready.val();
        self.under_way.down.next = self.completes.val();
        self.slices.ready.next = self.under_way.up.val() && self.is_slice.val();
        self.writer.fields.next = self.call.q.val();
        self.writer.fields.next.mark = CALL_MARK.into();
        self.commands.valid.next = self.offering.q.val();
        self.commands.data.next.operation = self.operation.q.val();
        self.commands.data.next.detail = self.plan.val().shape.get_bits::<8>(0);
        self.commands.data.next.key = self.plan.val().key;
        self.commands.data.next.operand = self.writer.image.val();
        self.commands.data.next.node = self.plan.val().successor;
        self.commands.data.next.id = bits::<16>(0) + self.is_slice.val();
        self.commands.data.next.length = 0.into();
        self.commands.data.next.remote = 0.into();
        self.commands.data.next.local = 0.into();
        if self.is_slice.val() {
            self.commands.data.next.length = self.slices.data.val().length;
            self.commands.data.next.remote = bit_cast::<64, 48>(self.slices.data.val().remote);
            self.commands.data.next.local = bit_cast::<64, 48>(self.slices.data.val().local);
        } else if self.call.q.val().cue.get_bit(0) {
            self.commands.data.next.node = self.plan.val().predecessor;
        }
    }
}
