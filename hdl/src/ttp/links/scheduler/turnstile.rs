use crate::build::{constant, optional};
use crate::prelude::*;
use crate::stream::{Fifo, Queue, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Waiter {
    slot: Slot,
}

/// The links of one VC that wait for a turn, and the credits of its runway.
///
/// The way round through the table and the queue is slower than the shortest frames, so a link that
/// has the VC to itself gets extra turns. Latency 1. Reset empties the queue.
#[derive(Module, Default)]
pub struct Turnstile {
    pub clock: Signal<In, Domain>,
    pub vc: Signal<In, Vc>,
    pub outcome: Signal<In, Outcome>,
    pub turns: Source<Turn>,
    pub appending: Signal<In, Bit>,
    pub clear: Signal<Out, Bit>,
    pub skips: Signal<In, Bit>,
    pub spent: Signal<In, Bit>,
    pub outranked: Signal<In, Bit>,
    /// Lend one credit only, so that all VCs together keep within CBFC's margin.
    pub pooled: Signal<In, Bit>,
    short_queue: Vec<Queue<Waiter>>,
    long_queue: Vec<Fifo<Waiter>>,
    /// The link that sent last, while it has more.
    encore: Reg<Slot>,
    has_encore: Reg<Bit>,
    /// A bit for each credit that is out, from bit 0 up.
    lent: Reg<Bits<8>>,
    wakes: Signal<Local, Bit>,
    waiting: Signal<Local, Bit>,
    first: Signal<Local, Slot>,
    has_credit: Signal<Local, Bit>,
    credited: Signal<Local, Bit>,
    returned: Signal<Local, Bit>,
    after_returns: Signal<Local, Bits<8>>,
    last_credit: Const<Bits<8>>,
}

impl Turnstile {
    pub fn new(sizes: &Sizes) -> Self {
        let (links, widths, is_long) = (sizes.links, sizes.widths(), sizes.sets > 1);
        Self {
            short_queue: optional(!is_long, || Queue::new(links, |ram| ram.fit(&widths))),
            long_queue: optional(is_long, || Fifo::new(links, 0, &widths).with_shortcut()),
            encore: Reg::no_reset().narrow(sizes.slot_bits()),
            lent: Reg::default().narrow(sizes.send_credits()),
            last_credit: constant(1 << (sizes.send_credits() - 1)),
            ..Self::default()
        }
    }
}

impl Logic for Turnstile {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, encore, has_encore, lent);
        self.has_credit.next = !((self.lent.q.val() & self.last_credit.val()).any()
            || (self.pooled.val() && self.lent.q.val().get_bit(0))
            || self.outranked.val());

        self.wakes.next = self.outcome.val().wake && self.outcome.val().vc == self.vc.val();
        for only in 0..self.short_queue.len() {
            clock!(self, clock, short_queue[only]);
            self.short_queue[only].push.next = self.wakes.val();
            self.short_queue[only].item.next.slot = self.outcome.val().slot;
            self.short_queue[only].source.ready.next =
                self.turns.ready.val() && self.has_credit.val();
            self.waiting.next = self.short_queue[only].source.valid.val();
            self.first.next = self.short_queue[only].source.data.val().slot;
        }
        for only in 0..self.long_queue.len() {
            clock!(self, clock, long_queue[only]);
            self.long_queue[only].push.next = self.wakes.val();
            self.long_queue[only].item.next.slot = self.outcome.val().slot;
            self.long_queue[only].commit.next = true;
            self.long_queue[only].restart.next = false;
            self.long_queue[only].source.ready.next =
                self.turns.ready.val() && self.has_credit.val();
            self.waiting.next = self.long_queue[only].source.valid.val();
            self.first.next = self.long_queue[only].source.data.val().slot;
        }

        self.clear.next = self.has_credit.val() && !self.waiting.val();
        self.turns.valid.next = self.has_credit.val()
            && (self.waiting.val() || (self.has_encore.q.val() && !self.appending.val()));
        self.turns.data.next.credit = bits::<4>(1) << self.vc.val();
        self.turns.data.next.dequeued = self.waiting.val();
        self.turns.data.next.slot = self.encore.q.val();
        if self.waiting.val() {
            self.turns.data.next.slot = self.first.val();
        }

        self.credited.next = self.outcome.val().credit.get_bit(self.vc.val().index());
        self.returned.next = self.credited.val() && !self.outcome.val().sent;
        if self.credited.val() {
            self.encore.d.next = self.outcome.val().slot;
            self.has_encore.d.next = self.outcome.val().sent && self.outcome.val().backlogged;
        }
        self.after_returns.next = self.lent.q.val();
        if self.returned.val() && self.spent.val() {
            self.after_returns.next = self.lent.q.val() >> 2;
        } else if self.returned.val() || self.spent.val() {
            self.after_returns.next = self.lent.q.val() >> 1;
        }
        self.lent.d.next = self.after_returns.val();
        if self.skips.val() || (self.turns.valid.val() && self.turns.ready.val()) {
            self.lent.d.next = (self.after_returns.val() << 1) | 1;
        }
    }
}
