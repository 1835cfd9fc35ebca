//! Which control ordered set goes next. The MAC knows where one may go.

use crate::link::types::{MessageKind, News};
use crate::prelude::*;

/// Bytes on the wire between a set and the next while its passing reaches the choice.
const HEAD_START: u64 = 24;
/// More than any span.
const LONG_AGO: u64 = 1 << 17;

/// Tells when `span` bytes have gone by since `sent`, and at first.
///
/// `over` falls three cycles late, long before the MAC would take another set.
#[derive(Module, Default)]
pub struct ByteTimer {
    pub clock: Signal<In, Domain>,
    pub sent: Signal<In, Bit>,
    pub span: Signal<In, Bits<17>>,
    pub over: Signal<Out, Bit>,
    restarting: Reg<Bit>,
    bytes: Reg<Bits<18>>,
    is_over: Reg<Bit>,
}

impl ByteTimer {
    fn new() -> Self {
        Self {
            bytes: Reg::reset_to(LONG_AGO.into()),
            ..Self::default()
        }
    }
}

impl Logic for ByteTimer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, restarting, bytes, is_over);
        self.restarting.d.next = self.sent.val();
        if self.restarting.q.val() {
            self.bytes.d.next = HEAD_START.into();
        } else if !(self.bytes.q.val() & LONG_AGO).any() {
            self.bytes.d.next = self.bytes.q.val() + 8;
        }
        self.is_over.d.next = self.bytes.q.val() >= bit_cast::<18, 17>(self.span.val());
        self.over.next = self.is_over.q.val();
    }
}

/// Offers LLR's message and CBFC's update when each is due, and by turns when both are.
#[derive(Module, Default)]
pub struct SetArbiter {
    pub clock: Signal<In, Domain>,
    pub kind: Signal<In, MessageKind>,
    pub has_freed: Signal<In, Bit>,
    pub news: Signal<In, News>,
    pub valid: Signal<Out, Bit>,
    pub freed_chosen: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
    pub message_sent: Signal<Out, Bit>,
    pub freed_sent: Signal<Out, Bit>,
    since_message: ByteTimer,
    since_init: ByteTimer,
    /// The choice is a cycle old, so it is checked again when the set is taken.
    message_picked: Reg<Bit>,
    freed_picked: Reg<Bit>,
    freed_has_turn: Reg<Bit>,
    message_allowed: Signal<Local, Bit>,
    message_due: Signal<Local, Bit>,
    freed_wins: Signal<Local, Bit>,
}

impl SetArbiter {
    pub fn new() -> Self {
        Self {
            since_message: ByteTimer::new(),
            since_init: ByteTimer::new(),
            ..Self::default()
        }
    }
}

impl Logic for SetArbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, message_picked, freed_picked, freed_has_turn);
        clock!(self, clock, since_message, since_init);
        self.since_message.span.next = bit_cast::<17, 15>(self.news.val().spacing);
        self.since_init.span.next = bit_cast::<17, 15>(self.news.val().spacing) << 2;

        self.message_allowed.next = self.kind.val() != MessageKind::Nothing
            && (self.kind.val() != MessageKind::Init || self.since_init.over.val());
        self.message_due.next = self.message_allowed.val()
            && (self.news.val().urgent || self.news.val().ack || self.since_message.over.val());
        self.freed_wins.next = self.has_freed.val()
            && self.news.val().freed
            && (self.freed_has_turn.q.val() || !self.message_due.val());
        self.freed_picked.d.next = self.freed_wins.val();
        self.message_picked.d.next = self.message_due.val() && !self.freed_wins.val();

        self.freed_chosen.next = self.freed_picked.q.val();
        self.valid.next = (self.message_picked.q.val() && self.message_allowed.val())
            || (self.freed_picked.q.val() && self.has_freed.val());
        self.message_sent.next =
            self.ready.val() && self.message_picked.q.val() && self.message_allowed.val();
        self.freed_sent.next =
            self.ready.val() && self.freed_picked.q.val() && self.has_freed.val();
        self.since_message.sent.next = self.message_sent.val();
        self.since_init.sent.next = self.message_sent.val() && self.kind.val() == MessageKind::Init;
        if self.message_sent.val() || self.freed_sent.val() {
            self.freed_has_turn.d.next = self.message_picked.q.val();
        }
    }
}
