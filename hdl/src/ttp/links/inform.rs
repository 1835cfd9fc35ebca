use super::entry::*;
use super::rules::{ActionFlags, TriggerFlags};
use crate::prelude::*;
use crate::ttp::types::*;

/// What congestion control learns from a visit. Combinational.
#[derive(Module, Default)]
pub struct Inform {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub trigger: Signal<In, TriggerFlags>,
    pub action: Signal<In, ActionFlags>,
    pub work: Signal<In, Work>,
    pub outbound: Signal<In, Outbound>,
    pub feedback: Signal<Out, Feedback>,
    /// The frame is a prompt answer to one of this life.
    echoes: Signal<Local, Bit>,
}

impl Logic for Inform {
    #[hdl_gen]
    fn update(&mut self) {
        self.feedback.next.valid = self.request.val().found;
        self.feedback.next.slot = self.request.val().slot;
        self.feedback.next.fresh = self.request.val().fresh;
        self.feedback.next.begins = self.action.val().start || self.action.val().follow;
        self.feedback.next.gain = 0.into();
        if self.action.val().retire && self.work.val().freeing {
            self.feedback.next.gain = self.work.val().free;
        }
        self.echoes.next = self.frame.val().lazy_acks
            && self.frame.val().opcode != Opcode::Payload
            && (self.trigger.val().ack
                || self.trigger.val().nack
                || self.trigger.val().nack_repeat
                || self.trigger.val().open_ack_offer);
        self.feedback.next.echo = 0.into();
        if self.echoes.val() {
            self.feedback.next.echo = self.frame.val().stamp;
        }
        self.feedback.next.congested = self.echoes.val() && self.frame.val().congested;
        self.feedback.next.nacked = self.trigger.val().nack;
        self.feedback.next.timed_out = self.trigger.val().replay;
        self.feedback.next.cursor = self.outbound.val().cursor;
        self.feedback.next.backlogged = self.outbound.val().cursor != self.outbound.val().queued;
    }
}
