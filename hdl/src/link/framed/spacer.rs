use crate::link::types::{Freed, Message, MessageKind};
use crate::prelude::*;

/// Keeps what the peer says two cycles apart, as the engines need it. Only at 512 bits can a
/// frame end in the cycle after another.
///
/// Latency 1, or 2. Of three frames that end in a row, the second goes unheard.
#[derive(Module, Default)]
pub struct Spacer {
    pub clock: Signal<In, Domain>,
    /// A frame with a tag has ended.
    pub heard: Signal<In, Bit>,
    pub message: Signal<In, Message>,
    pub freed: Signal<In, Freed>,
    pub spaced_message: Signal<Out, Message>,
    pub spaced_freed: Signal<Out, Freed>,
    held_message: Reg<Message>,
    held_freed: Reg<Freed>,
    holding: Reg<Bit>,
    spoke: Reg<Bit>,
    speaks: Signal<Local, Bit>,
}

impl Logic for Spacer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held_message, held_freed);
        clock!(self, clock, holding, spoke);
        self.speaks.next = self.holding.q.val() && !self.spoke.q.val();
        self.spoke.d.next = self.speaks.val();
        self.holding.d.next = self.heard.val() || (self.holding.q.val() && !self.speaks.val());
        if self.heard.val() {
            self.held_message.d.next = self.message.val();
            self.held_freed.d.next = self.freed.val();
        }
        self.spaced_message.next = self.held_message.q.val();
        self.spaced_freed.next = self.held_freed.q.val();
        if !self.speaks.val() {
            self.spaced_message.next.kind = MessageKind::Nothing;
            self.spaced_freed.next.valid = false;
        }
    }
}
