use super::parser::{Request, Verb};
use crate::bus::{AxilManager, Bus, Value};
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// What a request came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Answer {
    pub verb: Verb,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Idle,
    Core,
    Pages,
    Answer,
}

/// Carries out each request on the core's registers, and then on the pages outside the core.
///
/// Whichever lacks the address reads as 0 and ignores the write, so nothing is decoded here. The
/// request is taken with its answer. Reset drops it.
#[derive(Module, Default)]
pub struct Manager {
    pub clock: Signal<In, Domain>,
    pub requests: Sink<Request>,
    pub answers: Source<Answer>,
    pub core: AxilManager,
    pub bus: Signal<Out, Bus>,
    pub read_data: Signal<In, Value>,
    pub busy: Signal<In, Bit>,
    phase: Reg<Phase>,
    reading: Reg<Bit>,
    writing: Reg<Bit>,
    storing: Reg<Bit>,
    value: Reg<Value>,
}

impl Logic for Manager {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, reading, writing, storing, value);
        self.core.awaddr.next = self.requests.data.val().address;
        self.core.araddr.next = self.requests.data.val().address;
        self.core.wdata.next = self.requests.data.val().value;
        self.core.wstrb.next = !bits::<4>(0);
        self.core.awvalid.next = self.writing.q.val();
        self.core.wvalid.next = self.writing.q.val();
        self.core.arvalid.next = self.reading.q.val();
        self.core.bready.next = true;
        self.core.rready.next = true;
        self.bus.next.address = self.requests.data.val().address;
        self.bus.next.data = self.requests.data.val().value;
        self.bus.next.write = self.storing.q.val();
        self.answers.data.next.verb = self.requests.data.val().verb;
        self.answers.data.next.value = self.value.q.val();
        self.answers.valid.next = self.phase.q.val() == Phase::Answer;
        self.requests.ready.next = self.answers.valid.val() && self.answers.ready.val();

        comment!("The core takes a write's address and data together.");
        if self.core.awready.val() || self.core.arready.val() {
            self.writing.d.next = false;
            self.reading.d.next = false;
        }
        self.storing.d.next = self.core.bvalid.val();
        match self.phase.q.val() {
            Phase::Idle => {
                if self.requests.valid.val() {
                    self.reading.d.next = self.requests.data.val().verb == Verb::Read;
                    self.writing.d.next = self.requests.data.val().verb == Verb::Write;
                    self.phase.d.next = Phase::Core;
                    if self.requests.data.val().verb == Verb::Refuse {
                        self.phase.d.next = Phase::Answer;
                    }
                }
            }
            Phase::Core => {
                self.value.d.next = self.core.rdata.val();
                if self.core.bvalid.val() || self.core.rvalid.val() {
                    self.phase.d.next = Phase::Pages;
                }
            }
            Phase::Pages => {
                if !self.busy.val() {
                    self.value.d.next = self.value.q.val() | self.read_data.val();
                    self.phase.d.next = Phase::Answer;
                }
            }
            Phase::Answer => {
                if self.answers.ready.val() {
                    self.phase.d.next = Phase::Idle;
                }
            }
        }
    }
}
